"""HL2: calls that do not match the host."""
