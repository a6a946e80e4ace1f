"""What the paper compares WDEmb with. Skip-gram and CBOW are in `rncrf.model.vectors`."""
