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
from ...cassettes.kinds import HTTP, KINDS
from ...cassettes.model import Cassette, Interaction, Metadata, Step
from ...cassettes.settings import Settings
from ...cassettes.store import capture_commands, names, reading, writing
from ...cassettes.store.editing import additions
from ..player import Player
from . import cassette_names
from .marker_options import Marker, MarkerOptions, Parameter, is_unmarked
from .recording import cached_calls, modes
from .recording.live_calls import CUT_SHORT, LiveRecorder
from .reporting.json_report import Rate, Usage, entry, new_entry
from .reporting.reports import Notice, saved_notice, skip_notice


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
        modes.refuse_several(live, "a test", settings)
        self._cassettes = [self._load(path) for path in marker.paths if path not in live]
        #: The cassettes that this run is compared with, and not served from.
        self._verified = self._to_verify()
        self._faults = marker.options.get("faults", ())
        self._player: Player | None = None
        self._recorder: LiveRecorder | None = None
        self._recorded: Sequence[Interaction] = ()
        #: The shared cassette that it records into, beside other tests and in whichever worker.
        self.adds_to: Path | None = None
        #: The cassette that `changed` would record again, and that `new` adds to.
        self.updatable = next((each for each in self._cassettes if modes.is_updatable(each, marker)), None)
        if self._verified:
            self._recorder = self._new_recorder(None, marker.takes)
        elif live:
            self._recorder = self._new_recorder(modes.repeated_capture()[0] or live[0], marker.takes)
        elif mode == "new" and (extended := self.updatable) and extended.trust == "sealed":
            self._recorder = self._new_recorder(modes.repeated_capture()[0] or extended.path, extended.takes)
            self._recorder.add_to(extended, None if marker.own else self._test)
        self.tape: ActiveTape = self.begin_take(marker.options.get("take", 0))

    def _to_verify(self) -> list[Cassette]:
        is_verifying = self._mode == "verify" and not modes.repeated_capture()[1]
        if not is_verifying or not all(each.path.exists() for each in self._cassettes):
            return []
        unrepeatable = [self._settings.relative(each.path) for each in self._cassettes if each.do_not_repeat]
        for shown in unrepeatable:
            self.notices.append(
                ("replayed", f"{shown} is not to be repeated, so {self._test} was not verified")
            )
        return [] if unrepeatable else self._cassettes

    def _new_recorder(self, path: Path | None, takes_in_file: int) -> LiveRecorder:
        marker = self.marker
        if path and not marker.own:
            additions.check_can_add(path, takes_in_file, self._settings)
            self.adds_to = path
        step = Step(pytest=self._test, shared=not marker.own, all_tests=self._all_tests)
        metadata = Metadata(
            takes=marker.takes if marker.takes > 1 else None, faults=tuple(map(str, self._faults))
        )
        recorder = LiveRecorder(path, self._settings, marker.options, step, metadata=metadata)
        recorder.refuse_stand_ins(self._mode, self._command)
        return recorder

    @property
    def is_live(self) -> bool:
        """Whether the whole test calls the real thing."""
        return self._recorder is not None and not self._recorder.is_adding

    def begin_take(self, number: int) -> ActiveTape:
        """Make the tape for one run of the test."""
        played = [modes.only_inbound(each) if each in self._verified else each for each in self._cassettes]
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
        recorder = self._recorder
        if not recorder or not recorder.is_worth_keeping(outcome):
            return
        if self._verified:
            if outcome not in CUT_SHORT:
                self._recorded = recorder.as_stored
                recorder.verify(self._verified, self._test, self.notices)
        elif recorder.is_adding:
            hold = recorder.reason_to_hold(outcome, replaces=False, all_tests=bool(self._optional))
            self.notices += recorder.save_addition(hold, self._test)
        # Calls that only met faults need a file too, which names those faults.
        elif recorder.has_calls or self._faults or recorder.path != self._optional:
            self._save(recorder, outcome)
        elif outcome == "passed":
            self.notices += modes.remove(recorder.path, self._test, self._settings)

    def _save(self, recorder: LiveRecorder, outcome: str) -> None:
        path, settings = recorder.path, self._settings
        replaces = bool(self.marker.own) and path.exists()
        hold = recorder.reason_to_hold(outcome, replaces=replaces, all_tests=bool(self._optional))
        # A low rate is still a true sample, unless every call failed, as with a wrong key.
        if (
            outcome == "fell short"
            and not replaces
            and not all(KINDS[each.kind].failed(each) for each in recorder.so_far())
        ):
            hold = None
        if outcome == "skipped" and not hold and recorder.has_failed_call:
            self.notices.append(skip_notice(self._test))
        cached = cached_calls.cached(self.first_calls, self.tape.calls, path, self._test, settings)
        saved = recorder.save(hold)
        if cached and not saved.pending:
            additions.add_stored(path, cached, settings)
        self._recorded = saved.interactions
        self.notices.append(saved_notice(saved, self._test, settings, takes=self.marker.takes))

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
            self.notices.append(saved_notice(waiting, self._test, settings))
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
