"""The rules of the audit, for cassettes, doubles and boundary calls."""
