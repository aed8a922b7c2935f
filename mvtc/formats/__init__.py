"""One file to arrays or a table."""
