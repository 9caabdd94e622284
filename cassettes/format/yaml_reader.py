"""Parse YAML into plain data, directly from the parser's events.

Every scalar stays text (so `no` and `0755` are what they look like), nothing is constructed, and
aliases, tags, duplicate keys and deep nesting are refused before they cost anything.
"""

import re
from collections import Counter
from itertools import chain
from typing import Any, BinaryIO

import yaml
from yaml.reader import ReaderError
from yaml.scanner import ScannerError

from .._base.text import as_utf8
from ..errors import Malformed, TooDeep

Node = str | list["Node"] | dict[str, "Node"]

Parser: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_MAX_EVENTS = 20_000_000
_BARE = re.compile(r"-?[\d.]+|true|false")
_CONFLICT = re.compile(rb"^(?:<{7}|>{7})(?: |\r?$)", re.MULTILINE)


class Bare(str):
    """A number or a flag. It is text to the reader and the seal, and is written without quotes."""

    __slots__ = ()


def parse(content: bytes, max_depth: int, *, to_rewrite: bool = False) -> Node:
    """Parse one YAML document, or raise `Malformed` with the likeliest cause.

    `to_rewrite` marks numbers and flags, so that writing the document again changes no line.
    """
    data = as_utf8(content)
    refuse_lfs_pointer(data)
    try:
        return _build(Parser(data), max_depth, to_rewrite)
    except yaml.YAMLError as error:
        if _hit_scanner_depth_limit(data, error, max_depth):
            raise TooDeep(f"it is nested deeper than max_depth ({max_depth})") from None
        raise diagnose(data, error) from None


def _hit_scanner_depth_limit(data: bytes, error: yaml.YAMLError, max_depth: int) -> bool:
    """Whether libyaml, which reads ahead, hit its own depth limit before `_build` could hit ours."""
    # libyaml has no exception type for that, so the text before the error is parsed again.
    if isinstance(error, ScannerError) and error.problem_mark:
        try:
            _build(Parser(data.decode(errors="replace")[: error.problem_mark.index]), max_depth, False)
        except (Malformed, yaml.YAMLError) as cause:
            return isinstance(cause, TooDeep)
    return False


def reads_as(file: BinaryIO, document: Node, max_depth: int) -> bool:
    """Whether parsing `file` would give `document`. It compares events, to avoid building a second copy."""
    next_event = Parser(file).get_event

    def matches(node: Node, depth_left: int) -> bool:
        event = next_event()
        if isinstance(node, str):
            return event.__class__ is yaml.ScalarEvent and event.tag is None and event.value == node
        start_event = yaml.MappingStartEvent if isinstance(node, dict) else yaml.SequenceStartEvent
        if not depth_left or event.__class__ is not start_event:
            return False
        for item in chain.from_iterable(node.items()) if isinstance(node, dict) else node:
            if not matches(item, depth_left - 1):
                return False
        return isinstance(next_event(), yaml.CollectionEndEvent)

    try:
        next_event()  # The start of the stream.
        next_event()  # The start of the document.
        ends_there = matches(document, max_depth) and isinstance(next_event(), yaml.DocumentEndEvent)
        return ends_there and isinstance(next_event(), yaml.StreamEndEvent)
    except yaml.YAMLError:
        return False


def refuse_lfs_pointer(data: bytes) -> None:
    """Raise `Malformed` if the data is a Git LFS pointer instead of the file itself."""
    if data.startswith(b"version https://git-lfs"):
        raise Malformed("it is a Git LFS pointer, not the file itself", "Run `git lfs pull`.", must_keep=True)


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
            raise Malformed(f"it has a YAML alias {_at_line(event)}, and cassettes never do")
        elif getattr(event, "tag", None):
            raise Malformed(f"it has a YAML tag {_at_line(event)}, and cassettes never do", must_keep=True)
        elif kind is mapping or kind is sequence:
            outer.append(items)
            items = []
            if len(outer) > max_depth:
                raise TooDeep(f"it is nested deeper than max_depth ({max_depth}) {_at_line(event)}")
        elif kind is yaml.StreamEndEvent:
            documents = [document for document in items if document != ""]
            if len(documents) != 1:
                raise Malformed("it holds several YAML documents" if documents else "it is empty")
            return documents[0]
    raise Malformed(f"it holds more than {_MAX_EVENTS:,} values")


def _pair_up(items: list[Any], end: Any) -> dict[str, Node]:
    try:
        pairs = dict(zip(items[::2], items[1::2], strict=True))
    except TypeError:
        raise Malformed(f"a key is not text, in the block that ends {_at_line(end)}") from None
    if len(pairs) * 2 != len(items):
        twice = next(key for key, uses in Counter(items[::2]).items() if uses > 1)
        raise Malformed(f"it has a duplicate key, {twice[:60]!r}, in the block that ends {_at_line(end)}")
    return pairs


def _at_line(event: Any) -> str:
    return f"at line {event.start_mark.line + 1}"


class InvalidYaml(Malformed):
    """A text file breaks the syntax of YAML."""


def diagnose(data: bytes, error: yaml.YAMLError) -> Malformed:
    """Turn a YAML parser's error into a `Malformed` that names the likeliest cause."""
    if conflict := _CONFLICT.search(data):
        line = data.count(b"\n", 0, conflict.start()) + 1
        return Malformed(
            f"it has a merge conflict at line {line}",
            "Take one side whole (`git checkout --ours` or `--theirs`), or capture it again.",
        )
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        # libyaml reports the character as -1 when the input ends inside a UTF-8 sequence.
        if isinstance(error, ReaderError) and error.character == -1 and len(data) - error.position < 4:
            return Malformed("it is cut short, in the middle of a character")
        return Malformed("it is binary, or not UTF-8 text")
    line = error.problem_mark.line + 1
    if line > data.rstrip().count(b"\n"):
        return InvalidYaml(f"it is cut short, or not valid YAML at its end ({error.problem})")
    return InvalidYaml(f"it is not valid YAML at line {line} ({error.problem})")
