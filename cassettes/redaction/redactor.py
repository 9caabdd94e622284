"""Replace secrets and machine paths with placeholders before anything is stored or reported.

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
from typing import TypeVar, cast

from .. import secrets
from .._base.text import to_bytes, to_text
from .._base.trees import map_text, texts_in
from ..kinds import KINDS
from ..model import (
    Interaction,
    Metadata,
    Outcome,
    ProcessOutcome,
    ProcessRequest,
    Request,
    Step,
    StoredChange,
    WatchedPath,
)
from ..model.records import OutcomeT, RequestT
from ..secrets.heuristics import is_plain
from ..settings import Settings
from ..settings.values import split_words
from . import binary_files, checksums, command_details
from .machine_paths import MachinePaths
from .placeholders import SECRET, Edit, apply, escapes, rewrite
from .stand_ins.describing import Descriptions

RecordT = TypeVar("RecordT", bound=Request | Outcome | Step | Metadata)

#: Raise this when the rules find more, so that the audit searches older cassettes again.
RULES_VERSION = 3
#: Values for `paths`: the minimum number of segments of a machine path to replace, or 0 for none.
NO_PATHS, ALL_PATHS, _LONG_PATHS = 0, 1, 2
_GZIP_MAGIC = b"\x1f\x8b\x08"


class Redactor(secrets.KnownSecrets):
    """Learns secrets, then removes them."""

    def __init__(self, settings: Settings, environment: Mapping[str, str] | None = None) -> None:
        """Start with the secrets of `environment`, which defaults to this process's."""
        super().__init__(secrets.NamedSecrets(settings.secrets, settings.not_secret))
        self._machine_paths = MachinePaths(settings.root)
        self._max_stream = settings.max_stream
        self._used: set[bytes] = set()
        self._descriptions = Descriptions(self)
        self.learn_environment(os.environ if environment is None else environment)

    def learn_current_environment(self, overrides: Mapping[str, str] | None) -> None:
        """Learn the secrets of a call's own variables, and of this process's as they are now."""
        passed = {name: value for name, value in (overrides or {}).items() if os.environ.get(name) != value}
        self.learn_environment(passed, is_the_machines=False)
        self.learn_environment(os.environ)

    def interactions(
        self, real: Sequence[Interaction[RequestT, OutcomeT]]
    ) -> list[Interaction[RequestT, OutcomeT]]:
        """Redact the interactions of one recording for storing, and describe their secrets."""
        for interaction in real:
            self._learn_interaction(interaction)
        for interaction in real:
            for checksum in list(checksums.in_headers(interaction, self)):
                self.learn(checksums.NAME, checksum, anywhere=is_plain(checksum))
        clean = [self._interaction(interaction) for interaction in real]
        return self._descriptions.added_to(clean)

    def _learn_interaction(self, interaction: Interaction) -> None:
        self.learn_record(interaction.request)
        self.learn_record(interaction.outcome)
        for channel in KINDS[interaction.kind].streams:
            self.learn_data(interaction.stream(channel))
        for channel, spans in _spans_in_streams(interaction).items():
            data = interaction.stream(channel)
            for span in spans:
                self.learn_span(span, data)
        body = interaction.body
        for span in secrets.in_fields(body, sent=False):
            self.learn_span(span, body)

    def learn_record(self, record: Request | Outcome | Step) -> None:
        """Learn the secrets in a request, an outcome or a recipe step."""
        for text, span in _spans_in_record(record):
            value = self.learn_span(span, to_bytes(text))
            if "authorization" in span.name and (basic := secrets.basic_credentials(value)):
                self.learn("password", basic[1])  # A server may echo it decoded.
        if isinstance(record, Step) and record.via:
            # A prefix is stored as one line, so a credential in it can only be found again by its value.
            prefix = split_words(record.via)
            self.learn_environment(dict(word.split("=", 1) for word in prefix if re.match(r"\w+=", word)))
            for index, span in secrets.in_arguments(prefix):
                self.learn(span.name, to_bytes(prefix[index])[span.start : span.end], anywhere=True)
        for text in texts_in(record):
            self.learn_data(to_bytes(text))

    def _interaction(self, interaction: Interaction[RequestT, OutcomeT]) -> Interaction[RequestT, OutcomeT]:
        self._used.clear()
        kind, source = KINDS[interaction.kind], interaction.source
        # A target's paths are not this machine's.
        paths = ALL_PATHS if source.target is None and kind.has_paths else NO_PATHS
        request = interaction.request
        if isinstance(request, ProcessRequest):
            for file in request.files:  # The caller had these secrets, though the cassette will not show it.
                self._descriptions.note_sent(text for _, _, text in self.replacements(file.portable))
            request = cast(RequestT, command_details.with_digests(request, self))
        request = self.record(request, paths)
        spans = _spans_in_streams(interaction)
        events = rewrite(interaction.events, [kind.input], partial(self._edits, paths, spans[kind.input]))
        if request.made:
            request = _without_notes_of_secrets(request, [e.data for e in events if e.channel == kind.input])
        # In a response, a short path such as /app is the server's own, unless the request sent a local one.
        if paths and not kind.is_local and not any(text.startswith(b"<path:") for text in self._used):
            paths = _LONG_PATHS
        outcome = self.record(self._mask_binary_files(interaction.outcome), paths)
        for channel in kind.streams:
            if channel != kind.input:
                events = rewrite(events, [channel], partial(self._edits, paths, spans[channel]))
        labels = {SECRET.sub(rb"<secret:\1>", text)[1:-1].decode() for text in self._used if text}
        # A program's name and checksum are not redacted, because a short secret could match inside them.
        keys = ["target", "version", "executable"]
        if source.server:
            keys += ["server", "name"]
        source_fields = {
            key: self.text(text, paths if key == "executable" else ALL_PATHS)
            for key in keys
            if (text := getattr(source, key))
        }
        clean = replace(
            interaction,
            request=request,
            events=tuple(events),
            outcome=outcome,
            source=replace(source, **source_fields),
            site=interaction.site and self.text(interaction.site),
            test=interaction.test and self.text(interaction.test),
            redacted=tuple(sorted(labels.union(interaction.redacted))),
        )
        self._descriptions.note(clean)
        return clean

    def record(self, record: RecordT, paths: int = ALL_PATHS) -> RecordT:
        """Redact a request, an outcome, a recipe step or a cassette's metadata for storing."""
        spans: dict[str, list[secrets.SecretSpan]] = {}
        for text, span in _spans_in_record(record):
            spans.setdefault(text, []).append(span)
        return map_text(record, lambda text: self.text(text, paths, spans.get(text, ())))

    def shown(self, record: RecordT) -> RecordT:
        """Redact a record for a message, removing secrets but keeping this machine's paths."""
        return map_text(self.record(record, NO_PATHS), _unescape)

    def shown_text(self, text: str) -> str:
        """Redact text for a message, removing secrets but keeping this machine's paths."""
        return _unescape(self.text(text, NO_PATHS))

    def text(self, text: str, paths: int = ALL_PATHS, extra: Sequence[secrets.SecretSpan] = ()) -> str:
        """Redact text for storing. `extra` are secrets that the caller has already located in it."""
        data = to_bytes(text)
        return to_text(apply(data, self._edits(paths, extra, data)))

    def find_edits(self, data: bytes, paths: int, extra: Sequence[secrets.SecretSpan]) -> Iterator[Edit]:
        """Yield every edit that `data` needs. The edits may overlap."""
        yield from map(Edit._make, self.replacements(data, extra))
        yield from escapes(data)
        if paths:
            yield from self._machine_paths.hide(data, paths)

    def _edits(self, paths: int, extra: Sequence[secrets.SecretSpan], data: bytes) -> list[Edit]:
        if repacked := self._redact_gzip(data):
            return [Edit(0, len(data), repacked)]
        edits: list[Edit] = []
        for edit in sorted(self.find_edits(data, paths, extra), key=lambda edit: (edit.start, -edit.end)):
            if edits and edit.start < edits[-1].end:
                if edit.end <= edits[-1].end or edit.text.startswith((b"<path:", b"<literal:")):
                    continue
                edit = edit._replace(start=edits[-1].end)  # Secrets overlap; redact this one's tail too.
            edits.append(edit)
            self._used.add(edit.text)
        return edits

    def _mask_binary_files(self, outcome: OutcomeT) -> OutcomeT:
        if not isinstance(outcome, ProcessOutcome) or not outcome.watched:
            return outcome
        watched = (
            replace(root, changes=tuple(self._mask_change(root, change) for change in root.changes))
            for root in outcome.watched
        )
        return replace(outcome, watched=tuple(watched))

    def _mask_change(self, root: WatchedPath, change: StoredChange) -> StoredChange:
        if not change.content:
            return change
        shown = os.path.normpath(f"{root.path}/{change.path}")
        data, placeholders = binary_files.mask_secrets(to_bytes(change.content), shown, self)
        self._used |= placeholders
        return replace(change, content=to_text(data))

    def _redact_gzip(self, data: bytes) -> bytes | None:
        if not data.startswith(_GZIP_MAGIC):
            return None
        try:
            inner = zlib.decompressobj(wbits=16 + zlib.MAX_WBITS).decompress(data, self._max_stream)
        except zlib.error:
            return None
        if inner.startswith(_GZIP_MAGIC):  # Nested archives are not unpacked, which bounds the work.
            return None
        if not any(edit.text.startswith(b"<secret:") for edit in self.find_edits(inner, NO_PATHS, ())):
            return None
        return gzip.compress(apply(inner, self._edits(NO_PATHS, (), inner)), mtime=0)


