"""Detect a new capture that is worse than the cassette it would replace."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..errors import Unreadable
from ..kinds import KINDS
from ..model import Interaction
from ..settings import Settings
from . import reading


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
    if any(call.take for call in new) and len(failures) < len(new):
        return None  # Among several takes, the failing ones are part of the sample.
    failed_before = [call for call in old if KINDS[call.kind].failed(call)]
    if len(failed_before) == len(old):
        return None
    # Some calls are meant to fail. Requests may hold secrets or temporary paths, so count by subject too.
    expected = Counter(KINDS[call.kind].subject(call.request) for call in failed_before)
    only_worked = {_identity(call) for call in old} - {_identity(call) for call in failed_before}
    for failure in failures:
        kind = KINDS[failure.kind]
        subject = kind.subject(failure.request)
        expected[subject] -= 1
        if expected[subject] < 0 or _identity(failure) in only_worked:
            return f"a call failed ({kind.result(failure)}), and the current cassette holds a success"
    return None


def _identity(interaction: Interaction) -> tuple[str, bytes]:
    kind = KINDS[interaction.kind]
    return kind.title(interaction.request), interaction.stream(kind.input)
