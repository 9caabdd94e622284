"""YAML to plain data, straight from the parser's events.

Every scalar stays text (so `no` and `0755` are what they look like), nothing is constructed, and
aliases, tags, duplicate keys and deep nesting are refused before they cost anything.
"""

import re
from itertools import chain
from typing import Any, BinaryIO

import yaml

from .._base.text import as_utf8
from ..errors import Malformed

Node = str | list["Node"] | dict[str, "Node"]

Parser: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_MAX_EVENTS = 20_000_000
_BARE = re.compile(r"-?[\d.]+|true|false")
_CONFLICT = re.compile(rb"^(?:<{7}|>{7})(?: |\r?$)", re.MULTILINE)


class Bare(str):
    """A number or a flag. It is text to the reader and the seal, and is written without quotes."""

    __slots__ = ()


def parse(saved: bytes, max_depth: int, *, to_rewrite: bool = False) -> Node:
    """Parse one YAML document, or raise `Malformed` with the likeliest cause.

    `to_rewrite` marks numbers and flags, so that writing the document again changes no line.
    """
    data = as_utf8(saved)
    refuse_pointer(data)
    try:
        return _build(Parser(data), max_depth, to_rewrite)
    except yaml.YAMLError as error:
        if "nesting depth" in str(error):  # the parser looks ahead, and has a limit of its own
            raise Malformed(f"it is nested deeper than max_depth ({max_depth})") from None
        raise diagnose(data, error) from None


def reads_as(file: BinaryIO, document: Node, max_depth: int) -> bool:
    """Whether `parse` would give this document. It builds no second one, which may be large."""
    next_event = Parser(file).get_event

    def comes(node: Node, room: int) -> bool:
        event = next_event()
        if isinstance(node, str):
            return event.__class__ is yaml.ScalarEvent and event.tag is None and event.value == node
        is_mapping = isinstance(node, dict)
        if not room or event.__class__ is not (
            yaml.MappingStartEvent if is_mapping else yaml.SequenceStartEvent
        ):
            return False
        for item in chain.from_iterable(node.items()) if isinstance(node, dict) else node:
            if not comes(item, room - 1):
                return False
        return isinstance(next_event(), yaml.CollectionEndEvent)

    try:
        for _ in ("the start of the stream", "and of the document"):
            next_event()
        return (
            comes(document, max_depth)
            and bool(next_event())
            and isinstance(next_event(), yaml.StreamEndEvent)
        )
    except yaml.YAMLError:
        return False


def refuse_pointer(data: bytes) -> None:
    """Refuse what Git LFS leaves in place of a file."""
    if data.startswith(b"version https://git-lfs"):
        raise Malformed("it is a Git LFS pointer, not the file itself", "Run `git lfs pull`.", precious=True)


def _build(parser: Any, max_depth: int, to_rewrite: bool) -> Node:
    next_event = parser.get_event
    scalar, mapping, sequence = yaml.ScalarEvent, yaml.MappingStartEvent, yaml.SequenceStartEvent
    outer: list[list[Any]] = []
    items: list[Any] = []
    for _ in range(_MAX_EVENTS):
        event = next_event()
        kind: type = event.__class__
        if kind is scalar and event.tag is None:
            bare = to_rewrite and not event.style and _BARE.fullmatch(event.value)
            items.append(Bare(event.value) if bare else event.value)
        elif kind is yaml.MappingEndEvent:
            pairs = _pair_up(items, event)
            items = outer.pop()
            items.append(pairs)
        elif kind is yaml.SequenceEndEvent:
            outer[-1].append(items)
            items = outer.pop()
        elif kind is yaml.AliasEvent:
            raise Malformed(f"it has a YAML alias {_line(event)}, and cassettes never do")
        elif getattr(event, "tag", None):
            raise Malformed(f"it has a YAML tag {_line(event)}, and cassettes never do", precious=True)
        elif kind is mapping or kind is sequence:
            outer.append(items)
            items = []
            if len(outer) > max_depth:
                raise Malformed(f"it is nested deeper than max_depth ({max_depth}) {_line(event)}")
        elif kind is yaml.StreamEndEvent:
            documents = [document for document in items if document != ""]
            if len(documents) != 1:
                raise Malformed("it holds several YAML documents" if documents else "it is empty")
            return documents[0]
    raise Malformed(f"it holds more than {_MAX_EVENTS:,} values")


def _pair_up(items: list[Any], end: Any) -> dict[str, Node]:
    each = iter(items)
    try:
        pairs = dict(zip(each, each, strict=False))
    except TypeError:
        raise Malformed(f"a key is not text, in the block that ends {_line(end)}") from None
    if len(pairs) * 2 != len(items):
        seen: set[str] = set()
        twice = next(key for key in items[::2] if key in seen or seen.add(key))
        raise Malformed(f"it has a duplicate key, {twice[:60]!r}, in the block that ends {_line(end)}")
    return pairs


def _line(event: Any) -> str:
    return f"at line {event.start_mark.line + 1}"


def diagnose(data: bytes, error: yaml.YAMLError) -> Malformed:
    """The likeliest cause of a parser's error."""
    if conflict := _CONFLICT.search(data):
        line = data.count(b"\n", 0, conflict.start()) + 1
        return Malformed(
            f"it has a merge conflict at line {line}",
            "Take one side whole (`git checkout --ours` or `--theirs`), or capture it again.",
        )
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        if "incomplete UTF-8" in str(error):
            return Malformed("it is cut short, in the middle of a character")
        return Malformed("it is binary, or not UTF-8 text")
    line = error.problem_mark.line + 1
    if line > data.rstrip().count(b"\n"):
        return Malformed(f"it is cut short, or not valid YAML at its end ({error.problem})")
    return Malformed(f"it is not valid YAML at line {line} ({error.problem})")
