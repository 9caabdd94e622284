"""Find the line of the user's code that made a call or caught an error."""

import os
import sys
import threading
import traceback
import weakref
from contextvars import ContextVar
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from ....cassettes.settings import Settings

_STANDARD_LIBRARY = os.path.join(os.path.dirname(os.__file__), "")
_INSTALLED = frozenset({"site-packages", "dist-packages", "__pypackages__"})
# These start helpers of their own (uname, ldconfig, ifconfig), often while another package is imported.
_SPAWNS_HELPERS = {"platform", "ctypes.util", "uuid", "_osx_support", "_aix_support", "sysconfig"}
# What lies beyond these on a stack has started pytest or an event loop, and not the call.
_RUNNERS = {
    "_pytest.runner": "tests",
    "_pytest.main": "tests",
    "asyncio.events": "loop",
    "asyncio.runners": "loop",
}
_roles: dict[object, str] = {}  # By a module's file. Reading a frame's code is audited, and so slower.
_users_files: dict[str, bool] = {}

#: A file and a line.
Site = tuple[str, int]
#: The attribute that says where a thread was given its present work.
THREAD_SITE = "_fieldtape_site"
#: Where each task was created.
task_sites: "weakref.WeakKeyDictionary[object, Site | None]" = weakref.WeakKeyDictionary()
#: The same for a callback that another thread gave to an event loop.
callback_site: ContextVar[Site | None] = ContextVar("fieldtape_site", default=None)


def _module(frame: FrameType) -> str:
    return frame.f_globals.get("__name__") or ""


def is_users(frame: FrameType) -> bool:
    """Whether a frame runs the user's own code."""
    return is_users_code(frame.f_code) and not _module(frame).startswith("fieldtape.")


def is_users_code(code: CodeType) -> bool:
    """Whether some code is neither Python's nor an installed package's."""
    file = code.co_filename
    if (users := _users_files.get(file)) is None:
        is_pythons = file.startswith((_STANDARD_LIBRARY, "<frozen"))
        users = _users_files[file] = not is_pythons and _INSTALLED.isdisjoint(file.split(os.sep))
    return users


def location(site: Site, settings: Settings) -> str:
    """Return a site as it is stored."""
    return f"{_without_machine_path(settings.relative(site[0]))}:{site[1]}"


@lru_cache(maxsize=256)
def _without_machine_path(file: str) -> str:
    """A path outside the project is this machine's, and has no place in a cassette."""
    return os.path.basename(file) if os.path.isabs(file) else file


def _role(frame: FrameType) -> str:
    role = "user" if is_users(frame) else _RUNNERS.get(_module(frame), "library")
    # Code that the user's module compiles or runs may have its globals, and yet be a library's.
    if role != "user" and frame.f_code.co_filename == frame.f_globals.get("__file__"):
        _roles[frame.f_code.co_filename] = role
    return role


def here() -> Site | None:
    """Return the user's innermost line in this task or thread, or else the one that gave it its work."""
    given, first = None, None
    if (asyncio := sys.modules.get("asyncio")) and asyncio._get_running_loop():
        task: Any = asyncio.current_task()
        given = task_sites.get(task) if task else callback_site.get()
        first = getattr(task.get_coro(), "cr_frame", None) if task else None
    frame: FrameType | None = sys._getframe(1)  # pyright: ignore[reportPrivateUsage]
    while frame and (role := _roles.get(frame.f_globals.get("__file__")) or _role(frame)) != "tests":
        if role == "user":
            return frame.f_code.co_filename, frame.f_lineno
        if given and (frame is first or role == "loop"):
            return given
        frame = frame.f_back
    return given or (None if frame else vars(threading.current_thread()).get(THREAD_SITE))


def caller(settings: Settings) -> str | None:
    """Return the line of the user's own code that this call comes from."""
    site = here()
    return location(site, settings) if site else None


def catcher(error: BaseException, settings: Settings) -> str | None:
    """Return the line of the user's code that caught an error, which is where its traceback starts."""
    for frame, line in traceback.walk_tb(error.__traceback__):
        if is_users(frame):
            return location((frame.f_code.co_filename, line), settings)
    return None


def is_library_helper(frame: FrameType | None) -> bool:
    """Whether the standard library is starting a helper for itself, seen from a frame inside the spawn."""
    while frame and _module(frame) in ("subprocess", "os"):
        frame = frame.f_back
    return bool(frame and _module(frame) in _SPAWNS_HELPERS and not is_users(frame))
