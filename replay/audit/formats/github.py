"""Render the findings as GitHub Actions annotations."""

from ....cassettes._base.text import printable
from ..ledger import Finding, Ledger


def render(ledger: Ledger) -> str:
    """Return one workflow command for each finding."""
    return "\n".join(_annotation(finding, ledger) for finding in ledger.findings)


def _annotation(finding: Finding, ledger: Ledger) -> str:
    level = "error" if finding.rule in ledger.failing else "notice"
    file = _escaped(finding.path).replace(":", "%3A").replace(",", "%2C")
    message = _escaped(f"This {finding.message}.\nNext: {finding.fix}")
    return f"::{level} file={file},line={finding.line or 1},title=fieldtape {finding.rule}::{message}"


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
