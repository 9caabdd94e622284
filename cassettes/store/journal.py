"""A journal: inbound messages, already redacted, on their way into a cassette.

Each writer has a hidden file beside the cassette, and holds a lock on it. One that nobody holds was left by a
writer that died, and is sealed along with the next.
"""

import hashlib
import json
import os
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, NamedTuple

from .._base import clock, files
from .._base.quantities import parse_time, stamp
from .._base.text import to_bytes, to_text
from ..errors import FieldtapeError
from ..format import encoding, nodes, records
from ..kinds import INBOUND
from ..model import Event, InboundRequest, Interaction, Metadata, Outcome, Source, Step
from ..redaction.redactor import RULES_VERSION
from ..settings import Settings
from . import names, writing
from .loss import loss


class Sealed(NamedTuple):
    """What became of some journals."""

    path: Path
    messages: list[Interaction]
    #: How many interactions the cassette now holds, and how many messages found no room in it.
    total: int
    dropped: int
    pending: str | None


class Journal:
    """One writer's journal. Threads may share it."""

    def __init__(self, path: Path, settings: Settings, step: Step, metadata: Metadata, *, add: bool) -> None:
        """The caller holds the folder's lock, or this would pass for a dead writer's."""
        self._path, self._settings = path, settings
        self._lock = threading.Lock()
        name = f".{path.stem}.{int(clock.now().timestamp()):08x}{os.urandom(4).hex()}.journal"
        self._file = open(path.with_name(name), "xb", buffering=0)  # noqa: SIM115
        _hold(self._file)
        try:
            self._write({"step": records.to_data(step), "head": records.to_data(metadata), "add": add})
        except OSError:
            self._file.close()
            os.unlink(self._file.name)
            raise

    def append(self, message: Interaction) -> None:
        """Add a message. It outlives this process at once, and the machine after `sync`."""
        entry = {
            "request": records.to_data(message.request),
            "source": records.to_data(message.source),
            "redacted": message.redacted,
            "at": stamp(message.captured_at),
            "body": to_text(message.body),
        }
        self._write(entry)

    def sync(self) -> None:
        """Wait until all that was added is on the disk."""
        os.fsync(self._file.fileno())

    def seal(self) -> Sealed | None:
        """Put its messages into the cassette, and remove it. None if there were none."""
        with self._lock, self._file:
            return _seal(self._path, self._settings, Path(self._file.name))

    def forsake(self) -> None:
        """Close a forked process's copy, which would keep the lock."""
        self._file.close()

    def _write(self, entry: Mapping[str, object]) -> None:
        text = json.dumps(entry).encode()
        # The line end comes first, so that a line which a full disk tore does not spoil the next.
        data = memoryview(b"\n%s %s" % (_checksum(text), text))
        with self._lock:
            while data:
                data = data[self._file.write(data) :]


def recover(path: Path, settings: Settings) -> Sealed | None:
    """Seal what dead writers have left of a cassette, if anything."""
    return _seal(path, settings, None) if names.journals_of(path) else None


def _hold(file: IO[bytes]) -> bool:
    if sys.platform == "win32":
        raise FieldtapeError("Capturing inbound messages needs Linux or macOS.")
    import fcntl

    with suppress(BlockingIOError):
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


def _checksum(text: bytes) -> bytes:
    return hashlib.sha256(text).hexdigest()[:16].encode()


def _entries(journal: Path) -> Iterator[dict[str, Any]]:
    with open(journal, "rb") as file:
        for line in file:
            checksum, _, text = line.rstrip(b"\n").partition(b" ")
            if checksum == _checksum(text):
                yield json.loads(text)


def _message(entry: dict[str, Any]) -> Interaction:
    events = (Event(0, "body", to_bytes(entry["body"])),) if entry["body"] else ()
    request = records.from_node(InboundRequest, nodes.node(entry["request"]))
    source = records.from_node(Source, nodes.node(entry["source"]))
    return Interaction(
        INBOUND.name,
        request,
        events,
        Outcome(),
        parse_time(entry["at"]),
        source,
        redacted=tuple(entry["redacted"]),
    )


def _seal(path: Path, settings: Settings, own: Path | None) -> Sealed | None:
    with files.locked(path, settings.relative(path)), ExitStack() as held:
        journals = [
            each
            for each in names.journals_of(path)
            if each == own or _hold(held.enter_context(open(each, "rb")))
        ]
        try:
            sealed = _store(path, settings, journals)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            # Its checksums are right, so it may hold messages that were acknowledged.
            raise FieldtapeError(
                f"Cannot read {' or '.join(map(settings.relative, journals))}: this release did not "
                "write it. Nothing was changed. Accept it with the release that did, or delete it."
            ) from None
        for journal in journals:
            journal.unlink()
    return sealed


def _store(path: Path, settings: Settings, journals: Sequence[Path]) -> Sealed | None:
    ids = {journal.name.split(".")[-2]: list(_entries(journal)) for journal in journals}
    full = {name: entries for name, entries in ids.items() if len(entries) > 1 and "step" in entries[0]}
    if not full:
        return None
    first = next(iter(full.values()))[0]
    base = writing.extensible(path, settings) if first["add"] else None
    # A writer may have died after it wrote the cassette, and before it removed these.
    done = nodes.read_words((base or {}).get("journals", []))
    messages = [
        _message(entry) for name, entries in full.items() if name not in done for entry in entries[1:]
    ]
    held = len(nodes.read_list(base["interactions"])) if base else 0
    kept = messages[: max(0, settings.max_messages - held)]
    hold = None if first["add"] else loss(path, kept, settings)
    destination = names.pending_of(path) if hold else path
    if kept:
        if base:
            base["recipe"] = [
                each for each in nodes.read_list(base.get("recipe", [])) if each != nodes.node(first["step"])
            ]
        step = records.from_node(Step, nodes.node(first["step"]))
        metadata = replace(records.from_node(Metadata, nodes.node(first["head"])), journals=tuple(full))
        document = encoding.encode(kept, step, metadata, clock.now(), RULES_VERSION, base)
        writing.put(destination, document, settings)
    return Sealed(destination, kept, held + len(kept), len(messages) - len(kept), hold)
