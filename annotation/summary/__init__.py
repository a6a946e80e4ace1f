"""What the reviews say, by aspect and by any column of their files."""
