"""Parsers for the bytes that calls exchange. They know nothing of cassettes, and do no I/O."""
