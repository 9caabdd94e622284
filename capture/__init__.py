"""Capture: call the real thing, and store what it did."""

from typing import TYPE_CHECKING

from ..cassettes._base.lazy import exports
from ..cassettes._base.runtime import draw_watch

if TYPE_CHECKING:
    from ..cassettes.store.writing import Saved
    from .kinds.inbound.tap import tap
    from .public_tape import Tape
    from .recording.recorder import record
    from .tape.options import RecordOptions
else:
    __getattr__ = exports(
        __name__,
        {
            "..cassettes.store.writing": "Saved",
            ".kinds.inbound.tap": "tap",
            ".public_tape": "Tape",
            ".recording.recorder": "record",
            ".tape.options": "RecordOptions",
        },
    )

draw_watch.begin()

__all__ = ["RecordOptions", "Saved", "Tape", "record", "tap"]


def __dir__() -> list[str]:
    return __all__
