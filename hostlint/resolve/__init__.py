"""One resolver for the project, its stubs and its hosts. `hostlint.semantic` is its public face."""
