"""Python source, read and never run: its typed doubles, and the places where it crosses a boundary."""
