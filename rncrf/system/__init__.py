"""Files, downloads, compiling and progress: what any long program needs."""
