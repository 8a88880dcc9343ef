"""Runs rules over files: gate, outline, walk, cache and merge."""
