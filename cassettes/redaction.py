"""Redaction: secrets and machine paths become placeholders before anything is stored or reported.

A secret that is recognised in one place is removed from every other, so a redactor first learns from
all that will be stored, and only then rewrites it.
"""

import gzip
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from . import secrets
from .model import Facts, Interaction
from .placeholders import Edit, apply, escapes, map_text, rewrite
from .places import Places
from .protocols import KINDS
from .settings import Settings, split_words
from .text import to_bytes, to_text

# Past this many secrets, the rest are looked up word by word, so that the work stays linear.
_SEARCHED_ANYWHERE = 100
_WORD = re.compile(rb"[\w+/.~-]{6,}={0,2}")


class Redactor:
    """Learns secrets, then removes them."""

    def __init__(self, settings: Settings) -> None:
        self._named = secrets.Named(settings.secrets)
        self._places = Places(settings.root)
        self._max_stream = settings.max_stream
        self._names: dict[bytes, str] = {}
        self._name_uses: dict[str, int] = {}
        self._anywhere: dict[bytes, bytes] = {}
        self._words: set[bytes] = set()
        self._searched = 0
        self._found: dict[bytes, list[secrets.Found]] = {}
        self._variables: set[tuple[str, str]] = set()
        self._used: dict[bytes, None] = {}

    def learn_environment(self, environment: Mapping[str, str]) -> None:
        """Learn the values of secret variables. Nothing else of the environment is kept."""
        unseen = dict(sorted(environment.items() - self._variables))
        self._variables.update(unseen.items())
        for name, value in secrets.in_environment(unseen, self._named):
            self.learn(name, value, anywhere=True)

    def learn_interaction(self, interaction: Interaction) -> None:
        """Learn the secrets that an interaction gives away."""
        self.learn_facts(interaction.request)
        self.learn_facts(interaction.outcome)
        for channel in KINDS[interaction.kind].streams:
            self._scan(interaction.stream(channel))

    def learn_facts(self, facts: Facts) -> None:
        """Learn the secrets in a request or a recipe step."""
        # A `via` prefix is stored as one line, so a credential in it can only be found again by its value.
        for argv, anywhere in ((facts.get("argv", ()), False), (split_words(facts.get("via") or ""), True)):
            for index, found in secrets.in_arguments(argv):
                self.learn(found.name, to_bytes(argv[index])[found.start : found.end], anywhere=anywhere)
        map_text(dict(facts), lambda text: self._scan(to_bytes(text)))

    def interaction(self, interaction: Interaction) -> Interaction:
        """An interaction as it may be stored. Paths inside a `--via` target are not this machine's."""
        self._used.clear()
        source, local = interaction.source, interaction.source.target is None
        request = self.facts(interaction.request, paths=local)
        outcome = self.facts(interaction.outcome, paths=local)
        streams = KINDS[interaction.kind].streams
        events = rewrite(interaction.events, streams, lambda data: self._edits(data, paths=local))
        redacted = tuple(sorted(text[1:-1].decode() for text in self._used))
        # Names and checksums are left alone: a short secret must not eat a host's name.
        where = {key: self.text(text) for key in ("target", "version") if (text := getattr(source, key))}
        if source.executable:
            where["executable"] = self.text(source.executable, paths=local)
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

    def facts(self, facts: Facts, *, paths: bool = True) -> dict[str, Any]:
        """A request or a recipe step as it may be stored."""
        clean = map_text(dict(facts), lambda text: self.text(text, paths=paths))
        in_flags = list(secrets.in_arguments(argv := facts.get("argv", ())))
        for index in {index for index, _ in in_flags}:
            data, also = to_bytes(argv[index]), [found for place, found in in_flags if place == index]
            clean["argv"][index] = to_text(apply(data, self._edits(data, paths=paths, also=also)))
        return clean

    def shown(self, facts: Facts) -> dict[str, Any]:
        """Facts as a message may show them: without secrets, and with this machine's paths."""
        return map_text(self.facts(facts, paths=False), lambda text: text.replace("<literal:>", "<"))

    def text(self, text: str, *, paths: bool = True) -> str:
        """Text as it may be stored."""
        return to_text(self.data(to_bytes(text), paths=paths))

    def data(self, data: bytes, *, paths: bool = True) -> bytes:
        """Bytes as they may be stored."""
        return apply(data, self._edits(data, paths=paths))

    def learn(self, name: str, value: bytes, *, anywhere: bool = False) -> None:
        """Learn one secret. Unless `anywhere` is set, a plain value is only removed where it was found."""
        self._name(name, value)
        if value in self._anywhere or value in self._words or (not anywhere and secrets.is_plain(value, 6)):
            return
        if anywhere or self._searched < _SEARCHED_ANYWHERE:
            self._searched += 1
            self._anywhere = dict.fromkeys(secrets.spellings(value), value) | self._anywhere
        else:
            self._words.add(value)

    def _name(self, name: str, value: bytes) -> None:
        if value not in self._names:
            name = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)
            uses = self._name_uses[name] = self._name_uses.get(name, 0) + 1
            self._names[value] = name if uses == 1 else f"{name}.{uses}"

    def _learn_found(self, found: secrets.Found, data: bytes) -> bytes:
        value = data[found.start : found.end]
        (self._name if found.only_here else self.learn)(found.name, value)
        return value

    def _scan(self, data: bytes) -> list[secrets.Found]:
        if data not in self._found:
            self._found[data] = secrets.in_data(data, self._named)
            for found in self._found[data]:
                self._learn_found(found, data)
        return self._found[data]

    def _secrets(self, data: bytes, also: Sequence[secrets.Found]) -> Iterator[tuple[int, int, bytes]]:
        for found in (*also, *self._scan(data)):
            yield found.start, found.end, self._learn_found(found, data)
        for spelling, value in self._anywhere.items():
            start = data.find(spelling)
            while start >= 0:
                yield start, start + len(spelling), value
                start = data.find(spelling, start + len(spelling))
        if self._words:
            yield from ((*word.span(), word[0]) for word in _WORD.finditer(data) if word[0] in self._words)

    def _edits(self, data: bytes, *, paths: bool, also: Sequence[secrets.Found] = ()) -> list[Edit]:
        if repacked := self._inside_gzip(data):
            return [Edit(0, len(data), repacked)]
        wanted = [
            Edit(start, end, b"<secret:%s>" % self._names[value].encode())
            for start, end, value in self._secrets(data, also)
        ]
        wanted += escapes(data)
        if paths:
            wanted += self._places.hide(data)
        edits: list[Edit] = []
        for edit in sorted(wanted, key=lambda edit: (edit.start, -edit.end)):
            if edits and edit.start < edits[-1].end:
                if edit.end <= edits[-1].end or not edit.text.startswith(b"<secret:"):
                    continue
                edit = edit._replace(start=edits[-1].end)  # overlapping secrets: no tail may be left
            edits.append(edit)
            self._used[edit.text] = None
        return edits

    def _inside_gzip(self, data: bytes) -> bytes | None:
        if not data.startswith(b"\x1f\x8b\x08"):
            return None
        try:
            inner = zlib.decompressobj(wbits=31).decompress(data, self._max_stream)
        except zlib.error:
            return None
        if inner.startswith(b"\x1f\x8b\x08") or next(self._secrets(inner, ()), None) is None:
            return None
        return gzip.compress(self.data(inner, paths=False), mtime=0)
