"""Fetch a watched path from a `--via` target, with the target's `tar`."""

import os
import tarfile

from ...cassettes._base.text import to_text
from ...cassettes.errors import NothingStored
from ..file_watch import snapshot
from .common import CaptureSession

_NO_TAR = 97
_TAR_BYTES_PER_FILE = 2048  # Headers and padding.
_SCRIPT = f"""
command -v tar >/dev/null || exit {_NO_TAR}
case $1 in /*) ;; *) set -- "./$1" ;; esac
if [ -d "$1" ]; then cd "$1" && exec tar cf - .; exit 1; fi
[ -e "$1" ] || exit 0
cd "${{1%/*}}/" && set -- "./${{1##*/}}" || exit 1
if [ -e "$1-wal" ]; then set -- "$1" "$1-wal"; fi
exec tar chf - "$@"
"""


def take_snapshot(capture: CaptureSession, path: str) -> snapshot.Snapshot:
    """Return the current state of a path in the target."""
    streams = {"stdout": bytearray(), "stderr": bytearray()}
    limit = capture.settings.max_watch

    def on_output(channel: str, data: bytes) -> None:
        streams[channel] += data
        if len(streams[channel]) > limit + _TAR_BYTES_PER_FILE * snapshot.MAX_FILES:
            raise snapshot.too_large_error(path, limit)

    code = capture.in_target(["sh", "-c", _SCRIPT, "sh", path], b"", (), on_output).exit_code
    try:
        if not code:
            return snapshot.from_tar(bytes(streams["stdout"]), os.path.basename(path), path, capture.settings)
        cause = "it has no tar" if code == _NO_TAR else to_text(bytes(streams["stderr"][-500:])).strip()
    except (tarfile.TarError, KeyError) as error:
        cause = f"its tar gave no sound archive ({error})"
    raise NothingStored(
        f"Cannot watch {path} in the target ({capture.via}): {cause}",
        "Check that `tar cf -` works on it there, or leave out --watch.",
    )
