"""Programs for working on hostlint itself."""
