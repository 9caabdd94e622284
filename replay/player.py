"""The tape that serves recordings."""

import os
import threading
import warnings
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar, Unpack

from ..capture.block import Block
from ..capture.tape.active import ActiveTape
from ..capture.tape.call import AnyCall
from ..capture.tape.call_limit import Runaway, break_out_in
from ..capture.tape.logged_call import LoggedCall
from ..capture.tape.options import checked, refuse_unknown
from ..cassettes._base.quantities import count
from ..cassettes.errors import FieldtapeError, Miss, StaleWarning, UnusedWarning
from ..cassettes.kinds import KINDS
from ..cassettes.model import Cassette, Interaction, ProcessRequest
from ..cassettes.redaction.machine_paths import MachinePaths
from ..cassettes.settings import Settings, load_settings
from ..cassettes.settings.ignore import Ignore
from ..cassettes.store import names
from . import unused as notices
from .faults.fault import Fault
from .loading import load_all, stale_notices
from .matching.index import Candidate, Index, Recording
from .matching.templates import Wildcards
from .options import ReplayOptions
from .playback import Playback

if TYPE_CHECKING:
    from .restore_files import Restorer

T = TypeVar("T")


def use(name: names.Name, *more: names.Name, **options: Unpack[ReplayOptions]) -> Block:
    """Serve cassettes for the length of a block. It is also a decorator, sync or async.

    A call with no recording raises `Miss`, and again at the end of the block if the code caught it.
    """
    refuse_unknown(ReplayOptions, options, "replay.use")

    def make() -> Player:
        __tracebackhide__ = True
        settings = load_settings()
        player = Player(load_all((name, *more), settings), settings, options)
        for notice in player.stale:
            warnings.warn(StaleWarning(notice), stacklevel=3)
        return player

    return Block(make)


