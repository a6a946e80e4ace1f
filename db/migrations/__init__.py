"""Creating the database, and the steps from each released format to the next."""
