"""Make the `replay.use` blocks of a pytest run follow its mode.

Several blocks may name one cassette. Each stores its calls under its owner: the test, the wider fixture or,
at import, the file that opened it.
"""

import inspect
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from ...capture.tape.active import ActiveTape
from ...capture.tape.context import call_sites
from ...cassettes.errors import FieldtapeError, Miss, Missing
from ...cassettes.model import Cassette, Metadata, Step
from ...cassettes.settings import Settings
from ...cassettes.store import capture_commands, names, reading
from ...cassettes.store.editing import additions
from ..options import ReplayOptions
from ..player import Player
from . import cassette_names
from .fixtures import names as fixture_names
from .fixtures.hooks import NEEDED_LIVE
from .recording import modes
from .recording.live_calls import CUT_SHORT, LiveRecorder
from .recording.real_files import real_files
from .recording.retries import retries_of
from .reporting import json_report, reports


@dataclass(frozen=True)
class _Owner:
    #: What its calls are stored under.
    key: str
    #: The test, or at import the file, that pytest must be given to run it.
    test: str
    #: The test's outcome decides what becomes of the recording.
    is_test: bool = False
    #: It is in a fixture that a live test uses.
    is_needed_live: bool = False
    #: The request of its wider fixture.
    request: Any = None


class _BlockRecorder(LiveRecorder):
    """Records a block, and leaves the saving to `Blocks`."""

    #: The cassettes that it is compared with, in place of being saved.
    verified: Sequence[Cassette] = ()
    failure: str | None = None
    is_over = False

    def finish(self, failure: str | None) -> None:
        self.failure, self.is_over = failure, True


class _PlayerOverRecorder(Player):
    """Serves the cassettes or faults that a block has, and records its other calls."""

    def finish(self, failure: str | None) -> None:
        assert self._fallback
        self._fallback.finish(failure)
        super().finish(failure)


