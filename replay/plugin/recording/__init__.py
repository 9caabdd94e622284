"""When a test, a fixture or a block goes live, and what is kept of that."""
