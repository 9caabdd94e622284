"""What a command did to watched files, as a cassette holds it (docs/format.md) and as Python sees it."""

import base64
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from .._base.text import to_bytes
from ..format import nodes
from ..format.yaml_reader import Node

SQLITE = b"SQLite format 3\0"

_CHANGE: dict[str, nodes.Reader] = dict.fromkeys(
    ("path", "change", "type", "mode", "content", "digest", "rows"), nodes.read_text
)
_WATCHED: dict[str, nodes.Reader] = {
    **dict.fromkeys(("path", "before"), nodes.read_text),
    "changes": lambda value: [nodes.read_fields(each, _CHANGE) for each in nodes.read_list(value)],
}


class RowChange(NamedTuple):
    """A row of a SQLite table. For an update, `before` and `after` hold only the columns that changed."""

    table: str
    #: Its primary key, a tuple if that has several columns, or else its rowid.
    key: Any
    #: None for a new row.
    before: dict[str, Any] | None
    #: None for a deleted row.
    after: dict[str, Any] | None


class FileChange(NamedTuple):
    """A watched file that a command created, changed or removed."""

    path: str
    #: "created", "changed" or "removed".
    change: str
    #: What it held afterwards. None for a folder, a link or a removed file.
    content: bytes | None
    rows: list[RowChange]


def read_watched(value: Node) -> list[dict[str, Any]]:
    """An outcome's `watched`."""
    return [nodes.read_fields(each, _WATCHED) for each in nodes.read_list(value)]


def file_changes(watched: list[dict[str, Any]]) -> Iterator[FileChange]:
    """The changes under an outcome's `watched`."""
    for root in watched:
        for each in root.get("changes", ()):
            inside = each.get("path", ".")
            parts = [part for part in (root.get("path", "."), inside) if part != "."]
            holds = each.get("type") == "file" and each.get("change") != "removed"
            yield FileChange(
                "/".join(parts) or ".",
                each.get("change", "changed"),
                to_bytes(each.get("content") or "") if holds else None,
                list(_read_rows(each.get("rows") or "")),
            )


def write_rows(rows: list[RowChange]) -> str:
    """Row changes as lines of JSON."""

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
