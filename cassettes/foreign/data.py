"""Parse another tool's YAML, JSON or TOML into plain data. Tags build no objects; aliases are bounded."""

import base64
import json
import re
import tomllib
from typing import Any

import yaml

from .._base.text import as_utf8, is_utf8
from ..errors import Malformed
from ..format.yaml_reader import InvalidYaml, Parser, diagnose, refuse_lfs_pointer
from ..protocols.framing import DEEPEST
from ..protocols.loose_json import LooseJson

_MAX_VALUES = 5_000_000
# Longer binary data is sound or a picture.
_MAX_BINARY = 2**16
_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,100})(\.\d+(?:e[-+]\d{1,3})?)?")
_MAY_BE_NO_TEXT = frozenset(("", *"~ntf-0123456789"))
_COMMENT = re.compile(rb"#(?<!\S#).*")
_CASSETTERS_TOML = re.compile(rb"version = \d+\s+\[\[\w*interactions\]\]")
_TEXT_TAGS = ("unicode", ":str", "!")


def parse(content: bytes, max_size: int) -> Any:
    """Parse one document, which may be at most `max_size` bytes once its aliases are expanded."""
    return _parse(content, max_size)[0]


def parse_with_comments(content: bytes, max_size: int) -> tuple[Any, str]:
    """Also return what may be comments. In JSON that would be the rest of a body with a `#` in it."""
    value, is_json = _parse(content, max_size)
    return value, "" if is_json else b"\n".join(_COMMENT.findall(content)).decode(errors="replace")


def _parse(content: bytes, max_size: int) -> tuple[Any, bool]:
    data = as_utf8(content)
    refuse_lfs_pointer(data)
    if _CASSETTERS_TOML.match(data):
        try:
            return tomllib.loads(data.decode()), False
        except (ValueError, RecursionError) as error:
            raise Malformed(f"it is cut short, or not valid TOML ({error})") from None
    json_error = None
    if data.lstrip().startswith((b"{", b"[")):
        try:
            return json.loads(data), True
        except RecursionError:
            raise Malformed("it is nested too deeply") from None
        except ValueError as error:
            json_error = error  # It may still be valid YAML.
    try:
        return _build(Parser(data), max_size), False
    except RecursionError:  # Aliases can nest deeply in a text that looks shallow.
        raise Malformed("it is nested too deeply") from None
    except yaml.YAMLError as error:
        yaml_error = diagnose(data, error)
    if isinstance(json_error, json.JSONDecodeError) and isinstance(yaml_error, InvalidYaml):
        raise Malformed(f"it is cut short, or not valid JSON at line {json_error.lineno} ({json_error.msg})")
    raise yaml_error


def as_text(value: object) -> str:
    """Write parsed data as JSON, to be searched. Binary values are read as text."""

    def decoded(raw: bytes) -> str:
        return raw.decode(errors="replace") if is_utf8(raw) or len(raw) < _MAX_BINARY else ""

    try:
        return json.dumps(value, ensure_ascii=False, default=decoded)
    except TypeError:  # A key is binary.
        return repr(value)


def _build(parser: Any, max_size: int) -> Any:
    anchors: dict[str, tuple[Any, int, int]] = {}
    outer: list[tuple[list[Any], Any, int, int]] = []
    items: list[Any] = []
    values = size = 0
    for event in iter(parser.get_event, None):
        if isinstance(event, yaml.ScalarEvent):
            value = event.value
            values, size = values + 1, size + len(value)
            if not event.anchor:  # Most events are these, and only an alias can multiply them.
                items.append(_scalar(event) if event.tag or value[:1] in _MAY_BE_NO_TEXT else value)
                continue
            start, value, before = event, _scalar(event), (values - 1, size - len(value))
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise Malformed("it has a YAML alias to nothing, or to itself")
            value, more_values, more_size = anchors[str(event.anchor)]
            start, before = None, (values, size)
            values, size = values + more_values, size + more_size
        elif isinstance(event, yaml.CollectionStartEvent):
            outer.append((items, event, values, size))
            items = []
            if len(outer) > DEEPEST:
                raise Malformed("it is nested too deeply")
            continue
        elif isinstance(event, yaml.CollectionEndEvent):
            children = items
            items, start, *before = outer.pop()
            value = _collection(start, children)
            values += 1
        else:
            continue
        if values > _MAX_VALUES or size > max_size:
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
    return _CONSTANTS.get(text, text)


def _collection(start: Any, items: list[Any]) -> Any:
    tag = str(start.tag)
    value: Any = items
    if isinstance(start, yaml.MappingStartEvent):
        pairs = zip(items[::2], items[1::2], strict=True)
        value = {key if isinstance(key, str | bytes | int | None) else str(key): item for key, item in pairs}
    return _unpickled(tag, value) if "python/object" in tag else value


def _unpickled(tag: str, value: Any) -> Any:
    """Return the data inside a pickled object: a request's body, a header's name or a URL."""
    pickled = LooseJson(value)
    arguments = list(pickled["args"] or pickled)
    if tag.endswith(".BytesIO"):
        return next((item.value for item in pickled["state"]), b"")
    if tag.endswith(".iter") and arguments:
        parts = (part.value if isinstance(part.value, bytes) else part.text.encode() for part in arguments[0])
        return b"".join(parts)
    if tag.endswith(".bytearray") and len(arguments) == 2:
        return arguments[0].text.encode("latin-1", "replace")
    return arguments[0].value if len(arguments) == 1 and not pickled["args"] else value
