"""Open a SQLite file. Its parts are what deleted rows left behind, and each distinct text and blob."""

import sqlite3
import struct
from collections.abc import Iterator

from .. import sqlite
from .container import Container, Room

#: The size of a page's header, by the page's type.
_TREE_PAGES = {2: 12, 5: 12, 10: 8, 13: 8}


def open_database(data: bytes, room: Room) -> Container | None:
    """Open a SQLite file. A damaged one is left to be searched as it is."""
    if (tables := sqlite.tables(data)) is None or not _is_sound(data):
        return None
    cells = list(dict.fromkeys(sqlite.texts(tables)))

    def pack(parts: list[bytes]) -> bytes | None:
        changed = {old: new for old, new in zip(cells, parts[1:], strict=True) if old != new}
        try:
            image = _updated(data, changed)
        except (sqlite3.Error, UnicodeDecodeError):
            return None
        after = sqlite.tables(image)
        return image if after and changed.keys().isdisjoint(sqlite.texts(after)) else None

    unused = b"\0".join(piece.strip(b"\0") for piece in _unused(data)).strip(b"\0")
    return Container("SQLite file", [unused, *cells], pack)


def _is_sound(image: bytes) -> bool:
    try:
        with sqlite.opened(image) as connection:
            connection.execute("PRAGMA ignore_check_constraints = ON")
            return connection.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",)
    except (sqlite3.Error, UnicodeDecodeError):
        return True  # It needs an extension or a collation that is not loaded.


def _updated(image: bytes, changed: dict[bytes, bytes]) -> bytes:
    """Change values by SQL, which keeps the indexes right, and leave no unused space."""
    with sqlite.opened(image) as connection:
        connection.isolation_level = None
        connection.create_function("changed", 1, changed.get)
        connection.execute("PRAGMA ignore_check_constraints = ON")
        schema = connection.execute("SELECT type, name, sql, rootpage FROM sqlite_master").fetchall()
        triggers = {name: sql for kind, name, sql, _ in schema if kind == "trigger"}
        for name in triggers:
            connection.execute(f"DROP TRIGGER {sqlite.quoted(name)}")
        for table in (name for kind, name, _, page in schema if kind == "table" and page):
            for [name] in connection.execute("SELECT name FROM pragma_table_info(?)", (table,)).fetchall():
                column = sqlite.quoted(name)
                new = f"changed(CAST({column} AS BLOB))"
                connection.execute(
                    f"UPDATE {sqlite.quoted(table)} SET {column} = "
                    f"CASE typeof({column}) WHEN 'text' THEN CAST({new} AS TEXT) ELSE {new} END "
                    f"WHERE typeof({column}) IN ('text', 'blob') AND {new} IS NOT NULL"
                )
        for sql in triggers.values():
            connection.execute(sql)
        connection.execute("VACUUM")
        packed = connection.serialize()
    return packed[:18] + image[18:20] + packed[20:]


def _unused(image: bytes) -> Iterator[bytes]:
    """Yield the free pages, and the gaps in the others."""
    size = max(512, int.from_bytes(image[16:18], "big") if image[16:18] != b"\0\1" else 2**16)
    pages = dict(enumerate((image[at : at + size] for at in range(0, len(image) - size + 1, size)), 1))
    trunk = int.from_bytes(image[32:36])
    while page := pages.pop(trunk, None):
        trunk, count = struct.unpack_from(">II", page)
        yield page
        yield from (pages.pop(free, b"") for [free] in struct.iter_unpack(">I", page[8 : 8 + 4 * count]))
    for number, page in pages.items():
        start = 100 if number == 1 else 0
        kind, gap, cells, content = struct.unpack_from(">BHHH", page, start)
        if kind in _TREE_PAGES:
            yield page[start + _TREE_PAGES[kind] + 2 * cells : content or size]
            end = 1
            while end <= gap <= size - 4:
                following, length = struct.unpack_from(">HH", page, gap)
                yield page[gap + 4 : gap + length]
                end, gap = gap + max(4, length), following
