"""Finding, showing and saving the signatures of hosts."""
