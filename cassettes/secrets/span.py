"""Describe where a secret is in some bytes."""

import re
from functools import cache
from typing import NamedTuple


class SecretSpan(NamedTuple):
    """A secret at `data[start:end]`, and the name that its placeholder will carry."""

    start: int
    end: int
    name: str
    #: It is removed here, but is too likely to be harmless to be looked for elsewhere.
    only_here: bool = False
    #: Its value and its encoding, if the text of the span does not tell them.
    decoded: tuple[bytes, str] | None = None

    @staticmethod
    def at(match: re.Match[bytes], name: str) -> "SecretSpan":
        """Return the span of a match's `secret` group, or of the whole match if it has no such group."""
        return SecretSpan(*match.span("secret" if "secret" in match.re.groupindex else 0), name)

    def moved(self, offset: int) -> "SecretSpan":
        """Return this span shifted by `offset` bytes."""
        return self._replace(start=self.start + offset, end=self.end + offset)


@cache
def compiled(pattern: bytes) -> re.Pattern[bytes]:
    """Compile a pattern on first use, because a replay never needs the secret patterns."""
    return re.compile(pattern)
