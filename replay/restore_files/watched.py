"""Replay a command's file changes, under the paths that the test itself watches.

A cassette is untrusted: it says what goes under a watched path, and never which path that is.
"""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...capture import file_watch
from ...capture.file_watch import snapshot
from ...cassettes._base.runtime import pytest_session
from ...cassettes._base.text import printable, to_bytes, to_text
from ...cassettes.errors import FieldtapeError
from ...cassettes.model import Interaction, ProcessRequest, StoredChange, WatchedPath
from ...cassettes.protocols.sqlite import SQLITE
from ...cassettes.redaction.machine_paths import MachinePaths
from ...cassettes.redaction.watched_files import MASKED, REDACTED, masked_digest, masks_in
from ...cassettes.settings import Settings
from ..matching.wildcards import Wildcards
from . import writing


class _Overlap(NamedTuple):
    """A path that both the test and the recording watch, with the recording's entries relative to it."""

    name: str
    root: Path
    before: dict[str, str]
    changes: Sequence[StoredChange]


class WatchRestorer:
    """Checks starting states and applies changes, for one tape."""

    def __init__(self, settings: Settings, watch: Sequence[str], wildcards: Wildcards) -> None:
        self._settings = settings
        self._wildcards = wildcards
        self._machine_paths = MachinePaths(settings.root)
        #: The watched paths of which no played recording knew.
        self.unknown = list(watch)
        self._watch = watch
        # Written content may hold placeholders, so map its digest to the recorded one.
        self._recorded_digests: dict[str, str] = {}
        #: The recorded digests of the content that played changes have replaced.
        self._replaced: set[str | None] = set()

    def begin(
        self, request: ProcessRequest
    ) -> tuple[Callable[[Interaction], str | None], Callable[[Interaction], None]]:
        """Return two functions for a call: one says why a recording does not fit, and one applies it."""
        base = file_watch.base_folder(request)
        roots = {each: self._check_writable(base / each) for each in self._watch}

        def mismatch(recording: Interaction) -> str | None:
            overlaps = self._overlaps(recording, base, roots)
            found = [line for overlap in overlaps for line in self._differences(overlap)]
            lines = ["The watched files are not as they were when it was recorded:", *found[:10]]
            return "\n    ".join(lines) if found else None

        def apply(recording: Interaction) -> None:
            overlaps = list(self._overlaps(recording, base, roots))
            changes = [(overlap, change) for overlap in overlaps for change in overlap.changes]
            # Check every target before writing any.
            planned = [(overlap, change, self._target(overlap, change)) for overlap, change in changes]
            covered = {overlap.name for overlap in overlaps}
            self.unknown = [name for name in self.unknown if name not in covered]
            for overlap, change, path in sorted(planned, key=lambda step: step[1].change != "removed"):
                self._replaced.add(overlap.before.get(change.path))
                try:
                    # Check again: a link may be new.
                    self._write(self._target(overlap, change), change, recording)
                except (OSError, ValueError) as error:
                    raise FieldtapeError(
                        f"Cannot replay the change to {self._settings.relative(path)}: {error}."
                    ) from None

        return mismatch, apply

    def _check_writable(self, path: Path) -> Path:
        real = Path(os.path.realpath(path))
        homes = [self._settings.root, pytest_session.base_temp(), *self._private_folder(real)]
        if not any(real.is_relative_to(os.path.realpath(home)) for home in homes if home):
            raise FieldtapeError(
                f"Cannot watch {printable(str(real))} on replay: it is outside the project and the test's "
                "temporary folder, and replay writes nowhere else.\nWatch a copy of it in one of those."
            )
        return real

    def _private_folder(self, path: Path) -> Iterator[Path]:
        """Yield the folder around a path that `tempfile` or `mktemp` made, if there is one."""
        temporary = Path(os.path.realpath(os.fsdecode(self._machine_paths.paths[b"tmp"])))
        for folder in (path, *path.parents):
            if folder.parent == temporary and not folder.name.startswith("pytest-of-"):
                with suppress(OSError):
                    if stat.S_IMODE(folder.stat().st_mode) == 0o700:
                        yield folder

    def _overlaps(self, recording: Interaction, base: Path, roots: dict[str, Path]) -> Iterator[_Overlap]:
        watched = recording.watched
        for name, root in roots.items():
            overlaps = (
                _overlap_with(name, root, self._local_path(each, base, recording), each) for each in watched
            )
            if found := list(filter(None, overlaps)):
                yield from found
            # Otherwise look for the same file elsewhere: on a target, or in another run's temporary folder.
            elif similar := next((each for each in watched if self._is_like(root, each, recording)), None):
                yield _Overlap(name, root, _parse_listing(similar.before), similar.changes)

    def _local_path(self, watched: WatchedPath, base: Path, recording: Interaction) -> Path:
        path = to_text(self._wildcards.substitute(to_bytes(watched.path), recording))
        return Path(os.path.realpath(base / path.replace("\0", "")))

    def _is_like(self, root: Path, watched: WatchedPath, recording: Interaction) -> bool:
        path = watched.path
        template = self._wildcards.template(to_bytes(path), recording)
        if template and template.match(bytes(root)) is not None:
            return True
        return os.path.basename(path) == root.name

    def _differences(self, overlap: _Overlap) -> Iterator[str]:
        on_disk = snapshot.from_disk(overlap.root, self._settings)
        now = _parse_listing(file_watch.listing(on_disk, self._machine_paths))
        for inside in sorted(overlap.before.keys() | now.keys()):
            old, new = overlap.before.get(inside), now.get(inside)
            recorded = self._recorded_digests.get(new or "", "")
            if old and new and old.startswith(MASKED) and inside in on_disk:
                new = masked_digest(new, on_disk[inside].portable(self._machine_paths), masks_in(old))
            # Another capture knew a file with a secret by its real digest, which cannot be compared.
            is_unknown = old and recorded.startswith(REDACTED) and not old.startswith(REDACTED)
            if old in (new, recorded) or (is_unknown and old not in self._replaced):
                continue
            shown = self._settings.relative(os.path.normpath(overlap.root / inside))
            if old is None or new is None:
                yield f"{shown} {'was not there' if new else 'is missing'}"
            elif old.startswith("rows:") and new.startswith("rows:"):
                old_parts, new_parts = (set(digest.removeprefix("rows:").split(",")) for digest in (old, new))
                tables = sorted({part.rpartition("=")[0] for part in old_parts ^ new_parts})
                yield f"{shown} has other rows in {', '.join(tables)}"
            else:
                yield f"{shown} has other content"

    def _target(self, overlap: _Overlap, change: StoredChange) -> Path:
        """Return where a change is to be written, refusing a place outside the watched path."""
        inside: str = change.path
        path = Path(os.path.normpath(overlap.root / inside.replace("\0", "")))
        real = Path(os.path.realpath(path.parent), path.name)
        places = [real]
        if change.type == "link" and change.change != "removed":
            places.append(Path(os.path.realpath(real.parent / (change.content or "").replace("\0", ""))))
        is_inside = all(place.is_relative_to(overlap.root) for place in places)
        if not is_inside or snapshot.is_excluded(real, self._settings):
            raise FieldtapeError(
                f"The recording changes {printable(inside)}, which leads out of the watched path "
                f"{overlap.name}, or into .git or the cassettes. That is never replayed.\n"
                "Watch only the files that the test needs."
            )
        return real

    def _write(self, path: Path, change: StoredChange, recording: Interaction) -> None:
        kind, content = change.type, to_bytes(change.content or "")
        content = content if content.startswith(SQLITE) else self._wildcards.substitute(content, recording)
        if change.change == "removed":
            writing.remove(str(path))
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        writing.write(str(path), kind, change.mode, content)
        if kind != "folder":
            written = snapshot.Entry(kind or "file", 0, content).digest(self._machine_paths)
            self._recorded_digests[written] = change.digest or ""


def _parse_listing(listing: str) -> dict[str, str]:
    return {path: digest for digest, _, path in (line.partition(" ") for line in listing.split("\n") if line)}


def _overlap_with(name: str, root: Path, recorded: Path, watched: WatchedPath) -> _Overlap | None:
    """Restrict a recorded path's entries to the watched `root`. Return None if they do not overlap."""
    before, changes = _parse_listing(watched.before), watched.changes
    if recorded.is_relative_to(root):
        return _Overlap(name, recorded, before, changes)
    if not root.is_relative_to(recorded):
        return None

    def inside(path: str) -> str | None:
        return os.path.relpath(recorded / path, root) if (recorded / path).is_relative_to(root) else None

    return _Overlap(
        name,
        root,
        {path: digest for each, digest in before.items() if (path := inside(each))},
        [replace(each, path=path) for each in changes if (path := inside(each.path))],
    )
