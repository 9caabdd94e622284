"""What every container format gives: its parts, and a way to pack other parts in their place."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

#: What a part costs besides its bytes, so that very many empty ones use up the room too.
_PART_COST = 256


@dataclass(frozen=True)
class Container:
    """Data that holds other data, with lengths or checksums that depend on it."""

    #: Such as "zip archive".
    format: str
    parts: list[bytes]
    #: Makes the container anew, or gives None if it cannot. It is None itself if not all could be read.
    pack: Callable[[list[bytes]], bytes | None] | None
    #: False if it is cut short or damaged, so that its parts do not say all that it holds.
    is_whole: bool = True
    #: Those of its parts that are files of program code or its documentation.
    code: Sequence[bytes] = ()


class Room:
    """How many more bytes may be unpacked."""

    def __init__(self, size: int) -> None:
        self.left = size

    def take(self, part: bytes) -> bytes:
        """Count a part, and return it."""
        self.left = max(0, self.left - len(part) - _PART_COST)
        return part
