"""What `--fieldtape` means for tests, wider fixtures and blocks: when to record, keep and compare."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from ....capture.recording.recorder import Recorder
from ....cassettes._base import clock, pytest_session
from ....cassettes._base.quantities import count
from ....cassettes._base.text import printable
from ....cassettes.errors import FieldtapeError
from ....cassettes.kinds import KINDS
from ....cassettes.model import Cassette, Interaction
from ....cassettes.settings import Settings
from ....cassettes.store import additions, freshness, names, pending_captures, reading, writing
from ..marker_options import Marker
from ..reporting.reports import Notice

RECORDING = ("missing", "changed", "new", "stale", "record")
#: The outcomes of a test that may not have made all of its calls.
CUT_SHORT = ("skipped", "interrupted", "broke off")

_REASONS_TO_HOLD = {
    "failed": "its test failed",
    "fell short": "its rate is below the floor",
    "interrupted": "the run was interrupted",
    "broke off": "one of its takes could not be run",
}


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


def is_worth_keeping(recorder: Recorder, outcome: str) -> bool:
    """Whether a test's recording is stored at all. One that was cut short is, if it holds a call."""
    return outcome not in CUT_SHORT or (recorder.has_calls and not repeated_capture()[1])


def reason_to_hold(
    recorder: Recorder, outcome: str, *, replaces: bool, all_tests: bool = False
) -> str | None:
    """Return why the recording of a test with this outcome waits as pending, or None."""
    if outcome != "skipped":
        return _REASONS_TO_HOLD.get(outcome)
    # A skip that follows from a real answer follows on replay too. One that follows from an outage must not.
    # But a whole suite has tests that skip for want of a program, and must replay as it ran.
    if replaces or (has_failed_call(recorder) and not all_tests):
        return "its test was skipped"
    return None


def has_failed_call(recorder: Recorder) -> bool:
    """Whether any of the real calls has failed."""
    return any(KINDS[call.kind].failed(call) for call in recorder.so_far())


def skip_notice(by: str) -> Notice:
    """Return the summary's line for a skip that a failed call caused, and that is now recorded."""
    return "skipped", f"{by} skipped after a call failed, and will on replay too, until it is recorded again"


def stored_calls(recorder: Recorder) -> Sequence[Interaction]:
    """Close a recording, and return it as it would be after saving and loading."""
    return writing.as_if_stored(recorder.interactions(), recorder.redactor, recorder.settings)


def verify(
    cassettes: Sequence[Cassette],
    new: Sequence[Interaction],
    settings: Settings,
    by: str,
    notices: list[Notice],
) -> None:
    """Compare real calls with the cassettes, and add the verdict to `notices`. Raises on a new shape."""
    from ...drift import report
    from ...drift.checking import describe_unreachable
    from ...drift.comparison import compare

    old = [call for cassette in cassettes for call in cassette.interactions if call.kind != "inbound"]
    files = " and ".join(settings.relative(each.path) for each in cassettes)
    if cause := describe_unreachable(old, new):
        raise FieldtapeError(printable(f"{files} could not be verified. {cause}"))
    if old and not new:
        raise FieldtapeError(printable(f"{files} could not be verified: the test made none of its calls."))
    verdict, changes = compare(old, new, settings, count_is_shape=False)
    added = f": {report.additions(changes)}" if verdict == "additive" else ""
    notices.append((verdict, f"{files} (in {by}){added}"))
    if verdict == "shape":
        headline = printable(f"The real thing no longer has the shape of {files}:")
        raise FieldtapeError("\n".join([headline, *report.lines(changes), "Next: fieldtape refresh"]))


def remove(path: Path, by: str, settings: Settings) -> list[Notice]:
    """Delete the cassette of a test or a fixture that no longer makes a call."""
    found = [each for each in (path, names.pending_of(path)) if each.exists()]
    for each in found:
        try:
            each.unlink()
        except OSError as error:
            raise FieldtapeError(f"Cannot delete {settings.relative(each)}: {error.strerror}.") from None
    return [("pruned", f"{settings.relative(each)}: {by} made no call") for each in found]


def saved_notice(saved: writing.Saved, by: str, settings: Settings) -> Notice:
    """Return the summary's line for a recording."""
    if saved.pending:
        return "pending", pending_captures.pending_notice(saved, settings)
    return "recorded", f"{settings.relative(saved.path)}: {count(len(saved.interactions), 'call')} from {by}"
