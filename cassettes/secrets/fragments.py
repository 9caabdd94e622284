"""Rejoin text that arrives in pieces, such as model deltas or wrapped base64, to find split values."""

import string
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from .span import compiled

_FRAGMENT = (
    rb'"(content|text|delta|partial_json|arguments|thinking|reasoning\w{0,20}|response|token|chunk'
    rb'|transcript|input|outputText|generation|completion)": ?'
    rb'"((?:[^"\\]++|\\.)++)"'
)
_BASE64 = (string.ascii_letters + string.digits + "+/").encode()
_WRAPPED_LINE = rb"\n(?:(?<=[A-Za-z\d+/]{60}\n)|(?<=[A-Za-z\d+/]{60}\r\n))[ \t]*+([A-Za-z\d+/]+)"


class Fragments:
    """The values of one JSON key throughout a stream, or some wrapped lines, read as one text."""

    def __init__(self, data: bytes, spans: list[tuple[int, int]]) -> None:
        self.text = b"".join([data[start:end] for start, end in spans])
        self._spans = spans
        self._offsets = [0, *accumulate(end - start for start, end in spans)]

    def source_spans(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Yield the spans of the original stream that make up `text[start:end]`."""
        for index in range(bisect_right(self._offsets, start) - 1, bisect_right(self._offsets, end - 1)):
            first, last = self._spans[index]
            shift = first - self._offsets[index]
            yield max(first, start + shift), min(last, end + shift)


def fragmented(data: bytes) -> list[Fragments]:
    """Rejoin the texts that a stream of JSON messages, or wrapped base64 or hex, holds in pieces."""
    if b"\n" not in data and b"\r" not in data and not data.startswith(b"["):
        return []
    spans = {b"": _wrapped_lines(data)}
    if b"quoted-printable" in data:  # Mail breaks its long lines anywhere.
        cuts = [0, *(at for match in compiled(rb"=\r?\n").finditer(data) for at in match.span()), len(data)]
        spans[b"="] = list(zip(cuts[::2], cuts[1::2], strict=True))
    if b"\ndata:" in data or b"\rdata:" in data or b"\n{" in data or data.startswith(b"["):
        for match in compiled(_FRAGMENT).finditer(data):
            spans.setdefault(match[1], []).append(match.span(2))
    return [Fragments(data, group) for group in spans.values() if len(group) > 1]


def _wrapped_lines(data: bytes) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for line in compiled(_WRAPPED_LINE).finditer(data):
        end = line.start() - 1 if data.endswith(b"\r", 0, line.start()) else line.start()
        if not spans or spans[-1][1] != end:  # The previous line starts a new block.
            start = max(spans[-1][1] if spans else 0, end - 200)
            spans.append((start + len(data[start:end].rstrip(_BASE64)), end))
        spans.append(line.span(1))
    return spans
