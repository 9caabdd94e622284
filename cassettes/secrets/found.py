"""A secret's place."""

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

    @staticmethod
    def at(match: re.Match[bytes], name: str) -> "SecretSpan":
        """A match's group `secret`, or all of it."""
        return SecretSpan(*match.span("secret" if "secret" in match.re.groupindex else 0), name)

    def moved(self, offset: int) -> "SecretSpan":
        """The same, in data that has `offset` more bytes before it."""
        return self._replace(start=self.start + offset, end=self.end + offset)


@cache
def compiled(pattern: bytes) -> re.Pattern[bytes]:
    """A pattern, compiled on first use: a replay never needs these."""
    return re.compile(pattern)
