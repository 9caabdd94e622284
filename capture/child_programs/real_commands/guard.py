"""Serve a command that is called past PATH, or else fail the run.

The best that the machine allows is used: a shim bound over the executable, then a watch that shows that
the executable ran, and last the inference that a recording which was never played may have run for real.
"""

import os
import shutil
import stat
import threading
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from ....cassettes._base.text import shorten
from ....cassettes.kinds.process import PROCESS
from ...file_watch.open_watch import OpenWatch
from ...tape.active import ActiveTape
from . import locate, mounts

_ADVICE = "Have the program look it up on PATH. To let it run for real: passthrough=[{name!r}]"


class Guard:
    """Guards the real executables of one tape's commands."""

    def __init__(self, tape: ActiveTape, names: Sequence[str], shim_folder: Path, *, strict: bool) -> None:
        #: The shim that was bound over each path.
        self.bound: dict[str, str] = {}
        #: Whether some child could reach a real executable.
        self.has_gaps = False
        self._tape = tape
        self._names = names
        self._shim_folder = shim_folder
        # While a suite records, its other tests run the same executables.
        self._may_watch = tape.offline or strict
        self._watch: OpenWatch | None = None
        self._watched: dict[str, str] = {}
        #: Why each of these commands can run unseen.
        self._unguarded: dict[str, str] = {}
        self._opened: set[str] = set()
        self._real_calls = 0
        self._lock = threading.Lock()

    def prepare(
        self, program: str, environment: Mapping[str, str], *, may_bind: bool
    ) -> Callable[[], None] | None:
        """Guard a child that is about to start. Return its `preexec_fn`, if it needs one."""
        found = locate.executables(self._tape, self._names, environment)
        needed = locate.needed_by(program, environment)
        shims: dict[str, str] = {}
        for path, name in found.items():
            if os.path.realpath(path) in needed and not _is_other_command(path, name):
                self._unguarded[name] = "PROGRAM itself is always real, and so are its interpreter and shells"
                self.has_gaps = True
            else:
                shims[path] = str(self._shim_folder / name)
        if not shims:
            return None
        # A real command could not leave a user namespace, and sudo does not work in one.
        as_user = self._tape.offline and not any(map(_is_setuid, (program, *self._tape.settings.passthrough)))
        if (
            may_bind
            and not os.environ.get("FIELDTAPE_NO_NAMESPACE")
            and mounts.can_bind(shims, as_user=as_user)
        ):
            self.bound |= shims
            return lambda: mounts.bind(shims, as_user=as_user)
        self.has_gaps = True
        with self._lock:
            self._watch = watch = self._watch or OpenWatch()
            for path in shims:
                if self._may_watch and not locate.has_other_names(path) and watch.add(path):
                    self._watched[path] = found[path]
                else:
                    self._unguarded[found[path]] = (
                        "No mount namespace here can keep it from a call by its path"
                    )
        return None

    @contextmanager
    def real_call(self) -> Generator[None]:
        """Expect the executables to be opened in this block, where a shim may record a call."""
        self._count_real_calls(1)
        try:
            yield
        finally:
            self._count_real_calls(-1)

    def close(self) -> None:
        """Fail the tape for each command that ran for real, or may have."""
        self._count_real_calls(0)
        if self._watch:
            self._watch.close()
        for path in sorted(self._opened):
            self._tape.miss(
                "A command went past its shim and ran for real, unless another process opened it.\n\n"
                f"  {self._tape.settings.relative(path)}\n\n"
                "A call by its path, or with another PATH, is served only in a mount namespace, and there is "
                f"none here. {_ADVICE.format(name=self._watched[path])}"
            )
        if self._tape.offline and self._tape.settings.unused != "ignore":
            self._report_unplayed()

    def _report_unplayed(self) -> None:
        for recording in PROCESS.among(self._tape.unused):
            name = PROCESS.subject(recording.request)
            if reason := self._unguarded.pop(name, None):
                self._tape.miss(
                    "A recording was never played, and its command may have run for real.\n\n"
                    f"  {shorten(PROCESS.title(recording.request), 200)}\n\n"
                    f"{reason}. If the call is no longer made, record again. {_ADVICE.format(name=name)}"
                )

    def _count_real_calls(self, change: int) -> None:
        with self._lock:
            opened = self._watch.take() if self._watch else set[str]()
            if self._tape.offline or not self._real_calls:
                self._opened |= opened
            self._real_calls += change


def _is_other_command(path: str, name: str) -> bool:
    """Whether a path links to busybox or the like, and so can be covered though the shell is that file."""
    target = os.path.basename(os.path.realpath(path))
    return os.path.islink(path) and target in ("busybox", "toybox", "coreutils") and name not in locate.SHELLS


def _is_setuid(name: str) -> bool:
    path = shutil.which(name)
    return bool(path and os.path.exists(path) and os.stat(path).st_mode & (stat.S_ISUID | stat.S_ISGID))
