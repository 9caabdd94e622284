"""Find a tape's recordings by hash. Only those with wildcards in them are scanned.

Recordings with equal requests share a bucket, and within it are grouped by equal input. Comparing
inputs means parsing them all, so a bucket is grouped only when a call first needs it.
"""

import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ...cassettes._base.text import to_bytes
from ...cassettes.kinds import KINDS, Kind
from ...cassettes.model import Cassette, Interaction, Request
from ...cassettes.settings.ignore import Ignore
from .templates import Bindings, Template, Wildcards

_NO_CASSETTE = Cassette("", Path(), (), None, (), "sealed")
_DERIVED = -1  # The `order` of a recording that a fault made.


class Recording(NamedTuple):
    """An interaction, with its place on the tape."""

    order: int
    interaction: Interaction
    cassette: Cassette


@dataclass(eq=False, slots=True)
class Group:
    """Recordings of equal calls, which play in recorded order."""

    input: bytes
    template: Template | None
    #: The real program ended without reading all its input, so extra input still matches.
    open_ended: bool
    recordings: list[Recording] = field(default_factory=list[Recording])
    waiting: deque[Recording] = field(default_factory=deque[Recording])
    #: How often it was asked for after it was used up.
    times_missed: int = 0

    def match(self, key: bytes) -> Bindings | None:
        """Return the wildcard bindings if a whole input matches, else None."""
        if key == self.input or (self.open_ended and key.startswith(self.input)):
            return {}
        return self.template.match(key) if self.template else None


@dataclass(eq=False, slots=True)
class _Bucket:
    """The recordings whose requests are equal, but for their input."""

    template: Template | None
    #: The project's `ignore`, and whatever more these recordings skip in their input.
    ignore: Ignore
    recordings: list[Recording]
    groups: "_Groups | None" = None


@dataclass(eq=False)
class _Groups:
    by_key: dict[bytes, Group] = field(default_factory=dict[bytes, Group])
    scanned: list[Group] = field(default_factory=list[Group])
    #: The key of each recorded input. Most calls send the very same bytes, which then need no parsing.
    keys: dict[bytes, bytes] = field(default_factory=dict[bytes, bytes])


class Candidate(NamedTuple):
    """A recording that may serve a call."""

    recording: Recording
    group: Group
    bindings: Bindings


