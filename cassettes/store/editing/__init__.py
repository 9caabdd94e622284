"""Change a cassette that is stored already: add to it, amend it, redact it, or accept its successor."""
