"""Sentences and their labels, as every layer shares them."""
