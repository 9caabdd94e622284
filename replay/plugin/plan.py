"""Decide which tests go live in this run, and what each run of a test records."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import pytest

from ...cassettes.errors import FieldtapeError, Missing
from ...cassettes.settings import Settings
from ...cassettes.store import names, writing
from ...cassettes.store.editing import additions
from . import cassette_names
from .fixtures.names import is_of_a_fixture
from .item_tapes import ItemTapes
from .marker_options import Marker, has_tape, is_marked_live
from .recording import modes
from .recording.retries import USED, retries_of


class Plan:
    """Knows the cassettes that the collected tests want, as they were before any test changed the folder."""

    def __init__(self, config: pytest.Config, settings: Settings, collected: Sequence[pytest.Item]) -> None:
        self._mode = str(config.getoption("fieldtape"))
        self._settings = settings
        self._collected = collected
        self._retries = retries_of(config)
        self._retries.applies_to = self._may_run_twice
        self._wanted, owned = set[Path](), set[Path | None]()
        for item in collected:
            with suppress(FieldtapeError):  # it is reported when the test runs
                marker = Marker.from_item(item, settings)
                self._wanted.update(marker.paths)
                owned.add(marker.own)
        # A test may name another's own cassette, and must not add to it.
        self._to_create = {path for path in self._wanted - owned if path and not path.exists()}
        for path in sorted(self._wanted - owned - self._to_create):
            with suppress(FieldtapeError):  # A run that crashed may have left additions.
                additions.merge(path, settings)

    def unclaimed(self) -> Iterator[tuple[Path, Path, bool]]:
        """Yield each cassette that no test wants, its test file, and whether its function was collected."""
        own = (cassette_names.own_cassette(item, self._settings) for item in self._collected)
        functions = {(path.parent, path.stem.partition("[")[0]) for path in own}
        for file in sorted({item.path for item in self._collected}):
            for path in sorted(cassette_names.folder_of(file, self._settings).glob("*.yaml")):
                if names.without_pending(path) not in self._wanted and not is_of_a_fixture(path):
                    yield path, file, (path.parent, path.stem.partition("[")[0]) in functions

    def goes_live(self, item: pytest.Item) -> bool:
        """Whether it is certain beforehand that a test will call the real thing."""
        if not has_tape(item):
            return is_marked_live(item)
        try:
            marker = Marker.from_item(item, self._settings)
            if self._mode == "verify" and not modes.repeated_capture()[1]:
                return all(path.exists() and self._may_repeat(path) for path in marker.paths)
            return bool(self._paths_to_record(marker)) and not self._is_undecided(item, marker)
        except FieldtapeError:
            return False

    def tapes_of(self, item: pytest.Item) -> ItemTapes:
        """Make the tapes for this run of a test. A first run records nothing on top of replayed fixtures."""
        retries, settings = self._retries, self._settings
        marker = Marker.from_item(item, settings)
        live, is_trial = self._paths_to_record(marker), False
        if item is retries.second:
            live = live or modes.paths_to_update(marker, settings, cassette_names.test_id(item, settings))
        elif live and item is retries.first and marker.takes == 1 and retries.replayed_for(item):
            live, is_trial = [], True
        if live and self._mode != "new":
            retries.recording = item
        try:
            tapes = ItemTapes(item, marker, self._mode, settings, live)
        except Missing:
            if is_trial:
                retries.ask()
            raise
        if item is retries.first:
            retries.first_calls = tapes.tape.calls
        elif item is retries.second:
            tapes.first_calls = retries.first_calls
        return tapes

    def _may_repeat(self, path: Path) -> bool:
        return not writing.has_do_not_repeat(path, self._settings)

    def _paths_to_record(self, marker: Marker) -> list[Path]:
        return modes.paths_to_record(marker, self._mode, self._settings, self._to_create)

    def _is_undecided(self, item: pytest.Item, marker: Marker) -> bool:
        """Whether a test's wider fixtures start on their recordings, even if the test itself has none."""
        if marker.takes > 1 or self._mode not in modes.RECORDING or self._mode == "record":
            return False
        may_need_no_cassette = item.config.option.fieldtape_all and marker.own and not marker.own.exists()
        return self._mode in ("changed", "new") or bool(may_need_no_cassette)

    def _may_run_twice(self, item: pytest.Item) -> bool:
        if self._mode not in ("missing", "stale"):
            return self._mode == "changed"
        with suppress(FieldtapeError):
            if item.stash.get(USED, ()) and has_tape(item):
                return self._is_undecided(item, Marker.from_item(item, self._settings))
        return False
