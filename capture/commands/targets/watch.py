"""Fetch watched paths from a target with its `tar`.

This is part of the command's own script, because another use of the prefix may reach another container.
"""

import base64
import os
import tarfile
from collections.abc import Sequence

from ....cassettes._base.text import to_text
from ....cassettes.errors import NothingStored
from ....cassettes.settings import Settings
from ...file_watch import snapshot
from ...file_watch.archive import from_tar

_BYTES_PER_FILE = 2048  # Headers and padding.
#: `fieldtape_watch PATH...` prints each archive, and its status. A terminal would change plain bytes.
#: Without COPYFILE_DISABLE, a Mac's tar adds a `._` file for each file with extended attributes.
FUNCTIONS = r"""
fieldtape_tar() (
  command -v tar >/dev/null || { echo it has no tar >&2; exit 1; }
  export COPYFILE_DISABLE=1
  case $1 in /*) ;; *) set -- "./$1" ;; esac
  if [ -d "$1" ]; then cd "$1" && exec tar cf - .; exit 1; fi
  [ -e "$1" ] || exit 0
  cd "${1%/*}/" && set -- "./${1##*/}" || exit 1
  for side in "$1-wal" "$1-journal"; do [ ! -e "$side" ] || set -- "$@" "$side"; done
  exec tar chf - "$@"
)
fieldtape_archive() {
  { fieldtape_error=$(fieldtape_tar "$1" 2>&1 >&4); } 4>&1
  fieldtape_code=$?; fieldtape_mark status; printf '%s %s' $fieldtape_code "$fieldtape_error"
}
fieldtape_watch() {
  for fieldtape_path do
    fieldtape_mark archive
    if [ -t 1 ]; then fieldtape_archive "$fieldtape_path" | { base64 || openssl base64; }
    else fieldtape_archive "$fieldtape_path"; fi
  done
}
"""


class Watch:
    """The watched paths of one command, and their state before and after it."""

    def __init__(self, paths: Sequence[str], settings: Settings, via: str) -> None:
        self.paths = [os.path.normpath(path) for path in paths]
        self._settings = settings
        self._via = via
        #: The most that the archives of one moment can take, with room for base64.
        self.max_bytes = 2 * len(paths) * (settings.max_watch + _BYTES_PER_FILE * snapshot.MAX_FILES)
        #: For each path, its snapshots so far.
        self.snapshots = [list[snapshot.Snapshot]() for _ in paths]

    def check_size(self, received: int) -> None:
        """Give up on archives that are past every limit, before they fill the memory."""
        if received > self.max_bytes:
            raise snapshot.too_large_error(", ".join(self.paths), self._settings.max_watch)

    def read(self, output: bytes, mark: bytes, *, on_terminal: bool) -> None:
        """Take a snapshot of each path from what `fieldtape_watch` printed."""
        parts = output.split(mark + b"archive ")[1:]
        for path, part, snapshots in zip(self.paths, parts, self.snapshots, strict=True):
            try:
                snapshots.append(self._snapshot(path, base64.b64decode(part) if on_terminal else part, mark))
            except (tarfile.TarError, KeyError, ValueError) as error:
                raise self._failure(path, f"its tar gave no sound archive ({error})") from None

    def _snapshot(self, path: str, part: bytes, mark: bytes) -> snapshot.Snapshot:
        archive, _, status = part.partition(mark + b"status ")
        code, _, error = to_text(status).partition(" ")
        if code != "0":
            raise self._failure(path, error[-500:].strip() if code else "with --pty it needs base64")
        if len(archive) % tarfile.BLOCKSIZE:
            raise self._failure(path, "a background job wrote into the archive, so redirect its output")
        return from_tar(archive, os.path.basename(path), path, self._settings)

    def _failure(self, path: str, cause: str) -> NothingStored:
        return NothingStored(
            f"Cannot watch {path} in the target ({self._via}): {cause}",
            "Check that `tar cf -` works on it there, or leave out --watch.",
        )
