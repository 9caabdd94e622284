"""List a project's fixtures and what is wrong with them. The audit is offline, and only reads."""
