"""The seal: a checksum of a cassette's parsed content, so that layout and line ends do not matter.

It covers the keys that are in the file, known or not, and never a default. Changing what is hashed
here breaks every released cassette.
"""

import hashlib
import json
from collections.abc import Iterator

from .yaml_reader import Node

_OUTSIDE = ("seal", "signatures")
_SHORT_LIST = 15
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
    if not _is_long(value):
        yield _canonical(value)
    elif isinstance(value, dict):
        for number, key in enumerate(sorted(value)):
            yield f"{',' if number else '{'}{_canonical(key)}:"
            yield from _pieces(value[key])
        yield "}"
    else:
        for number, item in enumerate(value):
            yield "," if number else "["
            yield from _pieces(item)
        yield "]"


def _is_long(value: Node) -> bool:
    if isinstance(value, list):
        return len(value) > _SHORT_LIST or any(isinstance(item, dict) and _is_long(item) for item in value)
    return isinstance(value, dict) and any(
        isinstance(item, list) and _is_long(item) for item in value.values()
    )
