"""Two `--fieldtape-report` files, side by side."""

from typing import Any, NamedTuple

from ...cassettes._base.text import as_utf8
from ...cassettes.protocols import framing
from ...cassettes.protocols.loose_json import LooseJson


class Rate(NamedTuple):
    """A test's rate in one report. A test without takes has one take, which must hold."""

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
        move = self.after.passed * self.before.takes - self.before.passed * self.after.takes
        return "same" if not move else "rose" if move > 0 else "fell"


def read(content: bytes) -> dict[str, Rate] | None:
    """The rates of a report by test, or None if this is no report."""
    report = LooseJson(framing.json_value(as_utf8(content)))
    if report["version"].value != 1 or not isinstance(report["rates"].value, list):
        return None

    def models(entry: LooseJson) -> str:
        return ", ".join(each.text for each in entry["models"])

    def number(value: Any) -> int:
        return value if isinstance(value, int) else 0

    plain = (
        each
        for each in report["tests"]
        if each["outcome"].text != "skipped" and (each["models"] or each["outcome"].text != "passed")
    )
    rates = {
        each["test"].text: Rate(
            int(each["outcome"].text == "passed"), 1, 1, models(each), each["outcome"].text == "error"
        )
        for each in plain
    }
    for each in report["rates"]:
        passed, takes, at_least = (number(each[key].value) for key in ("passed", "takes", "at_least"))
        rates[each["test"].text] = Rate(passed, takes, at_least, models(each))
    return rates


def compare(before: dict[str, Rate], after: dict[str, Rate]) -> list[Row]:
    """A row for each test, those below their floor first."""
    rows = (Row(test, before.get(test), after.get(test)) for test in sorted(before | after))
    return sorted(rows, key=lambda row: row.verdict not in ("below", "error"))
