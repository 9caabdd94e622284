"""Follow the temporary files and folders that a function's arguments name: its input, and what it writes."""

import os
import shutil
import stat
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any, cast

from ....cassettes.kinds.named_files import digests
from ....cassettes.model import NamedFile
from ...file_watch.this_process import Writes
from ..process.request.files import read
from ..process.request.places import Places

#: By an argument's place, then by the path from there: a file's bytes, `_FOLDER`, or None for a removal.
Written = dict[str, dict[str, bytes | str | None]]

_FOLDER = "folder"
# A replay gives back only what a function wrote where its arguments point, so these may be absent or old.
_written_by_functions: set[str] = set()


class NamedFiles:
    """The paths of this run that one call names, each under its place in the arguments."""

    def __init__(self, arguments: Mapping[str, Any], root: Path) -> None:
        self._root = root
        self._paths = dict(pair for name, value in arguments.items() for pair in _paths_in(name, value))
        #: What the real function wrote there.
        self.written: Written = {}

    @cached_property
    def _places(self) -> Places:
        return Places(self._root, "")

    def read(self) -> tuple[NamedFile, ...]:
        """Describe each file by its text, or by a digest if it is no short text."""
        found: list[NamedFile] = []
        for place, path in self._paths.items():
            if os.path.isfile(path) and self._places.is_this_runs(path):
                with suppress(OSError):
                    file = read(path, path, os.path.getsize(path), (), self._places)
                    digest = digests(file, ())[:1] if file.text is None else ()
                    found.append(NamedFile(place, digest, text=file.text))
        return tuple(found)

    def inputs(self, files: tuple[NamedFile, ...]) -> tuple[NamedFile, ...]:
        """Return the files that no recorded function has written. Call it before the function runs."""
        return tuple(file for file in files if self._paths[file.path] not in _written_by_functions)

    @contextmanager
    def noting_writes(self) -> Generator[None]:
        """Fill in `written` with what the real function does during the block."""
        paths = {place: path for place, path in self._paths.items() if self._places.is_this_runs(path)}
        versions = {place: _versions(path) for place, path in paths.items()}
        writes = Writes()  # File times are too coarse to show every change.
        try:
            yield
        finally:
            writes.close()
            _written_by_functions.update(writes.paths)
            for place, top in paths.items():
                before, after = versions[place], _versions(top)
                changed = [path for path in before | after if before.get(path) != after.get(path)]
                if changed := sorted({*changed, *(after.keys() & writes.paths)}):
                    self.written[place] = {os.path.relpath(path, top): _content(path) for path in changed}
                    _written_by_functions.update(changed)

    def restore(self, written: Written) -> None:
        """Write what a recording holds. Raises `ValueError` for a path outside the argument's own."""
        for place, entries in written.items():
            if not (top := self._paths.get(place)):  # It is ignored now.
                continue
            if not self._places.is_this_runs(top):
                raise ValueError(f"it wrote to {place}, which is no temporary path of this run")
            top = Path(top).resolve()
            for name, content in entries.items():
                if not (path := (top / name).resolve()).is_relative_to(top):
                    raise ValueError(f"it names a file outside {place}")
                _write(path, content)


def _paths_in(place: str, value: Any) -> Iterator[tuple[str, str]]:
    """Yield the absolute paths in an argument, and in its lists and dicts."""
    if isinstance(value, str | PurePath):
        if str(value).startswith("/"):
            yield place, os.path.normpath(value)
    elif isinstance(value, list | tuple):
        for number, item in enumerate(cast(list[Any], value)):
            yield from _paths_in(f"{place}[{number}]", item)
    elif isinstance(value, dict):
        for key, item in cast(dict[Any, Any], value).items():
            yield from _paths_in(f"{place}.{key}", item)


def _versions(top: str) -> dict[str, object]:
    """Return what tells whether each regular file and folder, from a path down, has changed."""
    below = (os.path.join(folder, name) for folder, *names in os.walk(top) for name in names[0] + names[1])
    versions: dict[str, object] = {}
    for path in (top, *below):
        with suppress(OSError, ValueError):
            status = os.lstat(path)
            if stat.S_ISDIR(status.st_mode):
                versions[path] = _FOLDER
            elif stat.S_ISREG(status.st_mode):
                versions[path] = status.st_ctime_ns, status.st_size
    return versions


def _content(path: str) -> bytes | str | None:
    if os.path.isfile(path):
        return Path(path).read_bytes()
    return _FOLDER if os.path.isdir(path) else None


def _write(path: Path, content: bytes | str | None) -> None:
    if isinstance(content, bytes):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    elif content == _FOLDER:
        path.mkdir(parents=True, exist_ok=True)
    elif path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
