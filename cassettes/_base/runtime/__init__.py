"""What this process has done and seen: its variables, its draws at random, and its pytest run."""
