"""Connect hooks to tapes: the stack of open tapes, and the calls that are handed to them."""
