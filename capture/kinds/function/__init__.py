"""Plain functions, for the boundaries that have no hook of their own."""
