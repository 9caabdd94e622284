"""Record in a run that also replays: add the calls that miss, and keep stand-ins from the real thing."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from ....capture.recording.recorder import Recorder
from ....capture.tape.call import AnyCall
from ....capture.tape.logged_call import LoggedCall
from ....capture.workers.late import describe
from ....cassettes._base.quantities import count
from ....cassettes.kinds import KINDS
from ....cassettes.model import Cassette, Metadata
from ....cassettes.store import additions, pending_captures
from ...matching.sent_secrets import holds_stand_in
from ..reporting.reports import Notice

T = TypeVar("T")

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
        if self.saved.pending:
            return [("pending", pending_captures.pending_notice(self.saved, settings))]
        return [("recorded", f"{settings.relative(path)}: {count(len(calls), 'new call')} from {by}")]
