"""Suggestions from outside the project: files of predictions, and language models."""
