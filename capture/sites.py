"""Places in the user's code: where a call was made, and where an error was caught."""

import os
import sys
import traceback
from types import FrameType

from ..cassettes.settings import Settings

_STANDARD_LIBRARY = os.path.join(os.path.dirname(os.__file__), "")
# These start helpers of their own (uname, ldconfig, ifconfig), often while another package is imported.
_SPAWNS_HELPERS = {"platform", "ctypes.util", "uuid", "_osx_support", "_aix_support", "sysconfig"}


def _module(frame: FrameType) -> str:
    return frame.f_globals.get("__name__") or ""


def _is_users(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    return not (
        file.startswith((_STANDARD_LIBRARY, "<frozen"))
        or "-packages" + os.sep in file
        or _module(frame).startswith("fieldtape.")
    )


def caller(settings: Settings) -> str | None:
    """The innermost line of the user's own code on this stack."""
    frame: FrameType | None = sys._getframe(1)  # pyright: ignore[reportPrivateUsage]
    while frame and not _is_users(frame):
        frame = frame.f_back
    return frame and f"{settings.relative(frame.f_code.co_filename)}:{frame.f_lineno}"


def catcher(error: BaseException, settings: Settings) -> str | None:
    """The line of the user's code at which an error stopped: a traceback reaches as far up as it flew."""
    for frame, line in traceback.walk_tb(error.__traceback__):
        if _is_users(frame):
            return f"{settings.relative(frame.f_code.co_filename)}:{line}"
    return None


def is_library_helper(frame: FrameType | None) -> bool:
    """Whether the standard library is starting a helper for itself, seen from a frame inside the spawn."""
    while frame and _module(frame) in ("subprocess", "os"):
        frame = frame.f_back
    return bool(frame and _module(frame) in _SPAWNS_HELPERS and not _is_users(frame))
