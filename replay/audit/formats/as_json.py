"""The ledger as JSON. Keys may be added; none is ever removed."""

import json
from typing import Any

from ....cassettes._base.quantities import stamp
from ..ledger import Ledger


def render(ledger: Ledger) -> str:
    """The JSON report."""
    lists = ("fixtures", "findings", "baselined", "boundaries")
    report = {"version": 1, "as_of": ledger.as_of} | {
        name: [*map(_fields, getattr(ledger, name))] for name in lists
    }
    return json.dumps(report, indent=2, default=stamp)


def _fields(item: Any) -> dict[str, object]:
    return {name: getattr(item, name) for name in item.__slots__ if name != "identity"}
