"""Decide whether a test replays or records, make its tapes, and save or verify the result."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from ...capture.tape.active import ActiveTape
from ...capture.tape.logged_call import LoggedCall
from ...cassettes._base import clock
from ...cassettes._base.quantities import count
from ...cassettes.errors import FieldtapeError, Missing
from ...cassettes.kinds import HTTP, INBOUND, KINDS
from ...cassettes.model import Cassette, Interaction, Metadata, Step
from ...cassettes.settings import Settings
from ...cassettes.store import (
    additions,
    capture_commands,
    names,
    pending_captures,
    reading,
    writing,
)
from ..player import Player
from . import cassette_names
from .marker_options import Marker, MarkerOptions, Parameter, is_unmarked
from .recording import cached_calls, modes
from .recording.live_calls import LiveRecorder
from .reporting.json_report import Rate, Usage, entry, new_entry
from .reporting.reports import Notice


class ItemTapes:
    """Makes a test's tape for each take, and saves or verifies the recording when the test is over."""

    def __init__(
        self, item: pytest.Item, marker: Marker, mode: str, settings: Settings, live: Sequence[Path]
    ) -> None:
        """`live` are the cassettes that it records, which must be one at most."""
        self.notices: list[Notice] = []
        self.marker = marker
        #: In a second run, what the first one asked for.
        self.first_calls: Sequence[LoggedCall] = ()
        self._mode = mode
        self._test = cassette_names.test_id(item, settings)
        self._settings = settings
        self._all_tests = is_unmarked(item)
        self._command = partial(capture_commands.pytest_command, self._test, all_tests=self._all_tests)
        #: The cassette that exists only if the test makes a call.
        self._optional = marker.own if item.config.option.fieldtape_all else None
        # A repeated capture names the file to write, and the cassette that it repeats.
        into, again = modes.repeated_capture()
        if len(live) > 1:
            absent = " and ".join(map(settings.relative, live))
            raise FieldtapeError(
                f"{absent} are all absent, and a test records into one cassette. Capture the others first."
            )
        self._cassettes = [self._load(path) for path in marker.paths if path not in live]
        #: The cassettes that this run is compared with, and not served from.
        self._verified = self._cassettes if mode == "verify" and not again else []
        if not all(each.path.exists() for each in self._verified):
            self._verified = []
        unrepeatable = [settings.relative(each.path) for each in self._verified if each.do_not_repeat]
        for shown in unrepeatable:
            text = f"{shown} is not to be repeated, so {self._test} was not verified"
            self.notices.append(("replayed", text))
        if unrepeatable:
            self._verified = []
        self._faults = marker.options.get("faults", ())
        self._player: Player | None = None
        self._recorder: LiveRecorder | None = None
        self._recorded: Sequence[Interaction] = ()
        #: The shared cassette that it records into.
        self.adds_to: Path | None = None
        #: The cassette that `changed` would record again, and that `new` adds to.
        self.updatable = next((each for each in self._cassettes if modes.is_updatable(each, marker)), None)
        extended = None
        if mode == "new" and not live and self.updatable and self.updatable.trust == "sealed":
            extended, live = self.updatable, [self.updatable.path]
        if live or self._verified:
            # Tests that share a named cassette each add their calls to it, in whichever worker they run.
            path = None
            if not self._verified:
                path = into or live[0]
            step = Step(pytest=self._test, shared=not marker.own, all_tests=self._all_tests)
            takes = marker.takes if marker.takes > 1 else None
            metadata = Metadata(takes=takes, faults=tuple(map(str, self._faults)))
            if path and not marker.own:
                additions.check_can_add(path, extended.takes if extended else marker.takes, settings)
                self.adds_to = path
            self._recorder = LiveRecorder(path, settings, marker.options, step, metadata=metadata)
            self._recorder.refuse_stand_ins(mode, self._command)
            if extended:
                self._recorder.add_to(extended, None if marker.own else self._test)
        self.tape: ActiveTape = self.begin_take(marker.options.get("take", 0))

    @property
    def is_live(self) -> bool:
        """Whether the whole test calls the real thing."""
        return self._recorder is not None and not self._recorder.is_adding

    def begin_take(self, number: int) -> ActiveTape:
        """Make the tape for one run of the test."""
        played = [_only_inbound(each) if each in self._verified else each for each in self._cassettes]
        if self._recorder:
            self._recorder.begin_take(number if self._recorder.metadata.takes else 0)
        if played or self._faults:
            settings = replace(self._settings, on_stale="warn") if self._verified else self._settings
            options: MarkerOptions = {**self.marker.options, "take": number}
            self._player = Player(played, settings, options, fallback=self._recorder)
            if self.updatable:
                self._player.commands[self.updatable.path] = self._command
            self.notices += (("stale", notice) for notice in self._player.stale)
        tape = self._player or self._recorder
        assert tape
        self.tape = tape
        return tape

    def end_take(self, outcome: str) -> None:
        """Look for what a run left unused. `outcome` is passed, xfailed, skipped or failed."""
        if self._player and outcome == "passed":
            for notice in self._player.unused_notices():
                self.notices.append(("unused", f"{notice} (in {self._test})"))

    def finish(self, outcome: str) -> None:
        """Save or verify the recording. `outcome` may also be "interrupted", or "fell short" of its rate."""
        if not self._recorder or not modes.is_worth_keeping(self._recorder, outcome):
            return
        if self._verified:
            if outcome not in modes.CUT_SHORT:
                self._recorded = modes.stored_calls(self._recorder)
                modes.verify(
                    self._verified, self._recorded, self._recorder.settings, self._test, self.notices
                )
            return
        if self._recorder.is_adding:
            hold = modes.reason_to_hold(
                self._recorder, outcome, replaces=False, all_tests=bool(self._optional)
            )
            self.notices += self._recorder.save_addition(hold, self._test)
            return
        # Calls that only met faults need a file too, which names those faults.
        if self._recorder.path == self._optional and not self._recorder.has_calls and not self._faults:
            if outcome == "passed":
                self.notices += modes.remove(self._recorder.path, self._test, self._settings)
            return
        # A low rate is still a true sample, so save it if it replaces nothing. The exception is a run in
        # which every call failed, as with a wrong key.
        is_first = not self.marker.own or not self._recorder.path.exists()
        is_sample = (
            outcome == "fell short"
            and is_first
            and not all(KINDS[each.kind].failed(each) for each in self._recorder.so_far())
        )
        why = modes.reason_to_hold(
            self._recorder, outcome, replaces=not is_first, all_tests=bool(self._optional)
        )
        if outcome == "skipped" and not why and modes.has_failed_call(self._recorder):
            self.notices.append(modes.skip_notice(self._test))
        path = self._recorder.path
        cached = cached_calls.cached(self.first_calls, self.tape.calls, path, self._test, self._settings)
        saved = self._recorder.save(None if is_sample else why)
        if cached and not saved.pending:
            additions.add_stored(path, cached, self._settings)
        self._recorded = saved.interactions
        if saved.pending:
            self.notices.append(("pending", pending_captures.pending_notice(saved, self._settings)))
        else:
            calls = count(len(saved.interactions), "call")
            if self.marker.takes > 1:
                calls += f" in {self.marker.takes} takes"
            shown = self._settings.relative(saved.path)
            self.notices.append(("recorded", f"{shown}: {calls} from {self._test}"))

    def rate(self, failing: list[int]) -> Rate:
        """Return the rate of a test whose takes have all run."""
        passed = self.marker.takes - len(failing)
        dates = [cassette.captured_at for cassette in self._cassettes if cassette.captured_at]
        return {
            "test": self._test,
            "passed": passed,
            "takes": self.marker.takes,
            "at_least": self.marker.at_least,
            "holds": passed >= self.marker.at_least,
            "failing": failing,
            "source": "live" if self.is_live else "recorded",
            "date": f"{clock.now() if self.is_live else min(dates, default=clock.now()):%Y-%m-%d}",
            "models": self._models() or sorted({each.source.label for each in self._interactions()})[:3],
        }

    def usage(self) -> Usage:
        """Return the cassettes and the models of the test, for the run's report."""
        settings = self._settings
        cassettes = [entry(cassette, settings) for cassette in self._cassettes if cassette.path.exists()]
        saved = self._recorder.saved if self._recorder else None
        if saved and self.adds_to:
            cassettes.append(new_entry(saved.path, settings, self.marker.takes))
        elif saved:
            cassettes.append(entry(reading.read(saved.path, settings), settings))
        return {
            "test": self._test,
            "source": "live" if self.is_live else "recorded",
            "models": self._models(),
            "cassettes": cassettes,
        }

    def _interactions(self) -> list[Interaction]:
        played = (cassette for cassette in self._cassettes if cassette not in self._verified)
        unsaved = self._recorder.so_far() if self._recorder and not self._recorded else []
        return [*(call for cassette in played for call in cassette.interactions), *self._recorded, *unsaved]

    def _models(self) -> list[str]:
        models = (call.model for call in self._interactions())
        return sorted({model.name for model in models if model and model.answered})

    def _load(self, path: Path) -> Cassette:
        settings = self._settings
        command = self._command("missing")
        if path == self._optional and not path.exists():
            step = Step(pytest=self._test, all_tests=self._all_tests)
            cassette = Cassette(path.stem, path, (), None, (step,), "sealed", takes=self.marker.takes)
        else:
            try:
                cassette = reading.trusted(additions.read_for(self._test, path, settings), settings)
            except Missing:
                raise reading.missing(path, settings, command) from None
        if names.pending_of(path).exists():
            waiting = writing.Saved(names.pending_of(path), (), "an earlier capture was held back")
            self.notices.append(("pending", pending_captures.pending_notice(waiting, settings)))
        if self.marker.parameter:
            cassette = _narrowed(cassette, self.marker.parameter)
        if cassette.takes < self.marker.takes and _outbound(cassette):
            again = (
                command if path == self.marker.own else f"capture it again with --takes {self.marker.takes}"
            )
            raise FieldtapeError(
                f"{settings.relative(path)} has {count(cassette.takes, 'take')}, "
                f"and the test needs {self.marker.takes}. "
                f"A rate needs separate real runs, so none is repeated.\nNext: {again}"
            )
        if self._mode == "record" and not self.marker.parameter:
            text = f"{settings.relative(path)} is named, and --fieldtape replaces only a test's own"
            self.notices.append(("replayed", text))
        return cassette


def _outbound(cassette: Cassette) -> list[Interaction]:
    return [call for call in cassette.interactions if call.kind != "inbound"]


def _only_inbound(cassette: Cassette) -> Cassette:
    return replace(cassette, interactions=tuple(INBOUND.among(cassette.interactions)))


def _narrowed(cassette: Cassette, parameter: Parameter) -> Cassette:
    """Leave only a parametrized test's own inbound message, or its own case of a golden set."""
    kept = list(cassette.interactions)
    if parameter.message:
        kept = _outbound(cassette)
        if cassette.path == parameter.path:
            kept.append(parameter.message)
    elif cassette.path == parameter.path:
        kept = [each for each in HTTP.among(kept) if each.request.case == parameter.case]
    return replace(cassette, interactions=tuple(kept))
