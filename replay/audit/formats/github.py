"""Render the findings as GitHub Actions annotations."""

from pathlib import Path

from ....cassettes._base.text import printable
from ..ledger import Finding, Ledger
from .repository_paths import base_of, from_base


def render(ledger: Ledger) -> str:
    """Return one workflow command for each finding."""
    base = base_of(ledger.root)
    return "\n".join(_annotation(finding, ledger, base) for finding in ledger.findings)


def _annotation(finding: Finding, ledger: Ledger, base: Path) -> str:
    level = "error" if finding.rule in ledger.failing else "notice"
    path = from_base(ledger.root / finding.path, base)
    file = _escaped(path.as_posix()).replace(":", "%3A").replace(",", "%2C")
    message = _escaped(f"This {finding.message}.\nNext: {finding.fix}")
    return f"::{level} file={file},line={finding.line or 1},title=fieldtape {finding.rule}::{message}"


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
