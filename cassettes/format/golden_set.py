"""Read a golden set: a JSON Lines file of prompts, each with what a test expects of the answer."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from .._base.text import as_utf8, printable, suggestion
from ..errors import FieldtapeError

_PROMPT_KEYS = ("prompt", "input", "messages")
_TYPE_NAMES: dict[type, str] = {str: "text", list: "a list", dict: "an object"}
_TYPES: dict[str, type] = {"prompt": str, "input": str, "system": str, "messages": list, "request": dict}
_MAX_FILE_SIZE = 64 * 2**20
_MAX_REPORTED = 20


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
        line = json.dumps({"id": self.id, **self.fields}, ensure_ascii=False)
        return line.encode(errors="backslashreplace").decode()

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
    """Read the cases in a file. Bad lines are reported together, by line number."""
    try:
        with open(path, "rb") as file:
            content = file.read(_MAX_FILE_SIZE + 1)
    except OSError as error:
        advice = "Name a file with one JSON object a line."
        raise FieldtapeError(f"Cannot read {path}: {error.strerror}. {advice}") from None
    if len(content) > _MAX_FILE_SIZE:
        raise FieldtapeError(f"{path} is larger than 64 MiB. Split it.")
    cases, problems = dict[str, Case](), list[str]()
    for number, line in enumerate(as_utf8(content).splitlines(), 1):
        try:
            if line.strip():
                case = _parse_case(line, str(len(cases) + 1))
                if cases.setdefault(case.id, case) is not case:
                    raise ValueError(f"the id {case.id!r} is used twice")
        except ValueError as error:
            problems.append(printable(f"{path}, line {number}: {error}."))
    if problems or not cases:
        example = '{"id": "late", "prompt": "...", "expected": "urgent"}'
        report = "\n".join(problems[:_MAX_REPORTED]) or f"{path} has no cases."
        raise FieldtapeError(f"{report}\nNo call was made. Write each line like {example}")
    return list(cases.values())


def _parse_case(line: bytes, position: str) -> Case:
    try:
        value = json.loads(line.decode())
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8") from None
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"it is not JSON ({getattr(error, 'msg', 'too deep')})") from None
    if not isinstance(value, dict):
        raise ValueError("it is not a JSON object")
    known = (*_TYPES, "id", "expected", "expect")
    items = cast(dict[str, Any], value).items()
    fields = {key.lower() if key.lower() in known else key: item for key, item in items}
    if not fields.keys() & _PROMPT_KEYS:
        hints = [f" ({hint.strip()})" for key in fields if (hint := suggestion(key, _PROMPT_KEYS))]
        raise ValueError(f"it has no `prompt` and no `messages`{hints[0] if hints else ''}")
    for key, kind in _TYPES.items():
        if key in fields and not isinstance(fields[key], kind):
            raise ValueError(f"`{key}` must be {_TYPE_NAMES[kind]}")
    messages: list[Any] = fields.get("messages", [{"role": ""}])
    if not messages or not all(isinstance(item, dict) and "role" in item for item in messages):
        raise ValueError("`messages` must be a list of objects with a `role`")
    return Case(str(fields.get("id", position)), fields)
