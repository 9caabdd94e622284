"""Small parts that know nothing of cassettes."""
