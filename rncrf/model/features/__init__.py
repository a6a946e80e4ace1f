"""From sentences to the arrays that a network reads."""
