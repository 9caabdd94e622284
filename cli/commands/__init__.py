"""One file for each command. A command parses its arguments, calls the library and prints."""
