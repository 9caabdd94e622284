"""Find the scratch folders in which a command may write: those that pytest, `tempfile` or Node made.

Recording and replay both ask here, so a cassette can name only a folder that the test's own calls lead to.
"""

import os
import re
import stat
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache

from ...cassettes._base.runtime import pytest_session, this_run
from ...cassettes._base.text import to_bytes, to_text
from ...cassettes.model import ProcessRequest
from ...cassettes.settings import Settings

_RANDOM = re.compile(r"[a-z0-9_]{8}|[A-Za-z0-9]{6}\Z")
_EACH_RANDOM = re.compile(rb"(?=([a-z0-9_]{8}))")
_REMEMBERED, _LATEST = 8, 200
_WORD = re.compile(r"[^\s\0'\"=;:&|<>()]{1,1000}")


def is_inside(path: str, folder: str) -> bool:
    """Whether a normalised path is a folder, or lies in it."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def random_names(names: Iterable[str]) -> tuple[str, ...]:
    """Return the parts of some file names that `tempfile` has drawn in this run, oldest first."""
    drawn = filter(this_run.names.__contains__, set(_EACH_RANDOM.findall(to_bytes("/".join(names)))))
    return tuple(map(to_text, sorted(drawn, key=this_run.names.__getitem__)))


@lru_cache(64)
def real_path(folder: str) -> str:
    """Resolve the links in a folder that lasts as long as the run, such as the project."""
    return os.path.realpath(folder)


def _upwards(path: str) -> Iterator[str]:
    while path.strip("/"):
        yield path
        path = os.path.dirname(path)


def _outermost(paths: Collection[str]) -> list[str]:
    """Leave out the paths that lie in another, and those that have become links."""
    outer = (path for path in paths if not any(each in paths for each in _upwards(os.path.dirname(path))))
    return sorted(path for path in outer if os.path.realpath(path) == path)


class Scratch:
    """The scratch folders of one tape, as real paths. One that `mkstemp` made is a file."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._base = pytest_session.base_temp()
        self._recent: dict[str, None] = {}
        self._own: dict[str, list[str]] = {}

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        parents = dict.fromkeys(filter(None, (self._base, tempfile.gettempdir())))
        spellings = (re.escape(each) for parent in parents for each in (parent, real_path(parent)))
        return re.compile(rf"({'|'.join(spellings)})/([\w.@+-]+)")

    def is_projects(self, path: str, root: str) -> bool:
        """Whether a path is of the project or its cassettes, which a test may keep in a scratch folder."""
        return any(is_inside(path, own) for own in self._own_in(root))

    def touches_project(self, path: str, root: str) -> bool:
        """Whether replacing or removing a path would change the project or its cassettes."""
        folders = self._own_in(root)
        return bool(folders) and any(is_inside(path, own) or is_inside(own, path) for own in folders)

    def _own_in(self, root: str) -> list[str]:
        if root not in self._own:
            own = (real_path(str(folder)) for folder in (self._settings.root, self._settings.dir))
            self._own[root] = [folder for folder in own if is_inside(folder, root)]
        return self._own[root]

    def working_folder(self, request: ProcessRequest) -> str:
        """Return a command's folder in full."""
        return os.path.normpath(os.path.join(self._settings.root, request.cwd or ""))

    def named_by(self, request: ProcessRequest, given: bytes | None) -> list[str]:
        """Return those in a command's folder, arguments, variables and input."""
        texts = [self.working_folder(request), *request.argv, *request.env, to_text(given or b"")]
        text = "\0".join([*texts, *(file.text or "" for file in request.files)])
        return self.named_in(text, texts[0]) or self._made_beneath(texts[0])

    def named_in(self, text: str, working_folder: str = "/") -> list[str]:
        """Return those in a text."""
        roots = dict.fromkeys(self._find(text)) if self._base else {}
        if not this_run.folders:
            return list(roots)
        roots.pop(real_path(str(self._settings.root)), None)  # It would hide the folders inside it.
        for word in set(_WORD.findall(text)):
            path = os.path.normpath(os.path.join(working_folder, word))
            if made := next(filter(this_run.folders.__contains__, _upwards(path)), None):
                roots[made] = None
        return _outermost(roots)

    def _made_beneath(self, folder: str) -> list[str]:
        """Return the latest that Node has made beneath a folder of the project."""
        if not (this_run.folders and is_inside(folder, str(self._settings.root))):
            return []
        latest = list(this_run.folders.items())[-_LATEST:]
        made = [path for path, is_chosen in latest if is_chosen and is_inside(path, folder)]
        return _outermost(dict.fromkeys(list(filter(os.path.isdir, made))[-_REMEMBERED:]))

    def _find(self, text: str) -> Iterator[str]:
        for parent, name in dict.fromkeys(self._pattern.findall(text)):
            with suppress(OSError):
                if parent == self._base:
                    mode = os.lstat(path := f"{parent}/{name}").st_mode
                    if stat.S_ISDIR(mode):
                        yield path
                elif _RANDOM.search(name) and name not in pytest_session.older_temporary:
                    mode = os.lstat(path := f"{real_path(parent)}/{name}").st_mode
                    is_private = mode in (stat.S_IFDIR | 0o700, stat.S_IFREG | 0o600)
                    if is_private and not is_inside(self._base or "", path) and "pytest-of-" not in name:
                        yield path

    def tmp_path(self) -> str | None:
        """Return the folder that pytest last made under the running test's name."""
        with suppress(OSError):
            last = os.readlink(f"{self._base}/{pytest_session.tmp_path_stem()}current")
            return f"{self._base}/{os.path.basename(last)}"
        return None

    def around(self, named: list[str]) -> list[str]:
        """Add to a command's own folders the test's `tmp_path`, and those that recent commands named.

        The rest is left alone: looking there costs more with every test, and a live server may be using it.
        """
        for root in named:
            self._recent.pop(root, None)
            self._recent[root] = None
        self._recent = dict.fromkeys(list(self._recent)[-_REMEMBERED:])
        return list(dict.fromkeys(filter(None, (*named, self.tmp_path(), *self._recent))))
