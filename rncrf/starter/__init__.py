"""The base that ships with the product: a corpus of reviews, and the models made from it."""
