"""Settings, run folders and their execution."""
