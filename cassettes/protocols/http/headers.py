"""HTTP headers: in order, with repeats. A cassette holds them as one block of lines."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, SupportsIndex, overload

from ..._base.text import to_bytes, to_text

#: A valid block has no stray line breaks, because replay writes these headers to a socket.
HEADER_BLOCK = re.compile(r"(?:[^\s:\0]++:[^\r\n\0]*+\n)*+")


class Headers(list[tuple[str, str]]):
    """A list of (name, value) pairs that can also be read by name, in any letter case."""

    @staticmethod
    def parse(block: str | None) -> "Headers":
        """Parse a block of header lines. None is a block without any."""
        return Headers(_pairs_in(block or ""))

    def get_all(self, name: str) -> list[str]:
        """Return every value of one header."""
        name = name.lower()
        return [value for key, value in self if key.lower() == name]

    def get(self, name: str, default: str | None = None) -> str | None:
        """Return a header's value. Repeats are joined with commas."""
        return ", ".join(values) if (values := self.get_all(name)) else default

    def without(self, *names: str) -> "Headers":
        """Return all but the headers with these lower-case names."""
        return Headers([pair for pair in self if pair[0].lower() not in names])

    def as_bytes(self) -> list[tuple[bytes, bytes]]:
        """Return the pairs as they cross the wire."""
        return list(map(_as_bytes, self))

    def items(self) -> list[tuple[str, str]]:
        """Return the (name, value) pairs."""
        return list(self)

    @overload
    def __getitem__(self, key: str, /) -> str: ...
    @overload
    def __getitem__(self, key: SupportsIndex, /) -> tuple[str, str]: ...
    @overload
    def __getitem__(self, key: slice, /) -> list[tuple[str, str]]: ...
    def __getitem__(self, key: Any, /) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        if not isinstance(key, str):
            return list(self)[key]  # pyright: ignore[reportUnknownVariableType]
        if (value := self.get(key)) is None:
            raise KeyError(key)
        return value

    def __contains__(self, key: object) -> bool:
        return bool(self.get_all(key)) if isinstance(key, str) else super().__contains__(key)


@lru_cache(maxsize=64)
def _pairs_in(block: str) -> tuple[tuple[str, str], ...]:
    lines = (line.partition(":") for line in block.split("\n") if line)
    return tuple((name, value.strip(" \t")) for name, _, value in lines)


@lru_cache(maxsize=256)
def _as_bytes(pair: tuple[str, str]) -> tuple[bytes, bytes]:
    return to_bytes(pair[0]), to_bytes(pair[1])


def to_header_block(pairs: Iterable[tuple[bytes, bytes]]) -> str:
    """Join raw header pairs into a block of lines."""
    return to_text(b"".join([b"%s: %s\n" % pair if pair[1] else b"%s:\n" % pair[0] for pair in pairs]))
