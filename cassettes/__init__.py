"""Cassettes: dated, sourced and sealed recordings, and how they are read."""

from typing import TYPE_CHECKING

from .lazy import exports

if TYPE_CHECKING:
    from .errors import (
        FieldtapeError,
        Missing,
        PendingWarning,
        Stale,
        StaleWarning,
        Unreadable,
        Untrusted,
    )
    from .model import Cassette, Event, Interaction, Source
    from .reading import load
else:
    __getattr__ = exports(
        __name__,
        {
            ".errors": "FieldtapeError Missing PendingWarning Stale StaleWarning Unreadable Untrusted",
            ".model": "Cassette Event Interaction Source",
            ".reading": "load",
        },
    )

__all__ = [
    "Cassette",
    "Event",
    "FieldtapeError",
    "Interaction",
    "Missing",
    "PendingWarning",
    "Source",
    "Stale",
    "StaleWarning",
    "Unreadable",
    "Untrusted",
    "load",
]
