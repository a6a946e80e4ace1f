"""The parts of the Progress screen."""
