"""Read the temporary files that a function's arguments name, since their content is input too."""

import os
import stat
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any, cast

from ....cassettes.kinds.named_files import digests
from ....cassettes.model import NamedFile
from ...file_watch.this_process import Writes
from ..process.request.files import read
from ..process.request.places import Places

# On replay no function runs, so these are absent or old. A fixture's may outlive its tape.
_written_by_functions: set[str] = set()


class NamedFiles:
    """The files of this run that one call names, each under its place in the arguments."""

    def __init__(self, arguments: Mapping[str, Any], root: Path) -> None:
        self._paths = {
            place: path for name, value in arguments.items() for place, path in _paths(name, value)
        }
        self._root = root

    def read(self) -> tuple[NamedFile, ...]:
        """Describe each by its text, or by a digest if it is no short text."""
        found: list[NamedFile] = []
        for place, path in self._paths.items():
            status = _status(path)
            if status and (places := Places(self._root, "")).is_this_runs(path):
                with suppress(OSError):
                    file = read(path, path, status.st_size, (), places)
                    digest = digests(file, ())[:1] if file.text is None else ()
                    found.append(NamedFile(place, digest, text=file.text))
        return tuple(found)

    def inputs(self, files: tuple[NamedFile, ...]) -> tuple[NamedFile, ...]:
        """Return the files that no recorded function has written. Call it before the function runs."""
        return tuple(file for file in files if self._paths[file.path] not in _written_by_functions)

    @contextmanager
    def noting_writes(self) -> Generator[None]:
        """Note the files that the real function writes: in Python, or in any way if they are named."""
        before = {path: _version(path) for path in self._paths.values()}
        writes = Writes()
        try:
            yield
        finally:
            writes.close()
            _written_by_functions.update(
                writes.paths, (path for path in before if _version(path) != before[path])
            )


def _paths(place: str, value: Any) -> Iterator[tuple[str, str]]:
    """Yield the absolute paths in an argument, and in its lists and dicts."""
    if isinstance(value, str | PurePath):
        if str(value).startswith("/"):
            yield place, os.path.normpath(value)
    elif isinstance(value, list | tuple):
        for number, item in enumerate(cast(list[Any], value)):
            yield from _paths(f"{place}[{number}]", item)
    elif isinstance(value, dict):
        for key, item in cast(dict[Any, Any], value).items():
            yield from _paths(f"{place}.{key}", item)


def _status(path: str) -> os.stat_result | None:
    with suppress(OSError, ValueError):
        status = os.stat(path)
        return status if stat.S_ISREG(status.st_mode) else None
    return None


def _version(path: str) -> tuple[int, int] | None:
    status = _status(path)
    return (status.st_ctime_ns, status.st_size) if status else None
