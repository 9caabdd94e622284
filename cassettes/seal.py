"""The seal: a checksum of a cassette's parsed content, so that layout and line ends do not matter.

It covers the keys that are in the file, known or not, and never a default. Changing what is hashed
here breaks every released cassette.
"""

import hashlib
import json
from collections.abc import Iterator

from .yaml_reader import Node

_OUTSIDE = ("seal", "signatures")
_canonical = json.JSONEncoder(
    ensure_ascii=False, sort_keys=True, separators=(",", ":"), check_circular=False
).encode


def seal_of(document: dict[str, Node]) -> str:
    """The seal that this content has: SHA-256 of its canonical JSON."""
    digest = hashlib.sha256()
    for piece in _pieces({key: value for key, value in document.items() if key not in _OUTSIDE}):
        digest.update(piece.encode("utf-8", "surrogatepass"))
    return f"sha256:{digest.hexdigest()}"


def _pieces(content: dict[str, Node]) -> Iterator[str]:
    # The same text as `_canonical(content)`, without a second copy of every interaction in memory.
    if len(content.get("interactions", ())) < 2:
        yield _canonical(content)
        return
    for number, key in enumerate(sorted(content)):
        yield f"{',' if number else '{'}{_canonical(key)}:"
        value = content[key]
        if isinstance(value, list) and value:
            for index, item in enumerate(value):
                yield "," if index else "["
                yield _canonical(item)
            yield "]"
        else:
            yield _canonical(value)
    yield "}"
