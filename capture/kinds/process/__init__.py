"""Processes: hooks on every way to start one, and a real run for `capture run`."""
