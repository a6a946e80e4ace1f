"""The parts of screens, by the screen that they belong to."""
