"""Recorded text with holes in it: secrets and temporary paths, which differ from run to run."""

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
    has_free_length,
    starts_path,
)
from ...cassettes.secrets import PRIVATE_KEY

#: What stood in each hole this time, by what stands there in the recording.
Bindings = dict[bytes, bytes]


class _Hole(NamedTuple):
    text: bytes
    #: For a path, what must stand here. For a secret, how far it may reach.
    form: re.Pattern[bytes]
    #: For a secret, the value that its variable has here, if any.
    value: bytes | None


class Template:
    """Fixed text and holes in turn. Matching never backtracks, so a cassette cannot make it slow."""

    def __init__(self, fixed: list[bytes], wildcards: list[_Hole]) -> None:
        self._fixed = fixed
        self._holes = wildcards

    def match(self, text: bytes) -> Bindings | None:
        """What fills the holes, or None if the text differs elsewhere."""
        if not text.startswith(self._fixed[0]):
            return None
        bindings: Bindings = {}
        position = len(self._fixed[0])
        for number, hole in enumerate(self._holes, 1):
            after, last = self._fixed[number], number == len(self._holes)
            end = _end_of(hole, text, position, after, last=last)
            if end < position or not text.startswith(after, end):
                return None
            bindings.setdefault(hole.text, text[position:end])
            position = end + len(after)
        return bindings if position == len(text) else None


def _end_of(hole: _Hole, text: bytes, start: int, after: bytes, *, last: bool) -> int:
    reach = found.end() if (found := hole.form.match(text, start)) else -1
    if not hole.text.startswith(b"<secret:"):
        return reach
    if hole.value and text.startswith(hole.value + after, start):
        return start + len(hole.value)
    if last:
        end = len(text) - len(after)
        return end if end <= reach else -1
    return text.find(after, start, reach + len(after)) if after else reach


def _reach(before: bytes, after: bytes) -> bytes:
    """How far a secret may reach: to the end of its field, so that it cannot hide other changes."""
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
    """Finds the holes in recordings, and remembers how this run has filled them."""

    def __init__(self, places: MachinePaths) -> None:
        self._places = places
        self._filled: Bindings = {}

    @cached_property
    def _temporary_root(self) -> bytes:
        ours = self._places.paths[b"tmp"]
        roots = {ours, os.path.realpath(ours), b"/tmp"}
        return b"(?:%s)" % b"|".join(map(re.escape, sorted(roots, key=len, reverse=True)))

    @cached_property
    def _pytest_session(self) -> bytes:
        ours = re.escape(self._places.paths[b"pytest"])
        return rb"(?:%s|%s/pytest-of-[^/\s]+/pytest-\d+(?:/popen-gw\d+)?)" % (ours, self._temporary_root)

    @cached_property
    def _temporary_forms(self) -> list[bytes]:
        root, session = self._temporary_root, self._pytest_session
        forms = [session + rb"/test\w*\d" + SEGMENT_END, session + SEGMENT_END, root + b"/tmp" + RANDOM_NAME]
        # Code may spell out /tmp, on a machine whose temporary folder is another.
        return [*forms, root + SEGMENT_END] if b"|" in root else forms

    def template(self, text: bytes, recording: Interaction) -> Template | None:
        """The template for part of a recording, or None if that part has no holes."""
        found: dict[int, _Hole] = {}
        if "path:tmp" in recording.redacted or "path:pytest" in recording.redacted:
            found = self._temporary_paths(text, recording.request.temporary)
        found |= {
            at: hole
            for at, hole in _secret_holes(text).items()
            if hole.text[1:-1].decode() in recording.redacted
        }
        return _template(text, found) if found else None

    def _temporary_paths(self, text: bytes, made_by_tempfile: Iterable[str]) -> dict[int, _Hole]:
        project = self._places.paths[b"project"]
        found: dict[int, _Hole] = {}
        named = [_same_but_for_its_random_part(to_bytes(path)) for path in made_by_tempfile]
        # What tmp_path_factory makes keeps its name, and its number depends on the tests that ran before.
        made = re.findall(self._pytest_session + rb"/(?!test)([\w.-]*?)\d+" + SEGMENT_END, text)
        named += (self._pytest_session + b"/%s\\d+%s" % (re.escape(name), SEGMENT_END) for name in made)
        for form in map(re.compile, (*named, *self._temporary_forms)):
            for match in form.finditer(text):
                in_project = len(project) >= len(match[0]) and text.startswith(project, match.start())
                if starts_path(text, match.start()) and not in_project:
                    found.setdefault(match.start(), _Hole(match[0], form, None))
        return found

    def strangeness(self, bindings: Bindings) -> int:
        """How many holes are filled otherwise than so far, which decides between recordings that all fit."""
        return sum(new not in (old, self._filled.get(old), _value_here(old)) for old, new in bindings.items())

    @property
    def are_filled(self) -> bool:
        """Whether this run has filled any hole."""
        return bool(self._filled)

    def fill(self, bindings: Bindings) -> None:
        """Remember fillings, for this recording's output and later ones'."""
        self._filled |= bindings

    def filled(self, data: bytes, more: Mapping[bytes, bytes] | None = None) -> bytes:
        """One piece of output, with this run's fillings and some more."""
        return placeholders.apply(data, _edits(data, self._fillings() | dict(more or {})))

    def _fillings(self) -> Bindings:
        project = self._places.paths[b"project"] or b"\0"  # a path inside it is not a temporary one
        return {project: project, **self._filled}

    def filled_in(self, events: Sequence[Event], channels: Iterable[str]) -> Sequence[Event]:
        """Output with this run's paths in it, and with the secrets that the caller itself has sent."""
        bindings = self._fillings()
        return placeholders.rewrite(events, channels, lambda data: _edits(data, bindings))


