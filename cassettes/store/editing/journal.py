"""Journal redacted inbound messages until they are sealed into a cassette.

Each writer has a hidden file beside the cassette, and holds a lock on it. An unlocked journal was left by a
writer that crashed, and is sealed together with the next one.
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

from ..._base import clock, files
from ..._base.quantities import parse_time, stamp
from ..._base.text import to_bytes, to_text
from ...errors import FieldtapeError
from ...format import encoding, nodes, records
from ...kinds import INBOUND
from ...model import Event, InboundRequest, Interaction, Metadata, Outcome, Source, Step
from ...redaction.redactor import RULES_VERSION
from ...settings import Settings
from .. import names, writing
from ..regression import find_regression


class Sealed(NamedTuple):
    """The result of sealing journals into a cassette."""

    path: Path
    messages: list[Interaction]
    #: How many interactions the cassette now holds, and how many messages exceeded `max_messages`.
    total: int
    dropped: int
    pending: str | None


class Journal:
    """One writer's journal. Threads may share it."""

    def __init__(self, path: Path, settings: Settings, step: Step, metadata: Metadata, *, add: bool) -> None:
        """Create the journal. This never waits for the folder's lock."""
        self._path, self._settings = path, settings
        self._lock = threading.Lock()
        name = f".{path.stem}.{int(clock.now().timestamp()):08x}{os.urandom(4).hex()}.journal"
        self._journal = path.with_name(name)
        # It gets its name once it is locked, or another writer could take it for abandoned.
        self._file = open(self._journal.with_suffix(".new"), "xb", buffering=0)  # noqa: SIM115
        try:
            _try_lock(self._file)
            self._write({"step": records.to_data(step), "head": records.to_data(metadata), "add": add})
            os.rename(self._file.name, self._journal)
        except (OSError, FieldtapeError):
            self._file.close()
            os.unlink(self._file.name)
            raise

    def append(self, message: Interaction) -> None:
        """Add a message. It survives a process crash at once, and a power failure after `sync`."""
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
        """Move the messages into the cassette and delete the journal. Returns None if there were none."""
        with self._lock, self._file:
            return _seal(self._path, self._settings, self._journal)

    def close_after_fork(self) -> None:
        """Close the copy that a forked process inherited, which would otherwise keep the lock."""
        self._file.close()

    def _write(self, entry: Mapping[str, object]) -> None:
        text = json.dumps(entry).encode()
        # The newline comes first, so that a line cut short by a full disk does not corrupt the next.
        data = memoryview(b"\n%s %s" % (_checksum(text), text))
        with self._lock:
            while data:
                data = data[self._file.write(data) :]


def recover(path: Path, settings: Settings) -> Sealed | None:
    """Seal any journals that crashed writers left for a cassette."""
    return _seal(path, settings, None) if names.journals_of(path) else None


def _try_lock(file: IO[bytes]) -> bool:
    if sys.platform == "win32":
        raise FieldtapeError("Capturing inbound messages needs Linux or macOS.")
    import fcntl

    with suppress(BlockingIOError):
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True
    return False


def _checksum(text: bytes) -> bytes:
    return hashlib.sha256(text).hexdigest()[:16].encode()


def _read_entries(journal: Path) -> Iterator[dict[str, Any]]:
    with open(journal, "rb") as file:
        for line in file:
            checksum, _, text = line.rstrip(b"\n").partition(b" ")
            if checksum == _checksum(text):
                yield json.loads(text)


def _decode_message(entry: dict[str, Any]) -> Interaction:
    events = (Event(0, "body", to_bytes(entry["body"])),) if entry["body"] else ()
    request = records.from_node(InboundRequest, nodes.node(entry["request"]))
    source = records.from_node(Source, nodes.node(entry["source"]))
    date, redacted = parse_time(entry["at"]), tuple(entry["redacted"])
    return Interaction(INBOUND.name, request, events, Outcome(), date, source, redacted=redacted)


def _seal(path: Path, settings: Settings, own: Path | None) -> Sealed | None:
    with files.locked(path, settings.relative(path)), ExitStack() as stack:
        journals = names.journals_of(path)
        # A journal that cannot be locked belongs to a writer that is still running.
        journals = [f for f in journals if f == own or _try_lock(stack.enter_context(open(f, "rb")))]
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
    entries_by_id = {journal.name.split(".")[-2]: list(_read_entries(journal)) for journal in journals}
    usable = {
        name: entries for name, entries in entries_by_id.items() if len(entries) > 1 and "step" in entries[0]
    }
    if not usable:
        return None
    header = next(iter(usable.values()))[0]
    base = writing.document_to_extend(path, settings) if header["add"] else None
    # A writer may have died after it wrote the cassette, and before it removed these.
    stored_ids = nodes.read_words((base or {}).get("journals", []))
    unstored = [entries for name, entries in usable.items() if name not in stored_ids]
    messages = [_decode_message(entry) for entries in unstored for entry in entries[1:]]
    existing = len(nodes.read_list(base["interactions"])) if base else 0
    kept = messages[: max(0, settings.max_messages - existing)]
    pending_reason = None if header["add"] else find_regression(path, kept, settings)
    destination = names.pending_of(path) if pending_reason else path
    if kept:
        step_node = nodes.node(header["step"])
        if base:
            base["recipe"] = [step for step in nodes.read_list(base.get("recipe", [])) if step != step_node]
        step = records.from_node(Step, step_node)
        metadata = replace(records.from_node(Metadata, nodes.node(header["head"])), journals=tuple(usable))
        document = encoding.encode(kept, step, metadata, clock.now(), RULES_VERSION, base)
        writing.write_document(destination, document, settings)
    return Sealed(destination, kept, existing + len(kept), len(messages) - len(kept), pending_reason)
