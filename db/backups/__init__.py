"""Copying a database, or one project out of it."""
