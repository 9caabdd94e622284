"""Our own writer's layout, read line by line: several times faster than a YAML parser.

This is no YAML parser, and in any other layout its result may be wrong. The reader uses a result only if
its seal is valid, which proves it right, and otherwise parses the file properly.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from .yaml_reader import Node

_BLOCK = re.compile(r"\|(-?)\n( {2,80})(?! )")
_QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'"""
_QUOTED_KEY = re.compile(rf"({_QUOTED}):(?: |\Z)")
_ITEM = re.compile(rf"{_QUOTED}|[^ ,][^,]*")


def read(saved: bytes, max_depth: int) -> Node | None:
    """The document, or None if the file is plainly not in our layout."""
    try:
        blocks: list[str] = []
        text = "".join(_without_blocks(saved.decode(), blocks))
        lines, text = text.split("\n"), ""
        return None if lines.pop() else _build(lines[lines[0].startswith("#") :], iter(blocks), max_depth)
    except (ValueError, LookupError, AttributeError, TypeError, StopIteration):
        return None


@cache
def _block_end(indent: str) -> re.Pattern[str]:
    return re.compile(f"\n(?!{indent}|\n)")


def _without_blocks(text: str, blocks: list[str]) -> Iterator[str]:
    position = 0
    while (start := _BLOCK.search(text, position)) and (
        end := _block_end(start[2]).search(text, start.end())
    ):
        yield text[position : start.start() + 1]
        position = end.start()
        blocks.append(text[start.end() : position + (not start[1])].replace("\n" + start[2], "\n"))
    yield text[position:]


def _build(lines: list[str], blocks: Iterator[str], max_depth: int) -> Node:
    document: Any = {}
    open_nodes, opening = (
        [document],
        None,
    )  # one for each two spaces of indentation; a key whose value follows
    for line in lines:
        text = line.lstrip(" ")
        depth, is_item = (len(line) - len(text)) // 2, text.startswith("- ")
        if opening is not None:
            open_nodes[-1][opening] = inner = list[Any]() if is_item else dict[str, Any]()
            open_nodes.append(inner)
            opening = None
        if depth > max_depth - 2 or depth >= len(open_nodes):
            raise ValueError
        del open_nodes[depth + 1 :]
        text = text[2:] if is_item else text
        if text[0] in "\"'":
            found = _QUOTED_KEY.match(text)
            key, value = (_scalar(found[1]), text[found.end() :]) if found else (None, text)
        else:
            key, colon, value = text.partition(": ")
            if not colon:
                key, value = (text[:-1], "") if text[-1] == ":" else (None, text)
        node: Any = value
        if value and value[0] in "\"'|[{":
            node = next(blocks) if value == "|" else _scalar(value)
        if key is None:
            open_nodes[-1].append(node)
            continue
        if is_item:
            open_nodes[-1].append(inner := dict[str, Any]())
            open_nodes.append(inner)
        if key in open_nodes[-1]:
            raise ValueError
        if value:
            open_nodes[-1][key] = node
        else:
            opening = key
    if opening is not None:
        raise ValueError
    return document


def _scalar(text: str) -> Any:
    if text[0] == '"' == text[-1]:
        return (
            json.loads(text.replace("\\e", "\\u001b") if "\\\\" not in text else text)
            if "\\" in text
            else text[1:-1]
        )
    if text[0] == "'" == text[-1]:
        return text[1:-1].replace("''", "'")
    if text[0] == "[" and text[-1] == "]":
        return [_scalar(item) if item[0] in "\"'" else item for item in _ITEM.findall(text, 1, len(text) - 1)]
    if text == "{}":
        return {}
    raise ValueError
