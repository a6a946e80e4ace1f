"""Filling in what people have not checked, and auditing the result."""
