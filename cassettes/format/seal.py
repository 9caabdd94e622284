"""The seal: a checksum of a cassette's parsed content, so that layout and line ends do not matter.

It covers the keys that are in the file, known or not, and never a default. Changing what is hashed
here breaks every released cassette.
"""

import hashlib
import json
from collections.abc import Iterator

from .yaml_reader import Node

_OUTSIDE = ("seal", "signatures")
_AT_ONCE = 15
_canonical = json.JSONEncoder(
    ensure_ascii=False, sort_keys=True, separators=(",", ":"), check_circular=False
).encode


def seal_of(document: dict[str, Node]) -> str:
    """The seal that this content has: SHA-256 of its canonical JSON."""
    digest = hashlib.sha256()
    for piece in _pieces({key: value for key, value in document.items() if key not in _OUTSIDE}):
        digest.update(piece.encode("utf-8", "surrogatepass"))
    return f"sha256:{digest.hexdigest()}"


def _pieces(value: Node) -> Iterator[str]:
    # The same text as `_canonical(value)`, without a second copy of it all in memory.
    if isinstance(value, list):
        for start in range(0, len(value) or 1, _AT_ONCE):
            yield "," if start else "["
            some = value[start : start + _AT_ONCE]
            if not any(map(_has_long_stream, some)):
                yield _canonical(some)[1:-1]
                continue
            for number, item in enumerate(some):
                yield "," * bool(number)
                yield from _pieces(item)
        yield "]"
    elif isinstance(value, dict) and (_has_long_stream(value) or _is_long(value.get("interactions"))):
        for number, key in enumerate(sorted(value)):
            yield f"{',' if number else '{'}{_canonical(key)}:"
            yield from _pieces(value[key])
        yield "}"
    else:
        yield _canonical(value)


def _is_long(items: Node | None) -> bool:
    return isinstance(items, list) and (len(items) > _AT_ONCE or any(map(_has_long_stream, items)))


def _has_long_stream(node: Node) -> bool:
    if isinstance(node, dict):
        for value in node.values():
            if value.__class__ is list and len(value) > _AT_ONCE:
                return True
    return False
