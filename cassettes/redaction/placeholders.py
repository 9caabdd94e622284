"""Edit placeholders into data: `<secret:NAME>`, `<path:NAME>`, and `<literal:>` for an escaped `<`."""

import io
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

from .._base.text import to_bytes, to_text
from .._base.trees import map_text
from ..model import Event
from ..model.secret import PLACEHOLDER

T = TypeVar("T")

SECRET = re.compile(PLACEHOLDER.pattern.encode())
_LOOK_ALIKE = re.compile(rb"<(?=(?:secret|encoded|path|literal):)")


class Edit(NamedTuple):
    """Replace `data[start:end]` with `text`."""

    start: int
    end: int
    text: bytes


def escapes(data: bytes) -> Iterator[Edit]:
    """Yield edits that escape real text which looks like a placeholder."""
    return (Edit(match.start(), match.end(), b"<literal:>") for match in _LOOK_ALIKE.finditer(data))


def apply(data: bytes, edits: Sequence[Edit]) -> bytes:
    """Apply edits, which must be sorted and must not overlap."""
    if not edits:
        return data
    pieces: list[bytes] = []
    position = 0
    for edit in edits:
        pieces += data[position : edit.start], edit.text
        position = edit.end
    pieces.append(data[position:])
    return b"".join(pieces)


def rewrite(
    events: Sequence[Event], channels: Iterable[str], find: Callable[[bytes], Sequence[Edit]]
) -> Sequence[Event]:
    """Search each channel as a whole, since a secret or a path may straddle chunks, and edit the chunks."""
    for channel in channels:
        data = b"".join([event.data for event in events if event.channel == channel])
        edits = find(data) if data else ()
        del data  # Free this copy of a possibly large stream before the next one is made.
        if edits:
            events = list(_edit_events(events, channel, edits))
    return events


def by_chunk(edits: Iterable[Edit], events: Sequence[Event], channel: str) -> Iterator[Edit]:
    """Cut long edits where a channel's chunks end, so that each chunk keeps its size."""
    ends = list(accumulate(len(event.data) for event in events if event.channel == channel))
    for start, end, text in edits:
        cuts = [start, *dict.fromkeys(ends[bisect_right(ends, start) : bisect_left(ends, end)]), end]
        for first, last in pairwise(cuts):
            yield Edit(first, last, text[first - start : None if last == end else last - start])


def rewrite_record(record: T, find: Callable[[bytes], Sequence[Edit]]) -> T:
    """Edit each text of a request or an outcome that has a secret's placeholder."""

    def edit(text: str) -> str:
        return to_text(apply(to_bytes(text), find(to_bytes(text)))) if "<secret:" in text else text

    return map_text(record, edit)


def _edit_events(events: Sequence[Event], channel: str, edits: Sequence[Edit]) -> Iterator[Event]:
    """Apply each edit to the chunk in which it ends, so that no chunk holds half a placeholder."""
    end = next_edit = 0
    for event in events:
        start = end
        if event.channel == channel:
            end += len(event.data)
        upcoming = edits[next_edit] if next_edit < len(edits) else None
        if start == end or not upcoming or (upcoming.start >= end and upcoming.end > end):
            yield event
            continue
        old, new = memoryview(event.data), io.BytesIO()
        position = 0
        while next_edit < len(edits) and edits[next_edit].end <= end:
            edit = edits[next_edit]
            new.write(old[position : max(position, edit.start - start)])
            new.write(edit.text)
            position = edit.end - start
            next_edit += 1
        stop = edits[next_edit].start - start if next_edit < len(edits) else len(old)
        new.write(old[position : max(position, stop)])
        if new.tell():
            yield Event(event.at, channel, new.getvalue())
