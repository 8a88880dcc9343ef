"""What hosts accept, and where a project disagrees: the analysis behind the HL2 rules."""
