"""From a file to parsed sentences in a project."""
