"""Render the ledger as JSON. Keys may be added, but are never removed."""

import json
from typing import Any

from ....cassettes._base.quantities import stamp
from ..ledger import Ledger

_INTERNAL = ("identity", "parts", "detail", "is_observed")
_OF_A_CONTRADICTION = ("call", "typed", "real")


def render(ledger: Ledger) -> str:
    """Return the JSON report."""
    report: dict[str, object] = {"version": 1, "as_of": ledger.as_of}
    for name in ("fixtures", "findings", "baselined", "boundaries"):
        report[name] = [_fields(item) for item in getattr(ledger, name)]
    return json.dumps(report, indent=2, default=stamp)


def _fields(item: Any) -> dict[str, object]:
    left_out = _INTERNAL if getattr(item, "call", None) else _INTERNAL + _OF_A_CONTRADICTION
    return {name: getattr(item, name) for name in item.__slots__ if name not in left_out}
