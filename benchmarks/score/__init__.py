"""Scores hostlint on known bugs and labelled findings, and compares two versions of it."""
