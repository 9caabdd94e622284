"""Convert Python values to JSON data and back.

What JSON lacks is an object with one `$` key. Reading imports nothing: a class must be loaded already,
and be a dataclass, a pydantic model, a named tuple, an enum or an exception, and none of its own code
builds it.
"""

# pyright: reportUnknownArgumentType=false, reportUnknownMemberType=false, reportUnknownVariableType=false

import base64
import dataclasses
import datetime as dt
import decimal
import enum
import math
import pathlib
import sys
import uuid
from collections import Counter, OrderedDict
from collections.abc import Callable
from typing import Any
from zoneinfo import ZoneInfo

from . import exceptions


class Unstorable(ValueError):
    """A value cannot be written, or read back."""


def _write_bytes(value: bytes) -> Any:
    try:
        return value.decode()
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(value).decode()}


def _read_bytes(stored: Any) -> bytes:
    return stored.encode() if isinstance(stored, str) else base64.b64decode(stored["base64"])


def _write_time(value: dt.datetime) -> str:
    return value.isoformat() + (f" {value.tzinfo.key}" if isinstance(value.tzinfo, ZoneInfo) else "")


def _read_time(stored: str) -> dt.datetime:
    moment, _, zone = stored.partition(" ")
    value = dt.datetime.fromisoformat(moment)
    return value.astimezone(ZoneInfo(zone)) if zone else value


#: Each tag with its type, and the functions that write and read its content.
_SCALARS: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "$bytes": (bytes, _write_bytes, _read_bytes),
    "$bytearray": (bytearray, _write_bytes, lambda stored: bytearray(_read_bytes(stored))),
    "$datetime": (dt.datetime, _write_time, _read_time),
    "$date": (dt.date, lambda value: value.isoformat(), dt.date.fromisoformat),
    "$time": (dt.time, lambda value: value.isoformat(), dt.time.fromisoformat),
    "$timedelta": (
        dt.timedelta,
        lambda value: [value.days, value.seconds, value.microseconds],
        lambda stored: dt.timedelta(*stored),
    ),
    "$decimal": (decimal.Decimal, str, decimal.Decimal),
    "$uuid": (uuid.UUID, str, uuid.UUID),
    "$path": (pathlib.Path, str, pathlib.Path),
    "$float": (float, str, float),
}
_SCALAR_TYPES = tuple(kind for kind, _, _ in _SCALARS.values())
_COLLECTIONS: dict[str, Any] = {"$tuple": tuple, "$set": set, "$frozenset": frozenset}
_MAPPINGS: dict[str, Any] = {"$dict": dict, "$ordered": OrderedDict, "$counter": Counter}


def name_of(kind: type) -> str:
    """Return a class's name, with its module."""
    return f"{kind.__module__}:{kind.__qualname__}"


def is_scalar(value: Any) -> bool:
    """Whether a value can be stored, and has no parts."""
    kind = type(value)
    if issubclass(kind, enum.Enum):
        return is_scalar(value.value)
    return value is None or kind in (bool, int, str) or issubclass(kind, _SCALAR_TYPES)


def write_raised(error: BaseException, label: str, *, is_linked: bool = False) -> Any:
    """Convert an exception with its notes, and with the exceptions that led to it.

    The one that is being handled is the caller's, so it is only named. A part of a linked exception that
    cannot be stored, such as a connection pool, keeps only its text.
    """
    kind = type(error)
    stored: dict[str, Any] = {"$class": name_of(kind)}
    for key, item in (_fields(error) or {}).items():
        if key == "$args" and isinstance(error, BaseExceptionGroup):
            members = [write_raised(each, label, is_linked=is_linked) for each in error.exceptions]
            stored[key] = [error.message, members]
        elif key == "$args" and is_linked:
            stored[key] = [_write_or_describe(each) for each in item]
        else:
            stored[key] = _write_or_describe(item) if is_linked else write(item, f"{label}.{key}")
    if is_linked and kind.__module__ != "builtins":
        stored["$base"] = exceptions.built_in_base(kind).__name__
    if notes := getattr(error, "__notes__", None):
        stored["$notes"] = write(list(notes), f"a note of {label}")
    cause, context = error.__cause__, error.__context__
    if cause is not None and cause is not error:
        stored["$cause"] = write_raised(cause, f"the cause of {label}", is_linked=True)
    if context is not None and context is cause:
        stored["$context"] = "cause"
    elif context is not None and context is sys.exception():
        stored["$context"] = "handled"
    elif context is not None:
        stored["$context"] = write_raised(context, f"the context of {label}", is_linked=True)
    if error.__suppress_context__:
        stored["$suppress_context"] = True
    return stored


def _write_or_describe(value: Any) -> Any:
    try:
        stored = write(value, "")
        read(stored)
    except (Unstorable, RecursionError):
        return {"$lost": [str(value), repr(value)]}
    return stored


def write(value: Any, label: str) -> Any:
    """Convert a value to plain JSON data. `label` names the value in an error."""
    kind: Any = value.__class__
    if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
        return value
    if kind is list:
        return [write(item, f"{label}[{number}]") for number, item in enumerate(value)]
    if kind is dict and all(type(key) is str and not key.startswith("$") for key in value):
        return {key: write(item, f"{label}[{key!r}]") for key, item in value.items()}
    for tag, cls in _MAPPINGS.items():
        if kind is cls:
            pairs = [[write(key, label), write(item, f"{label}[{key!r}]")] for key, item in value.items()]
            return {tag: pairs}
    for tag, cls in _COLLECTIONS.items():
        if kind is cls:
            items = write(list(value), label)
            return {tag: items if kind is tuple else sorted(items, key=repr)}
    if (fields := _fields(value)) is not None:
        written = {key: write(item, f"{label}.{key}") for key, item in fields.items()}
        return {"$class": name_of(kind), **written}
    for tag, (cls, writer, _) in _SCALARS.items():
        if isinstance(value, cls):
            return {tag: writer(value)}
    raise Unstorable(f"{label} is a {name_of(kind).replace(':', '.').removeprefix('builtins.')}")


