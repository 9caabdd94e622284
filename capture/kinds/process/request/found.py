"""Note the test's own files that a command reads without naming them, as `git add .` does. Linux only.

Only what the command really opened counts, so a log that lies beside its input cannot cause a miss.
"""

import os
import re
import stat
from contextlib import suppress
from dataclasses import replace
from functools import cache

from .....cassettes._base.text import to_bytes, to_text
from .....cassettes.model import ListedFolder, NamedFile, ProcessRequest
from ....file_watch import snapshot
from ....file_watch.open_watch import OpenWatch
from ....file_watch.this_process import identity
from ....file_watch.written import Command, Listing, ScratchWatch
from . import files
from .places import Places

_LONGEST_STORED = 2**13  # Of one command's texts, which only serve to show and to map what differs.
# Nobody asked for these files to be compared, so what may be drawn or measured anew in each run is skipped.
_RANDOM = re.compile(
    r"(?<![\w-])(?:(?=[a-f]{0,40}\d)[\da-f]{16,}|\d{1,20}\.\d{5,}(?:e-\d+)?"
    r"|(?=[\w+-]{0,40}[a-z]\d*[A-Z][a-z]?[A-Z\d])[\w+-]{20,})"
)
_OF_THIS_RUN = re.compile(
    r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d[.,\d]*|\d{10,}"
)


@cache
def _open_watch(process: int) -> OpenWatch:
    """Return a process's one watch. Closing one takes as long as running a command."""
    return OpenWatch()


def count_entries(folder: str) -> int:
    """Count what a folder holds, apart from what a replay does not bring back."""
    with suppress(OSError), os.scandir(folder) as entries:
        names = {each.name for each in entries if each.is_symlink() or each.is_file() or each.is_dir()}
        return sum(name not in snapshot.CACHES and not snapshot.is_side_file(name, names) for name in names)
    return 0


def read_text_file(path: str, places: Places) -> NamedFile | None:
    """Read a file, unless it is absent or binary. Archives and images often hold the time of their making."""
    with suppress(OSError, ValueError):
        if stat.S_ISREG((status := os.stat(path)).st_mode):
            file = files.read(path, path, status.st_size, (), places)
            return file if file.text is not None else None
    return None


def without_random(text: str) -> str:
    """Blank out what looks like a random token or a measurement."""
    return _RANDOM.sub("*", text)


def without_text(file: NamedFile) -> NamedFile:
    """Return a file for a digest alone, which cannot map times and ids to this run's and so skips them."""
    portable = to_bytes(_OF_THIS_RUN.sub("*", without_random(to_text(file.portable))))
    return replace(file, text=None, content=portable, portable=portable)


class Finder:
    """Finds such files for the commands of one recording. Each version of a file is compared once."""

    def __init__(self, watch: ScratchWatch, places: Places) -> None:
        self._watch, self._places = watch, places
        self._compared: dict[str, object] = {}
        self._offered: dict[str, tuple[object, NamedFile | ListedFolder]] = {}

    def begin(self, command: Command, request: ProcessRequest) -> None:
        """Start to watch the test's files, for a command that is about to run."""
        self._offered = {}
        if command.others:  # Nothing tells which of them opened a file.
            return
        folder = self._watch.scratch.working_folder(request)
        named = {os.path.normpath(os.path.join(folder, file.path)) for file in request.files}
        for root, listing in command.before.items():
            for path, status in listing.items():
                if stat.S_ISREG(status.st_mode) and self._is_the_tests(path, status):
                    is_new = self._compared.get(path) != identity(status)
                    if path in named:
                        self._compared[path] = identity(status)
                    elif is_new and (file := read_text_file(path, self._places)):
                        self._offered[path] = identity(status), file
            if root == self._watch.scratch.tmp_path():  # What a shared folder holds depends on other tests.
                self._offer_folders(listing)
        opens = _open_watch(os.getpid())
        opens.take()
        for path in self._offered:
            opens.add(path)

    def _is_the_tests(self, path: str, status: os.stat_result) -> bool:
        return path in self._watch.own_writes and self._watch.from_commands.get(path) != identity(status)

    def _offer_folders(self, listing: Listing) -> None:
        watch = self._watch
        own = {path for path in listing if path in watch.own_writes}
        unknown = {os.path.dirname(path) for path in listing.keys() - own - watch.from_commands.keys()}
        for path, status in listing.items():
            if stat.S_ISDIR(status.st_mode) and path not in unknown and not _is_gits(path):
                count = count_entries(path)
                if self._compared.get(path) != count:
                    self._offered[path] = count, ListedFolder(path, count)

    def end(self, command: Command) -> tuple[tuple[NamedFile, ...], tuple[ListedFolder, ...]]:
        """Return the files and the folders that a command opened. Call it before `command.end`."""
        offered, self._offered = self._offered, {}
        opens = _open_watch(os.getpid())
        opened = sorted(opens.take() & offered.keys())
        opens.clear()
        found: list[NamedFile] = []
        listed: list[ListedFolder] = []
        room = _LONGEST_STORED
        for path in () if command.others else opened:
            self._compared[path], entry = offered[path]
            if isinstance(entry, ListedFolder):
                listed.append(entry)
            elif len(entry.content) <= room:
                room -= len(entry.content)
                found.append(entry)
            else:
                found.append(without_text(entry))
        return tuple(found), tuple(listed)


def _is_gits(path: str) -> bool:
    return "/.git/" in f"{path}/"
