"""Find the temporary paths in a recording, and tell which of this run's paths each may stand for."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from ...cassettes._base.runtime import pytest_session
from ...cassettes._base.text import to_bytes
from ...cassettes.redaction.machine_paths import RANDOM_NAME, SEGMENT_END, MachinePaths, starts_path
from .templates import Pairs, Wildcard

_DIGITS = b"0123456789"
_RANDOM_LENGTH = 8
_C_RANDOM_LENGTH = 6  # At the end of what `mkdtemp` makes in C and Node.
_LONGEST_REMEMBERED = 300


class TemporaryPaths:
    """Knows the folders of `tempfile` and pytest, on this machine and in this run."""

    def __init__(self, machine_paths: MachinePaths) -> None:
        self._machine_paths = machine_paths
        #: The recorded paths that `tempfile` made. Their names may have any prefix.
        self.made_by_tempfile: set[bytes] = set()
        self._searched: dict[tuple[bytes, int], dict[int, Wildcard]] = {}

    @cached_property
    def _root(self) -> bytes:
        local = self._machine_paths.paths[b"tmp"]
        roots = {local, os.path.realpath(local), b"/tmp"}
        return b"(?:%s)" % b"|".join(map(re.escape, sorted(roots, key=len, reverse=True)))

    @cached_property
    def _session(self) -> bytes:
        local = re.escape(self._machine_paths.paths[b"pytest"]) + SEGMENT_END
        # Atomic, or the folder of an xdist worker would pass for a numbered folder.
        return rb"(?>(?:%s|%s/pytest-of-[^/\s]+/pytest-\d+)(?:/popen-gw\d+)?)" % (local, self._root)

    @cached_property
    def start(self) -> re.Pattern[bytes]:
        """Matches the beginning of any temporary path."""
        return re.compile(self._root + b"|" + re.escape(self._machine_paths.paths[b"pytest"]))

    @cached_property
    def _named(self) -> re.Pattern[bytes]:
        return re.compile(self._root + rb"/[\w.-]*[\w-]")

    @cached_property
    def _random(self) -> re.Pattern[bytes]:
        return re.compile(self._root + b"/tmp" + RANDOM_NAME)

    @cached_property
    def _numbered(self) -> re.Pattern[bytes]:
        return re.compile(self._session + rb"/[\w.\x80-\xff-]*\d" + SEGMENT_END)

    @cached_property
    def _shared(self) -> re.Pattern[bytes]:
        # Code may spell out /tmp, on a machine whose temporary folder is another.
        root = b"|" + self._root if b"|" in self._root else b""
        return re.compile(b"(?:%s%s)%s" % (self._session, root, SEGMENT_END))

    def is_shared(self, path: bytes) -> bool:
        """Whether a path is a folder that holds the temporary ones, so that it can have several names."""
        return bool(self._shared.fullmatch(path))

    def wildcards(self, text: bytes, made: Mapping[int, str | None] | None = None) -> dict[int, Wildcard]:
        """Return the wildcard of each temporary path by position. `made` has the sorts of made values."""
        if made or len(text) > _LONGEST_REMEMBERED:
            return self._search(text, made)
        key = text, len(self.made_by_tempfile)  # Most calls of a test have the same folder and variables.
        if key not in self._searched:
            self._searched[key] = self._search(text, None)
        return dict(self._searched[key])

    def _search(self, text: bytes, made: Mapping[int, str | None] | None) -> dict[int, Wildcard]:
        found: dict[int, Wildcard] = {}
        for start in self._starts(text):
            wildcard = self._wildcard_at(text, start)
            if wildcard and made:
                within = {made.get(at) for at in range(start, start + len(wildcard.text))}
                # A random name may happen to end in a digit, or to look like one of tempfile's.
                if within & {"id", "token", "word"} or (
                    "name" in within and wildcard.pattern is self._numbered
                ):
                    shared = self._shared.match(text, start)
                    wildcard = shared and Wildcard(shared[0], shared.re)
            if wildcard and not self._is_project(text, start, wildcard.text):
                found[start] = wildcard
        return found

    def in_call(self, text: bytes) -> Iterator[bytes]:
        """Yield whatever may be a temporary path of this run."""
        for start in self._starts(text):
            matches = (pattern.match(text, start) for pattern in (self._named, self._random, self._numbered))
            yield from (match[0] for match in matches if match)

    def numbered(self, text: bytes) -> dict[int, bytes]:
        """Return the folders that `tmp_path` and `tmp_path_factory` made, by position."""
        found = self.wildcards(text).items()
        return {start: wildcard.text for start, wildcard in found if wildcard.pattern is self._numbered}

    def latest(self, stem: bytes) -> bytes | None:
        """Return the folder that pytest last made in this run under a name, if it made one."""
        base = self._machine_paths.paths[b"pytest"]
        try:
            return b"%s/%s" % (base, os.path.basename(os.readlink(b"%s/%scurrent" % (base, stem))))
        except OSError:
            return None

    def in_this_run(self, folder: bytes) -> bytes:
        """Return this run's name for a numbered folder that only an output names."""
        own = to_bytes(pytest_session.tmp_path_stem())
        tmp_path = self.latest(own) if own else None
        if tmp_path and stem_of(folder) == own.rstrip(_DIGITS):
            return tmp_path
        if stem_of(folder).startswith(b"test") and tmp_path:  # Another test recorded it.
            return tmp_path
        return folder if os.path.exists(folder) else self.latest(stem_of(folder)) or folder

    def _starts(self, text: bytes) -> Iterator[int]:
        return (found.start() for found in self.start.finditer(text) if starts_path(text, found.start()))

    def _wildcard_at(self, text: bytes, start: int) -> Wildcard | None:
        if (found := self._named.match(text, start)) and found[0] in self.made_by_tempfile:
            return Wildcard(found[0], self._named, accepts=_differ_in_random_part)
        if found := self._numbered.match(text, start):
            return Wildcard(found[0], self._numbered, accepts=_differ_in_number)
        found = self._random.match(text, start) or self._shared.match(text, start)
        return Wildcard(found[0], found.re) if found else None

    def _is_project(self, text: bytes, start: int, path: bytes) -> bool:
        project = self._machine_paths.paths[b"project"]
        return len(project) >= len(path) and text.startswith(project, start)


