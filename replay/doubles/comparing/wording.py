"""Say in plain words what a value or an output is."""

import json
from collections.abc import Iterable

from ....cassettes._base.quantities import count
from ....cassettes._base.text import listed, shorten
from ....cassettes.shape.layout import Layout
from ..observation import Value


def quoted(text: str) -> str:
    """Quote the start of a text, on one line."""
    return json.dumps(shorten(text.strip(), 60), ensure_ascii=False)


def keys(names: Iterable[str]) -> str:
    """Quote the first few of some keys."""
    return listed([quoted(name) for name in names], 8)


def type_of(value: Value) -> str:
    """Name a value's type."""
    if value.type in ("list", "dict") and value.text == "JSON":
        return "a JSON array" if value.type == "list" else "a JSON object"
    if value.type == "object":
        return f"an object of the class {value.text}"
    if value.type == "raised":
        return f"the exception {value.text}"
    if value.type == "list" and value.text == "iterator":
        return "a stream"
    names = {"none": "None", "bool": "a boolean", "text": "a string", "bytes": "bytes", "unknown": "anything"}
    return names.get(value.type, f"a {value.type}")


def of_value(value: Value) -> str:
    """Name a value's type, with a scalar's content."""
    if value.type in ("text", "bytes"):
        return f"{type_of(value)} ({quoted(value.text)})"
    return f"{type_of(value)} ({shorten(value.text, 60)})" if value.type == "number" else type_of(value)


def of_output(layout: Layout, text: str) -> str:
    """Describe an output, as in: a JSON object, a blank line, then "session_id: 12"."""
    if layout.kind != "JSON":
        has_sample = layout.lines and layout.kind != "binary data"
        return f"{layout.kind} ({quoted(layout.lines[0])})" if has_sample else layout.kind
    values = layout.all_values
    words = "a JSON array" if isinstance(values[0], list) else "a JSON object"
    if len(values) > 1:
        words = f"{count(len(values), 'JSON value')}, one after another"
    if layout.before:
        words = f"{quoted(layout.before[0])}, then {words}"
    if layout.after:
        gap = "a blank line, " if f"\n\n{layout.after[0]}" in text.replace("\r", "") else ""
        words = f"{words}, {gap}then {quoted(layout.after[0])}"
    return words
