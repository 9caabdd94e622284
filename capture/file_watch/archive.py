"""Read the state of a watched path from a target's tar archive."""

import io
import os
import tarfile
import tempfile
from pathlib import Path

from ...cassettes.protocols.sqlite import SQLITE
from ...cassettes.settings import Settings
from .snapshot import CACHES, Entry, SizeLimit, Snapshot, content_of, is_side_file


def from_tar(archive: bytes, name: str, shown: str, settings: Settings) -> Snapshot:
    """Snapshot the member `name` of an archive, with everything under it."""
    size_limit, found = SizeLimit(shown, settings), Snapshot()
    with tarfile.open(fileobj=io.BytesIO(archive or bytes(tarfile.RECORDSIZE)), mode="r:") as tar:
        for member in tar:
            size_limit.add(member.size)
            path = os.path.normpath(member.name)
            if member.isdir() or member.issym():
                kind = "folder" if member.isdir() else "link"
                found[path] = Entry(kind, member.mode & 0o777, os.fsencode(member.linkname))
            elif file := tar.extractfile(member):
                found[path] = Entry("file", member.mode & 0o777, file.read())
    names = set(found)
    top = "." if "." in found else name
    for path, entry in found.items():
        sides = [side for side in ("-wal", "-journal") if path + side in found]
        if sides and entry.content.startswith(SQLITE):
            with tempfile.TemporaryDirectory() as folder:
                for side in ("", *sides):
                    Path(folder, f"db{side}").write_bytes(found[path + side].content)
                entry.content = content_of(Path(folder, "db"))
    kept = (path for path in found if set(CACHES).isdisjoint(path.split("/")))
    relative = {os.path.relpath(path, top): found[path] for path in kept if not is_side_file(path, names)}
    return {path: entry for path, entry in relative.items() if not path.startswith("../")}
