"""Handing out sentences, and saving what people mark."""