def fits_but_for_secrets(recorded: bytes, asked: bytes) -> bool:
    """Whether two texts are the same, but for what stands in the place of the first's secrets."""
    template = _template(recorded, _secret_holes(recorded))
    return recorded == asked or bool(template and template.match(asked) is not None)


def _secret_holes(text: bytes) -> dict[int, _Hole]:
    found: dict[int, _Hole] = {}
    for match in placeholders.SECRET.finditer(text):
        reach = _reach(text[max(0, match.start() - 80) : match.start()], text[match.end() : match.end() + 1])
        found[match.start()] = _Hole(match[0], re.compile(PRIVATE_KEY + b"|" + reach), _value_here(match[0]))
    return found


def _template(text: bytes, found: dict[int, _Hole]) -> Template | None:
    fixed: list[bytes] = []
    wildcards: list[_Hole] = []
    position = 0
    for start, hole in sorted(found.items()):
        if start >= position:
            fixed.append(text[position:start])
            wildcards.append(hole)
            position = start + len(hole.text)
    return Template([*fixed, text[position:]], wildcards) if wildcards else None


def _value_here(placeholder: bytes) -> bytes | None:
    found = placeholders.SECRET.fullmatch(placeholder)
    value = found and os.environ.get(found[1].decode())
    return to_bytes(value) if value else None


def _same_but_for_its_random_part(path: bytes) -> bytes:
    folder, _, name = path.rpartition(b"/")
    starts = [found.start() for found in re.finditer(b"(?=%s)" % RANDOM_NAME, name[:255])]
    forms = (re.escape(name[:start]) + RANDOM_NAME + re.escape(name[start + 8 :]) for start in starts)
    return b"%s/(?:%s)%s" % (re.escape(folder), b"|".join(forms) or re.escape(name), SEGMENT_END)


def _edits(data: bytes, bindings: Mapping[bytes, bytes]) -> list[placeholders.Edit]:
    present = sorted((old for old in bindings if old in data), key=len, reverse=True)
    if all(bindings[old] == old for old in present):
        return []
    free = has_free_length(data)
    forms = (re.escape(old) + (b"" if old.startswith(b"<") else rb"(?![\w-])") for old in present)
    return [
        placeholders.Edit(*found.span(), bindings[found[0]])
        for found in re.finditer(b"|".join(forms), data)
        if found[0].startswith(b"<") or (free and starts_path(data, found.start()))
    ]
