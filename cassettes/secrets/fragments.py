"""A model streams its text a few letters at a time, so a secret in it is never whole in the bytes."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from .found import compiled

_FRAGMENT = (
    rb'"(content|text|delta|partial_json|arguments|thinking|reasoning(?:_content)?|response|token|chunk)": ?'
    rb'"((?:[^"\\]|\\.)++)"'
)


class Fragments:
    """The values of one JSON key throughout a stream, read as one text."""

    def __init__(self, data: bytes, spans: list[tuple[int, int]]) -> None:
        self.text = b"".join([data[start:end] for start, end in spans])
        self._spans = spans
        self._offsets = [0, *accumulate(end - start for start, end in spans)]

    def places(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Where a part of the text lies in the stream."""
        for index in range(bisect_right(self._offsets, start) - 1, bisect_right(self._offsets, end - 1)):
            shift, (first, last) = self._spans[index][0] - self._offsets[index], self._spans[index]
            yield max(first, start + shift), min(last, end + shift)


def fragmented(data: bytes) -> list[Fragments]:
    """The texts that a stream of JSON messages carries in pieces."""
    spans: dict[bytes, list[tuple[int, int]]] = {}
    if b"\ndata:" in data or b"\n{" in data or data.startswith(b"[{"):
        for found in compiled(_FRAGMENT).finditer(data):
            spans.setdefault(found[1], []).append(found.span(2))
    return [Fragments(data, each) for each in spans.values() if len(each) > 1]
