"""Read the exact layout that `yaml_writer` produces, several times faster than a YAML parser.

This is not a YAML parser, and for any other layout its result may be wrong. The caller uses a result only if
its seal is valid, which proves it right, and otherwise parses the file as YAML.
"""

import io
import json
import re
from functools import cache
from typing import Any

from .yaml_reader import Node

_QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'"""
_QUOTED_KEY = re.compile(rf"({_QUOTED}):(?: |\Z)")
_ITEM = re.compile(rf"{_QUOTED}|[^ ,][^,]*")
_ESCAPE = re.compile(r"\\(?:[\\e]|x(?=[0-9a-f]{2}))")
_AS_JSON = {"\\\\": "\\\\", "\\e": "\\u001b", "\\x": "\\u00"}
# The forms of a line's value. A stripped block (`|-`) has no final newline.
_SCALAR, _NESTED, _BLOCK, _STRIPPED_BLOCK, _INLINE_LIST, _EMPTY_MAPPING, _FOLDED = range(7)
_FORMS = {"": _NESTED, "|": _BLOCK, "|-": _STRIPPED_BLOCK, "{}": _EMPTY_MAPPING}

#: A parsed line: its depth, whether it starts a list item, its key, its value's form, and its value.
_Line = tuple[int, bool, str | None, int, Any]

# Most lines repeat within a cassette and across cassettes, so parsed lines are cached.
_MAX_CACHED_LENGTH, _MAX_CACHED_LINES = 120, 4096
_line_cache: dict[bytes, _Line] = {}


def read(content: bytes, max_depth: int) -> Node | None:
    """Parse a file, or return None if it is clearly not in the writer's layout."""
    try:
        return _build(content, max_depth - 2) if content.endswith(b"\n") else None
    except (ValueError, LookupError, AttributeError, TypeError):
        return None


def _build(content: bytes, max_depth: int) -> Node:
    file, cached = io.BytesIO(content), _line_cache.get
    if content.startswith(b"#"):
        file.readline()
    document: Any = {}
    parents: list[Any] = [document]  # The open containers, one for each level of indentation.
    parent = document
    level, open_key = 0, None  # An open key's value starts on the next line.
    for line in file:
        depth, is_item, key, form, node = cached(line) or _parse_line(line)
        if open_key is not None:
            if depth != level + 1:
                raise ValueError
            parents.append([] if is_item else {})
            parent[open_key] = parents[-1]
            parent, level, open_key = parents[depth], depth, None
        elif depth != level:
            parent, level = parents[depth], depth
            del parents[depth + 1 :]
        if is_item and key is not None:
            parents.append({})
            parent.append(parents[-1])
            parent, level = parents[-1], level + 1
        if form == _NESTED:
            if level >= max_depth or key in parent:
                raise ValueError
            open_key = key
            continue
        if form != _SCALAR:
            if form == _INLINE_LIST:
                node = list(node)  # The cache holds a tuple, so that documents share nothing mutable.
            elif form == _EMPTY_MAPPING:
                node = dict[str, Node]()
            elif form == _FOLDED:
                node = _read_folded(file, node, level)
            else:
                node = _read_block(file, content, level, form)
        if key is None:
            parent.append(node)
        elif key in parent:
            raise ValueError
        else:
            parent[key] = node
    if open_key is not None:
        raise ValueError
    return document


@cache
def _block_markers(level: int) -> tuple[bytes, re.Pattern[bytes]]:
    """Return the prefix of each line of a literal block, and a pattern that finds the block's end."""
    indent = b"  " * (level + 1)
    return b"\n" + indent, re.compile(b"\n(?!%s|\n)" % indent)


def _read_block(file: io.BytesIO, content: bytes, level: int, form: int) -> str:
    line_start, ending = _block_markers(level)
    start = file.tell() - 1
    end = ending.search(content, start).end()  # pyright: ignore[reportOptionalMemberAccess]
    file.seek(end)
    text = content[start + len(line_start) : end - 1 if form == _STRIPPED_BLOCK else end]
    # YAML takes a block's indentation from its first line.
    if not content.startswith(line_start, start) or text[0] in b" \n":
        raise ValueError
    return text.replace(line_start, b"\n").decode()


def _read_folded(file: io.BytesIO, first: str, level: int) -> str:
    """Read the rest of a quoted text whose lines end in a backslash."""
    indent, pieces = b"  " * (level + 1), [first.encode()]
    while True:
        line = file.readline()
        if not line.startswith(indent):
            raise ValueError
        if not line.endswith(b"\\\n"):
            return _unquote(b"".join([*pieces, line[len(indent) : -1]]).decode())
        pieces.append(line[len(indent) : -2])


def _parse_line(line: bytes) -> _Line:
    stripped = line.lstrip(b" ")
    depth, is_odd = divmod(len(line) - len(stripped), 2)
    text = stripped[:-1].decode()
    is_item = text.startswith("- ")
    text = text.removeprefix("- ")
    if text[0] in "\"'":
        match = _QUOTED_KEY.match(text) if '":' in text or "':" in text else None
        key, value = (_unquote(match[1]), text[match.end() :]) if match else (None, text)
    else:
        key, colon, value = text.partition(": ")
        if not colon:
            key, value = (text[:-1], "") if text[-1] == ":" else (None, text)
    if is_odd or (key is None and not is_item):
        raise ValueError
    result = depth, is_item, key, *_parse_value(value)
    if len(line) <= _MAX_CACHED_LENGTH:
        if len(_line_cache) >= _MAX_CACHED_LINES:
            _line_cache.clear()
        _line_cache[line] = result
    return result


def _parse_value(text: str) -> tuple[int, Any]:
    if text[:1] not in "\"'|[{":
        return _SCALAR, text
    if form := _FORMS.get(text):
        return form, None
    if text[0] == '"' and text[-1] == "\\":
        return _FOLDED, text[:-1]
    if text[0] == "[" and text[-1] == "]":
        words = _ITEM.findall(text, 1, len(text) - 1)
        return _INLINE_LIST, tuple([_unquote(word) if word[0] in "\"'" else word for word in words])
    return _SCALAR, _unquote(text)


def _unquote(text: str) -> str:
    if text[0] == "'" == text[-1]:
        return text[1:-1].replace("''", "'")
    if not text[0] == '"' == text[-1]:
        raise ValueError
    if "\\" not in text:
        return text[1:-1]
    is_json = "\\e" not in text and "\\x" not in text
    return json.loads(text if is_json else _ESCAPE.sub(lambda match: _AS_JSON[match[0]], text))
