"""Secrets in a watched file that is not text, where a placeholder of another length would break it."""

from ..errors import FieldtapeError
from ..protocols import sqlite
from ..secrets import KnownSecrets


def masked(content: bytes, shown: str, known: KnownSecrets) -> tuple[bytes, set[bytes]]:
    """A SQLite file with stars over its secrets, and their placeholders. Any other binary one is refused."""
    tables = sqlite.tables(content)
    if tables is None and b"\0" not in content:
        return content, set()
    data, placeholders = bytearray(content), set[bytes]()
    for text in sqlite.texts(tables or {}):
        known.learn_data(text)
    # The cells first, since in the file a token runs on into the next column.
    cells = [
        (text[start:end], name)
        for text in sqlite.texts(tables or {})
        for start, end, name in _real(text, known)
    ]
    for value, placeholder in cells:
        data = data.replace(value, b"*" * len(value))
        placeholders.add(placeholder)
    for start, end, placeholder in _real(bytes(data), known):
        data[start:end] = b"*" * (end - start)
        placeholders.add(placeholder)
    if placeholders:
        after = tables and sqlite.tables(bytes(data))
        if not after or any(_real(text, known) for text in sqlite.texts(after)):
            raise FieldtapeError(
                f"The watched file {shown} holds a secret ({min(placeholders)[8:-1].decode()}) "
                "that cannot be "
                "taken out without breaking it, so nothing was stored.\nKeep the secret out of it, "
                "or do not watch it."
            )
    return bytes(data), placeholders


def _real(data: bytes, known: KnownSecrets) -> list[tuple[int, int, bytes]]:
    return [
        (start, end, name) for start, end, name in known.places(data) if name and data[start:end].strip(b"*")
    ]
