"""Find a tape's recordings by hash. Only those with wildcards in them are scanned.

Recordings of one request lie on a shelf, and on it in groups of equal input. Telling which inputs are equal
means parsing them all, so that waits for the first call that comes to the shelf.
"""

import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ...cassettes._base.text import to_bytes
from ...cassettes.kinds import KINDS, Kind
from ...cassettes.model import Cassette, Interaction, Request
from ...cassettes.settings.ignore import Ignore
from .templates import Bindings, Template, Wildcards

_NO_CASSETTE = Cassette("", Path(), (), None, (), "sealed")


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
    #: The real thing left without taking all its input, so more than was recorded is no difference.
    open_ended: bool
    recordings: list[Recording] = field(default_factory=list[Recording])
    waiting: deque[Recording] = field(default_factory=deque[Recording])
    asked: int = 0

    def fit(self, key: bytes) -> Bindings | None:
        """What fills the holes if a whole input matches, else None."""
        if key == self.input or (self.open_ended and key.startswith(self.input)):
            return {}
        return self.template and self.template.match(key)


@dataclass(eq=False, slots=True)
class _Shelf:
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
        self._met: set[int] = set()
        self._shelves: dict[tuple[str, tuple[str, ...]], dict[tuple[str, ...], _Shelf]] = {}
        self._with_holes: dict[tuple[str, str], list[_Shelf]] = {}
        for cassette in cassettes:
            for interaction in cassette.interactions:
                if (kind := KINDS[interaction.kind]).is_requested:
                    self._shelve(Recording(len(self.recordings), interaction, cassette), kind)

    @property
    def unused(self) -> list[Recording]:
        """The recordings that were never handed out."""
        used = self._played | self._met
        return [recording for recording in self.recordings if recording.order not in used]

    def groups(self, kind: Kind, request: Request, given: bytes | None) -> Iterator[tuple[Group, Bindings]]:
        """Every group that fits a call, played out or not. `given` is its input, if that is known yet."""
        for shelf, bindings in self._shelves_for(kind, request):
            groups = shelf.groups = shelf.groups or self._grouped(shelf, kind)
            if given is None:
                yield from ((group, bindings) for group in groups.by_key.values())
                continue
            input_key = groups.keys.get(given) or kind.input_key(request, given, shelf.ignore)
            exact = groups.by_key.get(input_key)
            if exact:
                yield exact, bindings
            for group in groups.scanned:
                if group is not exact and (more := group.fit(input_key)) is not None:
                    yield group, bindings | more

    def candidates(self, kind: Kind, request: Request, given: bytes | None) -> list[Candidate]:
        """All the recordings that could serve a call, the best first."""
        found = [
            Candidate(recording, group, bindings)
            for group, bindings in self.groups(kind, request, given)
            if (recording := self.next_in(group, kind, request))
        ]
        if len(found) > 1:
            found.sort(key=self._rank)
        return found

    def next_in(self, group: Group, kind: Kind, request: Request) -> Recording | None:
        """The recording of a group whose turn it is."""
        for recording in (*group.waiting, *reversed(group.recordings)) if self.repeats else group.waiting:
            if not kind.mismatch(recording.interaction, request):
                return recording
        return None

    def take(self, group: Group, recording: Recording) -> None:
        """Count a recording as played. The caller has held the lock since it was offered."""
        group.asked += 1
        if recording.order >= 0 and recording.order not in self._played:
            self._played.add(recording.order)
            group.waiting.remove(recording)

    def count_as_used(self, interaction: Interaction) -> None:
        """Leave a recording in play, and no longer call it unused."""
        self._met |= {each.order for each in self.recordings if each.interaction is interaction}

    def stand_in(
        self, real: Candidate | None, derived: Interaction, cassettes: Sequence[Cassette]
    ) -> Candidate:
        """A candidate that plays in a real one's place, and leaves that for the next call."""
        self._met.add(real.recording.order if real else -1)
        recording = Recording(
            -1, derived, real.recording.cassette if real else next(iter(cassettes), _NO_CASSETTE)
        )
        is_open_ended = derived.outcome.input_left
        group = Group(
            real.group.input if real and not is_open_ended else b"",
            real and real.group.template,
            is_open_ended,
            [recording],
            deque([recording]),
        )
        return Candidate(recording, group, real.bindings if real else {})

    def _rank(self, candidate: Candidate) -> tuple[int, bool, int]:
        order = candidate.recording.order
        return self.wildcards.strangeness(candidate.bindings), order in self._played, order

    def _shelves_for(self, kind: Kind, request: Request) -> list[tuple[_Shelf, Bindings]]:
        key = kind.key(request, self.ignore)
        exact = self._shelves.get((kind.name, key), {}).values()
        found: list[tuple[_Shelf, Bindings]] = [(shelf, {}) for shelf in exact]
        if shelves := self._with_holes.get((kind.name, key[0])):
            joined = _joined(key)
            for shelf in shelves:
                if (
                    shelf not in exact
                    and shelf.template
                    and (bindings := shelf.template.match(joined)) is not None
                ):
                    found.append((shelf, bindings))
        return found

    def _shelve(self, recording: Recording, kind: Kind) -> None:
        self.recordings.append(recording)
        interaction = recording.interaction
        key = kind.key(interaction.request, self.ignore)
        shelves = self._shelves.setdefault((kind.name, key), {})
        unmatched = interaction.request.unmatched
        if shelf := shelves.get(unmatched):
            shelf.recordings.append(recording)
            return
        template = self.wildcards.template(_joined(key), interaction) if interaction.redacted else None
        shelf = shelves[unmatched] = _Shelf(template, self.ignore.with_keys(unmatched), [recording])
        if template:
            self._with_holes.setdefault((kind.name, key[0]), []).append(shelf)

    def _grouped(self, shelf: _Shelf, kind: Kind) -> _Groups:
        groups = _Groups()
        for recording in shelf.recordings:
            interaction = recording.interaction
            given = interaction.stream(kind.input)
            key = groups.keys[given] = groups.keys.get(given) or kind.input_key(
                interaction.request, given, shelf.ignore
            )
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