def _fields(value: Any) -> dict[str, Any] | None:
    kind: Any = value.__class__
    if isinstance(value, BaseException):
        # An OSError's file names are in what it would be built from, and not in `args`.
        arguments: Any = OSError.__reduce__(value)[1] if isinstance(value, OSError) else value.args
        fields = {"$args": list(arguments), **_attributes(value)}
        if isinstance(value, ImportError | AttributeError | NameError) and value.name:
            fields["name"] = value.name
        return fields
    if isinstance(value, enum.Enum):
        return {"value": value.value}
    if dataclasses.is_dataclass(kind):
        names = (field.name for field in dataclasses.fields(kind))
        return {name: getattr(value, name) for name in names if hasattr(value, name)} | _attributes(value)
    if _is_named_tuple(kind):
        return value._asdict()
    if is_model(kind):
        hidden = {
            "$unset": sorted(kind.model_fields.keys() - value.model_fields_set),
            "$private": value.__pydantic_private__,
        }
        return {**dict(iter(value)), **{key: item for key, item in hidden.items() if item}}
    if _is_url(kind):
        return {"url": str(value)}
    return None


def _attributes(value: Any) -> dict[str, Any]:
    return {key: item for key, item in getattr(value, "__dict__", {}).items() if not key.startswith("__")}


def _is_named_tuple(kind: Any) -> bool:
    return issubclass(kind, tuple) and hasattr(kind, "_fields")


def is_model(kind: Any) -> bool:
    """Whether a class is a pydantic model."""
    return "pydantic.main" in sys.modules and issubclass(kind, sys.modules["pydantic.main"].BaseModel)


def _is_url(kind: Any) -> bool:
    return kind.__module__ == "pydantic.networks" and kind.__name__.endswith(("Url", "Dsn"))


def read(stored: Any) -> Any:
    """Rebuild a value from the data that `write` returned."""
    try:
        return _read(stored)
    except Unstorable:
        raise
    except Exception as error:  # the data is untrusted, and each class fails in its own way
        raise Unstorable(f"a part of it cannot be built again ({type(error).__name__}: {error})") from None


def _read(stored: Any) -> Any:
    kind: Any = stored.__class__
    if kind is not dict:
        return [_read(item) for item in stored] if kind is list else stored
    if "$class" in stored:
        fields = {key: _read(item) for key, item in stored.items() if key not in ("$class", "$base")}
        try:
            return _build(_find_loaded_class(stored["$class"]), dict(fields))
        except Unstorable:
            if "$base" not in stored:
                raise
        # Only the real function may have imported the class of a cause.
        return _build(exceptions.stand_in(stored["$class"], stored["$base"]), fields)
    if "$lost" in stored:
        return exceptions.Lost(*stored["$lost"])
    tag: str = next(iter(stored), "")
    if tag in _SCALARS:
        return _SCALARS[tag][2](stored[tag])
    if tag in _COLLECTIONS:
        return _COLLECTIONS[tag](_read(stored[tag]))
    if tag in _MAPPINGS:
        return _MAPPINGS[tag](dict(_read(stored[tag])))
    return {key: _read(item) for key, item in stored.items()}


def _find_loaded_class(name: str) -> Any:
    module, _, path = name.partition(":")
    found: Any = sys.modules.get(module)
    for step in path.partition("[")[0].split("."):  # not with getattr, which lets a lazy module import
        found = vars(found).get(step) if hasattr(found, "__dict__") else None
    if "[" in path and isinstance(found, type):  # pydantic makes a class for each `Page[int]`
        found = next((each for each in type.__subclasses__(found) if each.__qualname__ == path), None)
    if not isinstance(found, type):
        if module not in sys.modules:
            raise Unstorable(
                f"its class {name} is not loaded, and a cassette imports nothing; import {module} first"
            )
        raise Unstorable(f"its class {name} cannot be found by that name; define it at the top of its module")
    return found


def _build(kind: Any, fields: dict[str, Any]) -> Any:
    if hasattr(kind, "__del__"):
        raise Unstorable(f"its class {name_of(kind)} runs code when it is dropped")
    if issubclass(kind, BaseException):
        return exceptions.build(kind, fields)
    if issubclass(kind, enum.Enum):
        return kind(fields["value"])
    if is_model(kind):
        unset, private = set(fields.pop("$unset", ())), fields.pop("$private", None)
        extra = {key: fields.pop(key) for key in list(fields) if key not in kind.model_fields}
        model = object.__new__(kind)
        state = {
            "__dict__": fields,
            "__pydantic_fields_set__": (fields | extra).keys() - unset,
            "__pydantic_private__": private,
            "__pydantic_extra__": extra if kind.model_config.get("extra") == "allow" else None,
        }
        model.__setstate__(state)
        return model
    if _is_url(kind):
        return kind(fields["url"])
    if _is_named_tuple(kind):
        return tuple.__new__(kind, [fields[name] for name in kind._fields])
    if not dataclasses.is_dataclass(kind):
        raise Unstorable(f"its class {name_of(kind)} is not one that fieldtape builds")
    value = object.__new__(kind)  # pyright: ignore[reportArgumentType]
    for each in dataclasses.fields(kind):
        if each.name in fields:
            object.__setattr__(value, each.name, fields.pop(each.name))
    getattr(value, "__dict__", {}).update(fields)
    return value
