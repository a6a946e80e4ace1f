"""A file's unchecked rows, and the rules that turn them into labels."""
