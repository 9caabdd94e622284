"""Apply the `ignore` option, which removes parts of a request before matching."""

import copy
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from .._base import json_paths
from .._base.json_paths import ANY_DEPTH
from .._base.text import compile_pattern, to_bytes, to_text
from .._base.trees import map_text

_NAME = re.compile(r"-{0,2}[A-Za-z_][\w-]*")
_DOTTED = re.compile(r"[A-Za-z_][\w-]*(?:\.[\w-]+|\[(?:\d+|\*)\])+")
_STRING_OR_SPACED_SEPARATOR = re.compile(r'("(?:[^"\\]|\\.)*+")|([:,]) ')


class Ignore:
    """A set of ignore rules. Each is a JSON path (`$.meta.id`), a name (`request_id`) or a regex."""

    def __init__(self, rules: Iterable[str | re.Pattern[str]] = ()) -> None:
        self.names: set[str] = set()
        self.paths: list[list[str]] = []
        self.patterns: list[re.Pattern[str]] = []
        #: A URL's port is skipped.
        self.port = False
        #: Top-level JSON keys that count as another.
        self._synonyms: dict[str, str] = {}
        self._sorts_keys = True
        for rule in rules:
            if isinstance(rule, re.Pattern):
                self.patterns.append(rule)
            elif rule == "port":
                self.port = True
            elif rule.startswith(("$.", "$[")):
                self.paths.append(json_paths.parse(rule))
            elif _NAME.fullmatch(rule):
                self.names.add(rule.lstrip("-"))
                self.paths.append([ANY_DEPTH, rule])
            elif _DOTTED.fullmatch(rule):
                self.names.add(rule)
                self.paths.append(json_paths.parse(f"$.{rule}"))
            else:
                self.patterns.append(compile_pattern(rule))

    def __bool__(self) -> bool:
        return bool(self.paths or self.patterns or self.port or self._synonyms or not self._sorts_keys)

    def has_header(self, name: str) -> bool:
        """Whether a header or a cookie is named, in any letter case."""
        return any(name.lower() == rule.lower() for rule in self.names)

    def has_field(self, name: str) -> bool:
        """Whether a query key or a form's field is named. One called `port` is named by a JSON path."""
        if name == "port" and ([name] in self.paths or [ANY_DEPTH, name] in self.paths):
            return True
        return name in self.names

    def with_keys(self, keys: Sequence[str]) -> "Ignore":
        """Return these rules, extended to ignore some top-level JSON keys. `a=b` lets `a` count as `b`."""
        if not keys:
            return self
        extended = copy.copy(self)
        extended.paths = [*self.paths, *([key] for key in keys if key not in ("*", ANY_DEPTH))]
        extended._synonyms = dict(key.split("=", 1) for key in keys if "=" in key)
        return extended

    def in_sent_order(self) -> "Ignore":
        """Return these rules, but leaving the keys of a JSON object in their order."""
        changed = copy.copy(self)
        changed._sorts_keys = False
        return changed

    def text(self, text: str) -> str:
        """Remove the ignored parts from text, which may be JSON or JSON Lines."""
        if self.paths and text.lstrip().startswith(("{", "[")):
            text = self._clean_json(text) or "\n".join(
                self._clean_json(line) or line for line in text.split("\n")
            )
        return self.cut(text)

    def cut(self, text: str) -> str:
        """Remove whatever the regexes match."""
        for pattern in self.patterns:
            text = pattern.sub("", text)
        return text

    def json(self, value: object) -> str:
        """Serialize a parsed JSON value canonically, without its ignored parts."""
        self.drop(value)
        if not self.patterns:
            return json.dumps(value, ensure_ascii=False, sort_keys=self._sorts_keys)
        # A regex may target a decoded string, spaced JSON or compact JSON, so it is applied to each.
        spaced = self.cut(
            json.dumps(map_text(value, self.cut), ensure_ascii=False, sort_keys=self._sorts_keys)
        )
        return self.cut(_STRING_OR_SPACED_SEPARATOR.sub(lambda match: match[1] or match[2], spaced))

    def data(self, data: bytes) -> bytes:
        """Remove the ignored parts from bytes."""
        return to_bytes(self.text(to_text(data))) if self else data

    def arguments(self, arguments: Sequence[str]) -> list[str]:
        """Remove the ignored flags, their values and other ignored parts from a command's arguments."""
        kept: list[str] = []
        rest = list(reversed(arguments))
        while rest:
            argument = rest.pop()
            name, equals, _ = argument.partition("=")
            is_named = name.lstrip("-") in self.names or (self.port and name.lstrip("-") == "port")
            if (equals or name.startswith("-")) and is_named:
                if not equals and rest and not rest[-1].startswith("-"):
                    rest.pop()
            elif rest and self._matches_pair(argument, rest[-1]):
                rest.pop()
            elif (remainder := self.text(argument)) or not argument:
                kept.append(remainder)
        return kept

    def drop(self, value: object) -> None:
        """Remove the ignored paths from a parsed JSON value, in place."""
        fields: Any = value
        for name, other in self._synonyms.items():
            if value.__class__ is dict and name in fields and other not in fields:
                fields[other] = fields.pop(name)
        for path in self.paths:
            for parent, key in json_paths.places(value, path):
                del parent[key]

    def _matches_pair(self, flag: str, value: str) -> bool:
        # `--since \S+` names two arguments, but `--since=.*` must not swallow the one after it.
        return any(p.fullmatch(f"{flag} {value}") and not p.search(flag) for p in self.patterns)

    def _clean_json(self, text: str) -> str | None:
        try:
            value = json.loads(text)
            self.drop(value)
            return json.dumps(value, sort_keys=True)
        except (ValueError, RecursionError):
            return None
