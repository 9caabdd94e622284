"""Record and replay plain functions, for boundaries that have no hook of their own."""
