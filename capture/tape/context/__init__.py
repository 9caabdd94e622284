"""Where a call comes from: its line of code, its folder and variables, and its machine."""
