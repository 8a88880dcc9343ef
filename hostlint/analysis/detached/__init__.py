"""What becomes of a method once it is taken from its object."""
