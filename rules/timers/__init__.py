"""HL3: timer callbacks without a guard."""
