"""What the paper compares WDEmb with. Skip-gram and CBOW are `rncrf.model.vectors.train_vectors`."""
