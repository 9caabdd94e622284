"""Run recipes again for `verify` and `refresh`, have the results judged, and store them if asked.

A new answer that moved is pending as soon as it arrives, and replaces its cassette only once it is judged.
So a refresh may be killed at any time.
"""

import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from ...cassettes._base.quantities import count
from ...cassettes.errors import FieldtapeError
from ...cassettes.kinds import KINDS
from ...cassettes.kinds.http import error_in_body
from ...cassettes.model import Cassette, Interaction
from ...cassettes.protocols.http.response import CONNECT_FAILURES
from ...cassettes.redaction.redactor import Redactor
from ...cassettes.settings import Settings
from ...cassettes.store import names, reading
from ...cassettes.store.editing import pending_captures
from .comparison import compare, rewordings
from .recipes.plan import Plan
from .recipes.running import Recipes, Stopped
from .results import Result
from .trial.doubles import contradicted
from .trial.running import Trial
from .trial.untaped import note_recorded

_UNREACHABLE_ERRORS = (*CONNECT_FAILURES, "timeout", "ENOENT", "EACCES")
_TEMPORARY_STATUSES = (408, 429, 502, 503, 504, 529)
_ALWAYS_MOVE = tuple(f"header {name}" for name in ("date", "content-length", "last-modified", "etag"))


@dataclass
class _Moved:
    """A new answer that has yet to be judged."""

    result: Result
    old: Cassette
    new: Cassette
    #: Why its own test or program failed on the real thing.
    failure: str | None
    #: Why it waits, whatever the tests say.
    hold: str | None
    #: Its pending file, as it was written.
    waiting: bytes = b""


@dataclass
class Checker:
    """Checks cassettes against the real thing. `tell` is given the progress."""

    settings: Settings
    jobs: int
    timeout: float
    stores: bool
    runs_tests: bool
    tell: Callable[[str], None]
    #: After an interruption, these say what was stored.
    results: list[Result] = field(default_factory=list[Result])
    _moved: list[_Moved] = field(default_factory=list[_Moved])

    def check(self, plans: Sequence[Plan]) -> None:
        """Fill `results`. No child outlives this call."""
        with tempfile.TemporaryDirectory(prefix="fieldtape-") as folder:
            recipes = Recipes(plans, self.settings, self.timeout, folder)
            # One answer is compared and stored while the next recipe runs.
            with ThreadPoolExecutor(1) as comparing, ThreadPoolExecutor(self.jobs) as running:

                def start(plan: Plan, into: Path) -> Future[None]:
                    ran = _run(plan, recipes, into)
                    return comparing.submit(self._check, plan, into, ran, len(plans))

                try:
                    files = (Path(folder, str(number), "again.yaml") for number in range(len(plans)))
                    for check in running.map(start, plans, files):
                        check.result()
                finally:
                    recipes.stop()
            if self._moved:
                note_recorded((plan.cassette for plan in plans if plan.cassette), self.settings, Path(folder))
                self._judge(sorted(self._moved, key=lambda each: each.old.name), Path(folder))

    def _check(self, plan: Plan, into: Path, failure: str | FieldtapeError | None, total: int) -> None:
        result = Result(plan.name, plan.verdict or "failed", reason=plan.reason)
        self.results.append(result)
        if isinstance(failure, FieldtapeError):
            self._fail(result, failure)
        elif plan.cassette and not plan.verdict:
            try:
                if not (new := next(filter(Path.exists, (names.pending_of(into), into)), None)):
                    raise FieldtapeError(failure or "its test was skipped, or made no recording")
                self._compare(result, plan.cassette, reading.read(new, self.settings), failure)
            except FieldtapeError as error:
                self._fail(result, error)
        if not isinstance(failure, Stopped):
            self.tell(f"[{len(self.results)}/{total}] {result.name}: {result.verdict}")

    def _compare(self, result: Result, old: Cassette, new: Cassette, failure: str | None) -> None:
        if skipped := _tests_of(old) - _tests_of(new):
            raise FieldtapeError(failure or f"{skipped.pop()} was skipped, so its calls were not checked")
        if cause := describe_unreachable(old.interactions, new.interactions):
            raise FieldtapeError(cause)
        verdict, changes = compare(old.interactions, new.interactions, self.settings, count_is_shape=False)
        if failure and verdict != "shape" and (verdict == "same" or not self.runs_tests):
            raise FieldtapeError(failure)
        result.verdict, result.changes = verdict, changes
        hold = "its shape has changed" if verdict == "shape" else _reason_to_hold(old, new)
        moved = _Moved(result, old, new, failure, hold)
        if verdict == "same":
            self._store(moved, hold)
            return
        if verdict == "shape" or not failure:
            self._store(moved, hold or "it has yet to be judged")
        if self.runs_tests and not result.stored:
            pending_captures.preview(new.path, old, self.settings)
        self._moved.append(moved)

    def _judge(self, moved: Sequence[_Moved], folder: Path) -> None:
        doubles = contradicted([(each.old.name, each.new) for each in moved], self.settings)
        for each in moved:
            each.result.doubles = doubles.get(each.old.name, [])
            if each.result.doubles:
                each.hold = each.hold or "it contradicts a confirmed double"
        if self.runs_tests:
            served = [(m.old, names.pending_of(m.old.path) if m.result.stored else m.new.path) for m in moved]
            held = [each.old.path for each in moved if each.hold or each.failure]
            found = Trial(self.settings, folder, self.timeout, self.tell).judge(served, held)
            for each, tests in zip(moved, found, strict=True):
                each.result.tests = tests
        for each in moved:
            try:
                self._settle(each)
            except FieldtapeError as error:
                self._fail(each.result, error)

    def _settle(self, moved: _Moved) -> None:
        result, tests, hold = moved.result, moved.result.tests, moved.hold
        if tests and tests.broken:
            if result.verdict == "additive":  # A value that moved beside the new key may be the cause.
                listed = {change.where for change in result.changes}
                values = rewordings(moved.old.interactions, moved.new.interactions)
                result.changes += (change for change in values if change.where not in listed)
            telling = [change for change in result.changes if not change.where.endswith(_ALWAYS_MOVE)]
            result.changes = telling or result.changes
            result.verdict, hold = "breaks", f"it breaks {count(len(tests.broken), 'test')}"
        elif moved.failure and result.verdict != "shape":
            raise FieldtapeError(moved.failure)
        elif tests and tests.problem:
            hold = hold or "the tests could not judge it"
        self._store(moved, hold)

    def _store(self, moved: _Moved, hold: str | None) -> None:
        if not self.stores:
            return
        saved = None
        if hold or not moved.waiting or not pending_captures.promote(moved.waiting, moved.old, self.settings):
            saved = pending_captures.adopt(moved.new.path, moved.old, self.settings, hold)
        moved.result.stored, moved.result.reason = "refreshed", ""
        if saved and saved.pending:
            moved.waiting = saved.path.read_bytes()
            moved.result.stored = "pending"
            moved.result.reason = pending_captures.pending_notice(saved, self.settings)
        elif moved.old.signatures:
            moved.result.reason = "its signatures were for the old content; review it, and sign it again"

    def _fail(self, result: Result, error: FieldtapeError) -> None:
        result.verdict, result.reason = "failed", Redactor(self.settings).shown_text(str(error))


