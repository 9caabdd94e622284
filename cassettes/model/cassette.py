"""A cassette: the interactions of one file, with what is known of their origin."""

import datetime as dt
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from .._base.text import listed
from .claims import Claim
from .interaction import Interaction
from .recipe import Step

#: What its seal says of a cassette. "foreign" is another tool's file.
Trust = Literal["sealed", "edited", "typed", "foreign"]


@dataclass(frozen=True)
class Cassette:
    """The interactions of one file, and how to capture them again."""

    name: str
    path: Path
    interactions: tuple[Interaction, ...]
    #: The time of the oldest interaction. Only a cassette that fieldtape did not capture can lack one.
    captured_at: dt.datetime | None
    recipe: tuple[Step, ...]
    trust: Trust
    seal: str | None = None
    note: str | None = None
    #: In seconds. It overrides the project's `max_age`.
    max_age: float | None = None
    #: What a typed cassette says of its origin.
    claim: Claim | None = None
    #: Whether its recipe has real effects, such as a refund, and so runs again only when it is named.
    do_not_repeat: bool = False
    signatures: tuple[str, ...] = ()
    #: What a signature signs: the seal that its content has, or would have.
    digest: str = ""
    #: Whether its file is just as fieldtape wrote it, with no comment added.
    as_written: bool = False
    #: The tool whose file it is.
    format: str = "fieldtape"
    #: "captured"; or "imported" or "rewritten" (by a vcrpy hook), which fieldtape cannot vouch for.
    origin: str = "captured"
    #: Where its date comes from, in the audit's terms.
    date_source: str | None = "capture"
    #: How many separate runs it holds.
    takes: int = 1
    #: The faults that were in place while it was recorded. The calls that they replaced are not in it.
    faults: tuple[str, ...] = ()

    def take(self, number: int) -> "Cassette":
        """Return the cassette with only the interactions of one take."""
        if self.takes == 1:
            return self
        return replace(self, interactions=tuple(call for call in self.interactions if call.take == number))

    @property
    def is_verified(self) -> bool:
        """Whether it holds what fieldtape itself saw the real thing do."""
        return self.trust == "sealed" and self.origin == "captured"

    @property
    def replaces(self) -> str:
        """The real things that this cassette stands in for."""
        if self.claim and self.claim.source:
            return self.claim.source
        if self.trust == "foreign" and self.note:
            return self.note
        labels = list(dict.fromkeys(interaction.source.label for interaction in self.interactions))
        return listed(labels, 3) if labels else "no calls"
