"""Record and replay the calls of other programs, through shims on PATH and an HTTP proxy."""
