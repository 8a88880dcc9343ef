"""HL4: JSON that is trusted unchecked."""
