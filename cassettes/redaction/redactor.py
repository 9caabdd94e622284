"""Replace secrets and machine paths with placeholders before anything is stored or reported.

A redactor first learns from all that will be stored, and only then rewrites it.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar, cast

from .. import secrets
from .._base.runtime import environ
from .._base.text import printable, shorten, to_bytes, to_text
from .._base.trees import map_text, texts_in
from ..kinds import KINDS
from ..model import (
    Event,
    HttpOutcome,
    HttpRequest,
    Interaction,
    Metadata,
    Outcome,
    ProcessOutcome,
    ProcessRequest,
    Request,
    Step,
)
from ..model.records import OutcomeT, RequestT
from ..secrets.heuristics import is_plain
from ..secrets.places import oauth
from ..settings import Settings
from ..settings.values import split_words
from . import by_position, checksums, command_details, lengths, written_files
from .machine_paths import MachinePaths
from .placeholders import SECRET, Edit, apply, by_chunk, escapes, rewrite
from .repacking import Repacker, Unremovable
from .stand_ins.describing import Descriptions
from .watched_files import WatchedFiles

RecordT = TypeVar("RecordT", bound=Request | Outcome | Step | Metadata)

#: Raise this when the rules find more, so that the audit searches older cassettes again.
RULES_VERSION = 5
#: Values for `paths`: the minimum number of segments of a machine path to replace, or 0 for none.
NO_PATHS, ALL_PATHS, _LONG_PATHS = 0, 1, 2


class Redactor(secrets.KnownSecrets):
    """Learns secrets, then removes them."""

    def __init__(self, settings: Settings, environment: Mapping[str, str] | None = None) -> None:
        """Start with the secrets of `environment`, which defaults to this process's."""
        super().__init__(secrets.NamedSecrets(settings.secrets, settings.not_secret))
        self._machine_paths = MachinePaths(settings.root)
        self._repacker = Repacker(self, self._in_part, self._in_container, self.escapes, settings.max_stream)
        self._watched_files = WatchedFiles(self, self.secret_in)
        #: Whether an answer is being redacted, and the placeholders in what was sent for it.
        self._is_answer = False
        self._sent: list[bytes] = []
        self._used: set[bytes] = set()
        self.descriptions = Descriptions(self)
        self.learn_environment(environ.current() if environment is None else environment)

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
            for checksum in list(checksums.in_headers(interaction, self.secret_in)):
                self.learn(checksums.NAME, checksum, anywhere=is_plain(checksum))
        clean = [self._redacted(interaction) for interaction in real]
        if self._repacker.digests:
            clean = list(map(self._repacker.digests.renewed_in, clean))
        return written_files.without_repeats(self.descriptions.added_to(clean))

    def _learn_interaction(self, interaction: Interaction) -> None:
        self.harmless.update(by_position.cookies_asked_for(interaction))
        self.learn_record(interaction.request)
        self.learn_record(interaction.outcome)
        written_files.learn_bare_secrets(interaction.outcome, self)
        for channel in KINDS[interaction.kind].streams:
            self.learn_data(interaction.stream(channel))
        for channel, spans in by_position.in_streams(interaction).items():
            data = interaction.stream(channel)
            for span in spans:
                self.learn_span(span, data)
        body = interaction.body
        for span in secrets.in_fields(body, sent=False):
            self.learn_span(span, body)
        if isinstance(interaction.request, HttpRequest) and isinstance(interaction.outcome, HttpOutcome):
            asked = to_bytes(interaction.request.url) + interaction.sent
            for answer in (to_bytes(interaction.outcome.headers or ""), body):
                for span in oauth.in_answer(asked, answer):
                    self.learn_span(span, answer)

    def learn_record(self, record: Request | Outcome | Step) -> None:
        """Learn the secrets in a request, an outcome or a recipe step."""
        for text, span in by_position.in_record(record):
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

    def _redacted(self, interaction: Interaction[RequestT, OutcomeT]) -> Interaction[RequestT, OutcomeT]:
        try:
            return self._interaction(interaction)
        except Unremovable as error:
            title = KINDS[interaction.kind].title(self.shown(interaction.request))
            raise error.within(printable(shorten(title, 200))) from None
        finally:
            self._is_answer, self._sent = False, []

    def _interaction(self, interaction: Interaction[RequestT, OutcomeT]) -> Interaction[RequestT, OutcomeT]:
        self._used.clear()
        kind, source = KINDS[interaction.kind], interaction.source
        self._is_answer = not kind.is_requested
        # A target's paths are not this machine's.
        paths = ALL_PATHS if source.target is None and kind.has_paths else NO_PATHS
        request = interaction.request
        if isinstance(request, ProcessRequest):
            # The caller had these secrets, though the cassette will not show it.
            for file in (*request.files, *request.found):
                self.descriptions.note_sent(text for _, _, text in self.replacements(file.portable))
            request = cast(RequestT, command_details.with_digests(request, self))
        request = self.record(request, paths)
        spans = by_position.in_streams(interaction)
        is_typed = isinstance(request, ProcessRequest) and bool(request.terminal)
        may_be_framed = kind.is_requested and not is_typed
        events = self._stream(
            interaction.events, kind.input, paths, spans[kind.input], may_be_framed=may_be_framed
        )
        if request.made:
            request = _without_notes_of_secrets(request, [e.data for e in events if e.channel == kind.input])
        self._is_answer, self._sent = True, sorted(self._used) if kind.is_requested else []
        # In a response, a short path such as /app is the server's own, unless the request sent a local one.
        if paths and not kind.is_local and not any(text.startswith(b"<path:") for text in self._used):
            paths = _LONG_PATHS
        outcome = interaction.outcome
        if isinstance(outcome, ProcessOutcome) and (outcome.watched or outcome.written):
            watched = self._watched_files.redacted(outcome, partial(self.text, paths=paths))
            written = self._watched_files.written(outcome, partial(self.text, paths=paths))
            rest = self.record(replace(outcome, watched=(), written=()), paths)
            outcome = replace(rest, watched=watched, written=written)
        else:
            outcome = self.record(outcome, paths)
        for channel in kind.streams:
            if channel != kind.input:
                events = self._stream(events, channel, paths, spans[channel])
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
        self.descriptions.note(clean)
        return clean

    def record(self, record: RecordT, paths: int = ALL_PATHS) -> RecordT:
        """Redact a request, an outcome, a recipe step or a cassette's metadata for storing."""
        spans: dict[str, list[secrets.SecretSpan]] = {}
        for text, span in by_position.in_record(record):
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
        edits, repacked = self._edits(paths, extra, data)
        return to_text(apply(data, sorted(edits + repacked)))

    def find_edits(self, data: bytes, paths: int, extra: Sequence[secrets.SecretSpan]) -> Iterator[Edit]:
        """Yield every edit that `data` needs. The edits may overlap."""
        yield from map(Edit._make, self.replacements(data, extra))
        yield from self.escapes(data)
        if paths:
            yield from self._machine_paths.hide(data, paths)

    def escapes(self, data: bytes) -> list[Edit]:
        """Return the edits for real text that looks like a placeholder."""
        edits = list(escapes(data))
        self._used.update(edit.text for edit in edits[:1])
        return edits

    def secret_in(self, data: bytes) -> str | None:
        """Return the name of a secret in some data or in its containers, if there is one."""
        edits = (edit for layer in self.layers(data) for edit in self.find_edits(layer, NO_PATHS, ()))
        return next((found[1].decode() for edit in edits if (found := SECRET.match(edit.text))), None)

    def layers(self, data: bytes) -> Iterator[bytes]:
        """Yield the parts of each container in some data, and what lies around them."""
        return self._repacker.layers(data)

    def learn_data(self, data: bytes) -> None:
        """Learn the secrets that can be detected in some bytes, and in the containers among them."""
        for layer in self.layers(data):
            super().learn_data(layer)

    def _stream(
        self,
        events: Sequence[Event],
        channel: str,
        paths: int,
        extra: Sequence[secrets.SecretSpan],
        *,
        may_be_framed: bool = False,
    ) -> Sequence[Event]:
        def find(data: bytes) -> list[Edit]:
            edits, repacked = self._edits(paths, extra, data)
            edits = lengths.with_length(data, edits) if may_be_framed else edits
            return sorted([*edits, *by_chunk(repacked, events, channel)])

        return rewrite(events, [channel], find)

    def _edits(
        self, paths: int, extra: Sequence[secrets.SecretSpan], data: bytes
    ) -> tuple[list[Edit], list[Edit]]:
        """Return the edits that put placeholders into some data, and those that replace its containers."""
        edits, repacked = self._repacker.edits(data, partial(self._merged, paths, extra))
        return lengths.fitted(data, edits) if self._is_answer else edits, repacked

    def _in_container(self, placeholder: bytes) -> bytes:
        self.descriptions.note_sent(self._sent)  # It may be the echo of one of these.
        self._sent = []
        return self.descriptions.in_container(placeholder, is_sent=not self._is_answer)

    def _in_part(self, data: bytes) -> list[Edit]:
        return self._merged(NO_PATHS, (), data, only_secrets=True)

    def _merged(
        self, paths: int, extra: Sequence[secrets.SecretSpan], data: bytes, *, only_secrets: bool = False
    ) -> list[Edit]:
        edits: list[Edit] = []
        for edit in sorted(self.find_edits(data, paths, extra), key=lambda edit: (edit.start, -edit.end)):
            if only_secrets and edit.text == b"<literal:>":
                continue
            if edits and edit.start < edits[-1].end:
                if edit.end <= edits[-1].end or edit.text.startswith((b"<path:", b"<literal:")):
                    continue
                edit = edit._replace(start=edits[-1].end)  # Secrets overlap; redact this one's tail too.
            edits.append(edit)
            self._used.add(edit.text)
        return edits


def _without_notes_of_secrets(request: RequestT, sent: list[bytes]) -> RequestT:
    """Drop the notes of random values that are gone from a redacted call, as a secret or a part of one."""
    text = " ".join(texts_in(replace(request, made=()))) + " " + to_text(b"".join(sent))
    words = set(re.findall(r"[\w-]+", text))
    notes = ((note, *note.split(" ", 1)) for note in request.made if " " in note)
    kept = (note for note, sort, value in notes if sort.startswith("time") or value in words or value in text)
    return replace(request, made=tuple(kept))


def _unescape(text: str) -> str:
    return text.replace("<literal:>", "<")
