"""SemEval XML."""
