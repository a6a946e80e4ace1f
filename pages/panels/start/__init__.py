"""The parts of the New project screen."""
