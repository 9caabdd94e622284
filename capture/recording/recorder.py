"""Record: the tape that makes real calls and stores them."""

import os
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, Unpack
from weakref import WeakSet

from ...cassettes._base import clock
from ...cassettes.errors import FieldtapeError, PendingWarning
from ...cassettes.model import Interaction, Metadata, ProcessRequest, Step
from ...cassettes.redaction.machine_paths import MachinePaths
from ...cassettes.settings import Settings, load_settings
from ...cassettes.settings.ignore import Ignore
from ...cassettes.store import names, writing
from ...cassettes.store.editing import pending_captures
from ..block import Block
from ..clocks.overlaps import Span, with_finish_order
from ..clocks.travel import Clock
from ..kinds.process.request import authors
from ..kinds.process.scratch_files import ScratchFiles
from ..made_values.notes import MadeValues
from ..tape import stack
from ..tape.active import ActiveTape
from ..tape.call import AnyCall
from ..tape.context import call_sites
from ..tape.context.provenance import Provenance
from ..tape.draft import Draft, FinishedDraft
from ..tape.logged_call import LoggedCall
from ..tape.options import RecordOptions, TapeOptions, checked, refuse_unknown
from . import fixture_secrets
from .stable_order import in_stable_order

T = TypeVar("T")

# How long the end of a block waits for calls that are about to end by themselves.
_GRACE_SECONDS = 1.0
# The times of all calls share one line of the cassette, so later calls get theirs in whole seconds.
_EXACT_TIMES = 50
# The recorders that fixtures have opened and not yet saved.
_of_fixtures: "WeakSet[Recorder]" = WeakSet()


def record(name: names.Name, **options: Unpack[RecordOptions]) -> Block:
    """Make real calls, and save them when the block ends. It is also a decorator, sync or async.

    If the block raises, or a call fails where the current cassette holds a success, the recording waits as
    pending. `ignore`, `repeat`, `unused` and `pace` matter only on replay. They are taken
    here so that `record` and `replay.use` can be given the same options.
    """
    refuse_unknown(RecordOptions, options, "capture.record")

    def make() -> Recorder:
        settings = load_settings()
        step = Step(python=call_sites.caller(settings) or "an unknown place")
        return Recorder(names.locate(name, settings), settings, options, step)

    return Block(make)


