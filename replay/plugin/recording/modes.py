"""What `--fieldtape` means for tests, wider fixtures and blocks: which cassettes to record."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from ....cassettes._base import clock
from ....cassettes._base.runtime import pytest_session
from ....cassettes.errors import FieldtapeError
from ....cassettes.kinds import INBOUND
from ....cassettes.model import Cassette
from ....cassettes.settings import Settings
from ....cassettes.store import freshness, names, reading
from ....cassettes.store.editing import additions
from ..marker_options import Marker
from ..reporting.reports import Notice

RECORDING = ("missing", "changed", "new", "stale", "record")
ONE_TAKE = "One take alone can only be replayed. To record, run them all."


def repeated_capture() -> tuple[Path | None, Path | None]:
    """Under `fieldtape verify` or `refresh`, return the file to write and the cassette that it repeats."""
    into, _, again = os.environ.get(pytest_session.RERECORD_VARIABLE, "").partition(os.pathsep)
    return (Path(into), Path(again)) if again else (None, None)


def is_due(cassette: Cassette, mode: str, settings: Settings) -> bool:
    """Whether this mode records again what is already there."""
    return mode == "record" or (
        mode == "stale" and freshness.status(cassette, settings, clock.now()) == "stale"
    )


def paths_to_record(marker: Marker, mode: str, settings: Settings, to_create: Collection[Path]) -> list[Path]:
    """Return those of a test's cassettes that it records. `to_create` were absent when the run began."""

    def goes_live(path: Path) -> bool:
        if path != marker.own:
            return path in to_create or not path.exists()
        if mode == "record" or not path.exists():
            return True
        cassette = reading.read(path, settings)
        return is_due(cassette, mode, settings) or (cassette.is_verified and cassette.takes < marker.takes)

    if again := repeated_capture()[1]:
        return [path for path in marker.paths if path == again]
    return [path for path in marker.paths if mode in RECORDING and goes_live(path)]


def is_updatable(cassette: Cassette, marker: Marker) -> bool:
    """Whether a test may bring a cassette up to date: its own, or one that tests have recorded together."""
    if marker.own or marker.parameter:
        return cassette.path == marker.own
    return any(step.pytest and step.shared and not step.block for step in cassette.recipe)


def paths_to_update(marker: Marker, settings: Settings, test: str) -> list[Path]:
    """Return the cassette that a test records when it runs again after a miss, if it has one."""
    if marker.own:
        return [marker.own]
    named = (additions.read_for(test, path, settings) for path in marker.paths)
    return [cassette.path for cassette in named if is_updatable(cassette, marker)][:1]


def refuse_several(absent: Sequence[Path], what: str, settings: Settings) -> None:
    """Raise if a test or a block would have to record more than one cassette."""
    if len(absent) > 1:
        shown = " and ".join(map(settings.relative, absent))
        raise FieldtapeError(
            f"{shown} are all absent, and {what} records into one cassette. Capture the others first."
        )


def only_inbound(cassette: Cassette) -> Cassette:
    """Return what is still served of a cassette that is being verified."""
    return replace(cassette, interactions=tuple(INBOUND.among(cassette.interactions)))


def remove(path: Path, by: str, settings: Settings) -> list[Notice]:
    """Delete the cassette of a test or a fixture that no longer makes a call."""
    found = [each for each in (path, names.pending_of(path)) if each.exists()]
    for each in found:
        try:
            each.unlink()
        except OSError as error:
            raise FieldtapeError(f"Cannot delete {settings.relative(each)}: {error.strerror}.") from None
    return [("pruned", f"{settings.relative(each)}: {by} made no call") for each in found]
