"""Find the comments that people have added to a cassette, and put them back when it is written again."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import yaml

from .._base.text import as_utf8
from .decoding import BANNER

#: The keys and list positions that lead to a value.
Place = tuple[str | int, ...]

_COMMENT = re.compile(r"#(?<!\S#).*")
_LINE_BREAK = re.compile("\r\n|[\n\r\x85\u2028\u2029]")


class Comment(NamedTuple):
    """A comment, with the place that it stands at."""

    text: str
    #: What begins on its line, or else on the next. It is empty at the end of the file.
    place: Place
    #: Its indentation, or None if it follows something on its line.
    indent: int | None


def find(content: bytes) -> list[Comment]:
    """Return the comments of a YAML file, except the banner. A `#` in recorded output is no comment."""
    text = as_utf8(content).decode(errors="replace").removeprefix("\ufeff")
    banner = BANNER.decode().strip()
    if not _COMMENT.search(text.removeprefix(banner)):
        return []
    lines = _LINE_BREAK.split(text)
    places: dict[int, Place] = {}
    scalars_end: dict[int, int] = {}
    try:
        for place, scalar in _scalars(text):
            start, end = scalar.start_mark, scalar.end_mark
            places.setdefault(start.line, place)
            scalars_end |= {
                number: len(lines[number]) for number in range(start.line, min(end.line, len(lines)))
            }
            scalars_end[end.line] = end.column
            if scalar.style in ("|", ">"):
                scalars_end[start.line] = start.column
    except yaml.YAMLError:
        return []
    found: list[Comment] = []
    place: Place = ()
    for number, line in reversed(list(enumerate(lines))):
        place = places.get(number, place)
        comment = _COMMENT.search(line, scalars_end.get(number, 0))
        if comment and comment[0].rstrip() != banner:
            indent = None if line[: comment.start()].strip() else comment.start()
            found.append(Comment(comment[0].rstrip(), place, indent))
    return found[::-1]


def insert(comments: Sequence[Comment], text: str) -> str:
    """Add comments to what `yaml_writer` wrote. One whose place is gone moves to the nearest that is left."""
    lines = text.split("\n")
    line_of: dict[Place, int] = {(): len(lines) - 1}
    for place, scalar in _scalars(text):
        for length in range(1, len(place) + 1):
            line_of.setdefault(place[:length], scalar.start_mark.line)
    above: dict[int, str] = defaultdict(str)
    after: dict[int, str] = {}
    for comment in comments:
        place = comment.place
        while place not in line_of:
            place = place[:-1]
        number = line_of[place]
        if comment.indent is None and place and place == comment.place and number not in after:
            after[number] = f"  {comment.text}"
        else:
            # Any deeper, it could become part of the text that ends on the line before.
            deepest = len(lines[number]) - len(lines[number].lstrip())
            indent = deepest if comment.indent is None else min(deepest, comment.indent)
            above[number] += f"{' ' * indent}{comment.text}\n"
    return "\n".join(
        above.get(number, "") + line + after.get(number, "") for number, line in enumerate(lines)
    )


def _scalars(text: str) -> Iterator[tuple[Place, Any]]:
    """Yield the event of each key and each scalar value, with its place."""
    # For each open list, its position. For each open mapping, its key, or None while a key is awaited.
    path: list[Any] = []
    parse: Any = vars(yaml)["parse"]
    for event in parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        if isinstance(event, yaml.CollectionStartEvent):
            path.append(0 if isinstance(event, yaml.SequenceStartEvent) else None)
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            path.pop()
        elif not isinstance(event, yaml.ScalarEvent) or not path:
            continue
        elif path[-1] is None:
            path[-1] = event.value
            yield tuple(path), event
            continue
        else:
            yield tuple(path), event
        if path:
            path[-1] = path[-1] + 1 if isinstance(path[-1], int) else None
