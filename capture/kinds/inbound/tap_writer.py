"""Write one process's tapped messages to a cassette that other processes may be adding to."""

import hashlib
import logging
import os
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from ....cassettes._base import clock, files
from ....cassettes._base.quantities import count, size
from ....cassettes.errors import FieldtapeError, Missing
from ....cassettes.model import InboundRequest, Metadata, Step
from ....cassettes.settings import load_settings
from ....cassettes.shape.distinct import Distinct
from ....cassettes.store import names, reading, writing
from ....cassettes.store.editing import journal
from .sanitizer import Sanitizer

log = logging.getLogger("fieldtape")

_QUIET_SECONDS = 0.2
_MAX_UNSEALED_SECONDS = 5.0
# Sealing rewrites the whole cassette. It may take this share of the service's time.
_MAX_TIME_SHARE = 0.05
# Other processes of the service hold the lock for less than this when they start.
_LOCK_WAIT_SECONDS = 0.25


class TapWriter:
    """Journals messages, and seals them once no more have come for a moment."""

    def __init__(self, name: str | os.PathLike[str], folder: str, mask: bool, distinct: bool) -> None:
        self._name = name
        self._masks = mask
        self._settings = load_settings(start=folder)
        self._path = names.locate(name, self._settings)
        self._journal: journal.Journal | None = None
        self._distinct = Distinct() if distinct else None
        self._message_count = 0
        self._opened_at = self._written_at = self._not_before = 0.0
        self._sanitizer: Sanitizer | None = None
        self._is_sealing = False
        #: Held for a write, but not for sealing, which is slow.
        self._lock = threading.Lock()

    @property
    def is_open(self) -> bool:
        """Whether it has messages that are not yet sealed."""
        return self._journal is not None

    def can_write_now(self) -> bool:
        """Whether `write` need not wait for another writer of the folder."""
        deadline = clock.ticks() + _LOCK_WAIT_SECONDS
        while self._must_begin and files.is_locked(self._path):
            if clock.ticks() > deadline:
                return False
            time.sleep(0.005)
        return True

    @property
    def _must_begin(self) -> bool:
        return not self._sanitizer or not (self._journal or self._is_sealing or self._path.exists())

    def write(self, form: str, body: bytes) -> None:
        """Append a message to the journal, or raise an error that says why it is dropped."""
        with self._lock:
            self._write(form, body)

    def _write(self, form: str, body: bytes) -> None:
        settings = self._settings
        if len(body) > settings.max_message:
            raise FieldtapeError(f"it is larger than max_message ({size(settings.max_message)})")
        if self._must_begin or not self._sanitizer:
            self._sanitizer = self._begin()
        if self._message_count >= settings.max_messages:
            raise FieldtapeError(f"the cassette is full: max_messages is {settings.max_messages:,}")
        message = self._sanitizer.message(InboundRequest(by="tap", form=form), body)
        if self._distinct and not self._distinct.news(message):
            return
        if not self._journal:
            self._open()
        assert self._journal
        self._journal.append(message)
        self._message_count += 1
        self._written_at = clock.ticks()

    def seal_if_due(self, *, now: bool) -> None:
        """Seal the journal if it is due, or at once with `now`."""
        start = clock.ticks()
        due = min(self._written_at + _QUIET_SECONDS, self._opened_at + _MAX_UNSEALED_SECONDS)
        if not self._journal or (not now and start < max(due, self._not_before)):
            return
        with self._lock:
            self._is_sealing, counted = True, self._message_count
            open_journal, self._journal = self._journal, None
        try:
            if sealed := open_journal.seal():
                with self._lock:
                    self._message_count += sealed.total - counted
                if sealed.dropped:
                    dropped = count(sealed.dropped, "message")
                    log.warning("fieldtape dropped %s for %s: the cassette is full", dropped, self._name)
        except Exception as error:
            log.warning("fieldtape could not seal %s, and keeps its journal: %s", self._name, error)
        self._is_sealing = False
        self._not_before = start + (clock.ticks() - start) / _MAX_TIME_SHARE

    def close_after_fork(self) -> None:
        """Leave the journal to the process that this one was forked from."""
        if self._journal:
            self._journal.close_after_fork()

    def _begin(self) -> Sanitizer:
        """Count the cassette's existing messages, open the journal and return a new sanitizer."""
        path, settings = self._path, self._settings
        self._message_count = 0
        writing.check_destination(path, settings, add=True)
        self._distinct = Distinct() if self._distinct else None
        with suppress(Missing):
            for message in reading.read(path, settings).interactions:
                self._message_count += 1
                if self._distinct:
                    self._distinct.news(message)
        with files.locked(path, settings.relative(path)):
            is_new = not path.exists() and not names.journals_of(path)
            key = _shared_key(path, renew=is_new) if self._masks else None
            self._open()
        return Sanitizer(settings, key)

    def _open(self) -> None:
        step = Step(capture="tap", no_mask=not self._masks, distinct=self._distinct is not None)
        if not self._journal:
            self._journal = journal.Journal(self._path, self._settings, step, Metadata(), add=True)
        self._opened_at = self._written_at = clock.ticks()


def _shared_key(path: Path, *, renew: bool) -> bytes:
    """Return the masking key that all processes share for a cassette. It is kept outside the project."""
    key = os.urandom(32)
    if sys.platform == "win32":  # where a file cannot be shown to be private
        return key
    name = f"fieldtape-mask-{os.getuid()}-{hashlib.sha256(bytes(path)).hexdigest()[:16]}"
    with suppress(OSError):
        descriptor = os.open(Path(tempfile.gettempdir(), name), os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
        with open(descriptor, "r+b", buffering=0) as file:
            status = os.fstat(descriptor)
            if status.st_uid == os.getuid() and not status.st_mode & 0o077:
                if not renew and len(stored := file.read(32)) == 32:
                    return stored
                os.pwrite(descriptor, key, 0)
    return key
