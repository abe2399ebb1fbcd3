"""A moderator's shift: the queue, one question in detail, drafts and the track record."""
