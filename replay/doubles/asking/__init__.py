"""Make the real calls behind observed doubles, as far as the user allows them."""
