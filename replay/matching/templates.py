"""Match recorded text that has wildcards: secrets and temporary paths, which differ from run to run."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from ...cassettes._base.text import to_bytes
from ...cassettes.model import Event, Interaction
from ...cassettes.redaction import placeholders
from ...cassettes.redaction.machine_paths import (
    RANDOM_NAME,
    SEGMENT_END,
    MachinePaths,
    can_change_length,
    starts_path,
)
from ...cassettes.secrets import PRIVATE_KEY

#: Maps each wildcard's recorded text to the text that it matched in this run.
Bindings = dict[bytes, bytes]


class _Wildcard(NamedTuple):
    text: bytes
    #: What the wildcard may match. For a secret, this is the longest possible match.
    pattern: re.Pattern[bytes]
    #: For a secret, the value that its variable has here, if any.
    value: bytes | None


class Template:
    """Alternating fixed text and wildcards. Matching never backtracks, so no cassette makes it slow."""

    def __init__(self, fixed: list[bytes], wildcards: list[_Wildcard]) -> None:
        self._fixed = fixed
        self._wildcards = wildcards

    def match(self, text: bytes) -> Bindings | None:
        """Return the wildcard bindings, or None if the text does not match."""
        if not text.startswith(self._fixed[0]):
            return None
        bindings: Bindings = {}
        position = len(self._fixed[0])
        for number, wildcard in enumerate(self._wildcards, 1):
            after, last = self._fixed[number], number == len(self._wildcards)
            end = _end_of(wildcard, text, position, after, last=last)
            if end < position or not text.startswith(after, end):
                return None
            bindings.setdefault(wildcard.text, text[position:end])
            position = end + len(after)
        return bindings if position == len(text) else None


def _end_of(wildcard: _Wildcard, text: bytes, start: int, after: bytes, *, last: bool) -> int:
    """Return where a wildcard's match from `start` ends, or -1. `after` is the fixed text that follows."""
    found = wildcard.pattern.match(text, start)
    limit = found.end() if found else -1
    if not wildcard.text.startswith(b"<secret:"):
        return limit
    if wildcard.value and text.startswith(wildcard.value + after, start):
        return start + len(wildcard.value)
    if last:
        end = len(text) - len(after)
        return end if end <= limit else -1
    return text.find(after, start, limit + len(after)) if after else limit


def _secret_pattern(before: bytes, after: bytes) -> bytes:
    """Return a pattern that keeps a secret within its field, so that it cannot hide other changes."""
    if after in (b"", b"\0") and before[-1:] in (b"", b"\0"):
        return rb"[^\0]*"
    if after in (b'"', b"'") and before.endswith(after):
        return rb"(?:[^%s\\\n\0]|\\.)*+" % after
    if re.search(rb"[?&][\w-]+=\Z", before):
        return rb"[^\s&#\"'\0]*"
    if after in (b"", b"\0", b"\n", b"\r") and re.search(rb"(?:\A|[\0\n])[\w-]*(?:=|: (?:\w+ )?)?\Z", before):
        return rb"[^\r\n\0]*"
    return rb"[^\s\"'\\\0]*"


