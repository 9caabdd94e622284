"""Detect a new capture that is worse than the cassette it would replace."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from .._base.text import to_text
from ..errors import Unreadable
from ..kinds import KINDS
from ..model import Interaction
from ..settings import Settings
from . import reading

_PATH = re.compile(r"[</](?:(?<=<)path:\w+>|(?<=/)(?<![\w/:.]/))[^\s'\"]*")


def find_regression(path: Path, new: Sequence[Interaction], settings: Settings) -> str | None:
    """Return why `new` must not replace the current file, or None if it may."""
    if not os.path.lexists(path):
        return None
    failures = [call for call in new if KINDS[call.kind].failed(call)]
    try:
        old = reading.read(path, settings).interactions
    except Unreadable as error:
        if error.must_keep or failures:
            return f"the current file cannot be compared with it: {error.cause}"
        return None
    if old and not new:
        return "it has no calls, and the current cassette has some"
    return _new_failure(old, new, failures) or _vanished_output(old, new)


def _vanished_output(old: Sequence[Interaction], new: Sequence[Interaction]) -> str | None:
    """Describe an output that a call used to have, and that is now empty or blank each time."""
    before, after = _filled_streams(old), _filled_streams(new)
    for call, streams in after.items():
        if lost := sorted(before.get(call, set()) - streams):
            return f"its {lost[0]} is empty, and that of the current cassette is not"
    return None


def _filled_streams(calls: Sequence[Interaction]) -> dict[object, set[str]]:
    """Return the outputs that each distinct call had. Paths differ between runs, and do not count."""
    filled: dict[object, set[str]] = {}
    for call in calls:
        kind = KINDS[call.kind]
        title, given = _identity(call)
        streams = filled.setdefault((_PATH.sub("", title), _PATH.sub("", to_text(given))), set())
        streams.update(name for name in kind.outputs if call.stream(name).strip())
    return filled


def _new_failure(
    old: Sequence[Interaction], new: Sequence[Interaction], failures: Sequence[Interaction]
) -> str | None:
    failed_before = [call for call in old if KINDS[call.kind].failed(call)]
    if len(failed_before) == len(old):
        return None
    # Some calls are meant to fail. Requests may hold secrets or temporary paths, so count by subject too.
    expected = Counter(KINDS[call.kind].subject(call.request) for call in failed_before)
    only_worked = {_identity(call) for call in old} - {_identity(call) for call in failed_before}
    # Among several takes, what failed before may fail at another rate.
    is_sample = any(call.take for call in new) and len(failures) < len(new)
    may_fail = set(expected) if is_sample else set[str]()
    for failure in failures:
        kind = KINDS[failure.kind]
        subject = kind.subject(failure.request)
        if subject in may_fail:
            continue
        expected[subject] -= 1
        if expected[subject] < 0 or _identity(failure) in only_worked:
            return f"a call failed ({kind.result(failure)}), and the current cassette holds a success"
    return None


def _identity(interaction: Interaction) -> tuple[str, bytes]:
    kind = KINDS[interaction.kind]
    return kind.title(interaction.request), interaction.stream(kind.input)
