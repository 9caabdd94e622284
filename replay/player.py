"""Replay: the tape that answers calls from recordings."""

import os
import threading
import warnings
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar, Unpack

from ..capture.block import Block
from ..capture.clocks.travel import Clock
from ..capture.tape import stack
from ..capture.tape.active import ActiveTape
from ..capture.tape.call import AnyCall
from ..capture.tape.call_limit import Runaway, raise_runaway_in
from ..capture.tape.logged_call import LoggedCall
from ..capture.tape.options import checked, refuse_unknown
from ..cassettes._base.quantities import count
from ..cassettes._base.runtime import pytest_session
from ..cassettes.errors import FieldtapeError, Miss, StaleWarning, UnusedWarning
from ..cassettes.kinds import KINDS
from ..cassettes.model import Cassette, Interaction, ProcessOutcome, ProcessRequest
from ..cassettes.redaction.machine_paths import MachinePaths
from ..cassettes.redaction.stand_ins.filling import with_stand_ins
from ..cassettes.secrets import checks
from ..cassettes.settings import Settings, load_settings
from ..cassettes.settings.ignore import Ignore
from ..cassettes.store import names
from . import unused as notices
from .dialogs import Sessions
from .faults.fault import Fault
from .loading import load_all, stale_notices
from .matching.index import Index
from .matching.pools import Recording
from .matching.wildcards import Wildcards
from .options import ReplayOptions
from .playback import Playback
from .timing import Timing, dates

T = TypeVar("T")


