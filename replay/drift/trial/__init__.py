"""A trial: the project's tests, run on new recordings, say whether those break anything."""
