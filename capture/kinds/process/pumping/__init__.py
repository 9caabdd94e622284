"""Move bytes between a child and its caller, on a real thread of their own."""
