"""Name, read, save and amend the cassettes on disk."""
