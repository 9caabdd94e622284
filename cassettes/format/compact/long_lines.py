"""Wrap the long lines of a stream, such as a compact JSON body, where a reader would.

The text is only cut, never parsed, so any spacing, escape or damage comes back as it was. Where it is cut
depends on the text nearby and not on the column, so an edit moves no other cut.
"""

import re
from collections.abc import Iterator

from .. import nodes
from ..yaml_reader import Node

_WIDTH = 120
#: A line of prose up to this long stays whole, so that a diff shows it as its author wrote it.
_LONGEST_PROSE = 400
#: An event stream or a log reads best with a line for each record, up to this long.
_LONGEST_RECORD = 800
#: Where to cut a piece that is longer than the limit, the best places first. Each cut follows a match.
_CUTS = (
    (0, re.compile(r'\\n|%0[Aa]|[\[,](?= ?\{\\?")|[\]}],(?= ?")')),  # Escaped line ends, and objects.
    (_WIDTH, re.compile(r',(?= ?\\?"[\w$@.-]{1,60}\\?":)|&(?=[\w%.\[\]-]{1,60}=)|>(?=<\w)')),  # Fields.
    (_LONGEST_PROSE, re.compile(r"(?<=[^\W\d]{2})[.!?](?= )")),  # Sentences.
    (_LONGEST_PROSE, re.compile(rf".{{{_WIDTH // 2},{_WIDTH}}}(?:(?<! )(?= )|(?<=[,+]))|.{{{_WIDTH}}}")),
)
_LONG_LINE = re.compile(rf"(?m)^(.{{{_WIDTH + 1},}})\n?")


def wrap(stream: Node) -> Node:
    """Return a stream with its long lines wrapped. A binary or very large one is returned as it is."""
    pieces = stream if isinstance(stream, list) else [stream]
    texts = [piece for piece in pieces if isinstance(piece, str)]
    if len(texts) < len(pieces) or sum(map(len, texts)) > nodes.MAX_READABLE:
        return stream
    text = "".join(texts)
    if "\n" not in text[:-1] and (len(text) > _WIDTH or "\\n" in text):
        wrapped = _wrapped(text)
        return wrapped[0] if len(wrapped) == 1 else wrapped
    wrapped: list[Node] = []
    start = 0
    for line in _LONG_LINE.finditer(text):
        if len(line[1]) > _LONGEST_RECORD or line[1].count("\\n") > 2:
            wrapped += [*_unwrapped(text[start : line.start()]), *_wrapped(line[0])]
            start = line.end()
    return [*wrapped, *_unwrapped(text[start:])] if wrapped else stream


def as_node(lines: list[str], key: str = "wrapped") -> Node:
    """Return the node for a text that was cut into these lines."""
    return {key: "".join([f"{line}\n" for line in lines])}


def _wrapped(line: str) -> list[Node]:
    lines = list(_cut(line.removesuffix("\n"), 0))
    if len(lines) == 1:
        return [line]
    return [as_node(lines, "wrapped_line" if line.endswith("\n") else "wrapped")]


def _unwrapped(text: str) -> list[Node]:
    node = nodes.from_bytes(text.encode()) if text else []
    return node if isinstance(node, list) else [node]


def _cut(text: str, level: int) -> Iterator[str]:
    if level == len(_CUTS) or len(text) <= _CUTS[level][0]:
        yield text
        return
    start = 0
    for found in _CUTS[level][1].finditer(text):
        yield from _cut(text[start : found.end()], level + 1)
        start = found.end()
    if start < len(text):
        yield from _cut(text[start:], level + 1)
