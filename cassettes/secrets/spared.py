"""Apply the `not_secret` setting, which names values that are wrongly taken for secrets."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import unquote_to_bytes

from .._base import json_paths
from .._base.text import compile_pattern, to_bytes
from .._base.trees import texts_in

_NAME = re.compile(r"[\w*-]+(?:\.[\w-]+)*")
# The value after a name: in JSON, YAML or a header, after a flag, in a form or a cookie, or in XML.
_VALUE = (
    rb"""(?:\\?["']?[ \t]*+[:=][ \t]*+| )(?:\\?"((?:[^"\\\n]|\\[^"\n])++)|'([^'\n]++)|([^\s"'&;,<>]++))"""
    rb"|(?: [^<>]{0,500}+)?>\s*+(?:<!\[CDATA\[)?([^<\]\s]++)"
)
# What is sent as one of these is a secret, even if a harmless field has the same value.
_CREDENTIAL = re.compile(r"(?i)authorization|pass")


class Spared:
    """The entries of `not_secret`, and the values that they have named so far."""

    def __init__(self, entries: Iterable[str] = ()) -> None:
        """Raises `ValueError` or `re.error` for a bad entry."""
        #: The names that the values which were left alone would have had.
        self.used: set[str] = set()
        self._last_learned = b""
        self._names: list[str] = []
        self._paths: list[list[str]] = []
        self._patterns: list[re.Pattern[bytes]] = []
        self._values: set[bytes] = set()  # Named by a pattern, or as they are.
        self._field_values: set[bytes] = set()
        for entry in entries:
            if entry.startswith(("$.", "$[")):
                self._paths.append(json_paths.parse(entry))
            elif _NAME.fullmatch(entry) and entry.strip("*-"):
                self._names.append(entry.lstrip("-").lower())
                self._values.add(to_bytes(entry))
                if "." in entry and "*" not in entry:
                    self._paths.append(json_paths.parse(f"$.{entry}"))
            elif (pattern := compile_pattern(to_bytes(entry))).fullmatch(b""):
                raise ValueError(f"{entry!r} matches any value, so no secret would be redacted; narrow it")
            else:
                self._patterns.append(pattern)

    def __bool__(self) -> bool:
        return bool(self._names or self._paths or self._patterns)

    def learn_data(self, data: bytes) -> None:
        """Note the values in some data that an entry names, because they may come back under other names."""
        if not self or data is self._last_learned:
            return
        self._last_learned = data
        for pattern in self._patterns:
            self._values.update(match[0] for match in pattern.finditer(data))
        lowered = data.lower()
        for name in self._names:
            if to_bytes(name.partition("*")[0]) not in lowered:
                continue
            spelt = re.escape(to_bytes(name)).replace(rb"\*", rb"[\w-]{0,60}")
            for match in re.finditer(rb"(?i)(?<![\w-])-{0,2}%s(?=%s)" % (spelt, _VALUE), data):
                self._field_values.add(match[match.lastindex or 0])
        for document in _json_in(data) if self._paths else ():
            for path in self._paths:
                for parent, key in json_paths.places(document, path):
                    for text in texts_in(parent[key]):
                        self._field_values |= {to_bytes(text), json.dumps(text)[1:-1].encode()}

    def has_variable(self, name: str, value: bytes) -> bool:
        """Whether a variable's value is to be left alone, which it then is wherever it turns up."""
        if is_spared := self.has(name, value):
            self._values.add(value)
        return is_spared

    def has(self, name: str, value: bytes) -> bool:
        """Whether a value with some name is to be left alone. What `secrets` matched never is."""
        if is_spared := bool(self) and name != "pattern" and self._is_named(name, value):
            self.used.add(re.sub(r"[^\w.-]", "_", name, flags=re.ASCII))
        return is_spared

    def _is_named(self, name: str, value: bytes) -> bool:
        spellings = {value, unquote_to_bytes(value), value.replace(b"\\/", b"/")}
        if _is_among(name, tuple(self._names)) or spellings & self._values:
            return True
        if any(pattern.fullmatch(each) for pattern in self._patterns for each in spellings):
            return True
        return bool(spellings & self._field_values) and not _CREDENTIAL.search(name)


@lru_cache(maxsize=1024)
def _is_among(name: str, entries: tuple[str, ...]) -> bool:
    names = (name.lower(), name.lower().removeprefix("cookie."))
    return any(fnmatchcase(each, entry) for each in names for entry in entries)


def _json_in(data: bytes) -> Iterator[object]:
    """Yield the data as JSON, or else each line or server-sent event that is JSON."""
    with suppress(ValueError, RecursionError):
        yield json.loads(data, parse_int=str)
        return
    for line in re.finditer(rb"(?m)^(?:data: ?)?([{\[].*)", data):
        with suppress(ValueError, RecursionError):
            yield json.loads(line[1], parse_int=str)
