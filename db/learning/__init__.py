"""Model versions and their rankings."""
