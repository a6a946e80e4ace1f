"""WDEmb (Yin et al. 2016): word and dependency-path embeddings from unlabelled reviews.

`settings`, `paths`, `embeddings` and `queries` need numpy alone. Training needs numba.
"""
