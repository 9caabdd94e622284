"""Drift: cassettes compared with each other, and with the real thing, by shape."""