class Blocks:
    """Makes each block's tape, and saves the recordings when a test ends."""

    def __init__(self, config: pytest.Config, mode: str) -> None:
        self._config = config
        self._mode = mode
        self._outbox = reports.outbox_of(config)
        self._opened = Counter[tuple[str, Path]]()
        self._recorders: list[tuple[_BlockRecorder, _Owner]] = []
        self._outcome = reports.Outcome()
        self._retries = retries_of(config)
        #: The blocks of the running test that replay, and could be recorded again.
        self._players: list[tuple[Player, _Owner]] = []

    @real_files()
    def tape(self, wanted: Sequence[names.Name], settings: Settings, options: ReplayOptions) -> ActiveTape:
        """Return the tape for a block."""
        __tracebackhide__ = True
        paths = list(dict.fromkeys(names.locate_existing(name, settings) for name in wanted))
        owner = self._owner(paths[0], settings)
        into, again = modes.repeated_capture()
        may_record = self._mode in modes.RECORDING and not again
        absent = [path for path in paths if may_record and not path.exists()]
        modes.refuse_several(absent, "a block", settings)
        found = {path: _load(path, owner, settings) for path in paths if path not in absent}
        self._outbox.cassettes += (json_report.entry(each, settings) for each in found.values())
        own = next((each for each in found.values() if any(step.block for step in each.recipe)), None)
        target, verified = next(iter(absent), None), list[Cassette]()
        if again in found:
            target = again
        elif self._mode == "verify" and not again and not any(each.do_not_repeat for each in found.values()):
            verified = list(found.values())
        elif may_record and not target and own and self._is_due(own, owner, settings):
            target = own.path
        extended = None
        if may_record and self._mode == "new" and not target and own and not owner.is_needed_live:
            extended, target = own, own.path
        command = partial(_command, owner.test, owner.is_test or bool(owner.request))
        if not target and not verified and not (own and owner.is_needed_live):
            if self._mode in ("record", "verify"):
                self._outbox.notices += (
                    ("replayed", self._why_replayed(each, settings)) for each in found.values()
                )
            player = Player(list(found.values()), settings, options)
            if own:
                player.commands[own.path] = command
                self._players.append((player, owner))
                if owner.request:
                    self._retries.replaying[owner.request._fixturedef] = owner.request
            return player
        if options.get("take"):
            raise FieldtapeError(modes.ONE_TAKE)
        destination = into if target and again else target
        if destination:
            additions.check_can_add(destination, 1, settings)
            self._outbox.shared[destination] = settings
        step = Step(pytest=owner.test, shared=True, block=owner.key)
        metadata = Metadata(faults=tuple(map(str, options.get("faults") or ())))
        recorder = _BlockRecorder(destination, settings, options, step, metadata=metadata)
        recorder.verified = verified
        recorder.refuse_stand_ins(self._mode, command)
        if extended:
            recorder.add_to(extended, owner.key)
        if destination or verified:
            self._recorders.append((recorder, owner))
        live = None if extended else target or (own and own.path)
        played = [*map(modes.only_inbound, verified)] or [
            each for each in found.values() if each.path != live
        ]
        if not played and not options.get("faults"):
            return recorder
        lenient = replace(settings, on_stale="warn") if verified else settings
        player = _PlayerOverRecorder(played, lenient, options, fallback=recorder)
        if extended:
            player.commands[extended.path] = command
        if verified:
            player.stale = []
        return player

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """Fail on a miss even under `xfail`, and save the blocks that have ended at teardown."""
        report = yield
        error = call.excinfo.value if call.excinfo else None
        if hasattr(report, "wasxfail") and isinstance(error, Miss | Missing):
            reports.fail(report, str(error))
        if report.failed and isinstance(error, Miss):
            vars(report).setdefault("fieldtape_missed", error.cause or str(error))
        for player, owner in self._players:
            if player.misses.has_any and report.failed and self._mode == "changed":
                self._retries.changed.add(owner.key)
                self._retries.ask(owner.request)
        self._outcome.take_in(report)
        if call.when == "teardown":
            if errors := self._save(self._outcome.word):
                reports.fail(report, "\n\n".join(errors))
            self._outcome = reports.Outcome()
            self._opened.clear()
            self._players = []
            self._outbox.attach(report)
        return report

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """Save the blocks that no test's end has."""
        if errors := self._save("interrupted"):
            self._outbox.notices += (("failed", error) for error in errors)
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def _is_due(self, cassette: Cassette, owner: _Owner, settings: Settings) -> bool:
        is_recorded = any(step.block == owner.key for step in cassette.recipe)
        has_missed = owner.key in self._retries.changed or (owner.is_test and self._retries.second)
        is_changed = self._mode == "changed" and bool(has_missed)
        return not is_recorded or is_changed or modes.is_due(cassette, self._mode, settings)

    def _why_replayed(self, cassette: Cassette, settings: Settings) -> str:
        shown = settings.relative(cassette.path)
        if self._mode == "verify":
            return f"{shown} was not verified: its block has a cassette that is not to be repeated"
        return f"{shown} was not recorded by a replay.use block, so --fieldtape does not replace it"

    def _save(self, outcome: str) -> list[str]:
        """Save or verify the blocks that have ended, and return the errors."""
        errors: list[str] = []
        ended = [pair for pair in self._recorders if pair[0].is_over]
        self._recorders = [pair for pair in self._recorders if pair not in ended]
        for recorder, owner in ended:
            if owner.is_test and self._retries.discards:
                continue
            try:
                self._save_one(recorder, owner, outcome if owner.is_test else "passed")
            except FieldtapeError as error:
                errors.append(str(error))
        return errors

    @real_files()
    def _save_one(self, recorder: _BlockRecorder, owner: _Owner, outcome: str) -> None:
        settings = recorder.settings
        # A test may expect its block to raise, so its own outcome counts.
        hold = recorder.failure
        if owner.is_test:
            hold = recorder.reason_to_hold(outcome, replaces=recorder.path.exists())
        if not recorder.is_worth_keeping(outcome) or (hold and not recorder.has_calls):
            return
        if recorder.is_adding:
            self._outbox.notices += recorder.save_addition(hold, owner.key)
        elif not recorder.verified:
            saved = recorder.save(hold)
            self._outbox.notices.append(reports.saved_notice(saved, owner.key, settings))
            self._outbox.cassettes.append(json_report.new_entry(saved.path, settings))
        elif outcome not in CUT_SHORT:
            recorder.verify(recorder.verified, owner.key, self._outbox.notices)

    def _owner(self, path: Path, settings: Settings) -> _Owner:
        session: Any = self._config.pluginmanager.get_plugin("session")
        running = session._setupstate.stack if hasattr(session, "_setupstate") else ()
        request = _fixture_request()
        item = next(
            (node for node in running if isinstance(node, pytest.Item)), request and request._pyfuncitem
        )
        if request and request.scope != "function":
            is_needed_live = request._fixturedef in self._config.stash.get(NEEDED_LIVE, ())
            key = names.name_of(fixture_names.cassette_of(request, settings), settings)
            owner = _Owner(
                key, cassette_names.test_id(request._pyfuncitem, settings), False, is_needed_live, request
            )
        elif item:
            test = cassette_names.test_id(item, settings)
            owner = _Owner(test, test, is_test=True)
        else:
            file = (call_sites.caller(settings) or ".").rpartition(":")[0] or "."
            owner = _Owner(f"import of {file}", file)
        self._opened[owner.key, path] += 1
        number = self._opened[owner.key, path]
        return replace(owner, key=f"{owner.key} (block {number})") if number > 1 else owner


def _command(test: str, can_run_again: bool, mode: str) -> str:
    return capture_commands.pytest_command(
        test, "record" if mode == "changed" and not can_run_again else mode
    )


def _load(path: Path, owner: _Owner, settings: Settings) -> Cassette:
    __tracebackhide__ = True
    with suppress(Missing):
        return reading.trusted(additions.read_for(owner.key, path, settings), settings)
    by_hand = f"fieldtape capture run {names.command_words(path, settings)} -- COMMAND"
    raise reading.missing(
        path, settings, f"{capture_commands.pytest_command(owner.test, 'missing')}\n  (or {by_hand})"
    )


def _fixture_request() -> Any:
    """Return the request of the fixture that is being set up or torn down on this stack, if any.

    A hook would know this too, but it would have to run in every pytest run, before the first block.
    """
    frame = inspect.currentframe()
    while frame:
        if frame.f_code.co_qualname in ("FixtureDef.execute", "FixtureDef.finish"):
            return frame.f_locals["request"]
        frame = frame.f_back
    return None
