"""Find the recording that answers a call, and explain a miss."""
