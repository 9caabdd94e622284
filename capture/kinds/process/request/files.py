"""Read the files that a command line names."""

import hashlib
import os
import re
import stat
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from os import access  # A test may patch the attribute.

from .....cassettes._base.text import is_utf8, to_text
from .....cassettes.kinds.named_files import is_a_bare_secret, names_and_programs
from .....cassettes.model import NamedFile
from .places import Places

_LONGEST_STORED, _LONGEST_TEXT, _LONGEST_READ = 2**16, 2**20, 2**23
_SQLITE = b"SQLite format 3\0"
_INTERPRETERS_FOLDER = re.compile(rb"\A#! ?(/\S*/)")
# Any Python, since `pytest`, `python -m pytest` and `fieldtape` each know theirs by another path.
_PYTHON = re.compile(
    rb"""(?<![^\s"'=!])(?:%s|/[^\s"'=!]*)/python[\d.]*(?![^\s"';])"""
    % re.escape(os.fsencode(os.path.dirname(sys.executable)))
)
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")


def full_path(name: str, folder: str, environment: Mapping[str, str]) -> str:
    """Return where a name leads. A shell may have variables in it."""
    if "$" in name:
        name = _VARIABLE.sub(lambda found: environment.get(found[1], found[0]), name)
    return os.path.normpath(name if name.startswith("/") else f"{folder.rstrip('/')}/{name}")


def read_named(
    words: Sequence[str], folder: str, environment: Mapping[str, str], places: Places
) -> tuple[NamedFile, ...]:
    """Read the regular files that a command names, other than the machine's own."""
    found: list[NamedFile] = []
    names, programs = names_and_programs(words)
    for name in dict.fromkeys(names):
        path = full_path(name, folder, environment)
        try:
            # Most words name no file, and `access` says so without the cost of an exception.
            status = os.stat(path) if access(path, os.F_OK) else None
            if status and stat.S_ISREG(status.st_mode) and not places.is_installed(path):
                found.append(read(name, path, status.st_size, words, places))
        except (OSError, ValueError):
            continue
    for name in dict.fromkeys(programs):
        if path := own_program(name, folder, environment, places):
            shown = name if os.sep in name else path
            if all(file.path != shown for file in found) and (script := _read_script(shown, path, places)):
                found.append(script)
    return tuple(found)


def own_program(name: str, folder: str, environment: Mapping[str, str], places: Places) -> str | None:
    """Return a program's path, unless it is an installed one, which may lie anywhere on another machine."""
    if os.sep in name:
        path = full_path(name, folder, environment)
    elif environment.get("PATH", places.path) == places.path:
        return None
    else:
        paths = (os.path.join(folder, entry, name) for entry in environment["PATH"].split(os.pathsep))
        path = os.path.normpath(next(filter(os.path.isfile, paths), "/bin/sh"))
    return None if places.is_installed_program(path) else path


def _read_script(name: str, path: str, places: Places) -> NamedFile | None:
    """Read a program without its interpreter's path. A compiled one differs from build to build."""
    with suppress(OSError, ValueError):
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > _LONGEST_TEXT:
            return None
        data = _bytes_of(path, status.st_size)
        if b"\0" in data or places.is_installed(os.path.realpath(path)):
            return None
        data = _PYTHON.sub(b"python", data)
        if (start := _INTERPRETERS_FOLDER.match(data)) and places.is_installed(os.fsdecode(start[1])):
            data = b"#!" + data[start.end() :]
        if not status.st_mode & stat.S_IXUSR:
            data = b"(not executable)"
        return replace(_described(name, path, data, (), places), script=True)
    return None


def read(name: str, path: str, size: int, words: Sequence[str], places: Places) -> NamedFile:
    """Read one regular file. `words` are the command, whose flags may show that it is a credential."""
    return _described(name, path, _bytes_of(path, size), words, places)


def _bytes_of(path: str, size: int) -> bytes:
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        if size <= _LONGEST_READ:
            return os.pread(descriptor, size, 0)
        # A huge file is known by its size and both its ends.
        ends = [os.pread(descriptor, _LONGEST_TEXT, start) for start in (0, size - _LONGEST_TEXT)]
        return b"".join([*ends, b"%d" % size])
    finally:
        os.close(descriptor)


def _described(name: str, path: str, data: bytes, words: Sequence[str], places: Places) -> NamedFile:
    text, size = None, len(data)
    if data.startswith(_SQLITE):  # The same rows can be other bytes.
        content = portable = _SQLITE
    elif size > _LONGEST_TEXT or b"\0" in data or not is_utf8(data):
        content = portable = hashlib.sha256(data).hexdigest().encode()
    elif is_a_bare_secret(name, data, words):
        content = portable = b"(secret)"
    else:
        content = data.replace(b"\r\n", b"\n")
        portable = places.portable(content)
        text = to_text(data) if places.is_temporary(path) and size <= _LONGEST_STORED else None
    is_new = places.is_this_runs(path)
    return NamedFile(name, text=text, is_read=True, is_new=is_new, content=content, portable=portable)
