"""When a new capture must wait, because it is worse than the cassette that it would replace."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..errors import Unreadable
from ..kinds import KINDS
from ..model import Interaction
from ..settings import Settings
from . import reading


def loss(path: Path, new: Sequence[Interaction], settings: Settings) -> str | None:
    """What replacing the current file with `new` would lose, if anything."""
    if not os.path.lexists(path):
        return None
    failures = [each for each in new if KINDS[each.kind].failed(each)]
    try:
        old = reading.read(path, settings).interactions
    except Unreadable as error:
        return (
            f"the current file cannot be compared with it: {error.cause}"
            if error.precious or failures
            else None
        )
    if old and not new:
        return "it has no calls, and the current cassette has some"
    if any(each.take for each in new) and len(failures) < len(new):
        return None  # among takes, the failing ones are part of the sample
    failed_before = [each for each in old if KINDS[each.kind].failed(each)]
    if len(failed_before) == len(old):
        return None
    # Some calls are meant to fail. Requests may hold secrets or temporary paths, so count by subject too.
    expected = Counter(KINDS[each.kind].subject(each.request) for each in failed_before)
    only_worked = {_identity(each) for each in old} - {_identity(each) for each in failed_before}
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
