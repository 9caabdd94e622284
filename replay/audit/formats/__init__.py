"""Render the audit for other programs. Each format is a module with `render(ledger) -> str`."""

#: Each format's module.
FORMATS = {"json": "as_json", "sarif": "sarif", "html": "html", "github": "github"}
