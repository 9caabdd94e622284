"""Look secrets up by the words of some data, which takes one pass however many secrets there are."""

import re
from collections.abc import Iterable, Iterator

from . import encodings, hidden

# An escape is consumed apart, so that a word starts after it.
_WORD = re.compile(rb"%(?:25)*[\dA-Fa-f]{2}|\\(?:u00\w\w|[nrt])|([A-Za-z\d]+)")
_LONGEST_ESCAPE = 16
_TELLING_LENGTH = 6
#: In base64 or hex that is known to hold a value, even one this short can be told from chance.
SHORTEST_IN_A_RUN = 4

#: The start and the end of a secret, its value, and its encoding.
Found = tuple[int, int, bytes, str]


class WordSearch:
    """Files each secret under one of its words. It is found escaped too, but not within a longer word."""

    def __init__(self, values: Iterable[bytes] = ()) -> None:
        self.by_word: dict[bytes, list[bytes]] = {}
        for value in values:
            self.add(value)

    def add(self, value: bytes) -> None:
        """File a secret under a long word that few others have."""

        def rarity(word: bytes) -> tuple[bool, int, int]:
            return len(word) >= _TELLING_LENGTH, -len(self.by_word.get(word, ())), len(word)

        word = max((found[1] for found in _WORD.finditer(value) if found[1]), key=rarity, default=b"")
        if value not in self.by_word.setdefault(word, []):
            self.by_word[word].append(value)

    def find(self, data: bytes) -> Iterator[Found]:
        """Yield each occurrence of a secret, also in base64 or hex."""
        for at, word, value in self._hits(data):
            if data.startswith(value, start := max(0, at - value.find(word))):
                yield start, start + len(value), value, ""
            else:
                yield from _near(at, data, [encodings.Spelling(value, "")])
        for part in hidden.runs(data):
            for at, _, value in self._hits(part.text):
                in_run = part.start + at * (part.end - part.start) // len(part.text)
                spellings = encodings.spellings(value, nested=False, shortest=SHORTEST_IN_A_RUN)
                yield from _near(in_run, data, spellings)

    def _hits(self, data: bytes) -> Iterator[tuple[int, bytes, bytes]]:
        for word in _WORD.finditer(data):
            if word[1] in self.by_word:
                yield from ((word.start(), word[1], value) for value in self.by_word[word[1]])


def _near(at: int, data: bytes, spellings: list[encodings.Spelling]) -> Iterator[Found]:
    for spelling in spellings:
        reach = _LONGEST_ESCAPE * len(spelling.value)
        first = max(0, at - reach)
        if spelling.term in (near := data[first : at + reach]):
            for start, end, encoding in spelling.find(near):
                yield first + start, first + end, spelling.value, encoding
