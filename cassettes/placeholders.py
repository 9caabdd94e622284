"""Placeholders: `<secret:NAME>`, `<path:NAME>`, and `<literal:>` for a real `<` that would start one."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, cast

from .model import Event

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
    """Edit each channel as a whole, since a secret or a path may straddle chunks, and split it again."""
    for channel in channels:
        data = b"".join([event.data for event in events if event.channel == channel])
        if data and (edits := find(data)):
            events = list(_split_again(events, channel, apply(data, edits), edits))
    return events


def _split_again(
    events: Sequence[Event], channel: str, edited: bytes, edits: Sequence[Edit]
) -> Iterator[Event]:
    old_end = new_start = growth = done = 0
    for event in events:
        if event.channel != channel or not event.data:
            yield event
            continue
        old_end += len(event.data)
        # An edit belongs to the chunk in which it ends, so that no chunk holds half a placeholder.
        while done < len(edits) and edits[done].end <= old_end:
            growth += len(edits[done].text) - (edits[done].end - edits[done].start)
            done += 1
        new_end = growth + (min(old_end, edits[done].start) if done < len(edits) else old_end)
        if new_end > new_start:
            yield Event(event.at, channel, edited[new_start:new_end])
            new_start = new_end


def map_text(value: Any, change: Callable[[str], object]) -> Any:
    """Change every text in a tree of lists and mappings."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {key: map_text(item, change) for key, item in cast(dict[str, Any], value).items()}
    if isinstance(value, list | tuple):
        return [map_text(item, change) for item in cast(list[Any], value)]
    return value
