"""The `ignore` option: parts of a request that matching skips."""

import copy
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, cast

from .._base.text import compile_pattern, to_bytes, to_text
from .._base.trees import map_text

_NAME = re.compile(r"-{0,2}[A-Za-z_][\w-]*")
_DOTTED = re.compile(r"[A-Za-z_][\w-]*(?:\.[\w-]+|\[(?:\d+|\*)\])+")
_STEP = re.compile(r"""(\.\.)|\.?([\w*-]+)|\[(\d+|\*)\]|\[['"](.*?)['"]\]""")
_ANY_DEPTH = ".."
_SPACED = re.compile(r'("(?:[^"\\]|\\.)*+")|([:,]) ')


class Ignore:
    """Rules, told apart by their form: a JSON path (`$.meta.id`), a name (`request_id`), else a pattern."""

    def __init__(self, rules: Iterable[str | re.Pattern[str]] = ()) -> None:
        self.names: set[str] = set()
        self.paths: list[list[str]] = []
        self.patterns: list[re.Pattern[str]] = []
        for rule in rules:
            if isinstance(rule, re.Pattern):
                self.patterns.append(rule)
            elif rule.startswith(("$.", "$[")):
                self.paths.append(_steps(rule[1:]))
            elif _NAME.fullmatch(rule):
                self.names.add(rule.lstrip("-"))
                self.paths.append([_ANY_DEPTH, rule])
            elif _DOTTED.fullmatch(rule):
                self.names.add(rule)
                self.paths.append(_steps(rule))
            else:
                self.patterns.append(compile_pattern(rule))

    def __bool__(self) -> bool:
        return bool(self.paths or self.patterns)

    def with_keys(self, keys: Sequence[str]) -> "Ignore":
        """These rules, and some top-level JSON keys as well."""
        if not keys:
            return self
        wider = copy.copy(self)
        wider.paths = [*self.paths, *([key] for key in keys if key not in ("*", _ANY_DEPTH))]
        return wider

    def text(self, text: str) -> str:
        """Text without its ignored parts."""
        if self.paths and text.lstrip().startswith(("{", "[")):
            text = self._json(text) or "\n".join(self._json(line) or line for line in text.split("\n"))
        return self.cut(text)

    def cut(self, text: str) -> str:
        """Text without what the patterns match."""
        for pattern in self.patterns:
            text = pattern.sub("", text)
        return text

    def json(self, value: object) -> str:
        """A parsed JSON value as canonical text, without its ignored parts."""
        self.drop(value)
        if not self.patterns:
            return json.dumps(value, ensure_ascii=False, sort_keys=True)
        # A pattern may be written for a text as it reads, or for JSON with or without its spaces.
        spaced = self.cut(json.dumps(map_text(value, self.cut), ensure_ascii=False, sort_keys=True))
        return self.cut(_SPACED.sub(lambda found: found[1] or found[2], spaced))

    def data(self, data: bytes) -> bytes:
        """Bytes without their ignored parts."""
        return to_bytes(self.text(to_text(data))) if self else data

    def arguments(self, arguments: Sequence[str]) -> list[str]:
        """A command's arguments without the ignored flags and parts."""
        kept: list[str] = []
        rest = list(reversed(arguments))
        while rest:
            argument = rest.pop()
            name, equals, _ = argument.partition("=")
            if (equals or name.startswith("-")) and name.lstrip("-") in self.names:
                if not equals and rest and not rest[-1].startswith("-"):
                    rest.pop()
            elif rest and self._spans_both(argument, rest[-1]):
                rest.pop()
            elif (left := self.text(argument)) or not argument:
                kept.append(left)
        return kept

    def drop(self, value: object) -> None:
        """Remove the ignored paths from a parsed JSON value, in place."""
        for path in self.paths:
            _drop(value, path)

    def _spans_both(self, flag: str, value: str) -> bool:
        # `--since \S+` names two arguments, but `--since=.*` must not swallow the one after it.
        return any(p.fullmatch(f"{flag} {value}") and not p.search(flag) for p in self.patterns)

    def _json(self, text: str) -> str | None:
        try:
            value = json.loads(text)
            self.drop(value)
            return json.dumps(value, sort_keys=True)
        except (ValueError, RecursionError):
            return None


def _steps(path: str) -> list[str]:
    steps: list[str] = []
    position = 0
    while step := _STEP.match(path, position):
        steps.append(step[step.lastindex or 0])
        position = step.end()
    if position < len(path) or steps[-1] == _ANY_DEPTH:
        raise ValueError(f"{'$' + path!r} is not a JSON path; write one like $.messages[*].id or $..id")
    return steps


def _drop(value: object, path: Sequence[str]) -> None:
    if not isinstance(value, dict | list):
        return
    parent = cast(Any, value)
    places: list[str | int] = list(parent) if isinstance(value, dict) else list(range(len(parent)))
    if path[0] == _ANY_DEPTH:
        for place in places:
            _drop(parent[place], path)
        _drop(parent, path[1:])
        return
    for place in reversed(places):
        if path[0] in ("*", str(place)):
            if len(path) > 1:
                _drop(parent[place], path[1:])
            else:
                del parent[place]
