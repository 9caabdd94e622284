"""Record in a pytest run, and decide what becomes of the recording: it is saved, held, added or compared."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from ....capture.recording.recorder import Recorder
from ....capture.tape.call import AnyCall
from ....capture.tape.logged_call import LoggedCall
from ....capture.workers.late import describe
from ....cassettes._base.text import printable
from ....cassettes.errors import FieldtapeError
from ....cassettes.kinds import KINDS
from ....cassettes.model import Cassette, Interaction, Metadata
from ....cassettes.store import writing
from ....cassettes.store.editing import additions
from ...matching.sent_secrets import holds_stand_in
from ..reporting.reports import Notice, saved_notice
from . import modes

T = TypeVar("T")

#: The outcomes of a test that may not have made all of its calls.
CUT_SHORT = ("skipped", "interrupted", "broke off")

_REASONS_TO_HOLD = {
    "failed": "its test failed",
    "fell short": "its rate is below the floor",
    "interrupted": "the run was interrupted",
    "broke off": "one of its takes could not be run",
}
#: For each mode that records beside a replay, the next one that replays less.
_NEXT_MODE = {"new": "changed", "changed": "record"}
_STAND_IN = (
    "It holds the stand-in for a secret that a replayed answer gave, which the real thing would refuse.\n\n"
    "To record it:\n  "
)


class LiveRecorder(Recorder):
    """The recorder of a test, a fixture or a block."""

    _advice = ""
    _addition = 0
    _owner: str | None = None

    def refuse_stand_ins(self, mode: str, command: Callable[[str], str]) -> None:
        """Fail the calls that send a stand-in, if this mode can lead to one."""
        self._advice = _STAND_IN + command(_NEXT_MODE[mode]) if mode in _NEXT_MODE else ""

    def add_to(self, cassette: Cassette, owner: str | None) -> None:
        """Make its calls an addition to what a cassette holds. `owner` is what they get as their `test`."""
        self._addition = 1 + max((call.addition for call in cassette.interactions), default=0)
        self._owner = owner
        self.metadata = Metadata(takes=cassette.takes if cassette.takes > 1 else None)

    @property
    def is_adding(self) -> bool:
        """Whether it gets only the calls that a cassette lacks."""
        return bool(self._addition)

    def serve(self, call: AnyCall[T], logged: LoggedCall) -> T:
        """Make the call for real, unless it holds a stand-in."""
        __tracebackhide__ = True
        if self._advice and holds_stand_in(call.request, call.input or b""):
            raise self.miss(f"This call was not made.\n\n{describe(self, call)}\n\n{self._advice}")
        return super().serve(call, logged)

    def stop(self) -> None:
        """Look at the input that came bit by bit, and at the calls of workers."""
        super().stop()
        if self._advice and any(
            holds_stand_in(call.request, call.stream(KINDS[call.kind].input)) for call in self.so_far()
        ):
            self.miss(f"A call that went live cannot be kept.\n\n{self._advice}")

    @property
    def has_failed_call(self) -> bool:
        """Whether any of the real calls has failed."""
        return any(KINDS[call.kind].failed(call) for call in self.so_far())

    def is_worth_keeping(self, outcome: str) -> bool:
        """Whether it is stored at all. A recording that was cut short is, if it holds a call."""
        return outcome not in CUT_SHORT or (self.has_calls and not modes.repeated_capture()[1])

    def reason_to_hold(self, outcome: str, *, replaces: bool, all_tests: bool = False) -> str | None:
        """Return why the recording of a test with this outcome waits as pending, or None."""
        if outcome != "skipped":
            return _REASONS_TO_HOLD.get(outcome)
        # A skip that follows from a real answer follows on replay too. One from an outage must not.
        # But a whole suite has tests that skip for want of a program, and must replay as it ran.
        if (replaces and not self.is_adding) or (self.has_failed_call and not all_tests):
            return "its test was skipped"
        return None

    @cached_property
    def as_stored(self) -> Sequence[Interaction]:
        """The recording as it would be after saving and loading. Reading this closes it."""
        return writing.as_if_stored(self.interactions(), self.redactor, self.settings)

    def verify(self, cassettes: Sequence[Cassette], by: str, notices: list[Notice]) -> None:
        """Compare the calls with some cassettes, and add the verdict to `notices`. Raises on a new shape."""
        from ...drift import report
        from ...drift.checking import describe_unreachable
        from ...drift.comparison import compare

        old = [call for cassette in cassettes for call in cassette.interactions if call.kind != "inbound"]
        new = self.as_stored
        files = printable(" and ".join(self.settings.relative(each.path) for each in cassettes))
        if cause := describe_unreachable(old, new):
            raise FieldtapeError(f"{files} could not be verified. {printable(cause)}")
        if old and not new:
            raise FieldtapeError(f"{files} could not be verified: the test made none of its calls.")
        verdict, changes = compare(old, new, self.settings, count_is_shape=False)
        added = f": {report.additions(changes)}" if verdict == "additive" else ""
        notices.append((verdict, f"{files} (in {by}){added}"))
        if verdict == "shape":
            headline = f"The real thing no longer has the shape of {files}:"
            raise FieldtapeError("\n".join([headline, *report.lines(changes), "Next: fieldtape refresh"]))

    def save_addition(self, hold: str | None, by: str) -> list[Notice]:
        """Add the calls, if there are any, and return the summary's line."""
        calls = [replace(call, test=self._owner, addition=self._addition) for call in self.interactions()]
        if not calls:
            return []
        path, settings = self.path, self.settings
        self.saved = additions.add(
            path, calls, self.step, self.redactor, settings, metadata=self.metadata, hold=hold
        )
        if not self.step.shared:
            additions.merge(path, settings)
        return [saved_notice(self.saved, by, settings, "new call")]
