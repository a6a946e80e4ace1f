"""Imported files, their sentences and their trees."""
