"""Opening a file to read it, and reporting on what it held."""
