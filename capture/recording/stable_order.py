"""Order a recording's calls in a way that does not depend on which thread or task won a race."""

import heapq
import math
import re
from collections.abc import Sequence

from ...cassettes._base.text import to_bytes
from ...cassettes.kinds import KINDS
from ...cassettes.model import Interaction
from ...cassettes.settings.ignore import Ignore
from ..tape.draft import Draft

# Requests that differ only in such words may be equal on replay, and then play in the order of the file.
_MAY_BE_RANDOM = re.compile(
    rb"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\btmp\w{8}|\b(?=\w*\d)\w{8,}|\d\d:\d\d[\d:.]*|\d{4,}"
)
_NUMBER = re.compile(rb"\d+")


def in_stable_order(
    calls: Sequence[Interaction], drafts: Sequence[Draft], ignore: Ignore
) -> list[Interaction]:
    """Sort the calls that raced by what they asked. `drafts` are theirs, in the order in which they began.

    A call stays before each that it may have caused: those that began after its first answer, and the later
    ones of its own thread or task. Equal requests keep their order.
    """
    settled: list[float] = []
    next_in_lane: dict[object, float] = {}
    for draft in reversed(drafts):
        settled.append(min(draft.answered or draft.ended or math.inf, next_in_lane.get(draft.lane, math.inf)))
        next_in_lane[draft.lane] = draft.logged.began
    unsettled = sorted(((time, number) for number, time in enumerate(reversed(settled))), reverse=True)
    placed: dict[int, Interaction] = {}
    ready: list[tuple[bytes, int]] = []
    upcoming = 0
    while len(placed) < len(calls):
        while unsettled[-1][1] in placed:
            unsettled.pop()
        first = upcoming
        while upcoming < len(calls) and (
            upcoming == len(placed) or drafts[upcoming].logged.began < unsettled[-1][0]
        ):
            upcoming += 1
        has_rivals = upcoming - len(placed) > 1
        for number in range(first, upcoming):
            heapq.heappush(ready, (_sort_key(calls[number], ignore) if has_rivals else b"", number))
        number = heapq.heappop(ready)[1]
        placed[number] = calls[number]
    return list(placed.values())


def _sort_key(call: Interaction, ignore: Ignore) -> bytes:
    kind, request = KINDS[call.kind], call.request
    key = to_bytes("\0".join((kind.name, *kind.key(request, ignore))))
    if not request.streamed:
        key += b"\0" + kind.input_key(request, call.stream(kind.input), ignore.with_keys(request.unmatched))
    for path in request.temporary:
        key = key.replace(to_bytes(path), b"")
    return _NUMBER.sub(lambda number: number[0].zfill(3), _MAY_BE_RANDOM.sub(b"", key))
