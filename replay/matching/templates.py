"""Match recorded text that has wildcards: secrets and temporary paths, which differ from run to run."""

import os
import re
from collections.abc import Callable, Container, Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

from ...cassettes._base.text import to_bytes
from ...cassettes.redaction import lengths, placeholders
from ...cassettes.secrets import PRIVATE_KEY, encodings

#: Maps each wildcard's recorded text to the text that it matched in this run.
Bindings = dict[bytes, bytes]
#: The same for each place of a wildcard, so that one which matched two texts can be seen.
Pairs = list[tuple[bytes, bytes]]
#: What a passphrase may be, by the bytes around it: in XML, CDATA, a connection string, or quotes in JSON.
_ENCLOSED = {
    (b">", b"<"): rb"[^<\0]*",
    (b"[", b"]"): rb"[^\]\0]*",
    (b"=", b";"): rb"""[^;&"\r\n\0]*""",
    (b'"', b"\\"): rb'(?:[^"\\\n\0]|\\\\\\.|\\[^"\n])*+',
}


class Wildcard(NamedTuple):
    """A part of a recorded text that may be another in this run."""

    text: bytes
    #: What the wildcard may match. For a secret, this is the longest possible match.
    pattern: re.Pattern[bytes]
    #: For a secret, the value that its variable has here, if any.
    value: bytes | None = None
    #: A further test of the recorded text against the matched one.
    accepts: Callable[[bytes, bytes], bool] | None = None
    #: It needs no pair while it is as it was recorded, which spares each such call some work.
    mostly_same: bool = False
    #: For a secret in a text that states lengths, its recorded length.
    length: int | None = None


class Template:
    """Alternating fixed text and wildcards. Matching never backtracks, so no cassette makes it slow."""

    def __init__(
        self, text: bytes, found: dict[int, Wildcard], agrees: Callable[[Pairs], bool] | None = None
    ) -> None:
        """`found` has the wildcards by position. `agrees` holds a match against the earlier ones."""
        self.fixed: list[bytes] = []
        self._wildcards: list[Wildcard] = []
        self._text = text
        self._agrees = agrees
        position = 0
        for start, wildcard in sorted(found.items()):
            if start >= position:
                self.fixed.append(text[position:start])
                self._wildcards.append(wildcard)
                position = start + len(wildcard.text)
        self.fixed.append(text[position:])

    @property
    def shape(self) -> Hashable:
        """A key that is the same for all templates that split any text in the same way."""
        return *self.fixed, *((each.pattern, each.value, each.length) for each in self._wildcards)

    @property
    def is_framed(self) -> bool:
        """Whether the fixed text states the length of its one wildcard."""
        return len(self._wildcards) == 1 and self._wildcards[0].length is not None

    @property
    def recorded(self) -> list[bytes]:
        """The recorded text of each wildcard."""
        return [wildcard.text for wildcard in self._wildcards]

    @cached_property
    def to_pair_as_recorded(self) -> list[bytes]:
        """The values to pair for a text that is just as it was recorded."""
        return [] if all(wildcard.mostly_same for wildcard in self._wildcards) else self.recorded

    def match(self, text: bytes) -> Bindings | None:
        """Return the wildcard bindings, or None if the text does not match."""
        values = self.split(text)
        pairs = None if values is None else self.pair(values)
        if pairs is None or (self._agrees and not self._agrees(pairs)):
            return None
        return dict(reversed(pairs))

    def split(self, text: bytes) -> list[bytes] | None:
        """Return what stands in the place of each wildcard, or None if the fixed text differs."""
        if text == self._text:
            return self.recorded
        if self.is_framed and not text.startswith(self.fixed[0]) and text.endswith(self.fixed[1]):
            text = text.removesuffix(self.fixed[1])
            start = lengths.start_of_resized(self.fixed[0], self._wildcards[0].length or 0, text)
            return None if start is None else [text[start:]]
        if not text.startswith(self.fixed[0]):
            return None
        values: list[bytes] = []
        position = len(self.fixed[0])
        for number, wildcard in enumerate(self._wildcards, 1):
            after, last = self.fixed[number], number == len(self._wildcards)
            end = _end_of(wildcard, text, position, after, last=last)
            if end < position or not text.startswith(after, end):
                return None
            values.append(text[position:end])
            position = end + len(after)
        return values if position == len(text) else None

    def pair(self, values: Sequence[bytes]) -> Pairs | None:
        """Pair the wildcards with the values that a template of this shape split off, if they accept them."""
        pairs: Pairs = []
        for wildcard, value in zip(self._wildcards, values, strict=False):
            if wildcard.mostly_same and value == wildcard.text:
                continue
            if wildcard.accepts and not wildcard.accepts(wildcard.text, value):
                return None
            pairs.append((wildcard.text, value))
        return pairs


def _end_of(wildcard: Wildcard, text: bytes, start: int, after: bytes, *, last: bool) -> int:
    """Return where a wildcard's match from `start` ends, or -1. `after` is the fixed text that follows."""
    found = wildcard.pattern.match(text, start)
    limit = found.end() if found else -1
    if not wildcard.text.startswith(b"<secret:"):
        return limit
    if wildcard.value and text.startswith(wildcard.value + after, start):
        return start + len(wildcard.value)
    if last:
        end = len(text) - len(after)
        return end if end <= limit else -1
    return text.find(after, start, limit + len(after)) if after else limit


def _secret_pattern(before: bytes, after: bytes) -> bytes:
    """Return a pattern that keeps a secret within its field, so that it cannot hide other changes."""
    if after in (b"", b"\0") and before[-1:] in (b"", b"\0"):
        return rb"[^\0]*"
    if after in (b'"', b"'") and before.endswith(after):
        return rb"(?:[^%s\\\n\0]|\\.)*+" % after
    if enclosed := _ENCLOSED.get((before[-1:], after)):
        return enclosed
    if re.search(rb"[?&][\w-]+=\Z", before):
        return rb"[^\s&#\"'\0]*"
    if after in (b"", b"\0", b"\n", b"\r") and re.search(
        rb"(?:\A|[\0\n])(?:query )?[\w-]*(?:=|: (?:\w+ )?)?\Z", before
    ):
        return rb"[^\r\n\0]*"
    return rb"[^\s\"'\\\0]*"


def matches_ignoring_secrets(recorded: bytes, asked: bytes) -> bool:
    """Whether two texts are equal, treating the secrets in `recorded` as wildcards."""
    return Template(recorded, secret_wildcards(recorded)).match(asked) is not None


def secret_wildcards(text: bytes, redacted: Container[str] | None = None) -> dict[int, Wildcard]:
    """Return a wildcard for each secret's placeholder, or for those that a recording lists, by position."""
    found: dict[int, Wildcard] = {}
    for match in placeholders.SECRET.finditer(text):
        if redacted is not None and f"secret:{match[1].decode()}" not in redacted:
            continue
        start, end = match.span()
        value = os.environ.get(match[1].decode())
        pattern = PRIVATE_KEY + b"|" + _secret_pattern(text[max(0, start - 80) : start], text[end : end + 1])
        _, length = encodings.without_length((match[2] or b"").decode())
        found[start] = Wildcard(
            match[0], re.compile(pattern), to_bytes(value) if value else None, length=length
        )
    return found