class Player(ActiveTape):
    """A tape that replays. With a `fallback`, calls that it has no recording of go there."""

    def __init__(
        self,
        cassettes: Sequence[Cassette],
        settings: Settings,
        options: ReplayOptions | None = None,
        *,
        fallback: ActiveTape | None = None,
    ) -> None:
        options = checked(ReplayOptions, options or {})
        take = options.get("take", 0)
        super().__init__(settings, options, tuple([_take_of(each, take, settings) for each in cassettes]))
        settings = self.settings
        self.stale = stale_notices(self.cassettes, settings)
        self.offline = fallback is None
        self._pace = options.get("pace", 0)
        self._fallback = fallback
        self._index = Index(
            self.cassettes,
            Ignore(settings.ignore),
            Wildcards(MachinePaths(settings.root)),
            repeat=options.get("repeat", False),
        )
        self._thread = threading.get_ident()
        self._going_on: list[Playback] = []
        self._leftovers: list[tuple[Recording, str]] = []
        self._striker = self._restorer = None
        if faults := options.get("faults"):
            from .faults.inject import FaultInjector

            self._striker = FaultInjector(faults, self, self._index, records=fallback is not None)
        if watch := options.get("watch"):
            from .restore_files import Restorer

            self._restorer = Restorer(settings, [os.fspath(each) for each in watch], self._index.wildcards)

    @property
    def unused(self) -> list[Interaction]:
        """The recordings that have not been played."""
        return [recording.interaction for recording in self._index.unused]

    @property
    def fault_report(self) -> str:
        """The faults, and how often each has fired."""
        return self._striker.report if self._striker else ""

    def serve(self, call: AnyCall[T], asked: LoggedCall) -> T:
        """Play the recording that fits."""
        __tracebackhide__ = True
        script = reason = at_end = None
        with self._index.lock:
            if self._restorer and isinstance(call.request, ProcessRequest):
                candidates, reason, at_end = self._fitting_the_files(self._restorer, call)
            else:
                candidates = self._index.candidates(call.kind, call.request, call.input)
            if self._striker and (struck := self._striker.struck(call, asked, candidates)):
                candidates, at_end = struck, None
            if candidates:
                script = self._script(call, asked, candidates, at_end)
        if script is None:
            if self._fallback:
                return self._fallback.serve(call, asked)
            self.count_call(call.kind.subject(call.request), is_futile=True)
            raise self._report(call, asked, reason)
        result = call.play(script)
        if script.on_tape_end:
            self._going_on.append(script)
        return result

    def _script(
        self,
        call: AnyCall[T],
        asked: LoggedCall,
        candidates: list[Candidate],
        at_end: Callable[[Interaction], None] | None = None,
    ) -> Playback:
        report, patience = partial(self._report, call, asked), self.settings.patience
        return Playback(
            asked,
            candidates,
            self._index,
            report,
            self._at_a_tool,
            pace=self._pace,
            patience=patience,
            at_end=at_end,
        )

    def _report(self, call: AnyCall[T], asked: LoggedCall, reason: str | None) -> Miss:
        from .matching.miss_report import MissReport

        redactor = self.new_redactor()
        redactor.learn_current_environment(call.environment)
        with self._index.lock:
            return self.miss(
                MissReport(asked, self._index, self.cassettes, redactor, self.settings).text(reason)
            )

    def _at_a_tool(self, name: str) -> Fault | None:
        """Runs in a pump's thread. A server that died would leave a loop to spin where no tape sees it."""
        try:
            self.count_call(name)
            return self._striker and self._striker.at_a_tool(name)
        except Runaway:
            break_out_in(self._thread)
        except Miss:
            pass
        from .faults import status

        return status(500)

    def _fitting_the_files(
        self, restorer: "Restorer", call: AnyCall[T]
    ) -> tuple[list[Candidate], str | None, Callable[[Interaction], None] | None]:
        if not (candidates := self._index.candidates(call.kind, call.request, call.input)):
            return [], None, None
        try:
            mismatch, apply = restorer.begin(call.request)
            reasons = [mismatch(each.recording.interaction) for each in candidates]
        except FieldtapeError as error:
            raise self.miss(str(error)) from None
        return [each for each, why in zip(candidates, reasons, strict=True) if not why], reasons[0], apply

    def count_as_played(self, recording: Interaction) -> None:
        """Take a recording off the unused ones, since the test has read it directly."""
        self._index.count_as_used(recording)

    def executable(self, program: str) -> str | None:
        """Where a program was installed, if it was recorded under this name or path."""
        return self._executables.get(program)

    def stop(self) -> None:
        """End the stand-ins that still wait for something."""
        while self._going_on:
            if on_tape_end := (script := self._going_on.pop()).on_tape_end:
                on_tape_end()
            self._leftovers += filter(None, [script.leftover])
        if self._fallback:
            self._fallback.stop()

    def finish(self, failure: str | None) -> None:
        """Say which recordings were never played, unless the block failed before it could."""
        for notice in () if failure else self.unused_notices():
            warnings.warn(UnusedWarning(notice), stacklevel=3)

    def unused_notices(self) -> list[str]:
        """A notice for each cassette with recordings left over.

        Raises `Unused` if that is to fail, or if a fault never fired.
        """
        if self._striker:
            self._striker.check_that_all_fired()
        if self.settings.unused == "ignore":
            return []
        unknown = self._restorer.unknown if self._restorer and not self._fallback else ()
        why = self.children.why_unplayed if self.children and self.children.is_used else None
        return notices.judged(
            [
                *notices.recordings(self._index.unused, why, self.settings),
                *notices.requests(self._leftovers, self.settings),
                *notices.paths(unknown),
            ],
            self.settings,
        )

    @cached_property
    def _executables(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for _, interaction, _ in self._index.recordings:
            if os.sep in (path := interaction.source.executable or ""):  # else it was missing, or built in
                for name in (os.path.basename(path), path, *interaction.argv[:1]):
                    if os.path.basename(name) == os.path.basename(path):
                        found.setdefault(name, path)
        return found


def _take_of(cassette: Cassette, take: int, settings: Settings) -> Cassette:
    is_there = type(take) is int and 0 <= take < cassette.takes
    if not is_there and any(KINDS[each.kind].is_requested for each in cassette.interactions):
        raise FieldtapeError(
            f"There is no take {take!r} in {settings.relative(cassette.path)}: "
            f"it has {count(cassette.takes, 'take')}, counted from 0."
        )
    return cassette.take(take)
