"""Making, deleting, backing up and restoring projects."""