class Wildcards:
    """Finds the wildcards in recordings, and remembers what they matched in this run."""

    def __init__(self, machine_paths: MachinePaths) -> None:
        self._machine_paths = machine_paths
        self._bindings: Bindings = {}

    @cached_property
    def _temporary_root(self) -> bytes:
        local = self._machine_paths.paths[b"tmp"]
        roots = {local, os.path.realpath(local), b"/tmp"}
        return b"(?:%s)" % b"|".join(map(re.escape, sorted(roots, key=len, reverse=True)))

    @cached_property
    def _pytest_session(self) -> bytes:
        local = re.escape(self._machine_paths.paths[b"pytest"])
        return rb"(?:%s|%s/pytest-of-[^/\s]+/pytest-\d+(?:/popen-gw\d+)?)" % (local, self._temporary_root)

    @cached_property
    def _temporary_patterns(self) -> list[bytes]:
        root, session = self._temporary_root, self._pytest_session
        in_pytest = [session + rb"/test\w*\d" + SEGMENT_END, session + SEGMENT_END]
        patterns = [*in_pytest, root + b"/tmp" + RANDOM_NAME]
        # Code may spell out /tmp, on a machine whose temporary folder is another.
        return [*patterns, root + SEGMENT_END] if b"|" in root else patterns

    def template(self, text: bytes, recording: Interaction) -> Template | None:
        """Return the template for part of a recording, or None if that part has no wildcards."""
        found: dict[int, _Wildcard] = {}
        if "path:tmp" in recording.redacted or "path:pytest" in recording.redacted:
            found = self._temporary_paths(text, recording.request.temporary)
        for at, wildcard in _secret_wildcards(text).items():
            if wildcard.text[1:-1].decode() in recording.redacted:
                found[at] = wildcard
        return _template(text, found) if found else None

    def match(self, recorded: str | None, asked: str | None, recording: Interaction) -> Bindings | None:
        """Return the bindings if a call's value agrees with a recording's, else None."""
        if recorded == asked:
            return {}
        if recorded is None or asked is None:
            return None
        template = self.template(to_bytes(recorded), recording)
        return template.match(to_bytes(asked)) if template else None

    def _temporary_paths(self, text: bytes, made_by_tempfile: Iterable[str]) -> dict[int, _Wildcard]:
        project = self._machine_paths.paths[b"project"]
        found: dict[int, _Wildcard] = {}
        named = [_random_name_pattern(to_bytes(path)) for path in made_by_tempfile]
        # What tmp_path_factory makes keeps its name, and its number depends on the tests that ran before.
        made = re.findall(self._pytest_session + rb"/(?!test)([\w.-]*?)\d+" + SEGMENT_END, text)
        named += (self._pytest_session + b"/%s\\d+%s" % (re.escape(name), SEGMENT_END) for name in made)
        for pattern in map(re.compile, (*named, *self._temporary_patterns)):
            for match in pattern.finditer(text):
                in_project = len(project) >= len(match[0]) and text.startswith(project, match.start())
                if starts_path(text, match.start()) and not in_project:
                    found.setdefault(match.start(), _Wildcard(match[0], pattern, None))
        return found

    def count_new_bindings(self, bindings: Bindings) -> int:
        """Count the bindings that are new to this run. Of matching recordings, the lowest count wins."""
        earlier = self._bindings
        return sum(new not in (old, earlier.get(old), _env_value(old)) for old, new in bindings.items())

    @property
    def has_bindings(self) -> bool:
        """Whether any wildcard has been bound in this run."""
        return bool(self._bindings)

    def bind(self, bindings: Bindings) -> None:
        """Remember bindings, for the output of this recording and later ones."""
        self._bindings |= bindings

    def substitute(self, data: bytes, more: Mapping[bytes, bytes] | None = None) -> bytes:
        """Apply this run's bindings, and those in `more`, to one piece of output."""
        return placeholders.apply(data, _edits(data, self._output_bindings() | dict(more or {})))

    def _output_bindings(self) -> Bindings:
        project = self._machine_paths.paths[b"project"] or b"\0"  # a path inside it is not a temporary one
        return {project: project, **self._bindings}

    def substitute_events(self, events: Sequence[Event], channels: Iterable[str]) -> Sequence[Event]:
        """Apply this run's paths, and the secrets that the caller sent, to output events."""
        bindings = self._output_bindings()
        return placeholders.rewrite(events, channels, lambda data: _edits(data, bindings))


def matches_ignoring_secrets(recorded: bytes, asked: bytes) -> bool:
    """Whether two texts are equal, treating the secrets in `recorded` as wildcards."""
    template = _template(recorded, _secret_wildcards(recorded))
    return recorded == asked or bool(template and template.match(asked) is not None)


def _secret_wildcards(text: bytes) -> dict[int, _Wildcard]:
    found: dict[int, _Wildcard] = {}
    for match in placeholders.SECRET.finditer(text):
        start, end = match.span()
        pattern = PRIVATE_KEY + b"|" + _secret_pattern(text[max(0, start - 80) : start], text[end : end + 1])
        found[start] = _Wildcard(match[0], re.compile(pattern), _env_value(match[0]))
    return found


def _template(text: bytes, found: dict[int, _Wildcard]) -> Template | None:
    fixed: list[bytes] = []
    wildcards: list[_Wildcard] = []
    position = 0
    for start, wildcard in sorted(found.items()):
        if start >= position:
            fixed.append(text[position:start])
            wildcards.append(wildcard)
            position = start + len(wildcard.text)
    return Template([*fixed, text[position:]], wildcards) if wildcards else None


def _env_value(placeholder: bytes) -> bytes | None:
    found = placeholders.SECRET.fullmatch(placeholder)
    value = os.environ.get(found[1].decode()) if found else None
    return to_bytes(value) if value else None


def _random_name_pattern(path: bytes) -> bytes:
    folder, _, name = path.rpartition(b"/")
    starts = [found.start() for found in re.finditer(b"(?=%s)" % RANDOM_NAME, name[:255])]
    patterns = (re.escape(name[:start]) + RANDOM_NAME + re.escape(name[start + 8 :]) for start in starts)
    return b"%s/(?:%s)%s" % (re.escape(folder), b"|".join(patterns) or re.escape(name), SEGMENT_END)


def _edits(data: bytes, bindings: Mapping[bytes, bytes]) -> list[placeholders.Edit]:
    present = sorted((old for old in bindings if old in data), key=len, reverse=True)
    if all(bindings[old] == old for old in present):
        return []
    free = can_change_length(data)
    patterns = (re.escape(old) + (b"" if old.startswith(b"<") else rb"(?![\w-])") for old in present)
    return [
        placeholders.Edit(*found.span(), bindings[found[0]])
        for found in re.finditer(b"|".join(patterns), data)
        if found[0].startswith(b"<") or (free and starts_path(data, found.start()))
    ]
