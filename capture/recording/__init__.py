"""Record: the tape that makes real calls, and what it does to them before they are stored."""
