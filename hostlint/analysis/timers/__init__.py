"""Callbacks that run later: who runs them, whether they can raise, and who would see it."""
