"""Load and inspect cassettes: dated, sourced and sealed recordings."""

from typing import TYPE_CHECKING

from ._base.lazy import exports

if TYPE_CHECKING:
    from .errors import FieldtapeError, Missing, PendingWarning, Stale, StaleWarning, Unreadable, Untrusted
    from .model import Cassette, Event, FileChange, Interaction, Source
    from .protocols.http.headers import Headers
    from .protocols.models import ModelCall
    from .protocols.sqlite import RowChange
    from .protocols.terminal.screen import cleaned, tail
    from .store.reading import load
else:
    __getattr__ = exports(
        __name__,
        {
            ".errors": "FieldtapeError Missing PendingWarning Stale StaleWarning Unreadable Untrusted",
            ".model": "Cassette Event FileChange Interaction Source",
            ".protocols.http.headers": "Headers",
            ".protocols.models": "ModelCall",
            ".protocols.sqlite": "RowChange",
            ".protocols.terminal.screen": "cleaned tail",
            ".store.reading": "load",
        },
    )

__all__ = [
    "Cassette",
    "Event",
    "FieldtapeError",
    "FileChange",
    "Headers",
    "Interaction",
    "Missing",
    "ModelCall",
    "PendingWarning",
    "RowChange",
    "Source",
    "Stale",
    "StaleWarning",
    "Unreadable",
    "Untrusted",
    "cleaned",
    "load",
    "tail",
]


def __dir__() -> list[str]:
    return __all__
