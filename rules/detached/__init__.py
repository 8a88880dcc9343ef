"""HL1: methods pulled out of services."""
