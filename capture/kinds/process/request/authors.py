"""While recording, tell a command's input files from the files that commands wrote.

On replay no command runs, so what commands wrote is absent or old, and must not be compared. A file is a
command's if it changed while one was running, unless Python opened it for writing meanwhile. File times
are coarse, so each command starts and ends on a new tick of the file system's clock.
"""

import os
import select
import stat
import threading
from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from io import FileIO
from tempfile import TemporaryFile

from .....cassettes._base.text import to_text
from .....cassettes.kinds.named_files import names_in
from .....cassettes.kinds.process import command
from .....cassettes.model import NamedFile, ProcessOutcome, ProcessRequest
from .....cassettes.settings import Settings
from ....file_watch.scratch import is_inside
from ....file_watch.this_process import Writes, open_files
from ....tape.context.provenance import is_ignored_by_git
from ....tape.draft import ProcessDraft
from .files import full_path
from .places import Places

_PAUSE, _MAX_PAUSES = 0.0003, 50
_COMPARED_BYTES = 4096


@dataclass
class _Period:
    """A time in which at least one recorded command was running."""

    written_by_python: Writes
    #: The inodes of the files that other threads may have been writing when it began.
    open_in_python: set[int]
    start: int
    end: float = float("inf")


# These outlive a tape, since a fixture's command may write a file that a test's command names.
_periods: list[_Period] = []
_running: set["Inputs"] = set()
_outputs: dict[str, tuple[int, bytes]] = {}  # The time and the first bytes of each named output.
_lock = threading.RLock()


def next_tick() -> int:
    """Return a file time that is later than every change so far, and no later than any to come."""
    with suppress(OSError), TemporaryFile() as probe:
        first = now = os.fstat(probe.fileno()).st_ctime_ns
        for _ in range(_MAX_PAUSES):
            os.utime(probe.fileno())
            if (now := os.fstat(probe.fileno()).st_ctime_ns) > first:
                break
            select.select([], [], [], _PAUSE)
        return now
    return _periods[-1].start if _periods else 0


def _changed_at(path: str) -> int | None:
    with suppress(OSError, ValueError):
        status = os.stat(path)
        return status.st_ctime_ns if stat.S_ISREG(status.st_mode) else None
    return None


def was_rewritten(path: str, since: int) -> bool:
    """Whether a file is there, and has changed since a file time."""
    return (_changed_at(path) or 0) >= since


def _first_bytes(path: str) -> bytes:
    with suppress(OSError), FileIO(path) as file:
        return file.read(_COMPARED_BYTES)
    return b""


def _is_a_commands(path: str, changed_at: int) -> bool:
    if path in _outputs:
        written_at, start = _outputs[path]
        if written_at == changed_at:
            return True
        now = _first_bytes(path)
        if start and now.startswith(start) and len(now) > len(start):  # The caller only appended to it.
            return True
    index = bisect_right(_periods, changed_at, key=lambda period: period.start) - 1
    if index < 0 or changed_at >= (period := _periods[index]).end or path in period.written_by_python:
        return False
    with suppress(OSError):
        return os.stat(path).st_ino not in period.open_in_python
    return True


def _begin_period() -> _Period:
    writes = Writes()  # It comes first, since other threads go on while this one waits for the tick.
    is_job = threading.current_thread() is not threading.main_thread()
    return _Period(writes, {inode for _, inode, _ in open_files()} if is_job else set(), next_tick())


def follow(draft: ProcessDraft, settings: Settings, began: int, watched: Sequence[str]) -> "Inputs":
    """Follow the files of a command that is about to start, and complete its draft with them."""
    inputs, previous_hook = Inputs(draft.request, settings, began, watched), draft.at_end

    def at_end(outcome: ProcessOutcome) -> ProcessOutcome:
        inputs.end()
        return previous_hook(outcome) if previous_hook else outcome

    draft.at_end, draft.settle = at_end, inputs.settled
    new = (file for file in draft.request.files if file.text is None and inputs.is_new(file))
    inputs.with_made_values = {file.path for file in new if draft.has_made_values(file.content)}
    return inputs


class Inputs:
    """Follows the files that one real command names, from just before it starts."""

    def __init__(
        self, request: ProcessRequest, settings: Settings, began: int, watched: Sequence[str]
    ) -> None:
        """`began` is the file time at which the recording began. `watched` are whole paths."""
        self._places = Places(settings.root, "")
        self._began, self._watched, self._by_hand = began, watched, request.by_hand
        folder = os.path.join(settings.root, request.cwd or "")
        names = [*names_in(command(request.argv)), *(file.path for file in request.files if file.script)]
        self._paths = {name: full_path(name, folder, request.environment) for name in names}
        self._before = {name: _changed_at(path) for name, path in self._paths.items()}
        self._changed: set[str] = set()
        #: The files to store as text, since no digest would match with another run's times and ids.
        self.with_made_values: set[str] = set()
        with _lock:
            self._from_commands = {
                name for name, at in self._before.items() if at and _is_a_commands(self._paths[name], at)
            }
            if not _running:
                _periods.append(_begin_period())
            _running.add(self)

    def is_new(self, file: NamedFile) -> bool:
        """Whether a file was written since the recording began."""
        return (self._before.get(file.path) or 0) >= self._began

    def end(self) -> None:
        """Note which of the files the command wrote. Call it when the command has ended."""
        with _lock:
            if self not in _running:
                return
            for name, path in self._paths.items():
                if (at := _changed_at(path)) != self._before[name] and not self._places.is_installed(path):
                    self._changed.add(name)
                    if at:
                        _outputs[path] = at, _first_bytes(path)
            _running.remove(self)
            if not _running:
                _periods[-1].written_by_python.close()
                _periods[-1].end = next_tick()

    def settled(self, request: ProcessRequest) -> ProcessRequest:
        """Return the request as it is stored, with content only for the files that a replay must find."""
        self.end()
        files = {file.path: self._settled(file) for file in request.files}
        outputs = [NamedFile(name) for name in sorted(self._changed - files.keys())]
        return replace(request, files=(*files.values(), *outputs))

    def _settled(self, file: NamedFile) -> NamedFile:
        path, before = self._paths.get(file.path), self._before.get(file.path)
        if not path or not before or file.path in self._from_commands:
            return NamedFile(file.path)
        if any(is_inside(path, watched) for watched in self._watched):
            return NamedFile(file.path)
        is_this_runs = self._places.is_this_runs(path) and not self._by_hand
        if file.script and before < self._began:  # A replay needs no program.
            file = replace(file, optional=True)
        if before >= self._began or is_this_runs:  # The caller wrote it, and will again.
            return replace(file, text=to_text(file.content)) if file.path in self.with_made_values else file
        now = _changed_at(path)
        is_rewritten = file.path in self._changed or (
            now != before and (not now or _is_a_commands(path, now))
        )
        if is_rewritten or self._places.is_users(path):
            return NamedFile(file.path)
        is_elsewhere = not self._places.is_near_project(path)
        optional = (
            file.optional or self._by_hand or is_elsewhere or is_ignored_by_git(path, self._places.root)
        )
        return replace(file, optional=optional)
