"""Write and apply a baseline of known findings, so that only new ones fail the audit."""

import hashlib
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

from ...cassettes._base import files
from ...cassettes._base.text import as_utf8
from ...cassettes.errors import FieldtapeError
from .ledger import Finding, Ledger

_VERSION = 1
_MAX_SIZE = 2**26


def fingerprint(finding: Finding) -> str:
    """Return an id for a finding that does not depend on its line."""
    return hashlib.sha256(ascii((finding.rule, finding.path, finding.identity)).encode()).hexdigest()[:16]


def write(path: Path, ledger: Ledger) -> None:
    """Store a ledger's findings, sorted and one per line, so that the file merges well."""
    findings = [*ledger.findings, *ledger.baselined]
    found = sorted((finding.path, finding.rule, fingerprint(finding)) for finding in findings)
    lines = ",\n".join("  " + json.dumps({"path": file, "rule": rule, "id": id}) for file, rule, id in found)
    with files.locked(path, str(path)):
        files.replace(path, f'{{"version": {_VERSION}, "findings": [\n{lines}\n]}}\n'.encode())


def read(path: Path) -> Counter[str]:
    """Return how many findings of each fingerprint a baseline excuses."""
    fix = f"Write it again: fieldtape audit --write-baseline {path}"
    try:
        with open(path, "rb") as file:
            document = json.loads(as_utf8(file.read(_MAX_SIZE)))
        if document["version"] != _VERSION:
            raise FieldtapeError(
                f"The baseline {path} is of a version that this fieldtape does not know. Upgrade it."
            )
        return Counter(str(entry["id"]) for entry in document["findings"])
    except OSError as error:
        raise FieldtapeError(f"Cannot read the baseline {path}: {error.strerror}.\n{fix}") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise FieldtapeError(
            f"{path} is not a whole baseline. It may be cut, or have a merge conflict.\n{fix}"
        ) from None


def apply(excused: Counter[str], ledger: Ledger) -> None:
    """Move the findings that a baseline excuses to `ledger.baselined`."""
    remaining = excused.copy()
    findings, ledger.findings = ledger.findings, []
    for finding in findings:
        key = fingerprint(finding)
        remaining[key] -= 1
        parts = (replace(finding, path=path, identity=identity) for path, identity in finding.parts)
        is_excused = remaining[key] >= 0 or any(excused[fingerprint(part)] for part in parts)
        destination = ledger.baselined if is_excused else ledger.findings
        destination.append(finding)
