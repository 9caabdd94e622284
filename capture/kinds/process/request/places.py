"""Tell whose a path is: the project's, this run's, or the machine's."""

import os
import re
import stat
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from .....cassettes._base.runtime import pytest_session
from .....cassettes.redaction.machine_paths import MachinePaths
from .....cassettes.redaction.placeholders import apply
from ....file_watch.scratch import is_inside, real_path

_SYSTEM = re.compile(
    r"/(?:usr|etc|s?bin|lib\w*|dev|proc|sys|run|nix|snap|System|Library|Applications|private/etc"
    r"|var/(?:lib|log|run)|opt/(?:homebrew|local|conda|hostedtoolcache)|home/linuxbrew)(?:/|\Z)"
)
_PACKAGES = re.compile(r"/(?:site-packages|dist-packages|node_modules|\.venv|\.tox|\.nox)(?:/|\Z)")
_RANDOM_END = re.compile(r"(?:[a-z0-9_]{8}|[A-Za-z0-9]{6})\Z")
_THIS_RUNS = re.compile(
    rb"(?<=<path:pytest>/)(?:test\w*|[\w.-]*?(?=\d))\d+|(?<=<path:tmp>/)[\w.-]*[a-z0-9_]{8}[\w.-]*"
    rb"|\btmp[a-z0-9_]{8}\b|(?<=127\.0\.0\.1:)[3-6]\d{4}\b"
)


@lru_cache(16)
def _temporary_roots(system: str, base: str | None) -> tuple[str, ...]:
    """Return each spelling of the temporary folders, with a slash at its end."""
    roots = {system, "/tmp", base or "/tmp"}
    return tuple(root.rstrip("/") + "/" for root in roots | set(map(real_path, roots)))


class Places:
    """The folders of one call. `path` is the PATH that the machine supplied."""

    def __init__(self, root: Path, path: str) -> None:
        self.root = str(root)
        self.path = path
        self._base = pytest_session.base_temp()

    @cached_property
    def _machine_paths(self) -> MachinePaths:
        return MachinePaths(Path(self.root))

    def is_temporary(self, path: str) -> bool:
        """Whether a path lies in the temporary folder, or in pytest's, and is not the project's."""
        if is_inside(path, self.root):
            return path != self.root and self._is_pytests(path) and is_inside(self._base or "", self.root)
        return f"{path}/".startswith(_temporary_roots(tempfile.gettempdir(), self._base))

    def _is_pytests(self, path: str) -> bool:
        return self._base is not None and is_inside(path, self._base)

    def is_this_runs(self, path: str) -> bool:
        """Whether a temporary path has a name that is new in every run, so that nothing is left in it."""
        return self.is_temporary(path) and (self._is_pytests(path) or bool(self.random_names([path])))

    def is_near_project(self, path: str) -> bool:
        """Whether a path moves with the checkout: it is in the project, beside it, or just above it."""
        if is_inside(path, self.root):
            return not self.is_temporary(path)
        parent = os.path.dirname(self.root)
        if not is_inside(path, parent) or (self._is_pytests(path) and not self._is_pytests(self.root)):
            return False
        is_temporary_root = f"{parent}/" in _temporary_roots(tempfile.gettempdir(), self._base)
        return parent not in ("/", os.path.expanduser("~")) and not is_temporary_root

    def is_installed(self, path: str) -> bool:
        """Whether a path belongs to the system, to the interpreter or to an installed package."""
        if path == sys.executable or _PACKAGES.search(path.removeprefix(self.root)):
            return True
        prefixes = (sys.prefix, sys.base_prefix)
        if any(is_inside(path, prefix) and not is_inside(self.root, prefix) for prefix in prefixes):
            return True
        return bool(_SYSTEM.match(path)) and not is_inside(path, self.root)

    def is_installed_program(self, path: str) -> bool:
        """Whether the machine supplied a program, so that it may lie elsewhere on the next."""
        folder = os.path.dirname(path)
        if self.is_installed(path) or folder in map(os.path.normpath, self.path.split(os.pathsep)):
            return True
        if self.is_temporary(path):
            return False
        return self.is_users(path) or os.path.exists(os.path.join(folder, "..", "pyvenv.cfg"))

    def is_users(self, path: str) -> bool:
        """Whether a path is among the hidden files of the home folder."""
        return path.startswith(os.path.expanduser("~/.")) and not is_inside(path, self.root)

    def random_names(self, paths: Iterable[str]) -> frozenset[str]:
        """Return the names along some paths that `mkdtemp` may have made: private, with a random end."""
        names: set[str] = set()
        for path in paths:
            while path.startswith("/") and path.strip("/") and not is_inside(self.root, path):
                parent, name = os.path.split(path)
                if _RANDOM_END.search(name):
                    with suppress(OSError, ValueError):
                        if stat.S_IMODE(os.lstat(path).st_mode) in (0o700, 0o600):
                            names.add(name)
                path = parent
        return frozenset(names)

    def portable(self, text: bytes) -> bytes:
        """Return text without the paths of this machine and this run."""
        edits = sorted(self._machine_paths.hide(text, 1)) if b"/" in text else []
        apart = [
            edit
            for edit, last in zip(edits, [None, *edits], strict=False)
            if not last or last.end <= edit.start
        ]
        return _THIS_RUNS.sub(b"*", apply(text, apart))
