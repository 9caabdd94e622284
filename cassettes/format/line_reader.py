"""Our own writer's layout, read line by line: several times faster than a YAML parser.

This is no YAML parser, and in any other layout its result may be wrong. The reader uses a result only if
its seal is valid, which proves it right, and otherwise parses the file properly.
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
# What follows a line's key, unless that is plain text.
_NESTED, _BLOCK, _BLOCK_WITHOUT_END, _WORDS, _EMPTY = range(1, 6)
_FORMS = {"": _NESTED, "|": _BLOCK, "|-": _BLOCK_WITHOUT_END, "{}": _EMPTY}

#: Its depth, whether it starts a list's item, its key, its value's form, and its value.
_Line = tuple[int, bool, str | None, int, Any]

# Most lines of a cassette stand in it many times, and in its neighbours too.
_LONGEST_KNOWN, _MOST_KNOWN = 120, 4096
_known: dict[bytes, _Line] = {}


def read(saved: bytes, max_depth: int) -> Node | None:
    """The document, or None if the file is plainly not in our layout."""
    try:
        return _build(saved, max_depth - 2) if saved.endswith(b"\n") else None
    except (ValueError, LookupError, AttributeError, TypeError):
        return None


def _build(saved: bytes, max_depth: int) -> Node:
    file, known = io.BytesIO(saved), _known.get
    if saved.startswith(b"#"):
        file.readline()
    document: Any = {}
    parents: list[Any] = [document]  # one for each two spaces of indentation
    parent = document
    level, opening = 0, None  # `opening` is a key whose value follows on the next lines
    for line in file:
        depth, is_item, key, form, node = known(line) or _line(line)
        if opening is not None:
            if depth != level + 1:
                raise ValueError
            parents.append([] if is_item else {})
            parent[opening] = parents[-1]
            parent, level, opening = parents[depth], depth, None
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
            opening = key
            continue
        if form:
            node = (
                list(node)
                if form == _WORDS
                else dict[str, Node]()
                if form == _EMPTY
                else _block(file, saved, level, form)
            )
        if key is None:
            parent.append(node)
        elif key in parent:
            raise ValueError
        else:
            parent[key] = node
    if opening is not None:
        raise ValueError
    return document


@cache
def _indented(level: int) -> tuple[bytes, re.Pattern[bytes]]:
    """How a line of a block starts, and where the block ends."""
    indent = b"  " * (level + 1)
    return b"\n" + indent, re.compile(b"\n(?!%s|\n)" % indent)


def _block(file: io.BytesIO, saved: bytes, level: int, form: int) -> str:
    line_start, ending = _indented(level)
    start = file.tell() - 1
    end = ending.search(saved, start).end()  # pyright: ignore[reportOptionalMemberAccess]
    file.seek(end)
    text = saved[start + len(line_start) : end - (form == _BLOCK_WITHOUT_END)]
    # YAML takes a block's indentation from its first line.
    if not saved.startswith(line_start, start) or text[0] in b" \n":
        raise ValueError
    return text.replace(line_start, b"\n").decode()


def _line(line: bytes) -> _Line:
    stripped = line.lstrip(b" ")
    (depth, is_odd), text = divmod(len(line) - len(stripped), 2), stripped[:-1].decode()
    is_item = text.startswith("- ")
    text = text[2:] if is_item else text
    if text[0] in "\"'":
        found = _QUOTED_KEY.match(text) if '":' in text or "':" in text else None
        key, value = (_quoted(found[1]), text[found.end() :]) if found else (None, text)
    else:
        key, colon, value = text.partition(": ")
        if not colon:
            key, value = (text[:-1], "") if text[-1] == ":" else (None, text)
    if is_odd or (key is None and not is_item):
        raise ValueError
    result = depth, is_item, key, *_value(value)
    if len(line) <= _LONGEST_KNOWN:
        if len(_known) >= _MOST_KNOWN:
            _known.clear()
        _known[line] = result
    return result


def _value(text: str) -> tuple[int, Any]:
    if text[:1] not in "\"'|[{":
        return 0, text
    if form := _FORMS.get(text):
        return form, None
    if text[0] == "[" and text[-1] == "]":
        words = _ITEM.findall(text, 1, len(text) - 1)
        return _WORDS, tuple([_quoted(word) if word[0] in "\"'" else word for word in words])
    return 0, _quoted(text)


def _quoted(text: str) -> str:
    if text[0] == "'" == text[-1]:
        return text[1:-1].replace("''", "'")
    if not text[0] == '"' == text[-1]:
        raise ValueError
    if "\\" not in text:
        return text[1:-1]
    is_json = "\\e" not in text and "\\x" not in text
    return json.loads(text if is_json else _ESCAPE.sub(lambda found: _AS_JSON[found[0]], text))
