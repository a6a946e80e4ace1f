"""From a project's labels to a dataset."""
