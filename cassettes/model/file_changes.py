"""What a command did to watched files: as a cassette stores it, and as a test reads it."""

import base64
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from .._base.text import to_bytes
from ..protocols.sqlite import RowChange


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
    #: "created", "changed" or "removed".
    change: str = "changed"
    #: "file", "folder" or "link".
    type: str | None = None
    #: Its permissions, in octal.
    mode: str | None = None
    digest: str | None = None
    #: For a SQLite file, a line of JSON for each changed row.
    rows: str | None = None
    #: Its whole content afterwards, or a link's target.
    content: str | None = None


@dataclass(frozen=True)
class WatchedPath:
    """A watched file or folder: its state before a command, and what the command changed."""

    path: str = "."
    #: A line for each entry, with its digest and its path.
    before: str = ""
    changes: tuple[StoredChange, ...] = ()

    def file_changes(self) -> Iterator[FileChange]:
        """Yield the changes as a test reads them."""
        for stored in self.changes:
            parts = [part for part in (self.path, stored.path) if part != "."]
            has_content = stored.type == "file" and stored.change != "removed"
            yield FileChange(
                "/".join(parts) or ".",
                stored.change,
                to_bytes(stored.content or "") if has_content else None,
                list(_read_rows(stored.rows or "")),
            )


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