def stem_of(folder: bytes) -> bytes:
    """Return a folder's name without the number at its end."""
    return os.path.basename(folder).rstrip(_DIGITS)


def _differ_in_number(recorded: bytes, asked: bytes) -> bool:
    """Whether two folders have one stem. Any `tmp_path` is like any other, since tests share cassettes."""
    old, new = stem_of(recorded), stem_of(asked)
    return old == new or (old.startswith(b"test") and new.startswith(b"test"))


def _differ_in_random_part(recorded: bytes, asked: bytes) -> bool:
    old, new = os.path.basename(recorded), os.path.basename(asked)
    if len(old) != len(new):
        return False
    changed = [at for at in range(len(old)) if old[at] != new[at]]
    if not changed:
        return True
    part = slice(changed[0], changed[-1] + 1)
    if part.start >= len(old) - _C_RANDOM_LENGTH and (old[part] + new[part]).isalnum():
        return True
    return len(old[part]) <= _RANDOM_LENGTH and bool(re.fullmatch(rb"[a-z0-9_]+", old[part] + new[part]))


class Twins:
    """Pairs the temporary paths of one recorded run with this run's, one to one."""

    def __init__(self, *, repeat: bool) -> None:
        """With `repeat`, a recording plays again, so its paths may stand for ones that are new."""
        self._repeat = repeat
        self._asked: dict[bytes, bytes] = {}
        self._recorded: dict[bytes, bytes] = {}

    def agree(self, pairs: Pairs) -> bool:
        """Whether some pairs are one to one, among themselves and with those so far."""
        asked = dict(pairs)
        if len(set(pairs)) != len(asked) or len(set(asked.values())) != len(asked):
            return False
        return all(
            self._recorded.get(new, old) == old and (self._repeat or self._asked.get(old, new) == new)
            for old, new in pairs
        )

    def add(self, pairs: Pairs) -> None:
        """Remember some pairs."""
        for old, new in pairs:
            self._asked[old], self._recorded[new] = new, old
