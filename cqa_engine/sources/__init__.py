"""One module per outside format, each yielding records."""
