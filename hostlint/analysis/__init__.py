"""Analyses that several rules share. Plugins may use them too."""
