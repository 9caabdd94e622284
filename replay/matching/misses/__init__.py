"""Explain why no recording answers a call, and say what mends that."""
