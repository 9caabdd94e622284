"""The table that gives each field name in a call's messages its number and its type."""

from collections.abc import Iterable
from typing import NamedTuple

VARINT, FIXED64, LENGTH, FIXED32 = 0, 1, 2, 5
#: The `struct` format of each type that has a fixed size.
FORMATS = {
    "double": "<d",
    "fixed64": "<Q",
    "sfixed64": "<q",
    "float": "<f",
    "fixed32": "<I",
    "sfixed32": "<i",
}
ANY, TIMESTAMP, VALUE = "google.protobuf.Any", "google.protobuf.Timestamp", "google.protobuf.Value"
STRUCT, LIST = "google.protobuf.Struct", "google.protobuf.ListValue"
_WRAPPED = ("Double", "Float", "Int64", "UInt64", "Int32", "UInt32", "Bool", "String", "Bytes")
#: The messages that are written as their only field.
ONLY_FIELD = {STRUCT: "fields", LIST: "values"} | {
    f"google.protobuf.{each}Value": "value" for each in _WRAPPED
}


class Field(NamedTuple):
    """One row of the table. That of an enum's value has only a number."""

    number: int
    #: "one", "optional" (a scalar that is sent even if it is zero), "repeated", "packed" or "map".
    label: str = ""
    #: A scalar type, "enum" or "message".
    type: str = ""
    #: The full name of the enum or the message.
    of: str = ""

    @property
    def is_single(self) -> bool:
        """Whether it has one value, and not a list or a map."""
        return self.label in ("one", "optional")

    @property
    def hides_default(self) -> bool:
        """Whether it is left off the wire when it is zero, false or empty."""
        return self.label != "optional" and (self.label, self.type) != ("one", "message")

    @property
    def is_text(self) -> bool:
        """Whether it is one string, or bytes."""
        return self.is_single and self.type in ("string", "bytes")

    @property
    def wire_type(self) -> int:
        """How one of its values is written."""
        if self.type in FORMATS:
            return FIXED64 if FORMATS[self.type][1] in "dQq" else FIXED32
        return LENGTH if self.type in ("string", "bytes", "message") else VARINT


#: By full name, such as "shop.Order.id".
Fields = dict[str, Field]


def to_rows(fields: Fields) -> tuple[str, ...]:
    """Return a table as it is stored."""
    return tuple(sorted(" ".join([name, *map(str, field)]).strip() for name, field in fields.items()))


def from_rows(rows: Iterable[str]) -> Fields:
    """Read a stored table. Raises ValueError."""
    fields: Fields = {}
    for row in rows:
        name, number, *rest = row.split(" ", 4)
        fields[name] = Field(int(number), *rest)
    return fields
