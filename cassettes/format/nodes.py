"""Convert single values to and from nodes: the strings, lists and mappings of a cassette file."""

import base64
import io
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, cast

from .._base.text import to_bytes, to_text
from ..errors import Malformed
from .yaml_reader import Bare, Node
from .yaml_writer import fits_block

Reader = Callable[[Node], Any]

_CONTROLS = bytes(set(range(32)) - set(b"\b\t\n\r\x1b"))
# Past this size nobody reads a diff, and a node for each line would cost more than the data.
MAX_READABLE = 2**20
_MAX_DIGITS = 18
_PIECE_SIZE = 2**16
_CONTINUATION_BYTES = re.compile(rb"[\x80-\xbf]{0,3}")
_FOUR_BYTE_CHARACTER = re.compile(rb"[\xf0-\xf4]")


def from_bytes(data: bytes) -> Node:
    """Encode bytes as a literal block if that is safe, else as quoted lines, else as base64."""
    if len(data) > MAX_READABLE:
        return [*_pieces(data)]
    if (text := _as_text(data)) is None:
        return _base64(data)
    if "\n" not in text[:-1] or fits_block(text):
        return text
    if text.endswith("\n\n") and fits_block(text[:-1]):  # Every event stream ends like this.
        return [text[:-1], "\n"]
    return [*io.StringIO(text, newline="\n")]  # Unlike `splitlines`, this splits only at "\n".


def _pieces(data: bytes) -> Iterator[Node]:
    start = 0
    while start < len(data):
        end = _CONTINUATION_BYTES.match(data, start + _PIECE_SIZE).end()  # pyright: ignore[reportOptionalMemberAccess]
        piece, start = data[start:end], end
        # One four-byte character makes Python use four bytes for every character of the string.
        is_wide = not piece.isascii() and _FOUR_BYTE_CHARACTER.search(piece)
        text = None if is_wide else _as_text(piece)
        yield text or _base64(piece)


def _as_text(data: bytes) -> str | None:
    if len(data) > 256 and len(data.translate(None, _CONTROLS)) < len(data) * 0.9:  # Over 10% is binary.
        return None
    try:
        return data.decode()
    except UnicodeDecodeError:
        return None


def _base64(data: bytes) -> Node:
    return {"base64": base64.encodebytes(data).decode()}


def node(value: object) -> Node:
    """Convert JSON-like data to nodes. None, False and empty lists are left out."""
    if isinstance(value, bool | int | float):
        return Bare(str(value).lower())
    if isinstance(value, str):
        try:
            value.encode()
        except UnicodeEncodeError:
            return _base64(to_bytes(value))
        return value
    if isinstance(value, Mapping):
        pairs = cast(Mapping[str, object], value).items()
        return {key: node(item) for key, item in pairs if item is not False and item not in (None, [], ())}
    return [node(item) for item in cast(list[object], value)]


def read_data(value: Node) -> bytes:
    """Read the bytes that `from_bytes` encoded, with their long lines wrapped or not."""
    if not isinstance(value, list):
        return _read_piece(value)
    buffer = io.BytesIO()  # Unlike a join, this needs no second copy.
    buffer.writelines(map(_read_piece, value))
    return buffer.getvalue()


def _read_piece(value: Any) -> bytes:
    if isinstance(value, str):
        return value.encode("utf-8", "surrogatepass")
    try:
        if "wrapped" in value:
            return _read_piece(value["wrapped"].replace("\n", ""))
        if "wrapped_line" in value:
            return _read_piece(value["wrapped_line"].replace("\n", "") + "\n")
        return base64.b64decode(value["base64"])
    except (TypeError, KeyError, ValueError, AttributeError):
        raise Malformed("is not text, a list of lines or base64") from None


def read_text(value: Node) -> str:
    """Read text, which may have been stored as base64."""
    return value if isinstance(value, str) else to_text(read_data(value))


def read_headers(value: Node) -> str:
    """Read a block of header lines. A typed cassette may use a mapping, or omit the last newline."""
    if isinstance(value, dict) and "base64" not in value:
        return "".join(f"{name}: {read_text(item)}\n" for name, item in value.items())
    block = read_text(value)
    return block if block.endswith("\n") or not block else block + "\n"


def read_words(value: Node) -> list[str]:
    """Read a list of strings."""
    return [item if isinstance(item, str) else read_text(item) for item in read_list(value)]


def read_integer(value: Node) -> int:
    """Read an integer."""
    if isinstance(value, str) and len(value) <= _MAX_DIGITS and value.removeprefix("-").isdecimal():
        return int(value)
    raise Malformed("is not a whole number")


def read_flag(value: Node) -> bool:
    """Read true or false."""
    if not isinstance(value, str) or value.lower() not in ("true", "false"):
        raise Malformed("is not true or false")
    return value.lower() == "true"


def read_list(value: Node) -> list[Node]:
    """Return a node that must be a list."""
    if not isinstance(value, list):
        raise Malformed("is not a list")
    return value


def read_mapping(value: Node) -> dict[str, Node]:
    """Return a node that must be a mapping."""
    if not isinstance(value, dict):
        raise Malformed("is not a mapping of keys to values")
    return value


def read_fields(value: Node, readers: Mapping[str, Reader]) -> dict[str, Any]:
    """Read the known keys of a mapping. Unknown keys may come from a later release, and are skipped."""
    fields: dict[str, Any] = {}
    for key, item in read_mapping(value).items():
        if reader := readers.get(key):
            try:
                fields[key] = reader(item)
            except ValueError as error:
                raise Malformed(f"`{key}` {error}") from None
    return fields
