"""One process's part in a tapped cassette, which other processes may be adding to as well."""

import hashlib
import logging
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from ....cassettes._base import clock, files
from ....cassettes._base.quantities import count, size
from ....cassettes.errors import FieldtapeError, Missing
from ....cassettes.model import InboundRequest, Metadata, Step
from ....cassettes.settings import load_settings
from ....cassettes.shape.distinct import Distinct
from ....cassettes.store import journal, names, reading, writing
from .sanitizer import Sanitizer

log = logging.getLogger("fieldtape")

_QUIET, _LONGEST_UNSEALED = 0.2, 5.0
# Sealing rewrites the whole cassette. It may take this share of the service's time.
_SHARE = 0.05


class TapWriter:
    """Journals messages, and seals them once no more have come for a moment."""

    def __init__(self, name: str | os.PathLike[str], folder: str, mask: bool, distinct: bool) -> None:
        self._name = name
        self._masks = mask
        self._settings = load_settings(start=folder)
        self._path = names.locate(name, self._settings)
        self._journal: journal.Journal | None = None
        self._distinct = Distinct() if distinct else None
        self._held = 0
        self._opened = self._written = self._not_before = 0.0
        self._intake: Sanitizer | None = None

    @property
    def is_open(self) -> bool:
        """Whether it has messages that are not yet sealed."""
        return self._journal is not None

    def write(self, form: str, body: bytes) -> None:
        """Journal a message, or raise why it is dropped."""
        settings = self._settings
        if len(body) > settings.max_message:
            raise FieldtapeError(f"it is larger than max_message ({size(settings.max_message)})")
        if not self._intake or (not self._journal and not self._path.exists()):
            self._intake = self._begin()
        if self._held >= settings.max_messages:
            raise FieldtapeError(f"the cassette is full: max_messages is {settings.max_messages:,}")
        message = self._intake.message(InboundRequest(by="tap", form=form), body)
        if self._distinct and not self._distinct.news(message):
            return
        if not self._journal:
            with files.locked(self._path, settings.relative(self._path)):
                self._open()
        assert self._journal
        self._journal.append(message)
        self._held, self._written = self._held + 1, clock.ticks()

    def seal_if_due(self, *, now: bool) -> None:
        """Seal the journal, `now` or if it is time."""
        start = clock.ticks()
        due = max(self._not_before, min(self._written + _QUIET, self._opened + _LONGEST_UNSEALED))
        if not self._journal or (not now and start < due):
            return
        own, self._journal = self._journal, None
        try:
            if sealed := own.seal():
                self._held = sealed.total
                if sealed.dropped:
                    log.warning(
                        "fieldtape dropped %s for %s: the cassette is full",
                        count(sealed.dropped, "message"),
                        self._name,
                    )
        except Exception as error:
            log.warning("fieldtape could not seal %s, and keeps its journal: %s", self._name, error)
        self._not_before = start + (clock.ticks() - start) / _SHARE

    def forsake(self) -> None:
        """Leave the journal to the process that this one was forked from."""
        if self._journal:
            self._journal.forsake()

    def _begin(self) -> Sanitizer:
        """Learn what the cassette holds already."""
        path, settings, self._held = self._path, self._settings, 0
        writing.check_destination(path, settings, add=True)
        self._distinct = self._distinct and Distinct()
        with suppress(Missing):
            for each in reading.read(path, settings).interactions:
                self._held += 1
                if self._distinct:
                    self._distinct.news(each)
        with files.locked(path, settings.relative(path)):
            key = (
                _shared_key(path, renew=not path.exists() and not names.journals_of(path))
                if self._masks
                else None
            )
            self._open()
        return Sanitizer(settings, key)

    def _open(self) -> None:
        step = Step(capture="tap", no_mask=not self._masks, distinct=self._distinct is not None)
        self._journal = self._journal or journal.Journal(
            self._path, self._settings, step, Metadata(), add=True
        )
        self._opened = self._written = clock.ticks()


def _shared_key(path: Path, *, renew: bool) -> bytes:
    """The masking key of all processes that tap into one cassette. It stays far from what gets committed."""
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
