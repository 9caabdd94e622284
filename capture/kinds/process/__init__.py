"""Record and replay child processes, and run real ones for `capture run`."""
