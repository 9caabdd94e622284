"""Read the real calls that the code spells out, and suggest how to capture them."""
