"""Let fieldtape see the real files while a test mocks `os.stat`, `os.getcwd` or the like.

Holding the originals would not do, since `os.path` and pathlib look them up in `os` at each call. So a
replacement gets a wrapper that asks who is calling. Whoever made the patch removes both when undoing it.
"""

import os
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

_REAL = [
    (vars(module), name, getattr(source, name))
    for module, source, names in (
        (os, sys.modules[os.name], "stat lstat fstat getcwd listdir scandir readlink"),
        (os.path, os.path, "exists isfile isdir abspath realpath"),
    )
    for name in names.split()
]
#: The modules that ask on behalf of their callers. pytest does so as it imports one of our modules.
_BETWEEN = ("os", "posixpath", "ntpath", "genericpath", "pathlib", "glob", "shutil", "tempfile")
_IMPORTERS = ("importlib", "_frozen_importlib", "_pytest.assertion.")
#: So does our hook of `shutil.which`.
_HOOKS = "fieldtape.capture.kinds.process.hooks"


def see_through() -> None:
    """Wrap each of those functions that has been replaced."""
    for variables, name, real in _REAL:
        if (found := variables[name]) is not real and type(found) is not _ByCaller:
            variables[name] = _ByCaller(real, found)


class _ByCaller:
    """The real function for fieldtape, and the mock for everyone else."""

    def __init__(self, real: Callable[..., Any], mock: Any) -> None:
        vars(self).update(_real=real, _mock=mock)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        is_ours = _is_ours(sys._getframe(1))  # pyright: ignore[reportPrivateUsage]
        return (self._real if is_ours else self._mock)(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._mock, name)

    def __setattr__(self, name: str, value: object) -> None:
        setattr(self._mock, name, value)


def _is_ours(frame: FrameType | None) -> bool:
    while frame:
        module = str(frame.f_globals.get("__name__"))
        if module.partition(".")[0] not in _BETWEEN and not module.startswith((_HOOKS, *_IMPORTERS)):
            return module.startswith("fieldtape.")
        frame = frame.f_back
    return False
