"""Read the files that a command line names."""

import hashlib
import os
import re
import stat
from collections.abc import Mapping, Sequence
from contextlib import suppress

from .....cassettes._base.text import is_utf8, to_text
from .....cassettes.kinds.named_files import is_a_bare_secret, names_in
from .....cassettes.model import NamedFile
from .places import Places

_LONGEST_STORED, _LONGEST_TEXT, _LONGEST_READ = 2**16, 2**20, 2**23
_SQLITE = b"SQLite format 3\0"
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")


def full_path(name: str, folder: str, environment: Mapping[str, str]) -> str:
    """Return where a name leads. A shell may have variables in it."""
    if "$" in name:
        name = _VARIABLE.sub(lambda found: environment.get(found[1], found[0]), name)
    return os.path.normpath(os.path.join(folder, name))


def read_named(
    words: Sequence[str], folder: str, environment: Mapping[str, str], places: Places
) -> tuple[NamedFile, ...]:
    """Read the regular files that a command names, other than the machine's own."""
    found: list[NamedFile] = []
    for name in dict.fromkeys(names_in(words)):
        path = full_path(name, folder, environment)
        with suppress(OSError, ValueError):
            status = os.stat(path)
            if stat.S_ISREG(status.st_mode) and not places.is_installed(path):
                found.append(read(name, path, status.st_size, words, places))
    return tuple(found)


def read(name: str, path: str, size: int, words: Sequence[str], places: Places) -> NamedFile:
    """Read one regular file. `words` are the command, whose flags may show that it is a credential."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        if size <= _LONGEST_READ:
            data = os.pread(descriptor, size, 0)
        else:  # A huge file is known by its size and both its ends.
            ends = [os.pread(descriptor, _LONGEST_TEXT, start) for start in (0, size - _LONGEST_TEXT)]
            data = b"".join([*ends, b"%d" % size])
    finally:
        os.close(descriptor)
    text = None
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
