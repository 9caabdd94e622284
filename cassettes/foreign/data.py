"""Another tool's YAML or JSON as plain data. Tags never build objects, and aliases are bounded."""

import base64
import json
import re
from typing import Any

import yaml

from ..errors import Malformed
from ..text import as_utf8
from ..yaml_reader import Parser, diagnose, refuse_pointer

# A model request's JSON schema is nested far deeper than any cassette of ours.
_DEEPEST = 200
_MOST_VALUES = 5_000_000
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,100})(\.\d+(?:e[-+]\d{1,3})?)?")
_TEXT_TAGS = ("unicode", ":str", "!")


def parse(saved: bytes, max_size: int) -> Any:
    """One document. With its aliases spelt out, it may be `max_size` bytes at the most."""
    data = as_utf8(saved)
    refuse_pointer(data)
    if data.lstrip().startswith((b"{", b"[")):
        try:
            return json.loads(data)
        except RecursionError:
            raise Malformed("it is nested too deeply") from None
        except ValueError:
            pass  # it may be YAML, whose parser also says better what is wrong
    try:
        return _build(Parser(data), max_size)
    except yaml.YAMLError as error:
        raise diagnose(data, error) from None


def _build(parser: Any, max_size: int) -> Any:
    anchors: dict[str, tuple[Any, int, int]] = {}
    outer: list[tuple[list[Any], Any, int, int]] = []
    items: list[Any] = []
    values = size = 0
    while not isinstance(event := parser.get_event(), yaml.StreamEndEvent):
        if isinstance(event, yaml.ScalarEvent):
            start, value, before = event, _scalar(event), (values, size)
            values, size = values + 1, size + len(event.value)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise Malformed("it has a YAML alias to nothing, or to itself")
            value, more_values, more_size = anchors[str(event.anchor)]
            start, before, values, size = None, (0, 0), values + more_values, size + more_size
        elif isinstance(event, yaml.CollectionStartEvent):
            outer.append((items, event, values, size))
            items = []
            if len(outer) > _DEEPEST:
                raise Malformed("it is nested too deeply")
            continue
        elif isinstance(event, yaml.CollectionEndEvent):
            inner, (items, start, *before) = items, outer.pop()
            value, values = _collection(start, inner), values + 1
        else:
            continue
        if values > _MOST_VALUES or size > max_size:
            raise Malformed("it is too large once its YAML aliases are spelt out")
        if start and start.anchor:
            anchors[start.anchor] = value, values - before[0], size - before[1]
        items.append(value)
    documents = [item for item in items if item is not None]
    if not documents:
        raise Malformed("it is empty")
    return documents[0] if len(documents) == 1 else documents


def _scalar(event: Any) -> Any:
    text, tag = event.value, event.tag or ""
    if tag.endswith("binary"):
        try:
            return base64.b64decode(text)
        except ValueError:
            raise Malformed(f"the binary value at line {event.start_mark.line + 1} is not base64") from None
    if tag.endswith(_TEXT_TAGS) or (event.style and not tag):
        return text
    if number := _NUMBER.fullmatch(text):
        return float(text) if number[1] else int(text)
    return _WORDS.get(text, text)


def _collection(start: Any, items: list[Any]) -> Any:
    tag = start.tag or ""
    if isinstance(start, yaml.MappingStartEvent):
        pairs = zip(items[::2], items[1::2], strict=True)
        return {key if isinstance(key, str | bytes | int | None) else str(key): value for key, value in pairs}
    # An object that was pickled around one text, such as a header's name or a URL, is that text.
    return items[0] if "python/object" in tag and len(items) == 1 else items
