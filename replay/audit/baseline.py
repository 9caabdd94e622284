"""A baseline: the findings that an old suite already has, so that only new ones fail it."""

import hashlib
import json
from collections import Counter
from pathlib import Path

from ...cassettes._base import files
from ...cassettes._base.text import as_utf8
from ...cassettes.errors import FieldtapeError
from .ledger import Finding, Ledger

_VERSION = 1
_LARGEST = 2**26


def fingerprint(finding: Finding) -> str:
    """What a finding is known by. Its line is no part of that."""
    return hashlib.sha256(ascii((finding.rule, finding.path, finding.identity)).encode()).hexdigest()[:16]


def write(path: Path, ledger: Ledger) -> None:
    """Store all of a ledger's findings, one a line and in order, so that the file merges well."""
    found = sorted(
        (each.path, each.rule, fingerprint(each)) for each in (*ledger.findings, *ledger.baselined)
    )
    lines = ",\n".join("  " + json.dumps({"path": file, "rule": rule, "id": id}) for file, rule, id in found)
    with files.locked(path, str(path)):
        files.replace(path, f'{{"version": {_VERSION}, "findings": [\n{lines}\n]}}\n'.encode())


def read(path: Path) -> Counter[str]:
    """How many findings of each fingerprint a baseline excuses."""
    fix = f"Write it again: fieldtape audit --write-baseline {path}"
    try:
        with open(path, "rb") as file:
            document = json.loads(as_utf8(file.read(_LARGEST)))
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
    """Move the findings that a baseline excuses out of the way."""
    left, findings, ledger.findings = excused.copy(), ledger.findings, []
    for finding in findings:
        left[key := fingerprint(finding)] -= 1
        (ledger.baselined if left[key] >= 0 else ledger.findings).append(finding)
