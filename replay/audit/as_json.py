"""The ledger as JSON. Keys may be added; none is ever removed."""

import json
from dataclasses import asdict

from ...cassettes.quantities import stamp
from .ledger import Ledger


def render(ledger: Ledger) -> str:
    """The JSON report."""
    report = {
        "version": 1,
        "as_of": ledger.as_of,
        "fixtures": [asdict(fixture) for fixture in ledger.fixtures],
        "findings": [asdict(finding) for finding in ledger.findings],
    }
    return json.dumps(report, indent=2, default=stamp)
