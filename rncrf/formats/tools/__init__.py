"""Other annotation tools' exports."""
