"""Find credentials by where they stand: after a flag, under a name, in a header or on stdin."""
