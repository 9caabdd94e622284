"""Convert frozen records to and from a document's nodes, going by the types of their fields."""

from collections.abc import Callable
from dataclasses import MISSING, Field, fields
from functools import cache
from typing import Any, TypeVar, get_args, get_origin

from ..errors import Malformed
from ..model.http_records import HeaderBlock
from . import nodes
from .yaml_reader import Node

RecordT = TypeVar("RecordT")

_READERS: dict[object, nodes.Reader] = {
    str: nodes.read_text,
    str | None: nodes.read_text,
    int: nodes.read_integer,
    int | None: nodes.read_integer,
    bool: nodes.read_flag,
    tuple[str, ...]: lambda value: tuple(nodes.read_words(value)),
    HeaderBlock: nodes.read_headers,
}


def to_data(record: Any) -> dict[str, Any]:
    """Return a record as JSON-like data, without its fields that are None, false or an empty tuple."""
    data: dict[str, Any] = {}
    for name in _readers(record.__class__):
        value = getattr(record, name)
        if value is None or value is False or value == ():
            continue
        if value.__class__ is tuple:
            value = [item if isinstance(item, str) else to_data(item) for item in value]
        data[name] = value
    return data


def to_node(record: object) -> dict[str, Node]:
    """Return a record as it is stored."""
    return nodes.read_mapping(nodes.node(to_data(record)))


def from_node(cls: type[RecordT], node: Node) -> RecordT:
    """Read a record. Unknown keys, from a later release, are skipped. Raises `Malformed`."""
    return build(cls, read_fields(cls, node))


def read_fields(cls: type, node: Node) -> dict[str, Any]:
    """Read the fields that a node has for a record."""
    return nodes.read_fields(node, _readers(cls))


def build(cls: type[RecordT], values: dict[str, Any]) -> RecordT:
    """Make a record of the fields that were read. Raises `Malformed` if a required one is absent or empty."""
    for name in _required(cls):
        if values.get(name) in (None, "", ()):
            raise Malformed(f"has no `{name}`")
    record = cls.__new__(cls)  # The `__init__` of a frozen record takes longer than reading it.
    state = vars(record)
    state.update(_defaults(cls))
    for name, factory in _factories(cls):
        state[name] = factory()
    state.update(values)
    return record


@cache
def _readers(cls: Any) -> dict[str, nodes.Reader]:
    stored = [field for field in fields(cls) if field.metadata.get("stored", True)]
    # The fields that all kinds share are keyword-only, and read best after the kind's own.
    return {field.name: _reader(field) for field in sorted(stored, key=lambda field: field.kw_only is True)}


def _reader(field: Field[Any]) -> Callable[[Node], Any]:
    if field.type is bool and field.default is not False:
        raise TypeError(f"The field {field.name} must default to False, since false is not stored.")
    if field.type in _READERS:
        return _READERS[field.type]
    item_type: Any = get_args(field.type)[0] if get_origin(field.type) is tuple else None
    if not hasattr(item_type, "__dataclass_fields__"):
        raise TypeError(f"The field {field.name} has a type that no reader in {__name__} is for.")
    return lambda value: tuple(from_node(item_type, item) for item in nodes.read_list(value))


@cache
def _defaults(cls: Any) -> dict[str, Any]:
    return {field.name: field.default for field in fields(cls)}


@cache
def _factories(cls: Any) -> list[tuple[str, Callable[[], Any]]]:
    return [(each.name, each.default_factory) for each in fields(cls) if each.default_factory is not MISSING]


@cache
def _required(cls: Any) -> list[str]:
    return [field.name for field in fields(cls) if field.default is field.default_factory is MISSING]
