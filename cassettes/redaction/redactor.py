"""Redaction: secrets and machine paths become placeholders before anything is stored or reported.

A redactor first learns from all that will be stored, and only then rewrites it.
"""

import gzip
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from .. import secrets
from .._base.text import to_bytes, to_text
from .._base.trees import map_text, texts_in
from ..kinds import KINDS
from ..model import Interaction, Metadata, Outcome, ProcessOutcome, Request, Step, StoredChange, WatchedPath
from ..model.records import OutcomeT, RequestT
from ..settings import Settings
from ..settings.values import split_words
from . import binary_files
from .machine_paths import MachinePaths
from .placeholders import Edit, apply, escapes, rewrite

RecordT = TypeVar("RecordT", bound=Request | Outcome | Step | Metadata)

#: Raise this when the rules find more, so that the audit searches older cassettes again.
RULES_VERSION = 2
#: Which of this machine's paths to replace, as the fewest segments that one must have.
NO_PATHS, ALL_PATHS, _LONG_PATHS = 0, 1, 2


class Redactor(secrets.KnownSecrets):
    """Learns secrets, then removes them."""

    def __init__(self, settings: Settings, environment: Mapping[str, str] | None = None) -> None:
        """It starts with the secrets of an environment, by default this process's."""
        super().__init__(secrets.NamedSecrets(settings.secrets))
        self._places = MachinePaths(settings.root)
        self._max_stream = settings.max_stream
        self._used: set[bytes] = set()
        self.learn_environment(os.environ if environment is None else environment)

    def learn_current_environment(self, overrides: Mapping[str, str] | None) -> None:
        """Learn the secrets of a call's own variables, and of this process's as they are now."""
        self.learn_environment(overrides or {})
        self.learn_environment(os.environ)

    def learn_interaction(self, interaction: Interaction) -> None:
        """Learn the secrets that an interaction gives away."""
        self.learn_record(interaction.request)
        self.learn_record(interaction.outcome)
        for channel in KINDS[interaction.kind].streams:
            self.learn_data(interaction.stream(channel))
        for channel, places in _in_streams(interaction).items():
            data = interaction.stream(channel)
            for found in places:
                self.learn_found(found, data)
        for found in secrets.in_fields(body := interaction.body, sent=False):
            self.learn_found(found, body)

    def learn_record(self, record: Request | Outcome | Step) -> None:
        """Learn the secrets in a request, an outcome or a recipe step."""
        for text, found in _by_place(record):
            value = self.learn_found(found, to_bytes(text))
            if "authorization" in found.name and (password := secrets.basic_password(value)):
                self.learn("password", password)
        if isinstance(record, Step) and record.via:
            # A prefix is stored as one line, so a credential in it can only be found again by its value.
            prefix = split_words(record.via)
            self.learn_environment(dict(word.split("=", 1) for word in prefix if re.match(r"\w+=", word)))
            for index, found in secrets.in_arguments(prefix):
                self.learn(found.name, to_bytes(prefix[index])[found.start : found.end], anywhere=True)
        for text in texts_in(record):
            self.learn_data(to_bytes(text))

    def interaction(self, interaction: Interaction[RequestT, OutcomeT]) -> Interaction[RequestT, OutcomeT]:
        """An interaction as it may be stored."""
        self._used.clear()
        kind, source = KINDS[interaction.kind], interaction.source
        # A target's paths are not this machine's.
        paths = ALL_PATHS if source.target is None and kind.has_paths else NO_PATHS
        request = self.record(interaction.request, paths)
        placed = _in_streams(interaction)
        events = rewrite(interaction.events, [kind.input], partial(self._edits, paths, placed[kind.input]))
        # In a server's answer, /app or /root is its own, unless it was told of a path here.
        if paths and not kind.is_local and not any(text.startswith(b"<path:") for text in self._used):
            paths = _LONG_PATHS
        outcome = self.record(self._with_binary_files_masked(interaction.outcome), paths)
        for channel in kind.streams:
            if channel != kind.input:
                events = rewrite(events, [channel], partial(self._edits, paths, placed[channel]))
        redacted = tuple(sorted(text[1:-1].decode() for text in self._used if text))
        # A program's name and checksum are left alone: a short secret must not eat them.
        keys = ("target", "version", "executable", *(("server", "name") if source.server else ()))
        where = {
            key: self.text(text, paths if key == "executable" else ALL_PATHS)
            for key in keys
            if (text := getattr(source, key))
        }
        return replace(
            interaction,
            request=request,
            events=tuple(events),
            outcome=outcome,
            source=replace(source, **where),
            site=interaction.site and self.text(interaction.site),
            test=interaction.test and self.text(interaction.test),
            redacted=redacted,
        )

    def record(self, record: RecordT, paths: int = ALL_PATHS) -> RecordT:
        """Redact a request, an outcome, a recipe step or a cassette's metadata for storing."""
        placed: dict[str, list[secrets.SecretSpan]] = {}
        for text, found in _by_place(record):
            placed.setdefault(text, []).append(found)
        return map_text(record, lambda text: self.text(text, paths, placed.get(text, ())))

    def shown(self, record: RecordT) -> RecordT:
        """Redact a record for a message: without secrets, and with this machine's paths."""
        return map_text(self.record(record, NO_PATHS), _unescaped)

    def shown_text(self, text: str) -> str:
        """Text as a message may show it."""
        return _unescaped(self.text(text, NO_PATHS))

    def text(self, text: str, paths: int = ALL_PATHS, also: Sequence[secrets.SecretSpan] = ()) -> str:
        """Text as it may be stored. `also` are secrets that only the text's place gives away."""
        data = to_bytes(text)
        return to_text(apply(data, self._edits(paths, also, data)))

    def wanted_edits(self, data: bytes, paths: int, also: Sequence[secrets.SecretSpan]) -> Iterator[Edit]:
        """Every edit that some bytes call for. They may overlap."""
        yield from (Edit(*place) for place in self.places(data, also))
        yield from escapes(data)
        yield from self._places.hide(data, paths) if paths else ()

    def _edits(self, paths: int, also: Sequence[secrets.SecretSpan], data: bytes) -> list[Edit]:
        if repacked := self._inside_gzip(data):
            return [Edit(0, len(data), repacked)]
        edits: list[Edit] = []
        for edit in sorted(self.wanted_edits(data, paths, also), key=lambda edit: (edit.start, -edit.end)):
            if edits and edit.start < edits[-1].end:
                if edit.end <= edits[-1].end or edit.text.startswith((b"<path:", b"<literal:")):
                    continue
                edit = edit._replace(start=edits[-1].end)  # overlapping secrets: no tail may be left
            edits.append(edit)
            self._used.add(edit.text)
        return edits

    def _with_binary_files_masked(self, outcome: OutcomeT) -> OutcomeT:
        if not isinstance(outcome, ProcessOutcome) or not outcome.watched:
            return outcome
        watched = (
            replace(root, changes=tuple(self._masked(root, change) for change in root.changes))
            for root in outcome.watched
        )
        return replace(outcome, watched=tuple(watched))

    def _masked(self, root: WatchedPath, change: StoredChange) -> StoredChange:
        if not change.content:
            return change
        shown = os.path.normpath(f"{root.path}/{change.path}")
        data, placeholders = binary_files.masked(to_bytes(change.content), shown, self)
        self._used |= placeholders
        return replace(change, content=to_text(data))

    def _inside_gzip(self, data: bytes) -> bytes | None:
        if not data.startswith(b"\x1f\x8b\x08"):
            return None
        try:
            inner = zlib.decompressobj(wbits=31).decompress(data, self._max_stream)
        except zlib.error:
            return None
        if inner.startswith(b"\x1f\x8b\x08") or not any(
            each.text.startswith(b"<secret:") for each in self.wanted_edits(inner, NO_PATHS, ())
        ):
            return None
        return gzip.compress(apply(inner, self._edits(NO_PATHS, (), inner)), mtime=0)


def _unescaped(text: str) -> str:
    return text.replace("<literal:>", "<")


def _in_streams(interaction: Interaction) -> dict[str, list[secrets.SecretSpan]]:
    """The secrets that an interaction's kind knows by their place, for each channel."""
    found: dict[str, list[secrets.SecretSpan]] = defaultdict(list)
    for channel, place in KINDS[interaction.kind].secrets(interaction):
        found[channel].append(place)
    return found


def _by_place(record: Request | Outcome | Step | Metadata) -> Iterator[tuple[str, secrets.SecretSpan]]:
    """Find the secrets in flags, headers and a URL, each with the text that it is part of."""
    fields = vars(record)  # by name, so that the records of a new kind are covered too
    argv: Sequence[str] = fields.get("argv", ())
    headers: str = fields.get("headers") or ""
    url: str = fields.get("url") or fields.get("path") or ""
    for index, found in secrets.in_arguments(argv):
        yield argv[index], found
    for found in secrets.in_headers(to_bytes(headers)):
        yield headers, found
    for found in secrets.in_fields(to_bytes(url), sent=True):
        yield url, found
