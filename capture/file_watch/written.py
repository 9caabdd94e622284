"""Record what commands write in scratch folders, with no `watch`.

Looking costs a `stat` for each entry, and only what changed is read. Bulk that nobody is likely to read is
left out: its names and sizes are stored, and its content only if Python code reads it during the recording.
"""

import os
import re
import sqlite3
import stat
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ...cassettes._base import clock
from ...cassettes._base.text import to_text
from ...cassettes.model import StoredChange, WrittenFolder
from ...cassettes.model.file_changes import USUAL_MODES, LeftOut, write_left_out
from ...cassettes.settings import Settings
from . import snapshot, this_process
from .scratch import Scratch, is_inside, random_names
from .this_process import identity

#: Kinds of file, and how many bytes of each a tape stores unread. The first row that fits counts.
_ALLOWANCES = (
    (re.compile(r"/hooks/[^/]+\.sample\Z|/(?:site-packages|node_modules)/|\.(?:so|dylib)\Z"), 0),
    (re.compile(r"\.(?:p12|pfx|jks|keystore|der|kdbx|gpg)\Z"), 0),  # Key stores have no form to redact.
    (re.compile(r"/objects/(?:[\da-f]{2}|pack)/[^/]+\Z|\.git/(?:modules/.{1,500}/)?index\Z"), 2**15),
    (re.compile(""), 2**20),
)
_CHOSEN_TIME = 3600  # A file time this far from the present was set, as `touch -d` and `tar` do.
# While one command runs: how many entries are looked at, and how many states are stored.
_MAX_LOOKS, _MAX_STAGES = 200_000, 50
_LEAST_LOOK = 50  # Even a look at an empty folder costs as much as so many entries.
_FILE_TIME_STEP = 0.01
_KINDS = (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK)

Listing = dict[str, os.stat_result]


@dataclass(eq=False)
class _Change:
    root: str
    stored: StoredChange
    #: Set for a file whose content has not been read.
    unread: os.stat_result | None = None
    #: If commands overlapped, the place among their ends of the first that saw this change.
    order: int | None = None
    #: How many of the command's states were stored before it, and its `WrittenFolder.after`.
    stage: int = 0
    after: int | None = None


class _ChangedSinceNow:
    """The files that anyone writes from now on."""

    def __init__(self) -> None:
        self._since = clock.seconds() - _FILE_TIME_STEP

    def __contains__(self, path: str) -> bool:
        with suppress(OSError):
            return os.lstat(path).st_ctime_ns / 1e9 > self._since
        return False


class ScratchWatch:
    """Follows the scratch folders of one recording."""

    def __init__(self, settings: Settings, *, is_nodes: bool = False) -> None:
        """With `is_nodes`, the test runs in Node, where nothing shows what it reads and writes."""
        self.scratch = Scratch(settings)
        self.lock = threading.RLock()
        self.running: list[Command] = []
        #: How many commands have ended.
        self.ended = 0
        #: What the test's own code has written, and the last version of what commands wrote.
        self.own_writes = _ChangedSinceNow() if is_nodes else this_process.Writes()
        self.from_commands: dict[str, this_process.Identity] = {}
        #: For each path, the last state that an overlapping command saw, and the order of the first that did.
        self.seen: dict[str, tuple[object, int]] = {}
        self._spent = [0] * len(_ALLOWANCES)
        self._room = settings.max_stream
        self._keeps_all = is_nodes or bool(settings.passthrough)  # Nothing shows what a live command reads.

    def take_content(self, change: _Change, path: str, status: os.stat_result, *, is_open: bool) -> None:
        """Read a changed file now if it is within its allowance, and else when the test reads it."""
        change.unread = status
        row = next(row for row, (kind, _) in enumerate(_ALLOWANCES) if kind.search(f"/{change.stored.path}"))
        if _is_a_virtualenvs(path):
            row = 0
        is_allowed = self._spent[row] + status.st_size <= _ALLOWANCES[row][1]
        # No audit event shows a read through a descriptor that is open already.
        if is_allowed or is_open or (self._keeps_all and not path.endswith(".sample")):
            self._spent[row] += status.st_size
            self._read(change, path)
        else:
            this_process.before_reading(identity(status), partial(self._read, change))

    def _read(self, change: _Change, path: str) -> None:
        if not (status := change.unread):
            return
        this_process.forget(identity(status))
        if status.st_size <= self._room:
            with suppress(OSError, sqlite3.Error):
                content = snapshot.content_of(Path(path).absolute()) if status.st_size else b""
                change.stored, change.unread = replace(change.stored, content=to_text(content) or None), None
                self._room -= len(content)


