"""The built-in rules. They load through the `hostlint.rules` entry point, as any other plugin does."""
