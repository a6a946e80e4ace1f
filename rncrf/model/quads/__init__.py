"""Links, polarities and categories, predicted for the spans that the CRF finds."""
