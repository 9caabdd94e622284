"""The audit: a ledger of fixtures, and what is wrong with them. It is offline, and only reads."""
