"""The language server. One process speaks the protocol; a second one runs the engine and the plugins."""
