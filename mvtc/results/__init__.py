"""A finished run, read-only: metrics, edges, atoms, scoring, exports and the methods text."""
