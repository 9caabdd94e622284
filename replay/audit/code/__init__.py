"""Find typed doubles and boundary calls in Python source, without running it."""
