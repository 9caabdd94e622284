"""Split a message into its fields, and join them again, with protobuf's own code."""

from importlib import import_module
from typing import Any, NamedTuple

from .fields import FIXED32, FIXED64, LENGTH, VARINT

_SIZES = {FIXED64: 8, FIXED32: 4}


class Part(NamedTuple):
    """One occurrence of a field. A varint's data is a number, and any other's is bytes."""

    number: int
    wire_type: int
    data: Any


def protobuf(module: str) -> Any:
    """Return a module of protobuf, which a project with other serialisers need not have."""
    return import_module(f"google.protobuf.{module}")


def split(data: bytes) -> list[Part]:
    """Return a message's fields in order. Raises ValueError unless `join` makes the same bytes of them."""
    try:
        found = protobuf("unknown_fields").UnknownFieldSet(protobuf("empty_pb2").Empty.FromString(data))
    except Exception as error:  # protobuf is missing, or has raised its DecodeError
        raise ValueError("no message") from error
    parts: list[Part] = []
    for field in found:
        size = _SIZES.get(field.wire_type)
        if not size and field.wire_type not in (VARINT, LENGTH):
            raise ValueError("a group")
        value = field.data.to_bytes(size, "little") if size else field.data
        parts.append(Part(field.field_number, field.wire_type, value))
    if join(parts) != data:
        raise ValueError("not written in the shortest way")
    return parts


def join(parts: list[Part]) -> bytes:
    """Return the message that has these fields."""
    varint = protobuf("internal.encoder")._VarintBytes
    pieces: list[bytes] = []
    for number, wire_type, data in parts:
        if not 0 < number < 2**29:
            raise ValueError(f"no field can have the number {number}")
        pieces.append(varint(number << 3 | wire_type))
        if wire_type == LENGTH:
            pieces.append(varint(len(data)))
        pieces.append(varint(data % 2**64) if wire_type == VARINT else data)
    return b"".join(pieces)


def unpack(data: bytes, wire_type: int) -> list[Any]:
    """Return the values of a packed field. Raises ValueError."""
    if size := _SIZES.get(wire_type):
        return [data[start : start + size] for start in range(0, len(data), size)]
    read, at = protobuf("internal.decoder")._DecodeVarint, 0
    values: list[int] = []
    try:
        while at < len(data):
            value, at = read(data, at)
            values.append(value)
    except (IndexError, protobuf("message").DecodeError) as error:
        raise ValueError("no numbers") from error
    return values


def pack(values: list[Any], wire_type: int) -> bytes:
    """Return the data of a packed field."""
    varint = protobuf("internal.encoder")._VarintBytes
    return b"".join(varint(value % 2**64) if wire_type == VARINT else value for value in values)