def _is_a_virtualenvs(path: str) -> bool:
    """Whether a file is a script that `venv` copied, or the interpreter."""
    folder, name = os.path.split(path)
    is_copy = name.lower().startswith(("activate", "python"))
    return is_copy and os.path.exists(os.path.join(folder, "..", "pyvenv.cfg"))


class Command:
    """Follows one real command, from just before it starts."""

    def __init__(self, watch: ScratchWatch, named: list[str], watched: Sequence[str]) -> None:
        """`named` are the folders that it names, and `watched` the paths that `watch` records."""
        self._watch, self._named = watch, named
        self._watched = [os.path.realpath(path) for path in watched]
        self._changes: list[_Change] = []
        self._random_names: dict[tuple[int, str], tuple[str, ...]] = {}
        self._stage = self._looks = 0
        self._own_writes = this_process.Writes()
        with watch.lock:
            self._ended_before = watch.ended
            roots = watch.scratch.around(named)
            # Among jobs, the folders of recent commands are other jobs'.
            if watch.running or threading.current_thread() is not threading.main_thread():
                roots = [root for root in roots if root in (*named, watch.scratch.tmp_path())]
            self.before = {root: self._look(root) for root in roots}
            #: The commands that ran at the same time.
            self.others = list(watch.running)
            for other in self.others:
                other.others.append(self)
            watch.running.append(self)
        self._open_files = set(this_process.open_files()) if self.before else set[tuple[int, int, int]]()

    def _look(self, root: str) -> Listing:
        def skips(path: str) -> bool:
            is_cache = os.path.basename(path) in snapshot.CACHES
            return is_cache or path in self._watched or self._watch.scratch.is_projects(path, root)

        if any(is_inside(root, watched) for watched in self._watched):
            return {}
        return dict(snapshot.walk(root, skips, ignored=OSError))

    def note_progress(self, after: int) -> None:
        """Find the changes so far of a command that still runs. `after` is as in `WrittenFolder`."""
        with self._watch.lock:
            if self.before and not self.others and self._looks < _MAX_LOOKS and self._stage < _MAX_STAGES:
                self._looks += _LEAST_LOOK + sum(map(len, self.before.values()))
                self._find_changes(after)

    def end(self, *, has_run: bool) -> None:
        """Find the last changes. Call it when the command has ended."""
        with self._watch.lock:
            if self not in self._watch.running:
                return
            self._watch.running.remove(self)
            self._own_writes.close()
            self._watch.ended += 1
            if has_run:
                self._find_changes(None)
            self.before, self.others = {}, []

    def _find_changes(self, after: int | None) -> None:
        # A file that was written through one of our descriptors gets its bytes that way on replay too.
        ours = {inode for _, inode, _ in self._open_files.difference(this_process.open_files())}
        count = len(self._changes)
        for root, before in self.before.items():
            if root in self._named or not any(root in other._named for other in self.others):
                self.before[root], first = self._look(root), len(self._changes)
                self._compare(root, before, self.before[root], ours)
                if random_names(change.stored.path for change in self._changes[first:]):
                    names = random_names(_relative(path, root) for path in before)
                    self._random_names[self._stage, root] = names
        for change in self._changes[count:]:
            change.stage, change.after = self._stage, after
        self._stage += len(self._changes) > count

    def _compare(self, root: str, before: Listing, after: Listing, ours: set[int]) -> None:
        def add(path: str, **fields: Any) -> _Change:
            stored = StoredChange(_relative(path, root), **fields)
            state = (after[path].st_mode, _version(path, after)) if path in after else None
            self._changes.append(change := _Change(root, stored, order=self._order_of(path, state)))
            return change

        held = {inode for _, inode, _ in this_process.open_files(to_write=False)}
        gone = {path for path in before if path not in after or before[path].st_ino != after[path].st_ino}
        sources = {identity(before[path]): path for path in gone if stat.S_ISREG(before[path].st_mode)}
        for path in sorted(before.keys() - after.keys()):
            is_top = path == root or stat.S_ISDIR((after.get(os.path.dirname(path)) or [0])[0])
            if is_top and path not in self._own_writes and not snapshot.is_side_file(path, before):
                add(path, change="removed")
        parents = {os.path.dirname(path) for path, new in after.items() if stat.S_IFMT(new.st_mode) in _KINDS}
        for path, new in sorted(after.items(), key=lambda item: (item[1].st_size > 2**12, item[0])):
            old = before.get(path)
            is_same = old and old.st_mode == new.st_mode and _version(path, before) == _version(path, after)
            is_ours = new.st_ino in ours or path in self._own_writes
            if is_same or is_ours or snapshot.is_side_file(path, after):
                continue
            if self._watch.scratch.touches_project(path, root):
                continue
            if old and stat.S_IFMT(old.st_mode) != stat.S_IFMT(new.st_mode):
                add(path, change="removed")
            self._watch.from_commands[path] = identity(new)
            mode = f"{new.st_mode & 0o777:03o}"
            is_usual = mode == USUAL_MODES["folder" if stat.S_ISDIR(new.st_mode) else "file"]
            stated = None if is_usual and (not old or old.st_mode == new.st_mode) else mode
            if stat.S_ISLNK(new.st_mode):
                with suppress(OSError):
                    add(path, type="link", content=os.readlink(path))
            elif stat.S_ISDIR(new.st_mode):
                if old or path not in parents or stated:  # Its files imply the rest.
                    add(path, type="folder", mode=stated)
            elif stat.S_ISREG(new.st_mode):
                # A file that was only moved, or given another mode, keeps the content that it has on replay.
                is_kept = old and old.st_mode != new.st_mode and identity(old) == identity(new)
                if source := path if is_kept else sources.pop(identity(new), None):
                    add(path, mode=mode, moved_from=_relative(source, root))
                else:
                    is_dated = abs(new.st_mtime - new.st_ctime) > _CHOSEN_TIME
                    change = add(path, mode=stated, modified=max(0, int(new.st_mtime)) if is_dated else None)
                    self._watch.take_content(change, path, new, is_open=new.st_ino in held)
                    if change.unread and not os.path.lexists(path):  # Another thread has just removed it.
                        self._changes.pop()

    def _order_of(self, path: str, state: object) -> int | None:
        """Number a change that several commands may see, so that a replay makes it once and in turn."""
        if not self.others:
            return None
        seen, order = self._watch.seen.get(path, (None, 0))
        if seen != state or order <= self._ended_before:
            self._watch.seen[path] = state, (order := self._watch.ended)
        return order

    def written(self) -> tuple[WrittenFolder, ...]:
        """Return the changes as they are stored. Call it when the whole recording has ended."""
        folders: dict[tuple[int, int | None, str, int | None], list[_Change]] = {}
        for change in sorted(self._changes, key=lambda each: (each.stage, each.order or 0, each.stored.path)):
            folders.setdefault((change.stage, change.after, change.root, change.order), []).append(change)
        return tuple(
            WrittenFolder(
                root,
                tuple(change.stored for change in changes if not change.unread),
                write_left_out(_left_out(changes)),
                order,
                self._random_names.get((stage, root), ()),
                after,
            )
            for (stage, after, root, order), changes in folders.items()
        )


def _left_out(changes: list[_Change]) -> Iterator[LeftOut]:
    for change in changes:
        if status := change.unread:
            this_process.forget(identity(status))
            yield LeftOut(change.stored.path, f"{status.st_mode & 0o777:03o}", status.st_size)


def _relative(path: str, root: str) -> str:
    return path[len(root) + 1 :] or "."


def _version(path: str, listing: Listing) -> object:
    """Return what changes when an entry's content does. A database's includes its write-ahead log."""
    if stat.S_ISDIR(listing[path].st_mode):
        return None
    log = listing.get(f"{path}-wal")
    return identity(listing[path]), identity(log) if log and log.st_size else None
