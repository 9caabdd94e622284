"""The pytest side of `verify` and `refresh`: recipes that are tests, and the trial of new recordings."""
