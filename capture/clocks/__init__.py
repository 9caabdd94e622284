"""Time under a tape: the date that code sees, skipped waits, and which calls overlapped."""
