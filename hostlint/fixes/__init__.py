"""Applying the fixes that findings offer."""
