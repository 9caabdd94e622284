"""The pytest side of a trial, in which `verify` and `refresh` have the tests judge new recordings."""
