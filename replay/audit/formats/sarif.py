"""Render the findings as SARIF 2.1.0, for code scanning."""

import json
from importlib.metadata import version
from urllib.parse import quote

from ....cassettes._base.text import to_bytes
from ..baseline import fingerprint
from ..ledger import RULES, Finding, Ledger

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def render(ledger: Ledger) -> str:
    """Return the SARIF log, without the findings that a baseline excuses."""
    levels = {rule: "error" if rule in ledger.failing else "note" for rule in RULES}
    rules = [
        {"id": name, "shortDescription": {"text": text}, "defaultConfiguration": {"level": levels[name]}}
        for name, (_, text) in RULES.items()
    ]
    run = {
        "tool": {"driver": {"name": "fieldtape", "version": version("fieldtape"), "rules": rules}},
        "results": [_result(finding, levels[finding.rule]) for finding in ledger.findings],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _result(finding: Finding, level: str) -> dict[str, object]:
    location = {
        "artifactLocation": {"uri": quote(to_bytes(finding.path))},
        "region": {"startLine": finding.line or 1},
    }
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": level,
        "message": {"text": f"This {finding.message}. Next: {finding.fix}"},
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"fieldtape/v1": fingerprint(finding)},
    }
