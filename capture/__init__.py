"""Capture: call the real thing, and store what it did."""

from typing import TYPE_CHECKING

from ..cassettes._base.lazy import exports

if TYPE_CHECKING:
    from .kinds.inbound.tap import tap
    from .recorder import Recorder, record
else:
    __getattr__ = exports(__name__, {".recorder": "Recorder record", ".kinds.inbound.tap": "tap"})

__all__ = ["Recorder", "record", "tap"]
