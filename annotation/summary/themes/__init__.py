"""Common complaints and praise: clauses that mean the same, whatever their words."""
