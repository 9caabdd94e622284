"""Mask secrets in watched binary files, which a placeholder of a different length would corrupt."""

from ..errors import FieldtapeError
from ..protocols import sqlite
from ..secrets import KnownSecrets


def mask_secrets(content: bytes, shown: str, known: KnownSecrets) -> tuple[bytes, set[bytes]]:
    """Return a SQLite file with its secrets starred out, and their placeholders. Other binaries raise."""
    tables = sqlite.tables(content)
    if tables is None and b"\0" not in content:
        return content, set()
    data, placeholders = bytearray(content), set[bytes]()
    cells = list(sqlite.texts(tables or {}))
    for cell in cells:
        known.learn_data(cell)
    # Cells are searched first, because in the raw file a token runs straight into the next column.
    in_cells = [(cell[start:end], name) for cell in cells for start, end, name in _unmasked(cell, known)]
    for value, placeholder in in_cells:
        data = data.replace(value, b"*" * len(value))
        placeholders.add(placeholder)
    for start, end, placeholder in _unmasked(bytes(data), known):
        data[start:end] = b"*" * (end - start)
        placeholders.add(placeholder)
    if placeholders:
        after = sqlite.tables(bytes(data)) if tables else None
        if not after or any(_unmasked(cell, known) for cell in sqlite.texts(after)):
            name = min(placeholders).decode().removeprefix("<secret:").removesuffix(">")
            raise FieldtapeError(
                f"The watched file {shown} holds a secret ({name}) that cannot be taken out without "
                "breaking it, so nothing was stored.\nKeep the secret out of it, or do not watch it."
            )
    return bytes(data), placeholders


def _unmasked(data: bytes, known: KnownSecrets) -> list[tuple[int, int, bytes]]:
    spans = known.replacements(data)
    return [(start, end, name) for start, end, name in spans if name and data[start:end].strip(b"*")]
