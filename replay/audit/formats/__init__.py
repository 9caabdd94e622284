"""The audit's reports for other programs, one file a format. Each has `render(ledger) -> str`."""

#: Each format's module.
FORMATS = {"json": "as_json", "sarif": "sarif", "html": "html", "github": "github"}