class Recorder(ActiveTape):
    """A tape that records. `saved` says where the recording went, once the block has ended."""

    #: vcrpy is recording too, and this tape only watches.
    verbatim = False

    def __init__(
        self,
        path: Path | None,
        settings: Settings,
        options: TapeOptions,
        step: Step,
        *,
        metadata: Metadata | None = None,
        add: bool = False,
    ) -> None:
        super().__init__(settings, checked(TapeOptions, options))
        settings, options = self.settings, self.options
        if path:  # Without a path, the recorder only collects `interactions`.
            writing.check_destination(path, settings, add=add)
        self.path = path or settings.dir
        self.step = replace(
            step,
            upstream=tuple(f"{name}={url}" for name, url in (options.get("upstream") or {}).items()),
            proxy=options.get("proxy", False),
            command=tuple(options.get("commands", ())),
        )
        self.metadata = metadata or Metadata()
        if note := options.get("note"):
            self.metadata = replace(self.metadata, note=note)
        self.clock = Clock()
        self._take = 0
        #: When each take began, on `clock.ticks`.
        self._opened = {0: clock.ticks()}
        if fixture_secrets.in_a_fixture() and (step.fixture or step.block or not step.pytest):
            _of_fixtures.add(self)
        self._passed_on = 0
        self._add = add
        self._drafts: list[Draft] = []
        #: The latest call of each thread, task and job.
        self._last_calls: dict[stack.Origin, Draft] = {}
        self._began = authors.next_tick()
        self._inputs: list[authors.Inputs] = []
        self._scratch_files = self._follow_scratch_files()
        self.provenance = Provenance(settings)
        self._machine_paths = MachinePaths(settings.root)
        self._made = MadeValues()
        #: Learns the secrets in each call's environment at the time of the call.
        self.redactor = self.new_redactor()
        self._lock = threading.Lock()
        #: In a copy, the variables whose secrets the tape has yet to learn.
        self._environments: list[dict[str, str]] = []

    def _follow_scratch_files(self) -> ScratchFiles | None:
        if self.step.node:
            return ScratchFiles(self.settings, is_nodes=True)
        return ScratchFiles(self.settings) if self.step.pytest and not self.step.vcr else None

    def begin_take(self, number: int) -> None:
        """Count the calls that follow as a separate run."""
        self._take, self.calls = number, []
        self._scratch_files = self._follow_scratch_files()
        self._opened[number] = clock.ticks()

    def serve(self, call: AnyCall[T], logged: LoggedCall) -> T:
        """Make the call for real, and keep a draft of it."""
        draft = Draft(logged, call.kind, self.settings.max_stream)
        draft.take = self._take
        if origin := stack.origin():
            # Tasks that were made together may start in any order, so a quick call may seem to overlap none.
            if origin.tape and origin not in self._last_calls and stack.context_origin.get():
                draft.wanted = origin.made_at
            self._last_calls[origin] = draft
        draft.note_temporary_paths(self._machine_paths, call.input)
        draft.note_made_values(self._made, call.input)
        watched: list[str] = []
        if (watch := self.options.get("watch")) and isinstance(call.request, ProcessRequest):
            from .. import file_watch

            try:
                draft.at_end = file_watch.here(call.request, watch, self.settings)
                watched = file_watch.full_paths(call.request, watch)
            except FieldtapeError as error:
                raise self.miss(str(error)) from None
        with self._lock:
            # Learn secrets now, because a test may set a key for one call and then remove it.
            self.redactor.learn_current_environment(call.environment)
            if self.link:
                seen = (dict(os.environ), dict(call.environment or {}))
                self._environments += [each for each in seen if each not in self._environments[-2:]]
            self._drafts.append(draft)
        if call.input and not draft.add(call.kind.input, call.input) and draft.error:
            raise draft.error
        inputs = None
        if isinstance(call.request, ProcessRequest):
            if self._scratch_files:
                self._scratch_files.follow(draft, call.input, watched)
            self._inputs.append(inputs := authors.follow(draft, self.settings, self._began, watched))
        try:
            return call.record(draft, self.provenance)
        except BaseException:
            if inputs:
                inputs.end()
            if draft.outcome is None and draft.on_tape_end is None:  # Bad arguments: nothing ran.
                draft.is_fake = True
            raise

    def stop(self) -> None:
        """Give running calls a moment to end."""
        deadline = clock.ticks() + _GRACE_SECONDS
        for draft in self._drafts:
            if draft.on_tape_end:
                draft.on_tape_end(deadline)
        while self._inputs:
            self._inputs.pop().end()

    def copier(self) -> Callable[[], ActiveTape] | None:
        """Return a function that makes a recorder with no file."""
        options: Any = {
            key: value for key, value in self.options.items() if key in TapeOptions.__annotations__
        }
        return partial(Recorder, None, self.settings, options, Step(pytest=self.step.pytest))

    def forget_calls(self) -> None:
        """Drop the drafts too."""
        super().forget_calls()
        self._drafts, self._lock = [], threading.Lock()
        self._scratch_files = self._follow_scratch_files()

    def hand_over(self) -> object:
        """Close the drafts. Return their interactions and start times, and the variables that they saw."""
        began = [draft.logged.began for draft in self._drafts if not draft.is_fake]
        environments, self._environments = self._environments, []
        return list(zip(self.interactions(sort=False), began, strict=False)), environments

    def take_over(self, recorded: Any) -> None:
        """Put a worker's calls among the others, in the order in which they began."""
        calls, environments = recorded
        with self._lock:
            for environment in environments:
                self.redactor.learn_environment(environment)
            self._drafts += (FinishedDraft(replace(call, take=self._take), began) for call, began in calls)
            self._drafts.sort(key=lambda draft: draft.logged.began)

    @property
    def has_calls(self) -> bool:
        """Whether any take has reached the real thing."""
        return not all(draft.is_fake for draft in self._drafts)

    def so_far(self) -> list[Interaction]:
        """Return the interactions of every take so far, unredacted."""
        current = ((draft.kind, draft.logged.interaction) for draft in self._drafts)
        return [replace(interaction, source=kind.source(interaction)) for kind, interaction in current]

    def interactions(self, *, sort: bool = True) -> list[Interaction]:
        """Close the recording and return its interactions, unredacted. Unsorted, they are as they began."""
        drafts, self._drafts = [draft for draft in self._drafts if not draft.is_fake], []
        test = self.step.owner if self.step.shared else None
        interactions = [draft.close(test) for draft in drafts]
        for draft in drafts:
            if draft.error:
                raise draft.error
            if draft.outcome is None:
                raise FieldtapeError(
                    f"A call was still starting when the recording of {self.settings.relative(self.path)} "
                    "ended, so nothing was stored. Wait for other threads before the block ends."
                )
        timed = self._with_times(interactions, drafts)
        return in_stable_order(timed, drafts, Ignore(self.settings.ignore)) if sort else timed

    def _with_times(self, interactions: list[Interaction], drafts: list[Draft]) -> list[Interaction]:
        done_at = {draft: origin.done_at for origin, draft in self._last_calls.items()}
        spans = [Span(draft.wanted, draft.ended, done_at.get(draft)) for draft in drafts]
        interactions = with_finish_order(interactions, spans)
        # What passes through is live on replay too, where it sees the real date.
        if self.settings.clock == "real" or (self.has_let_through and not self.settings.clock):
            return [each.with_outcome(ended_ms=None) for each in interactions]
        opened = dict(self._opened)
        for index, draft in enumerate(drafts):
            if (since := opened.pop(draft.take, None)) is not None:
                interactions[index] = interactions[index].with_outcome(tape_ms=draft.milliseconds(since))
            elif index >= _EXACT_TIMES and (ended_ms := interactions[index].outcome.ended_ms):
                interactions[index] = interactions[index].with_outcome(
                    ended_ms=max(1, ended_ms // 1000) * 1000
                )
        return interactions

    def save(self, hold: str | None = None) -> writing.Saved:
        """Store the recording. `hold` is a reason to leave it pending."""
        if self in _of_fixtures:
            self._pass_secrets_on()
            _of_fixtures.discard(self)
        interactions = self.interactions()
        if self.step.pytest:
            for recorder in list(_of_fixtures):
                recorder._pass_secrets_on()
            fixture_secrets.teach(self.redactor, interactions)
        if self.step.shared:
            from ...cassettes.store.editing import additions

            self.saved = additions.add(
                self.path,
                interactions,
                self.step,
                self.redactor,
                self.settings,
                metadata=self.metadata,
                hold=hold,
            )
            return self.saved
        self.saved = writing.save(
            self.path,
            interactions,
            replace(self.step, calls=len(interactions)) if self.step.capture else self.step,
            self.redactor,
            self.settings,
            metadata=self.metadata,
            add=self._add,
            hold=hold,
        )
        return self.saved

    def _pass_secrets_on(self) -> None:
        if len(self._drafts) > self._passed_on:
            calls, self._passed_on = self.so_far()[self._passed_on :], len(self._drafts)
            redactor = self.new_redactor()
            with suppress(FieldtapeError):  # Saving reports it.
                redactor.interactions(calls)
            fixture_secrets.keep(redactor, names.name_of(self.path, self.settings))

    def finish(self, failure: str | None) -> None:
        """Save the recording. A failed block gets no pending warning, which would hide its own error."""
        if failure and not self.has_calls:
            return
        saved = self.save(failure)
        if saved.pending and not failure:
            warnings.warn(PendingWarning(pending_captures.pending_notice(saved, self.settings)), stacklevel=3)
