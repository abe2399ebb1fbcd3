"""The entrances to the engine: commands, the socket and the pages."""
