"""Render the findings as SARIF 2.1.0, with all that GitHub's code scanning requires."""

import json
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from urllib.parse import quote

from ....cassettes._base.text import as_utf8, printable, to_bytes
from ..baseline import fingerprint
from ..ledger import RULES, Finding, Ledger
from ..walk import read_start
from .repository_paths import base_of, from_base

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_MAX_RESULTS = 25_000  # GitHub rejects a run that has more.
_MAX_READ = 2**22


def render(ledger: Ledger) -> str:
    """Return the SARIF log, without the findings that a baseline excuses."""
    rules = [
        {
            "id": name,
            "shortDescription": {"text": rule.description},
            "fullDescription": {"text": f"{rule.description}."},
            "help": {"text": rule.advice},
            "defaultConfiguration": {"level": _level(name, ledger)},
        }
        for name, rule in RULES.items()
    ]
    failing_first = sorted(ledger.findings, key=lambda finding: finding.rule not in ledger.failing)
    run: dict[str, object] = {
        "tool": {"driver": {"name": "fieldtape", "version": version("fieldtape"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": list(_results(failing_first[:_MAX_RESULTS], ledger)),
    }
    if len(failing_first) > _MAX_RESULTS:
        note = {"message": {"text": f"Only {_MAX_RESULTS:,} of {len(failing_first):,} findings are listed."}}
        run["invocations"] = [{"executionSuccessful": True, "toolExecutionNotifications": [note]}]
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _level(rule: str, ledger: Ledger) -> str:
    return "error" if rule in ledger.failing else "note"


def _results(findings: list[Finding], ledger: Ledger) -> Iterator[dict[str, object]]:
    base, seen, widths_of = base_of(ledger.root), Counter[str](), lru_cache(maxsize=1)(_line_widths)
    for finding in findings:
        file, line, key = ledger.root / finding.path, finding.line or 1, fingerprint(finding)
        path, widths = from_base(file, base), widths_of(file)
        width = widths[line - 1] if line <= len(widths) else 0
        location = {
            "artifactLocation": {
                "uri": path.as_uri() if path.is_absolute() else quote(to_bytes(path.as_posix()))
            },
            "region": {"startLine": line, "startColumn": 1, "endLine": line, "endColumn": width + 1},
        }
        text = printable(f"This {finding.message}. Next: {finding.fix}")
        seen[key] += 1
        yield {
            "ruleId": finding.rule,
            "ruleIndex": list(RULES).index(finding.rule),
            "level": _level(finding.rule, ledger),
            "message": {
                "text": text.replace("{", "{{").replace("}", "}}")
            },  # One brace starts a placeholder.
            "locations": [{"physicalLocation": location}],
            # GitHub reads only the first.
            "partialFingerprints": {"primaryLocationLineHash": f"{key}:{seen[key]}", "fieldtape/v1": key},
        }


def _line_widths(file: Path) -> list[int]:
    return [len(line.decode(errors="replace")) for line in as_utf8(read_start(file, _MAX_READ)).splitlines()]