def use(name: names.Name, *more: names.Name, **options: Unpack[ReplayOptions]) -> Block:
    """Serve cassettes for the length of a block. It is also a decorator, sync or async.

    A call with no recording raises `Miss`, and again at the end of the block if the code caught it. Inside a
    pytest run, the block follows `--fieldtape`, so it can be recorded.
    """
    refuse_unknown(ReplayOptions, options, "replay.use")

    def make() -> ActiveTape:
        __tracebackhide__ = True
        settings = load_settings()
        if pytest_session.block_tapes:
            tape: ActiveTape = pytest_session.block_tapes[-1]((name, *more), settings, options)
        else:
            tape = Player(load_all((name, *more), settings), settings, options)
        for notice in tape.stale:
            warnings.warn(StaleWarning(notice), stacklevel=3)
        return tape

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
        taken = (_select_take(each, take, settings) for each in cassettes)
        super().__init__(settings, options, tuple(with_stand_ins(each, settings) for each in taken))
        settings = self.settings
        self.stale = stale_notices(self.cassettes, settings)
        self.offline = fallback is None
        self._pace = options.get("pace", 0)
        self._fallback = fallback
        if fallback:
            fallback.misses = self.misses
        #: For each cassette that pytest can bring up to date: returns the command for that, given a mode.
        self.commands: dict[Path, Callable[[str], str]] = {}
        wildcards = Wildcards(MachinePaths(settings.root))
        self._index = Index(
            self.cassettes, Ignore(settings.ignore), wildcards, repeat=options.get("repeat", False)
        )
        self._sessions = Sessions(self._index)
        self.clock = dates.clock_for(self.cassettes, settings)
        self._timing = Timing(self, self._index.recordings, is_paced=bool(self._pace))
        self._thread = threading.get_ident()
        self._running: list[Playback] = []
        self._unsent_requests: list[tuple[Recording, str]] = []
        self._injector = self._restorer = None
        if faults := options.get("faults"):
            from .faults.inject import FaultInjector

            self._injector = FaultInjector(faults, self, self._index, records=fallback is not None)
        watch = [os.fspath(each) for each in options.get("watch", ())]
        if watch or any(_has_scratch_files(each.interaction) for each in self._index.recordings):
            from .restore_files import Restorer

            self._restorer = Restorer(settings, watch, self.cassettes, wildcards)

    @property
    def unused(self) -> list[Interaction]:
        """The recordings that have not been played."""
        return [recording.interaction for recording in self._index.unused]

    @property
    def fault_report(self) -> str:
        """The faults, and how often each has fired."""
        return self._injector.report if self._injector else ""

    def serve(self, call: AnyCall[T], logged: LoggedCall) -> T:
        """Play the recording that fits."""
        __tracebackhide__ = True
        script = reason = write_files = None
        with self._index.lock:
            candidates = self._sessions.candidates(call.kind, call.request, call.input)
            if self._restorer and candidates and isinstance(call.request, ProcessRequest):
                try:
                    candidates, reason, write_files = self._restorer.fit(call.request, call.input, candidates)
                except FieldtapeError as error:
                    raise self.miss(str(error)) from None
            if self._injector and (faulted := self._injector.apply(call, logged, candidates)):
                candidates, write_files = faulted, None
            if candidates:
                script = Playback(
                    logged,
                    candidates,
                    self._index,
                    partial(self._report_miss, call, logged),
                    self._on_tool_call,
                    self._timing,
                    pace=self._pace,
                    patience=self.settings.patience,
                    write_files=write_files,
                )
        if script is None:
            if self._fallback:
                stack.show_real_time(self)
                self._fallback.has_let_through |= self.has_let_through
                return self._fallback.serve(call, logged)
            self.count_call(call.kind.subject(call.request), failed=True)
            raise self._report_miss(call, logged, reason, has_begun=False)
        result = call.play(script)
        if script.on_tape_end:
            self._running.append(script)
        return result

    def _report_miss(
        self, call: AnyCall[T], logged: LoggedCall, reason: str | None, *, has_begun: bool = True
    ) -> Miss:
        from .matching.misses.miss_report import MissReport

        redactor = self.new_redactor()
        redactor.harmless.update(checks.of_stand_ins, (b"None", b"null", b"undefined"))
        redactor.learn_current_environment(call.environment)
        with self._index.lock:
            report = MissReport(logged, self._index, self.cassettes, redactor, self.settings)
            reason = reason and redactor.shown_text(reason)
            miss = self.miss(report.text(reason, self.commands, has_begun=has_begun))
        miss.cause = report.cause
        return miss

    def _on_tool_call(self, name: str) -> Fault | None:
        """Count a call of an MCP tool, and return the fault to inject there, if any.

        This runs in a pump's thread. Past the call limit the tool answers with an error, because a dead
        server would leave the caller looping where no tape can stop it.
        """
        try:
            self.count_call(name)
            return self._injector.fault_for_tool(name) if self._injector else None
        except Runaway:
            raise_runaway_in(self._thread)
        except Miss:
            pass
        from .faults import status

        return status(500)

    def count_as_played(self, recording: Interaction) -> None:
        """Mark a recording as used, because the test has read it directly."""
        self._index.count_as_used(recording)

    def executable(self, program: str) -> str | None:
        """Return a program's recorded path, if it was recorded under this name or path."""
        return self._executables.get(program)

    def stop(self) -> None:
        """End the stand-ins that still wait for something."""
        self._timing.stop()
        while self._running:
            script = self._running.pop()
            if script.on_tape_end:
                script.on_tape_end()
            if unsent_requests := script.unsent_requests:
                self._unsent_requests.append(unsent_requests)
        if self._fallback:
            self._fallback.stop()

    def copier(self) -> Callable[[], ActiveTape] | None:
        """Return a function that makes a player of the same recordings. Faults cannot be shared."""
        fallback = self._fallback.copier() if self._fallback else None
        if self._injector or (self._fallback and not fallback):
            return None
        options: Any = {
            key: value for key, value in self.options.items() if key in ReplayOptions.__annotations__
        }
        return partial(_copy, self.cassettes, self.settings, options, fallback, self.commands, self.clock)

    def share(self, folder: Path) -> None:
        """Play each recording once among all the copies."""
        from .matching.shared_lock import SharedLock

        self._index.lock = SharedLock(self._index.lock, folder / "played", self._index)
        if self._fallback:
            self._fallback.link = self.link

    def forget_calls(self) -> None:
        """Drop the stand-ins too, and a lock whose holder the fork may not have copied."""
        super().forget_calls()
        self._running, self._index.lock = [], threading.RLock()
        if self._fallback:
            self._fallback.forget_calls()

    def hand_over(self) -> object:
        """Return what the fallback has recorded."""
        return self._fallback.hand_over() if self._fallback else None

    def take_over(self, recorded: Any) -> None:
        """Give a worker's recordings to the fallback."""
        if self._fallback:
            self._fallback.take_over(recorded)

    @contextmanager
    def repeating(self) -> Generator[None]:
        """Turn on `repeat`."""
        before, self._index.repeats = self._index.repeats, True
        try:
            yield
        finally:
            self._index.repeats = before

    def finish(self, failure: str | None) -> None:
        """Warn of the recordings that were never played, unless the block failed."""
        if not failure:
            for notice in self.unused_notices():
                warnings.warn(UnusedWarning(notice), stacklevel=3)

    def unused_notices(self) -> list[str]:
        """Return a notice for each cassette with recordings left over.

        Raises `Unused` if that is to fail, or if a fault never fired.
        """
        if self._injector:
            self._injector.check_that_all_fired()
        if self.settings.unused == "ignore":
            return []
        unknown = self._restorer.watched.unknown if self._restorer and not self._fallback else ()
        why = self.children.why_unplayed if self.children and self.children.is_used else None
        found = [
            *notices.for_recordings(self._index.unused, why, self.settings),
            *notices.for_requests(self._unsent_requests, self.settings),
            *notices.for_paths(unknown),
        ]
        return notices.warn_or_fail(found, self.settings)

    @cached_property
    def _executables(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for _, interaction, _ in self._index.recordings:
            path = interaction.source.executable or ""
            if os.sep in path:  # Otherwise the program was missing, or built in.
                for name in (os.path.basename(path), path, *interaction.argv[:1]):
                    if os.path.basename(name) == os.path.basename(path):
                        found.setdefault(name, path)
        return found


def _has_scratch_files(call: Interaction) -> bool:
    request, outcome = call.request, call.outcome
    has_read = isinstance(request, ProcessRequest) and (request.found or request.listed)
    return bool(has_read or (isinstance(outcome, ProcessOutcome) and outcome.written))


def _copy(
    cassettes: Sequence[Cassette],
    settings: Settings,
    options: Any,
    fallback: Callable[[], ActiveTape] | None,
    commands: dict[Path, Callable[[str], str]],
    clock: Clock | None,
) -> Player:
    player = Player(cassettes, settings, options, fallback=fallback() if fallback else None)
    player.commands, player.clock = commands, clock
    return player


def _select_take(cassette: Cassette, take: int, settings: Settings) -> Cassette:
    exists = type(take) is int and 0 <= take < cassette.takes
    if not exists and any(KINDS[call.kind].is_requested for call in cassette.interactions):
        raise FieldtapeError(
            f"There is no take {take!r} in {settings.relative(cassette.path)}: "
            f"it has {count(cassette.takes, 'take')}, counted from 0."
        )
    return cassette.take(take)
