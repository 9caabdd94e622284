"""Read the mocks and fakes of the tests: what they replace, and what they answer."""
