"""Replace this machine's paths with placeholders, and restore them on the machine that reads."""

import os
import re
import stat
import sys
import tempfile
from functools import cached_property
from pathlib import Path

from .._base.runtime import pytest_session
from .._base.text import to_bytes, to_text
from .lengths import can_change_length
from .placeholders import Edit, apply

_PLACEHOLDER = re.compile(rb"<(?:path:(\w+)|literal:)>")
_IN_PATH = rb"[\w./~\x80-\xff-]"
# A path may follow a separator, file://, a colour code, a JSON escape or a flag such as -I.
_MAY_PRECEDE = re.compile(rb"(?:(?<!%s)|://|\x1b\[[\d;]*[mK]|\\[nrt]|(?<![^\s\0])-[A-Za-z])\Z" % _IN_PATH)
SEGMENT_END = rb"(?![\w\x80-\xff-]|\.\w)"
_ENDS_SEGMENT = re.compile(SEGMENT_END)
RANDOM_NAME = rb"[a-z0-9_]{8}"
#: A whole name that `tempfile` may have made, or the `mkdtemp` of C and Node.
TEMPORARY_NAME = rb"(?:[\w.-]*%s[\w.-]*|[\w.-]*[A-Za-z0-9]{6}(?![\w-]|\.\w))" % RANDOM_NAME


def starts_path(data: bytes, position: int) -> bool:
    """Whether a path that is found at `position` starts there, and is not the tail of a longer one."""
    return bool(_MAY_PRECEDE.search(data, max(0, position - 16), position))


class MachinePaths:
    """The project, home and temporary folders, and the interpreter."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._home = os.environ.get("HOME")  # A test may change it while its tape is open.

    @cached_property
    def paths(self) -> dict[bytes, bytes]:
        """The path on this machine for each placeholder name."""
        temporary = tempfile.gettempdir()
        paths = {
            b"python": sys.executable,
            b"tmp": temporary,
            b"project": str(self._root),
            b"home": self._home or os.path.expanduser("~"),
            b"pytest": pytest_session.base_temp() or f"{temporary}/pytest-of-unknown/pytest-0",
        }
        return {name: to_bytes(path.rstrip("/")) for name, path in paths.items()}

    @cached_property
    def _longest_first(self) -> list[tuple[bytes, bytes]]:
        pairs = list(self.paths.items())
        pairs += [(name, os.path.realpath(path)) for name, path in pairs if path and name != b"python"]
        usable = [(name, path) for name, path in dict.fromkeys(pairs) if b"/" in path and len(path) > 1]
        return sorted(usable, key=lambda pair: -len(pair[1]))

    def hide(self, data: bytes, depth: int) -> list[Edit]:
        """Return edits that replace machine paths of at least `depth` segments with placeholders."""
        edits: dict[int, Edit] = {}
        for name, path in self._longest_first:
            start = data.find(path) if path.count(b"/") >= depth else -1
            while start >= 0:
                end = start + len(path)
                if start not in edits and _ENDS_SEGMENT.match(data, end) and starts_path(data, start):
                    edits[start] = Edit(start, end, b"<path:%s>" % name)
                start = data.find(path, end)
        return list(edits.values()) if edits and can_change_length(data) else []

    def restore(self, data: bytes) -> list[Edit]:
        """Return edits that replace placeholders with this machine's paths, and undo escapes."""
        return [
            Edit(match.start(), match.end(), self.paths.get(match[1], match[0]) if match[1] else b"<")
            for match in _PLACEHOLDER.finditer(data)
        ]

    def restore_text(self, text: str) -> str:
        """Replace the path placeholders in text with this machine's paths."""
        if "<" not in text:
            return text
        data = to_bytes(text)
        return to_text(apply(data, self.restore(data)))

    def made_by_tempfile(self, data: bytes) -> list[str]:
        """List the paths in `data` that look like `tempfile` made them: private, with a random name."""
        pattern = re.escape(self.paths[b"tmp"]) + rb"/(?!pytest-of-)" + TEMPORARY_NAME
        paths: list[str] = []
        for path in dict.fromkeys(re.findall(pattern, data)):
            try:
                mode = os.lstat(path).st_mode
            except OSError:
                continue
            if stat.S_IMODE(mode) == (0o700 if stat.S_ISDIR(mode) else 0o600):
                paths.append(to_text(path))
        return paths
