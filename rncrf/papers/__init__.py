"""The papers' experiments, and WDEmb's embeddings."""
