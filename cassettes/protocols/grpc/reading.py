"""Turn a message's bytes into JSON, by its descriptor, and note the fields that it uses.

A field that the descriptor lacks, or that is not written as it says, gets its number for a key: "#7".
"""

import base64
import json
import re
import struct
from contextlib import suppress
from itertools import groupby
from typing import Any

from ..._base.text import is_utf8, to_text
from .. import containers
from . import wire, writing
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

# In the order of protobuf's `FieldDescriptor.TYPE_` constants, which count from 1.
_TYPES = (
    *("double", "float", "int64", "uint64", "int32", "fixed64", "fixed32", "bool", "string", "group"),
    *("message", "bytes", "uint32", "enum", "sfixed32", "sfixed64", "sint32", "sint64"),
)
_SUFFIXES = {FIXED32: " fixed32", FIXED64: " fixed64"}
# A message whose first field is a string starts with a line feed.
_NOT_TEXT = re.compile(rb"\A\n|[\x00-\x08\x0b\x0c\x0e-\x1f]")
_READABLE = re.compile(rb"[\w+/=.-]{16}")
_DEEPEST, _LONGEST_ESCAPED = 64, 1024


def to_line(data: bytes, descriptor: Any, fields: Fields) -> bytes:
    """Return a message as a line of JSON, and add to `fields`. `descriptor` is None if it is not known."""
    name = descriptor.full_name if descriptor else None
    with suppress(*writing.UNFIT):
        line = _dump(_message(data, descriptor, fields, 0) if descriptor else _untyped(data, 0))
        if writing.from_line(line, name, fields) == data:
            return line
    return _dump({"#bytes": to_text(data)})


def find_type(name: str) -> Any:
    """Return the descriptor of a message that this process has loaded, or None."""
    with suppress(ImportError, KeyError, TypeError, ValueError):
        return wire.protobuf("descriptor_pool").Default().FindMessageTypeByName(name)
    return None


def _dump(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def _untyped(data: bytes, depth: int) -> Any:
    """Return bytes as text or as a message, so that a secret in them can be seen and replaced."""
    if is_utf8(data) and not _NOT_TEXT.search(data):
        return to_text(data)
    with suppress(ValueError):
        return _message(data, None, {}, depth)
    # Escapes would make a picture four times as long, and redaction opens an archive that is in base64.
    is_bulk = len(data) > _LONGEST_ESCAPED and not is_utf8(data) and not _READABLE.search(data)
    if is_bulk or containers.by_content(data) != data:
        return {"#base64": base64.b64encode(data).decode()}
    return to_text(data)


def _message(data: bytes, descriptor: Any, fields: Fields, depth: int) -> Any:
    if depth > _DEEPEST:
        raise ValueError("too deep")
    value: dict[str, Any] = {}
    for (number, wire_type), run in groupby(wire.split(data), lambda part: part[:2]):
        values = [part.data for part in run]
        described = descriptor and descriptor.fields_by_number.get(number)
        try:
            if described and descriptor.full_name == ANY and number == 2:
                key, item = "value", _packed_message(values, value.get("type_url", ""), fields, depth + 1)
            else:
                key, item = _known(described, wire_type, values, fields, depth + 1)
        except writing.UNFIT:
            key, item = f"#{number}{_SUFFIXES.get(wire_type, '')}", _unknown(wire_type, values, depth + 1)
        value[f"{key}#{len(value)}" if key in value else key] = item
    return _simplified(value, descriptor, data) if descriptor else value


def _packed_message(values: list[bytes], url: str, fields: Fields, depth: int) -> Any:
    (data,) = values
    name = url.rpartition("/")[2]
    if descriptor := find_type(name):
        return _message(data, descriptor, fields, depth)
    return _untyped(data, depth)


def _simplified(value: dict[str, Any], descriptor: Any, data: bytes) -> Any:
    """Write protobuf's well-known types as its own JSON does."""
    name = descriptor.full_name
    if name == TIMESTAMP:
        with suppress(ValueError):
            time = wire.protobuf("timestamp_pb2").Timestamp(**value)
            if time.SerializeToString() == data:
                return time.ToJsonString()
    if name == VALUE and len(value) == 1:
        return None if "null_value" in value else next(iter(value.values()))
    if name == LIST and not value:
        return list[Any]()
    if name in ONLY_FIELD and list(value) == [ONLY_FIELD[name]]:
        only = value[ONLY_FIELD[name]]
        return only if name == STRUCT or only.__class__ is not dict else value
    return value


def _known(described: Any, wire_type: int, values: list[Any], fields: Fields, depth: int) -> tuple[str, Any]:
    if not described:
        raise ValueError("unknown")
    of = described.message_type or described.enum_type
    field = Field(described.number, "one", _TYPES[described.type - 1], of.full_name if of else "")
    # `label` went in protobuf 7, and `is_repeated` came in 6.
    if described.is_repeated if hasattr(described, "is_repeated") else described.label == 3:
        is_map = described.message_type and described.message_type.GetOptions().map_entry
        is_packed = wire_type == LENGTH != field.wire_type
        field = field._replace(label="map" if is_map else "packed" if is_packed else "repeated")
    elif described.has_presence and field.type != "message":
        field = field._replace(label="optional")
    if (field.is_single or field.label == "packed") and len(values) > 1:
        raise ValueError("given twice")
    if field.label == "packed":
        (data,) = values
        values = wire.unpack(data, field.wire_type)
        if wire.pack(values, field.wire_type) != data:
            raise ValueError("not written in the shortest way")
    elif wire_type != field.wire_type:
        raise ValueError("of another type")
    items = [_value(described, field, each, fields, depth) for each in values]
    if fields.setdefault(described.full_name, field) != field:
        raise ValueError("packed in another message")
    if field.label == "map" and all(list(entry) == ["key", "value"] for entry in items):
        by_key = {_key(entry["key"]): entry["value"] for entry in items}
        return described.name, by_key if len(by_key) == len(items) else items
    return described.name, items[0] if field.is_single else items


def _key(key: object) -> str:
    return key if isinstance(key, str) else json.dumps(key)


def _value(described: Any, field: Field, data: Any, fields: Fields, depth: int) -> Any:
    if field.type == "message":
        return _message(data, described.message_type, fields, depth)
    if field.wire_type == LENGTH:
        return to_text(data) if field.type == "string" else _untyped(data, depth)
    if field.type in FORMATS:
        (value,) = struct.unpack(FORMATS[field.type], data)
        if field.type == "float" and struct.pack("<f", short := float(f"{value:.6g}")) == data:
            value = short
    elif field.type.startswith("sint"):
        value = wire.protobuf("internal.wire_format").ZigZagDecode(data)
    elif field.type == "bool":
        value = bool(data)
    else:
        value = data - 2**64 if data >= 2**63 and not field.type.startswith("u") else data
    if writing.scalar(field, value, fields) != data or (
        value != value and data != struct.pack(FORMATS[field.type], float("nan"))
    ):
        raise ValueError("JSON cannot hold it")
    if field.type == "enum" and (named := described.enum_type.values_by_number.get(value)):
        fields[f"{field.of}.{named.name}"] = Field(named.number)
        return named.name
    return value


def _unknown(wire_type: int, values: list[Any], depth: int) -> Any:
    if wire_type == LENGTH:
        values = [_untyped(data, depth) for data in values]
    elif wire_type != VARINT:
        values = [int.from_bytes(data, "little") for data in values]
    return values if len(values) > 1 else values[0]
