"""Find the line of the user's code that made a call or caught an error."""

import os
import sys
import traceback
from types import FrameType

from ...cassettes.settings import Settings

_STANDARD_LIBRARY = os.path.join(os.path.dirname(os.__file__), "")
_INSTALLED = frozenset({"site-packages", "dist-packages", "__pypackages__"})
# These start helpers of their own (uname, ldconfig, ifconfig), often while another package is imported.
_SPAWNS_HELPERS = {"platform", "ctypes.util", "uuid", "_osx_support", "_aix_support", "sysconfig"}
_users_files: dict[str, bool] = {}


def _module(frame: FrameType) -> str:
    return frame.f_globals.get("__name__") or ""


def is_users(frame: FrameType) -> bool:
    """Whether a frame runs the user's own code."""
    file = frame.f_code.co_filename
    if (users := _users_files.get(file)) is None:
        installed = file.startswith((_STANDARD_LIBRARY, "<frozen")) or not _INSTALLED.isdisjoint(
            file.split(os.sep)
        )
        users = _users_files[file] = not installed and not _module(frame).startswith("fieldtape.")
    return users


def _location(frame: FrameType, line: int, settings: Settings) -> str:
    file = settings.relative(frame.f_code.co_filename)
    # A path outside the project is this machine's, and has no place in a cassette.
    return f"{os.path.basename(file) if os.path.isabs(file) else file}:{line}"


def caller(settings: Settings) -> str | None:
    """Return the innermost line of the user's own code on this stack."""
    frame: FrameType | None = sys._getframe(1)  # pyright: ignore[reportPrivateUsage]
    while frame and not is_users(frame):
        frame = frame.f_back
    return _location(frame, frame.f_lineno, settings) if frame else None


def catcher(error: BaseException, settings: Settings) -> str | None:
    """Return the line of the user's code that caught an error, which is where its traceback starts."""
    for frame, line in traceback.walk_tb(error.__traceback__):
        if is_users(frame):
            return _location(frame, line, settings)
    return None


def is_library_helper(frame: FrameType | None) -> bool:
    """Whether the standard library is starting a helper for itself, seen from a frame inside the spawn."""
    while frame and _module(frame) in ("subprocess", "os"):
        frame = frame.f_back
    return bool(frame and _module(frame) in _SPAWNS_HELPERS and not is_users(frame))
