"""Compare the pass rates in two `--fieldtape-report` files."""

from typing import Any, NamedTuple

from ...cassettes._base.text import as_utf8
from ...cassettes.protocols import framing
from ...cassettes.protocols.loose_json import LooseJson


class Rate(NamedTuple):
    """A test's rate in one report. A test without takes has one take, which must pass."""

    passed: int
    takes: int
    at_least: int
    models: str
    #: It could not be run, so it has no rate.
    is_error: bool = False

    def __str__(self) -> str:
        return "error" if self.is_error else f"{self.passed}/{self.takes} {self.models}".strip()


class Row(NamedTuple):
    """A test in both reports."""

    test: str
    before: Rate | None
    after: Rate | None

    @property
    def verdict(self) -> str:
        """One of "error", "below", "fell", "rose", "same", "new" and "gone"."""
        if not self.after:
            return "gone"
        if self.after.is_error:
            return "error"
        if self.after.passed < self.after.at_least:
            return "below"
        if not self.before:
            return "new"
        gain = self.after.passed * self.before.takes - self.before.passed * self.after.takes
        if gain == 0:
            return "same"
        return "rose" if gain > 0 else "fell"


def read(content: bytes) -> dict[str, Rate] | None:
    """Return the rates of a report by test, or None if this is no report."""
    report = LooseJson(framing.json_value(as_utf8(content)))
    if report["version"].value != 1 or not isinstance(report["rates"].value, list):
        return None

    def models(entry: LooseJson) -> str:
        return ", ".join(model.text for model in entry["models"])

    def number(value: Any) -> int:
        return value if isinstance(value, int) else 0

    rates: dict[str, Rate] = {}
    for entry in report["tests"]:
        outcome = entry["outcome"].text
        if outcome != "skipped" and (entry["models"] or outcome != "passed"):
            rates[entry["test"].text] = Rate(
                int(outcome == "passed"), 1, 1, models(entry), outcome == "error"
            )
    for entry in report["rates"]:
        passed, takes, at_least = (number(entry[key].value) for key in ("passed", "takes", "at_least"))
        rates[entry["test"].text] = Rate(passed, takes, at_least, models(entry))
    return rates


def compare(before: dict[str, Rate], after: dict[str, Rate]) -> list[Row]:
    """Return a row for each test, those below their minimum first."""
    rows = (Row(test, before.get(test), after.get(test)) for test in sorted(before | after))
    return sorted(rows, key=lambda row: row.verdict not in ("below", "error"))
