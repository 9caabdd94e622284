"""Run a command somewhere else, through a `--via` prefix."""
