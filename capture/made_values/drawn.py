"""Look up what this run has drawn at random, in the spellings that ids usually have."""

import base64
import re
import uuid
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from ...cassettes._base.runtime import this_run
from ...cassettes._base.runtime.this_run import Draw

#: A shorter text may be equal to a draw by chance.
SHORTEST = 6
WORD = re.compile(rb"[\w+/-]{%d,}" % SHORTEST)

_LONGEST, _MOST, _MOST_ALIKE = 200, 500_000, 20
_MOST_CHARACTERS, _MOST_SHORT_NUMBERS = 4096, 100
_SHORTUUID = b"23456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
_WEIGHTS: list[int] = [57**place for place in reversed(range(22))]


class _Index:
    """Files texts under their first bytes. Nothing is spelled before the first look-up."""

    def __init__(self, spell: Callable[[list[Draw]], Iterable[bytes]]) -> None:
        self._spell = spell
        self._texts: dict[bytes, tuple[bytes, ...]] = {}
        self._count = 0

    def current(self) -> dict[bytes, tuple[bytes, ...]]:
        """Return the texts of all draws so far."""
        new, count = this_run.since(self._count)
        for text in self._spell(new) if new else ():
            self._texts[text[:SHORTEST]] = (*self._texts.get(text[:SHORTEST], ())[-_MOST_ALIKE:], text)
        self._count = count  # Only now, so that another thread files them too and does not go without.
        if len(self._texts) > _MOST:  # The oldest stay too: those made at import are in use throughout.
            for key in list(self._texts)[_MOST // 4 : -_MOST // 4]:
                self._texts.pop(key, None)
        return self._texts

    def like(self, text: bytes) -> tuple[bytes, ...]:
        """Return the texts that begin as this one does."""
        return self.current().get(text[:SHORTEST], ())


def _values(sort: str) -> Callable[[list[Draw]], Iterable[bytes]]:
    return lambda draws: (draw.value.encode() for draw in draws if draw.sort == sort)


def _spellings(draws: list[Draw]) -> Iterator[bytes]:
    for sort, group in groupby(draws, lambda draw: draw.sort):
        values = [draw.value for draw in group]
        if sort == "character":  # Nothing shows where one id ends and the next begins.
            text = "".join(values[-_MOST_CHARACTERS:]).encode(errors="replace")
            yield from (text[at : at + _LONGEST] for at in range(len(text) - SHORTEST + 1))
        elif sort == "text":
            yield from (value.encode(errors="replace") for value in values)
        elif sort == "bytes":
            for data in map(bytes.fromhex, values):
                yield from {base64.urlsafe_b64encode(data), base64.b64encode(data)}
                if len(data) == 16:
                    number = uuid.UUID(bytes=data, version=4).int
                    yield b"%d" % number
                    yield bytes(_SHORTUUID[number // weight % 57] for weight in _WEIGHTS)


def _numbers(draws: list[Draw]) -> Iterator[bytes]:
    for sort, value, _ in draws:
        if sort == "bytes":
            yield b"%d" % int(value, 16)
            if len(value) == 32:
                yield b"%d" % uuid.UUID(value, version=4).int
        elif sort == "number":
            _latest_numbers.append(value.encode())
            yield value.encode()
    del _latest_numbers[:-_MOST_SHORT_NUMBERS]


_latest_numbers: list[bytes] = []
hex_digits, ports = _Index(_values("bytes")), _Index(_values("port"))
_tokens, _whole_numbers = _Index(_spellings), _Index(_numbers)


def find_tokens(text: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield each part of a text that is the beginning of a drawn one, with its position."""
    tokens = _tokens.current()
    for word in WORD.finditer(text) if tokens else ():
        at = word.start()
        while at <= word.end() - SHORTEST:
            size = 1
            if alike := tokens.get(text[at : at + SHORTEST]):
                rest = text[at : min(word.end(), at + _LONGEST)]
                size = max(_common_length(rest, each) for each in alike)
                yield at, rest[:size]
            at += size


def _common_length(one: bytes, other: bytes) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def is_token(text: bytes) -> bool:
    """Whether a drawn text begins like this."""
    return len(text) >= SHORTEST and any(each.startswith(text) for each in _tokens.like(text))


def is_number(text: bytes) -> bool:
    """Whether a number was drawn. A long run draws every short one, so there only the latest count."""
    return text in _whole_numbers.like(text) and (len(text) > SHORTEST or text in _latest_numbers)
