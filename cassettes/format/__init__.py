"""Read, write and seal the cassette file format, which docs/reference/format.md describes."""
