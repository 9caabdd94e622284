"""The cassette file format: YAML in and out, versions and the seal. docs/reference/format.md describes it."""
