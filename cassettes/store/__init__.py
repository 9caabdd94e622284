"""Cassettes on disk: names, reading, saving, pending captures, amendments and journals."""
