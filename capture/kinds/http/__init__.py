"""HTTP: one hook a family of clients, and what they share for recording and playing a response."""
