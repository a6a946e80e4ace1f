"""How right a model is, and how far people agree."""
