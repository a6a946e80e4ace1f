"""Records from JSON, tables and Parquet: tokens with tags, or a text with offsets or terms."""
