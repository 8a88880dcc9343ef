"""Settings, and the catalogue of library knowledge that they extend."""
