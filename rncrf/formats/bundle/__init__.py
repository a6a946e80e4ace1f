"""A dataset as one archive, with its splits and its card."""
