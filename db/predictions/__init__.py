"""Stored predictions: suggestions and summaries."""