class Index:
    """Finds recordings for calls, and hands each out once."""

    def __init__(
        self, cassettes: Iterable[Cassette], ignore: Ignore, wildcards: Wildcards, *, repeat: bool
    ) -> None:
        self.ignore = ignore
        self.wildcards = wildcards
        self.lock = threading.RLock()
        self.recordings: list[Recording] = []
        self.repeats = repeat
        self._played: set[int] = set()
        self._counted_as_used: set[int] = set()
        self._buckets: dict[tuple[str, tuple[str, ...]], dict[tuple[str, ...], _Bucket]] = {}
        self._with_wildcards: dict[tuple[str, str], list[_Bucket]] = {}
        for cassette in cassettes:
            for interaction in cassette.interactions:
                if (kind := KINDS[interaction.kind]).is_requested:
                    self._add(Recording(len(self.recordings), interaction, cassette), kind)

    @property
    def unused(self) -> list[Recording]:
        """The recordings that were never handed out."""
        used = self._played | self._counted_as_used
        return [recording for recording in self.recordings if recording.order not in used]

    def groups(self, kind: Kind, request: Request, given: bytes | None) -> Iterator[tuple[Group, Bindings]]:
        """Yield the groups that fit a call, even used-up ones. `given` is its input, if known yet."""
        for bucket, bindings in self._buckets_for(kind, request):
            groups = bucket.groups = bucket.groups or self._grouped(bucket, kind)
            if given is None:
                yield from ((group, bindings) for group in groups.by_key.values())
                continue
            input_key = groups.keys.get(given) or kind.input_key(request, given, bucket.ignore)
            exact = groups.by_key.get(input_key)
            if exact:
                yield exact, bindings
            for group in groups.scanned:
                if group is not exact and (more := group.match(input_key)) is not None:
                    yield group, bindings | more

    def candidates(self, kind: Kind, request: Request, given: bytes | None) -> list[Candidate]:
        """Return all the recordings that could serve a call, the best first."""
        found = [
            candidate._replace(bindings=bindings | candidate.bindings) if bindings else candidate
            for group, bindings in self.groups(kind, request, given)
            if (candidate := self.next_in(group, kind, request))
        ]
        if len(found) > 1:
            found.sort(key=self._rank)
        return found

    def next_in(self, group: Group, kind: Kind, request: Request) -> Candidate | None:
        """Return the first recording of a group that is left to play and fits the call."""
        for recording in chain(group.waiting, reversed(group.recordings)) if self.repeats else group.waiting:
            bindings = self.fit(recording.interaction, kind, request)
            if bindings is not None:
                return Candidate(recording, group, bindings)
        return None

    def fit(self, recorded: Interaction, kind: Kind, request: Request) -> Bindings | None:
        """Return the wildcard bindings if a recording with the call's key also agrees in its details."""
        if kind.mismatch(recorded, request):
            return None
        bindings: Bindings = {}
        for _, old, new in kind.details(recorded, request, self.ignore):
            more = self.wildcards.match(old, new, recorded)
            if more is None:
                return None
            bindings |= more
        return bindings

    def take(self, group: Group, recording: Recording) -> None:
        """Count a recording as played. The caller has held the lock since it was offered."""
        if recording.order != _DERIVED and recording.order not in self._played:
            self._played.add(recording.order)
            group.waiting.remove(recording)

    def count_as_used(self, interaction: Interaction) -> None:
        """Mark a recording as used, but leave it available to play."""
        self._counted_as_used |= {each.order for each in self.recordings if each.interaction is interaction}

    def derived_candidate(
        self, real: Candidate | None, derived: Interaction, cassettes: Sequence[Cassette]
    ) -> Candidate:
        """Return a candidate that plays `derived`, and leaves the real recording for the next call."""
        if real:
            self._counted_as_used.add(real.recording.order)
        cassette = real.recording.cassette if real else next(iter(cassettes), _NO_CASSETTE)
        recording = Recording(_DERIVED, derived, cassette)
        is_open_ended = derived.outcome.input_left
        given = real.group.input if real and not is_open_ended else b""
        template = real.group.template if real else None
        group = Group(given, template, is_open_ended, [recording], deque([recording]))
        return Candidate(recording, group, real.bindings if real else {})

    def _rank(self, candidate: Candidate) -> tuple[int, bool, int]:
        order = candidate.recording.order
        return self.wildcards.count_new_bindings(candidate.bindings), order in self._played, order

    def _buckets_for(self, kind: Kind, request: Request) -> list[tuple[_Bucket, Bindings]]:
        key = kind.key(request, self.ignore)
        exact = self._buckets.get((kind.name, key), {}).values()
        found: list[tuple[_Bucket, Bindings]] = [(bucket, {}) for bucket in exact]
        if buckets := self._with_wildcards.get((kind.name, key[0])):
            joined = _joined(key)
            for bucket in buckets:
                if bucket in exact or not bucket.template:
                    continue
                if (bindings := bucket.template.match(joined)) is not None:
                    found.append((bucket, bindings))
        return found

    def _add(self, recording: Recording, kind: Kind) -> None:
        self.recordings.append(recording)
        interaction = recording.interaction
        key = kind.key(interaction.request, self.ignore)
        buckets = self._buckets.setdefault((kind.name, key), {})
        unmatched = interaction.request.unmatched
        if bucket := buckets.get(unmatched):
            bucket.recordings.append(recording)
            return
        template = self.wildcards.template(_joined(key), interaction) if interaction.redacted else None
        bucket = buckets[unmatched] = _Bucket(template, self.ignore.with_keys(unmatched), [recording])
        if template:
            self._with_wildcards.setdefault((kind.name, key[0]), []).append(bucket)

    def _grouped(self, bucket: _Bucket, kind: Kind) -> _Groups:
        groups = _Groups()
        for recording in bucket.recordings:
            interaction = recording.interaction
            given = interaction.stream(kind.input)
            key = groups.keys.get(given) or kind.input_key(interaction.request, given, bucket.ignore)
            groups.keys[given] = key
            if not (group := groups.by_key.get(key)):
                template = self.wildcards.template(key, interaction) if interaction.redacted else None
                group = groups.by_key[key] = Group(key, template, interaction.outcome.input_left)
                if template or group.open_ended:
                    groups.scanned.append(group)
            group.recordings.append(recording)
            group.waiting.append(recording)
        return groups


def _joined(key: tuple[str, ...]) -> bytes:
    return to_bytes("\0".join(key))
