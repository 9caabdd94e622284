"""Observe the typed doubles of a test run, and hold them against the real thing."""