def _without_notes_of_secrets(request: RequestT, sent: list[bytes]) -> RequestT:
    """Drop the notes of random values that are gone from a redacted call, as a secret or a part of one."""
    text = " ".join(texts_in(replace(request, made=()))) + " " + to_text(b"".join(sent))
    words = set(re.findall(r"[\w-]+", text))
    notes = ((note, *note.split(" ", 1)) for note in request.made if " " in note)
    kept = (note for note, sort, value in notes if sort.startswith("time") or value in words or value in text)
    return replace(request, made=tuple(kept))


def _unescape(text: str) -> str:
    return text.replace("<literal:>", "<")


def _spans_in_streams(interaction: Interaction) -> dict[str, list[secrets.SecretSpan]]:
    """Return the secrets that an interaction's kind can locate, by channel."""
    spans: dict[str, list[secrets.SecretSpan]] = defaultdict(list)
    for channel, span in KINDS[interaction.kind].secrets(interaction):
        spans[channel].append(span)
    return spans


def _spans_in_record(record: Request | Outcome | Step | Metadata) -> Iterator[tuple[str, secrets.SecretSpan]]:
    """Find the secrets in flags, headers and a URL, each with the text that it is part of."""
    fields = vars(record)  # Looking fields up by name also covers the records of new kinds.
    argv: Sequence[str] = fields.get("argv", ())
    headers: str = fields.get("headers") or ""
    url: str = fields.get("url") or fields.get("path") or ""
    for index, span in secrets.in_arguments(argv):
        yield argv[index], span
    yield from command_details.in_variables(fields.get("env", ()))
    for span in secrets.in_headers(to_bytes(headers)):
        yield headers, span
    for span in secrets.in_fields(to_bytes(url), sent=True):
        yield url, span
