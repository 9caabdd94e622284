"""Placeholders: `<secret:NAME>`, `<path:NAME>`, and `<literal:>` for a real `<` that would start one."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ..model import Event

SECRET = re.compile(rb"<secret:([\w.-]+)>")
SECRET_TEXT = re.compile(SECRET.pattern.decode(), re.ASCII)
_LOOK_ALIKE = re.compile(rb"<(?=(?:secret|path|literal):)")


class Edit(NamedTuple):
    """Replace `data[start:end]` with `text`."""

    start: int
    end: int
    text: bytes


def escapes(data: bytes) -> Iterator[Edit]:
    """The edits that keep real text from being read as a placeholder."""
    return (Edit(found.start(), found.end(), b"<literal:>") for found in _LOOK_ALIKE.finditer(data))


def apply(data: bytes, edits: Sequence[Edit]) -> bytes:
    """Make edits that are in order and do not overlap."""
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
        edits, data = find(data) if data else (), b""  # a large stream's copy goes before the next is made
        if edits:
            events = list(_edited(events, channel, edits))
    return events


def _edited(events: Sequence[Event], channel: str, edits: Sequence[Edit]) -> Iterator[Event]:
    """An edit belongs to the chunk in which it ends, so that no chunk holds half a placeholder."""
    end = done = 0
    for event in events:
        start = end
        if event.channel == channel:
            end += len(event.data)
        if start == end or done == len(edits) or (edits[done].start >= end and edits[done].end > end):
            yield event
            continue
        old, new, at = memoryview(event.data), io.BytesIO(), 0
        while done < len(edits) and (edit := edits[done]).end <= end:
            new.write(old[at : max(at, edit.start - start)])
            new.write(edit.text)
            at, done = edit.end - start, done + 1
        new.write(old[at : max(at, edits[done].start - start)] if done < len(edits) else old[at:])
        if new.tell():
            yield Event(event.at, channel, new.getvalue())
