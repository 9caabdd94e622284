"""The result of checking one cassette, and the words for what its tests showed."""

from dataclasses import asdict, dataclass, field

from ...cassettes._base.quantities import count
from ...cassettes.shape.changes import Change
from .trial.blame import Tests

#: The verdicts, as reports order them.
ORDER = ("breaks", "failed", "shape", "manual", "additive", "wording", "same")


@dataclass
class Result:
    """The result of checking one cassette."""

    name: str
    verdict: str
    changes: list[Change] = field(default_factory=list[Change])
    #: Why it failed or was not run, or why a new capture waits.
    reason: str = ""
    #: "refreshed" or "pending", if a new capture was stored.
    stored: str | None = None
    #: None if its answer did not move, or the tests were skipped.
    tests: Tests | None = None
    #: Each confirmed double that the new answer contradicts: its place, and how.
    doubles: list[str] = field(default_factory=list[str])

    @property
    def needs_a_person(self) -> bool:
        """Whether it makes the exit 1."""
        is_open = self.stored == "pending" or self.doubles or (self.tests and self.tests.problem)
        return self.verdict in ("breaks", "failed", "shape") or bool(is_open)

    def as_json(self) -> dict[str, object]:
        """Return it as plain data."""
        return {**asdict(self), "changes": [change._asdict() for change in self.changes]}


def summary(tests: Tests) -> str:
    """Say in one line what the tests showed."""
    if tests.problem:
        return f"The tests could not judge it: {tests.problem}"
    groups = {
        "passed before and now failed": tests.broken,
        "passed with the new answer": tests.passed,
        "already failed, which is no evidence": tests.already_failed,
        "passed and failed by turns, which is no evidence": tests.flaky,
        "did not run to a result": [*tests.skipped, *tests.stopped],
    }
    parts = [f"{count(len(ids), 'test')} {what}" for what, ids in groups.items() if ids]
    return "; ".join(filter(None, [*(parts or ["No test was found that uses it"]), tests.note]))
