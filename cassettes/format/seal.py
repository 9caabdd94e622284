"""Compute the seal: a checksum of the parsed content, so that layout and line ends do not matter.

It covers the keys that are in the file, known or not, and never a default. Changing what is hashed
here breaks every released cassette.
"""

import hashlib
import json
from collections.abc import Iterator

from .yaml_reader import Node

_UNSEALED_KEYS = ("seal", "signatures")
_BATCH_SIZE = 15
_canonical = json.JSONEncoder(
    ensure_ascii=False, sort_keys=True, separators=(",", ":"), check_circular=False
).encode


def seal_of(document: dict[str, Node]) -> str:
    """Compute a document's seal, which is the SHA-256 of its canonical JSON."""
    digest = hashlib.sha256()
    for piece in _pieces({key: value for key, value in document.items() if key not in _UNSEALED_KEYS}):
        digest.update(piece.encode("utf-8", "surrogatepass"))
    return f"sha256:{digest.hexdigest()}"


def _pieces(value: Node) -> Iterator[str]:
    """Yield `_canonical(value)` in pieces, so that a large cassette is not held in memory twice."""
    if isinstance(value, list):
        for start in range(0, len(value) or 1, _BATCH_SIZE):
            yield "," if start else "["
            batch = value[start : start + _BATCH_SIZE]
            if not any(map(_has_long_stream, batch)):
                yield _canonical(batch)[1:-1]
                continue
            for number, item in enumerate(batch):
                if number:
                    yield ","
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
    return isinstance(items, list) and (len(items) > _BATCH_SIZE or any(map(_has_long_stream, items)))


def _has_long_stream(node: Node) -> bool:
    if isinstance(node, dict):
        for value in node.values():
            if value.__class__ is list and len(value) > _BATCH_SIZE:
                return True
    return False