def _run(plan: Plan, recipes: Recipes, into: Path) -> str | FieldtapeError | None:
    """Run a plan's recipe. Return why its test or program failed, or the error if it could not run."""
    if not plan.cassette or plan.verdict:
        return None
    into.parent.mkdir()
    try:
        return recipes.run(plan, plan.cassette, into)
    except FieldtapeError as error:
        return error


def _tests_of(cassette: Cassette) -> set[str | None]:
    return {test for step in cassette.recipe for test in step.tests or [step.pytest]}


def describe_unreachable(old: Sequence[Interaction], new: Sequence[Interaction]) -> str | None:
    """Describe a program or host that was reached in `old` and not in `new`, if there is one."""

    def failures(calls: Sequence[Interaction]) -> dict[str, str]:
        failed = (
            call
            for call in calls
            if call.outcome.error in _UNREACHABLE_ERRORS
            or call.status in _TEMPORARY_STATUSES
            or error_in_body(call)
        )
        return {KINDS[call.kind].subject(call.request): KINDS[call.kind].result(call) for call in failed}

    expected = set(failures(old))
    # A call that succeeded on a retry did reach its server.
    if len(new) > len(old) and not KINDS[new[-1].kind].failed(new[-1]):
        expected.add(KINDS[new[-1].kind].subject(new[-1].request))
    causes = (f"{subject}: {why}" for subject, why in failures(new).items() if subject not in expected)
    return next(causes, None)


def _reason_to_hold(old: Cassette, new: Cassette) -> str | None:
    """Return why a new capture of the same shape must still wait for review, if it must."""
    if old.interactions and not new.interactions:
        return "it has no calls, and the current cassette has some"
    before = {root.before for call in old.interactions for root in call.watched}
    after = {root.before for call in new.interactions for root in call.watched}
    return None if before & after or not before else "its watched files did not start as they did before"
