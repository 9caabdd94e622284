"""Remember when this run began, and what it has drawn at random since. Every pytest run loads this."""

from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakSet

from .. import clock

BEGAN = clock.ticks()
#: The sorts of made value that are drawn at random to name something.
IDS = ("id", "ulid", "token", "number")
#: The sizes of the draws that an id may be made of.
SHORTEST, LONGEST = 3, 128
_MOST = 200_000


class Draw(NamedTuple):
    """Something that chance, or the system, has picked."""

    #: "bytes" in hex, one "character", a "text", a "name" from `tempfile`, a "number" or a "port".
    sort: str
    value: str
    #: Otherwise another process of the same tape has told of it.
    is_own: bool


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

#: While one of these lives, the watch goes on however much is drawn.
keepers = WeakSet[object]()
#: Each takes back one patch of the watch.
undo: list[Callable[[], object]] = []

_draws: list[Draw] = []
_forgotten = 0


def stop() -> None:
    """End the watch, and forget the draws."""
    while undo:
        undo.pop()()
    _forget(len(_draws))


def note(sort: str, value: str, *, is_own: bool = True) -> None:
    """Remember a draw."""
    if sort == "name":
        names.setdefault(value.encode(), len(names))
    _draws.append(Draw(sort, value, is_own))
    if len(_draws) > _MOST:
        if keepers:
            _forget(_MOST // 2)
        else:
            stop()


def note_draw(data: bytes) -> None:
    """Remember some random bytes, if an id may be made of them."""
    if SHORTEST <= len(data) <= LONGEST:
        note("bytes", data.hex())


def since(count: int) -> tuple[list[Draw], int]:
    """Return the draws after the first `count`, and how many there have been."""
    start = max(count - _forgotten, 0)
    new = _draws[start:]
    return new, _forgotten + start + len(new)


def _forget(count: int) -> None:
    global _forgotten
    del _draws[:count]
    _forgotten += count
