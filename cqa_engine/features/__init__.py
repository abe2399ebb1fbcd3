"""Features: functions of a thread, the history around it and a moment."""
