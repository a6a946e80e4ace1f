"""Annotations, and who is to label what."""
