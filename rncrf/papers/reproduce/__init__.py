"""The experiments of the RNCRF and WDEmb papers, as `rncrf reproduce` runs them."""
