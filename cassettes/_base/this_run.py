"""Remember when this run began, and what it has drawn at random since. Every pytest run loads this.

`uuid4` and `secrets` draw through `os.urandom`, however they were imported, and `tempfile` has one source of
names. Both are watched for as long as the process lives, since ids are often made before any tape opens.
"""

import os
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

from . import clock

BEGAN = clock.ticks()
#: How many of a draw's first bytes it is filed under.
KEY_SIZE = 3
_LONGEST, _MOST = 64, 500_000

#: The latest short draws of random bytes.
draws: dict[bytes, tuple[bytes, ...]] = {}
#: The random parts of the names that `tempfile` has made, each with its place in their order.
names: dict[bytes, int] = {}
#: The Node processes that this one serves, and the random words that they have made.
node_pids: set[int] = set()
words: set[bytes] = set()
#: The scratch folders that they have made, oldest first, each with whether it is more than another's parent.
folders: dict[str, bool] = {}
#: Their test files, and the files that they have made calls from.
node_sources: dict[str, None] = {}
#: The ports on which the Node process that this one serves has servers.
ports: set[int] = set()
#: The modules that were loaded before the watch began.
earlier_modules: list[str] = []


@cache
def watch() -> None:
    """Start to note random bytes and names. Callers get the very same values as before."""
    import random
    import tempfile

    earlier_modules.extend(sys.modules)
    os.urandom = random._urandom = _Urandom(os.urandom)  # pyright: ignore
    sequence = vars(tempfile)["_RandomNameSequence"]
    next_name = sequence.__next__

    def note_name(self: Any) -> str:
        name = next_name(self)
        names[name.encode()] = len(names)
        return name

    sequence.__next__ = note_name


def note_draw(data: bytes) -> None:
    """Remember some random bytes, if an id may be made of them."""
    if KEY_SIZE <= len(data) <= _LONGEST:
        if len(draws) > _MOST:  # The oldest stay too, since those made at import are in use throughout.
            for key in list(draws)[_MOST // 4 : -_MOST // 4]:
                draws.pop(key, None)
        draws[data[:KEY_SIZE]] = (*draws.get(data[:KEY_SIZE], ()), data)


class _Urandom:
    """Not a function, which would become a method where a class keeps it."""

    def __init__(self, real: Callable[[int], bytes]) -> None:
        self.__wrapped__, self.__name__ = real, "urandom"

    def __call__(self, size: int, /) -> bytes:
        data = self.__wrapped__(size)
        note_draw(data)
        return data
