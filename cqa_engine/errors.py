"""Failures that a user can act on. Entrances show the message and no traceback."""


class CqaError(Exception):
    """The message names the cause and, where there is one, the remedy."""


class BadInputError(CqaError):
    """A file, page or message cannot be read, or is past a stated limit."""


class UnrecognisedPageError(BadInputError):
    """A page should hold questions, but its layout is not known."""


class StoreError(CqaError):
    """The store cannot be opened or written."""


class ModelError(CqaError):
    """A model cannot be trained, read or restored."""
