"""Read test files as statements, and trace what feeds each. Nothing is imported."""
