"""A golden set: one JSON object a line, with a prompt and whatever a test expects of the answer."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from .._base.text import as_utf8, printable, suggestion
from ..errors import FieldtapeError

_ASKING = ("prompt", "input", "messages")
_TYPE_NAMES: dict[type, str] = {str: "text", list: "a list", dict: "an object"}
_TYPES: dict[str, type] = {"prompt": str, "input": str, "system": str, "messages": list, "request": dict}
_LARGEST_FILE = 64 * 2**20


@dataclass(frozen=True)
class Case:
    """One line of a golden set. `case["key"]` gives any of its fields."""

    id: str
    fields: dict[str, Any]

    def __getitem__(self, key: str) -> Any:
        return self.fields[key]

    @property
    def line(self) -> str:
        """The case as a cassette holds it."""
        return (
            json.dumps({"id": self.id, **self.fields}, ensure_ascii=False)
            .encode(errors="backslashreplace")
            .decode()
        )

    @property
    def prompt(self) -> str:
        """The user's message."""
        return self.fields.get("prompt", self.fields.get("input", ""))

    @property
    def messages(self) -> list[dict[str, Any]]:
        """The conversation to send, without the system prompt."""
        return self.fields.get("messages") or [{"role": "user", "content": self.prompt}]

    @property
    def expected(self) -> Any:
        """Its field `expected`, or `expect`."""
        return self.fields.get("expected", self.fields.get("expect"))


def read_cases(path: Path) -> list[Case]:
    """The cases of a file. Every bad line is reported, by its number."""
    try:
        with open(path, "rb") as file:
            content = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise FieldtapeError(
            f"Cannot read {path}: {error.strerror}. Name a file with one JSON object a line."
        ) from None
    if len(content) > _LARGEST_FILE:
        raise FieldtapeError(f"{path} is larger than 64 MiB. Split it.")
    cases, faults = dict[str, Case](), list[str]()
    for number, line in enumerate(as_utf8(content).splitlines(), 1):
        try:
            if line.strip():
                case = _case(line, str(len(cases) + 1))
                if cases.setdefault(case.id, case) is not case:
                    raise ValueError(f"the id {case.id!r} is used twice")
        except ValueError as error:
            faults.append(printable(f"{path}, line {number}: {error}."))
    if faults or not cases:
        advice = (
            'No call was made. Write each line like {"id": "late", "prompt": "...", "expected": "urgent"}'
        )
        raise FieldtapeError("\n".join([*(faults[:20] or [f"{path} has no cases."]), advice]))
    return list(cases.values())


def _case(line: bytes, position: str) -> Case:
    try:
        value = json.loads(line.decode())
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8") from None
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"it is not JSON ({getattr(error, 'msg', 'too deep')})") from None
    if not isinstance(value, dict):
        raise ValueError("it is not a JSON object")
    known = (*_TYPES, "id", "expected", "expect")
    fields = {
        key.lower() if key.lower() in known else key: each
        for key, each in cast(dict[str, Any], value).items()
    }
    if not fields.keys() & _ASKING:
        near = next(filter(None, (suggestion(key, _ASKING) for key in fields)), "")
        raise ValueError(f"it has no `prompt` and no `messages`{near and f' ({near.strip()})'}")
    for key, kind in _TYPES.items():
        if not isinstance(fields.get(key, kind()), kind):
            raise ValueError(f"`{key}` must be {_TYPE_NAMES[kind]}")
    messages: list[Any] = fields.get("messages", [{"role": ""}])
    if not messages or not all(isinstance(each, dict) and "role" in each for each in messages):
        raise ValueError("`messages` must be a list of objects with a `role`")
    return Case(str(fields.get("id", position)), fields)
