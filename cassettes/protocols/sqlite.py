"""Read and compare the rows of SQLite files, always on a copy in memory."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

from .._base.text import to_text

#: How every SQLite file starts.
SQLITE = b"SQLite format 3\0"

Rows = dict[Any, dict[str, Any]]
#: Each table's rows by key. The schema is one more table, so that a new index or column is a change too.
Tables = dict[str, Rows]

_SCHEMA = "sqlite_schema"


class RowChange(NamedTuple):
    """A row of a SQLite table. For an update, `before` and `after` hold only the columns that changed."""

    table: str
    #: Its primary key, a tuple if that has several columns, or else its rowid.
    key: Any
    #: None for a new row.
    before: dict[str, Any] | None
    #: None for a deleted row.
    after: dict[str, Any] | None


def opened(image: bytes) -> "closing[sqlite3.Connection]":
    """Open a database in memory with this content."""
    connection = sqlite3.connect(":memory:")
    # Memory has no write-ahead log, so the two header bytes that ask for one must go.
    connection.deserialize(image[:18] + b"\x01\x01" + image[20:])
    connection.text_factory = to_text
    connection.execute("PRAGMA trusted_schema = OFF")
    return closing(connection)


def tables(image: bytes) -> Tables | None:
    """Return the rows of a database, or None if this is not a valid one."""
    if not image.startswith(SQLITE):
        return None
    try:
        with opened(image) as connection:
            schema = connection.execute("SELECT name, type, sql, rootpage FROM sqlite_master").fetchall()
            # A virtual table has no pages: its rows are in ordinary tables of its own.
            real = [name for name, kind, _, page in schema if kind == "table" and page]
            by_table = {name: _rows(connection, name) for name in real if not name.startswith("sqlite_")}
            return by_table | {_SCHEMA: {name: {"sql": sql} for name, _, sql, _ in schema if sql}}
    except (sqlite3.Error, UnicodeDecodeError):
        return None


def _rows(connection: sqlite3.Connection, table: str) -> Rows:
    keys = connection.execute("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", (table,))
    key = ", ".join(quoted(name) for [name] in keys) or "_rowid_"
    width = len(connection.execute(f"SELECT {key} FROM {quoted(table)} LIMIT 0").description)
    cursor = connection.execute(f"SELECT {key}, * FROM {quoted(table)}")
    names = [column[0] for column in cursor.description[width:]]
    return {
        row[:width] if width > 1 else row[0]: dict(zip(names, row[width:], strict=True)) for row in cursor
    }


def quoted(name: str) -> str:
    """Quote the name of a table or a column."""
    return '"' + name.replace('"', '""') + '"'


def digests(by_table: Tables) -> dict[str, str]:
    """Return a checksum for each table, whatever the order of its rows or the spacing of its SQL."""
    schema = {name: {"sql": "".join(row["sql"].lower().split())} for name, row in by_table[_SCHEMA].items()}
    return {
        name: hashlib.sha256(ascii(sorted(map(ascii, rows.values()))).encode()).hexdigest()[:16]
        for name, rows in (by_table | {_SCHEMA: schema}).items()
    }


def changes(before: Tables, after: Tables) -> Iterator[RowChange]:
    """Yield the rows that differ, table by table."""
    for table in sorted((before.keys() | after.keys()) - {_SCHEMA}):
        old_rows, new_rows = before.get(table, {}), after.get(table, {})
        for key in old_rows | new_rows:
            old, new = old_rows.get(key), new_rows.get(key)
            if old is None or new is None:
                yield RowChange(table, key, old, new)
            elif changed := [name for name in old | new if old.get(name) != new.get(name)]:
                yield RowChange(
                    table, key, *({name: row.get(name) for name in changed} for row in (old, new))
                )


def texts(by_table: Tables) -> Iterator[bytes]:
    """Yield every text and blob in a database."""
    for rows in by_table.values():
        for value in (value for row in rows.values() for value in row.values()):
            if isinstance(value, str | bytes):
                yield value if isinstance(value, bytes) else value.encode(errors="surrogateescape")
