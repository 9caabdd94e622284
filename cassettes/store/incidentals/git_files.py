"""Tell what is incidental in the files that git wrote in a scratch repository.

A commit's id follows from its time, and so does that of every object which names the commit. Each such object
gets a steady id here, made of its content without the times, which is the same in an equal recording.
"""

import hashlib
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..._base.text import to_bytes, to_text
from ...model import Interaction, ProcessOutcome, ProcessRequest
from ...model.file_changes import StoredChange, WrittenFolder

_OBJECT = re.compile(r"(?:\A|/)objects/([\da-f]{2})/([\da-f]{38})\Z")
_OBJECT_FOLDER = re.compile(r"(?:\A|/)objects/[\da-f]{2}\Z")
_PACK = re.compile(r"(?:\A|/)objects/(?:pack/pack-|info/packs\Z)")
_ID = re.compile(rb"(?<![\da-f])(?:[\da-f]{2}/[\da-f]{38}|[\da-f]{7,40})(?![\da-f])")
SIGNED_AT = re.compile(rb"(?<=> )\d{10}(?= [+-]\d{4})")
#: Redaction does not see a temporary path inside an object.
_PYTEST_RUN = re.compile(rb"(?<=/pytest-)\d+(?:/popen-gw\d+)?(?=/)")
_TREE_ENTRY = re.compile(rb"(?s)(\d{5,6} [^\0]{1,255}\0)(.{20})")
#: In the index, a file's times and inode stand before its mode, and its owner and size before its id.
_INDEX_ENTRY = re.compile(rb"(?s).{24}(\0\0(?:\x81[\xa4\xed]|[\xa0\xe0]\0)).{12}(.{20})")
_CACHED_TREE = re.compile(rb"(?s)(\0\d{1,9} \d{1,9}\n)(.{20})")
_CONFLICT = re.compile(rb"(?s)(\0(?:\d{1,6}\0){3})(.{60}|.{40})")
_INDEX = b"DIRC\0"
_CHECKSUM, _SHORT_ID = 20, 7
_LONGEST_OBJECT, _DEEPEST = 2**16, 100
_NEAR_SECONDS = 600


class History:
    """The objects that one recording's commands wrote."""

    def __init__(self, calls: Sequence[Interaction], *, has_steady_ids: bool) -> None:
        changes = [change for call in calls for change in _changes(call)]
        self._times = [call.captured_at.timestamp() for call in (*calls[:1], *calls[-1:])] or [0]
        self._contents = {change.digest: change.content for change in changes if change.digest}
        self._objects: dict[bytes, tuple[bytes, bytes]] = {}  # By their short ids.
        for change in changes if has_steady_ids else ():
            if found := _OBJECT.search(change.path):
                whole = to_bytes(found[1] + found[2])
                self._objects[whole[:_SHORT_ID]] = whole, _unpacked(self._content(change))
        self._latest: dict[tuple[str, bytes], bytes] = {}
        self._steady: dict[bytes, bytes | None] = {}
        new = [whole for whole, _ in self._objects.values() if self._steady_id(whole, 0)]
        new += (content for change in changes if (content := self._content(change)).startswith(_INDEX))
        #: Tells this history from an equal one. It is empty if git's files are the same in each run.
        self.name = hashlib.sha256(repr((new, [*self._contents])).encode()).digest() if new else b""

    def with_steady_ids(self, text: bytes, depth: int = 0) -> bytes:
        """Return a text with the steady id in the place of each that has one, however it is shortened."""
        return _ID.sub(lambda found: self._steady_id(found[0].replace(b"/", b""), depth) or found[0], text)

    def without_incidentals(self, call: Interaction) -> Interaction:
        """Return a call with git's files unpacked, and without what git took from the clock and the disk."""
        request, outcome = call.request, call.outcome
        if not isinstance(request, ProcessRequest) or not isinstance(outcome, ProcessOutcome):
            return call
        if self.name:
            listed = (folder for folder in request.listed if not _OBJECT_FOLDER.search(folder.path))
            request = replace(request, listed=tuple(listed))
        folders = (replace(each, changes=tuple(self._plain(each))) for each in outcome.written)
        written = (folder for folder in folders if folder.changes or folder.left_out)
        return replace(call, request=request, outcome=replace(outcome, written=tuple(written)))

    def _plain(self, folder: WrittenFolder) -> Iterator[StoredChange]:
        for change in folder.changes:
            if self.name and (_PACK.search(change.path) or _OBJECT_FOLDER.search(change.path)):
                continue  # The references say what a pack holds.
            if self.name:  # Whether two files are equal may hang on the second in which each was written.
                change = replace(change, content=to_text(self._content(change)), digest=None, same_as=None)
            content = to_bytes(change.content or "")
            is_index = content.startswith(_INDEX)
            if is_index:
                content = _in_hex(content[:-_CHECKSUM], _INDEX_ENTRY, _CACHED_TREE, _CONFLICT)
            elif _OBJECT.search(change.path):
                content = self._without_times(_unpacked(content))
            elif "logs/" in change.path:
                content = self._without_times(content)
            if is_index or _OBJECT.search(change.path):  # Whether git touches these again hangs on timing.
                place = folder.path, self.with_steady_ids(to_bytes(change.path))
                steady = self.with_steady_ids(content)
                if self._latest.get(place) == steady:
                    continue
                self._latest[place] = steady
            yield replace(change, content=to_text(content))

    def _content(self, change: StoredChange) -> bytes:
        return to_bytes((self._contents.get(change.same_as) if change.same_as else change.content) or "")

    def _steady_id(self, digits: bytes, depth: int) -> bytes | None:
        whole, text = self._objects.get(digits[:_SHORT_ID], (b"", b""))
        if not whole.startswith(digits) or depth > _DEEPEST:
            return None
        if whole not in self._steady:
            self._steady[whole] = None
            if (steady := self.with_steady_ids(self._without_times(text), depth + 1)) != text:
                # Digits could pass for a pid, or another random name.
                self._steady[whole] = bytes(ord("g") + byte % 20 for byte in hashlib.sha256(steady).digest())
        steady = self._steady[whole]
        return steady and steady[: len(digits)]

    def _without_times(self, text: bytes) -> bytes:
        first, last = min(self._times) - _NEAR_SECONDS, max(self._times) + _NEAR_SECONDS
        text = SIGNED_AT.sub(lambda time: b"" if first < int(time[0]) < last else time[0], text)
        return _PYTEST_RUN.sub(b"", text)


def _changes(call: Interaction) -> Iterator[StoredChange]:
    for folder in call.outcome.written if isinstance(call.outcome, ProcessOutcome) else ():
        yield from folder.changes


def _unpacked(packed: bytes) -> bytes:
    """Return an object's type and content, or else what was given."""
    unpacker = zlib.decompressobj()
    try:
        header, _, text = unpacker.decompress(packed, _LONGEST_OBJECT).partition(b"\0")
    except zlib.error:
        return packed
    sort = header.partition(b" ")[0]
    return sort + b" " + (_in_hex(text, _TREE_ENTRY) if sort == b"tree" else text) if unpacker.eof else packed


def _in_hex(data: bytes, *entries: re.Pattern[bytes]) -> bytes:
    """Keep the first group of each entry, and spell out the ids that are its second."""
    for entry in entries:
        data = entry.sub(lambda found: b"%s %s " % (found[1], found[2].hex(" ", 20).encode()), data)
    return data
