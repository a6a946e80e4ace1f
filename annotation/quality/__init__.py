"""Finding and settling wrong or disputed labels."""
