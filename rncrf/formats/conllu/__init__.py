"""CoNLL-U, with labels in MISC."""
