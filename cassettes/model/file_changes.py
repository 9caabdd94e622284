"""What a command did to watched files: as a cassette stores it, and as a test reads it."""

import base64
import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._base.text import to_bytes
from ..protocols.sqlite import RowChange

#: In a scratch folder, these modes are not stated.
USUAL_MODES = {"file": "644", "folder": "755"}
_LEFT_OUT = re.compile(r" ([0-7]{3}) (\d{1,15}) (.+)", re.DOTALL)


class FileChange(NamedTuple):
    """A watched file that a command created, changed or removed."""

    path: str
    #: "created", "changed" or "removed".
    change: str
    #: What it held afterwards. None for a folder, a link or a removed file.
    content: bytes | None
    rows: list[RowChange]


@dataclass(frozen=True)
class StoredChange:
    """A change to one entry under a watched path, as a cassette stores it."""

    #: Relative to the watched path.
    path: str = "."
    #: "created", "changed" or "removed". In a scratch folder, only the last is stated.
    change: str | None = None
    #: "file", "folder" or "link". None is a file.
    type: str | None = None
    #: Its permissions, in octal.
    mode: str | None = None
    digest: str | None = None
    #: For a SQLite file, a line of JSON for each changed row.
    rows: str | None = None
    #: Its whole content afterwards, or a link's target.
    content: str | None = None
    #: In a scratch folder, its time in seconds since 1970, if the command chose one.
    modified: int | None = None
    #: In a scratch folder, the file that it was before. Its content did not change.
    moved_from: str | None = None
    #: In a scratch folder, the `digest` of an earlier change with the same content.
    same_as: str | None = None


@dataclass(frozen=True)
class Content:
    """What a watched file held, with this machine's paths hidden."""

    data: bytes


class Contents(dict[str, Content]):
    """Files by their digests. It is no plain dict, so that nothing that visits a record's texts enters it."""


@dataclass(frozen=True)
class WatchedPath:
    """A watched file or folder: its state before a command, and what the command changed."""

    path: str = "."
    #: A line for each entry, with its digest and its path.
    before: str = ""
    changes: tuple[StoredChange, ...] = ()
    #: The files under `before`, which redaction searches.
    contents: Contents = field(default_factory=Contents, compare=False, metadata={"stored": False})

    def file_changes(self) -> Iterator[FileChange]:
        """Yield the changes as a test reads them."""
        for stored in self.changes:
            parts = [part for part in (self.path, stored.path) if part != "."]
            has_content = stored.type == "file" and stored.change != "removed"
            yield FileChange(
                "/".join(parts) or ".",
                stored.change or "changed",
                to_bytes(stored.content or "") if has_content else None,
                list(_read_rows(stored.rows or "")),
            )


@dataclass(frozen=True)
class WrittenFolder:
    """A scratch folder of the test, and what a command changed in it."""

    path: str
    changes: tuple[StoredChange, ...] = ()
    #: The files whose content is not stored: a line for each folder, then "MODE SIZE NAME" for its files.
    left_out: str | None = None
    #: If commands overlapped, the place among their ends of the first that saw these changes.
    order: int | None = None
    #: If a change is at a name that `tempfile` made, the random parts of all that were there, oldest first.
    random_names: tuple[str, ...] = ()
    #: For changes that a caller could see while the command ran: the number of its actions before them.
    #: Each line of streamed input is one, and so are the end of the input and each signal.
    after: int | None = None


class LeftOut(NamedTuple):
    """A file of which only the name, the mode and the size are stored."""

    path: str
    mode: str
    size: int


def write_left_out(files: Iterable[LeftOut]) -> str | None:
    """Serialise files that were left out."""
    lines: dict[str, list[str]] = {}
    for path, mode, size in files:
        folder, _, name = path.replace("%", "%25").replace("\n", "%0A").rpartition("/")
        lines.setdefault(folder, []).append(f" {mode} {size} {name}\n")
    return "".join(f"./{folder}\n{''.join(names)}" for folder, names in sorted(lines.items())) or None


def read_left_out(text: str | None) -> Iterator[LeftOut]:
    """Read what `write_left_out` wrote."""
    folder = ""
    for line in text.split("\n") if text else ():
        line = line.replace("%0A", "\n").replace("%25", "%")
        if found := _LEFT_OUT.fullmatch(line):
            yield LeftOut(posixpath.join(folder, found[3]), found[1], int(found[2]))
        else:
            folder = line.removeprefix("./")


def write_rows(rows: list[RowChange]) -> str:
    """Serialise row changes as lines of JSON."""

    def blob(value: bytes) -> dict[str, str]:
        return {"$base64": base64.b64encode(value).decode()}

    return "".join(json.dumps(row, ensure_ascii=False, default=blob) + "\n" for row in rows)


def _read_rows(text: str) -> Iterator[RowChange]:
    def blob(value: dict[str, Any]) -> Any:
        return base64.b64decode(value["$base64"]) if value.keys() == {"$base64"} else value

    for line in text.split("\n"):
        with suppress(ValueError, TypeError, RecursionError):
            table, key, before, after = json.loads(line, object_hook=blob)
            yield RowChange(table, tuple(key) if type(key) is list else key, before, after)  # pyright: ignore[reportUnknownArgumentType]
