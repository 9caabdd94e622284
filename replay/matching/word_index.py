"""Narrow many templates down to the few that a text can match, by the rare words in their fixed text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")

_FEW = 8
_MAX_DEPTH = 4
_TO_SPACES = bytes(byte if re.match(rb"[\w\x80-\xff]", bytes([byte])) else 32 for byte in range(256))


def words_of(text: bytes) -> set[bytes]:
    """Return the runs of letters and digits in a text."""
    return set(text.translate(_TO_SPACES).split())


class WordIndex(Generic[T]):
    """Items, each filed under the rarest word that a text must have to match it."""

    def __init__(self) -> None:
        self._items: list[tuple[Sequence[bytes], T]] = []
        self._root: _Node[T] | None = None

    def add(self, fixed: Sequence[bytes], item: T) -> None:
        """Add an item that matches these pieces of text, with anything between them."""
        self._items.append((fixed, item))
        self._root = None

    def find(self, text: bytes) -> list[T]:
        """Return the items that may match a text, and a few that do not."""
        if len(self._items) <= _FEW:
            return [item for _, item in self._items]
        self._root = self._root or _Node([(_whole_words(fixed), item) for fixed, item in self._items], 1)
        return list(self._root.find(words_of(text)))


def _whole_words(fixed: Sequence[bytes]) -> set[bytes]:
    """Return the words that touch no wildcard, which could lengthen them."""
    words = b"\0".join(piece.translate(_TO_SPACES) for piece in fixed).split()
    return {word for word in set(words) if b"\0" not in word}


class _Node(Generic[T]):
    def __init__(self, items: list[tuple[set[bytes], T]], depth: int) -> None:
        self._items: list[T] = []
        filed: dict[bytes, list[tuple[set[bytes], T]]] = defaultdict(list)
        is_leaf = len(items) <= _FEW or depth > _MAX_DEPTH
        counts = Counter(word for words, _ in items for word in words if not is_leaf)
        for words, item in items:
            rarest = None if is_leaf else min(words, key=counts.__getitem__, default=None)
            if rarest is None or counts[rarest] == len(items):
                self._items.append(item)
            else:
                filed[rarest].append((words, item))
        self._by_word = {word: _Node(some, depth + 1) for word, some in filed.items()}

    def find(self, words: set[bytes]) -> Iterator[T]:
        yield from self._items
        if self._by_word:
            for word in filter(self._by_word.__contains__, words):
                yield from self._by_word[word].find(words)
