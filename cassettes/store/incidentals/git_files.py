"""Tell what is incidental in the files that git wrote in a scratch repository."""

import re
import zlib
from collections.abc import Iterator

from ..._base.text import to_bytes
from ...model import Interaction, ProcessOutcome

_OBJECT = re.compile(r"(?:\A|/)objects/([\da-f]{2})/([\da-f]{38})\Z")
_SIGNED_AT = re.compile(rb"(?<=> )\d{10}(?= [+-]\d{4})")
#: In the index, each file's times and inode stand before its mode. The checksum at the end covers them.
_STAT, _CHECKSUM = re.compile(rb"(?s).{24}(?=\0\0(?:\x81[\xa4\xed]|[\xa0\xe0]\0))"), 20
_LONGEST_COMMIT = 2**16
_NEAR_SECONDS = 600


def new_commits(call: Interaction) -> Iterator[bytes]:
    """Yield the ids of the commits that a command dated by the clock, and that so are others in each run."""
    for folder in call.outcome.written if isinstance(call.outcome, ProcessOutcome) else ():
        for change in folder.changes:
            if found := _OBJECT.search(change.path):
                commit = _commit(to_bytes(change.content or ""))
                if any(_is_near(time, call) for time in _SIGNED_AT.findall(commit)):
                    yield to_bytes(found[1] + found[2])


def without_times(path: str, content: bytes, call: Interaction) -> bytes:
    """Return a written file without what git took from the clock and from the disk."""
    if content.startswith(b"DIRC\0"):
        return _STAT.sub(b"", content[:-_CHECKSUM])
    if _OBJECT.search(path) and (commit := _commit(content)):
        content = commit
    elif "logs/" not in path:
        return content
    return _SIGNED_AT.sub(lambda time: b"" if _is_near(time[0], call) else time[0], content)


def _commit(packed: bytes) -> bytes:
    """Unpack an object, if it is a commit."""
    unpacker = zlib.decompressobj()
    try:
        text = unpacker.decompress(packed, _LONGEST_COMMIT)
    except zlib.error:
        return b""
    return text if text.startswith(b"commit ") and unpacker.eof else b""


def _is_near(time: bytes, call: Interaction) -> bool:
    return abs(int(time) - call.captured_at.timestamp()) < _NEAR_SECONDS
