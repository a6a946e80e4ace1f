"""A project's models: training, ranking, predicting and measuring."""
