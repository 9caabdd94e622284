"""Make a message's bytes from its JSON and the table of fields."""

import base64
import json
import struct
from typing import Any

from ..._base.text import to_bytes
from . import wire
from .fields import (
    ANY,
    FIXED32,
    FIXED64,
    FORMATS,
    LENGTH,
    LIST,
    ONLY_FIELD,
    STRUCT,
    TIMESTAMP,
    VALUE,
    VARINT,
    Field,
    Fields,
)

#: What JSON that does not fit its table can raise.
UNFIT = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError, struct.error)
_VALUE_FIELDS = {bool: "bool_value", str: "string_value", dict: "struct_value", list: "list_value"}


def from_line(line: bytes, name: str | None, fields: Fields) -> bytes:
    """Return the bytes of a stored message, whose type has this name. Raises one of `UNFIT`."""
    value = json.loads(line)
    if line.startswith(b'{"#bytes": '):
        return to_bytes(value["#bytes"])
    return message(value, name or "", fields)


def message(value: Any, name: str, fields: Fields) -> bytes:
    """Return the bytes of a message, or of a value whose type is not known."""
    if name == TIMESTAMP and isinstance(value, str):
        time = wire.protobuf("timestamp_pb2").Timestamp()
        time.FromJsonString(value)
        return time.SerializeToString()
    if name == VALUE:
        value = (
            {"null_value": 0}
            if value is None
            else {_VALUE_FIELDS.get(value.__class__, "number_value"): value}
        )
    elif (
        name in ONLY_FIELD
        and value not in ({}, [])
        and (name in (STRUCT, LIST) or value.__class__ is not dict)
    ):
        value = {ONLY_FIELD[name]: value}
    if isinstance(value, str) or not value:
        return to_bytes(value or "")
    if "#base64" in value:
        return base64.b64decode(value["#base64"])
    parts: list[wire.Part] = []
    for key, item in value.items():
        if key.startswith("#"):
            parts += _unknown(key, item)
        elif name == ANY and key == "value":
            packed = value.get("type_url", "").rpartition("/")[2]
            parts.append(wire.Part(2, LENGTH, message(item, packed, fields)))
        else:
            parts += known(fields[f"{name}.{key.partition('#')[0]}"], item, fields)
    return wire.join(parts)


def known(field: Field, value: Any, fields: Fields) -> list[wire.Part]:
    """Return the occurrences of a field that is in the table."""
    items: list[Any] = [value] if field.is_single else value
    if field.label == "map" and value.__class__ is dict:
        read = str if fields[f"{field.of}.key"].type == "string" else json.loads
        items = [{"key": read(key), "value": item} for key, item in value.items()]
    data = [scalar(field, item, fields) for item in items]
    if field.label == "packed":
        return [wire.Part(field.number, LENGTH, wire.pack(data, field.wire_type))]
    return [wire.Part(field.number, field.wire_type, each) for each in data]


def scalar(field: Field, value: Any, fields: Fields) -> Any:
    """Return the data of one value."""
    if field.wire_type == LENGTH:
        return message(value, field.of, fields)
    if field.type in FORMATS:
        return struct.pack(FORMATS[field.type], value)
    if field.type.startswith("sint"):
        return wire.protobuf("internal.wire_format").ZigZagEncode(value)
    if field.type == "enum" and isinstance(value, str):
        value = fields[f"{field.of}.{value}"].number
    return int(value) % 2**64


def _unknown(key: str, value: Any) -> list[wire.Part]:
    number, _, size = key.split("#")[1].partition(" ")
    parts: list[wire.Part] = []
    for item in value if value.__class__ is list else [value]:
        if size:
            wire_type = FIXED32 if size == "fixed32" else FIXED64
            parts.append(wire.Part(int(number), wire_type, struct.pack(FORMATS[size], item)))
        elif isinstance(item, int):
            parts.append(wire.Part(int(number), VARINT, item))
        else:
            parts.append(wire.Part(int(number), LENGTH, message(item, "", {})))
    return parts
