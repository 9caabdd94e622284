"""Parse claims, in which a hand-written fixture states where its content came from, and when."""

import datetime as dt
import re
from dataclasses import dataclass

from .._base.quantities import parse_time

COMMENT = re.compile(r"(?i)(?:#|//)\s*fieldtape\s*:\s*claim\b(.*)")
_PAIR = re.compile(
    r"""\b(\w++)\s*+[=:]\s*+(?:"([^"]*)"|'([^']*)'|[“”„]([^“”]*)[“”]"""
    r"|((?:[^\s,;]++|[\s,;]++(?!\w++\s*+=|(?<=\s)#|$))*+))"
)


@dataclass(frozen=True)
class Claim:
    """A claim as it was written. It counts only if it has no `fault`."""

    source: str
    written_date: str

    @staticmethod
    def in_comment(comment: str) -> "Claim | None":
        """Return the claim in a comment, if it makes one."""
        if not (found := COMMENT.search(comment[:2000])):
            return None
        pairs = {key.lower(): "".join(spellings).strip() for key, *spellings in _PAIR.findall(found[1])}
        return Claim(pairs.get("source", ""), pairs.get("date", ""))

    @property
    def date(self) -> dt.datetime | None:
        """Its date, if that can be read."""
        try:
            return parse_time(self.written_date)
        except ValueError:
            return None

    def fault(self, now: dt.datetime) -> str | None:
        """Return why the claim is invalid, or None if it is valid."""
        if not self.source.strip():
            return "it names no source"
        if not self.written_date:
            return "it has no date"
        if not (date := self.date):
            return f"its date, {self.written_date[:40]!r}, cannot be read (write it like 2026-08-25)"
        # It may already be tomorrow where its author lives.
        if date.date() > max(now.date(), now.astimezone().date()):
            return f"its date, {date:%Y-%m-%d}, is in the future"
        return None
