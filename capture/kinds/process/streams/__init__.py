"""Record and replay the descriptors that a child shares with its caller, beyond plain pipes."""
