"""Find the recording for a call, in a time that does not grow with the tape.

`Buckets` gives the pools that fit a call. Within a pool the first recording plays, unless the call's details,
secrets or temporary paths point to another.
"""

import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...cassettes._base.text import to_bytes
from ...cassettes.kinds import KINDS, Kind
from ...cassettes.model import Cassette, Interaction, Request
from ...cassettes.settings.ignore import Ignore
from .buckets import Asked, Buckets
from .pools import Group, Pool, Recording
from .templates import Bindings, Pairs
from .wildcards import Wildcards, has_twins
from .word_index import words_of

_NO_CASSETTE = Cassette("", Path(), (), None, (), "sealed")
_DERIVED = -1  # The `order` of a recording that a fault made.
_MAX_COMPARED = 8  # Of the fitting recordings that one clue points to.


class Candidate(NamedTuple):
    """A recording that may serve a call."""

    recording: Recording
    group: Group
    bindings: Bindings
    #: How many of the recording's hints the call lacks.
    unlike: int = 0


class Index:
    """Finds recordings for calls, and hands each out once."""

    def __init__(
        self, cassettes: Iterable[Cassette], ignore: Ignore, wildcards: Wildcards, *, repeat: bool
    ) -> None:
        self.ignore = ignore
        self.wildcards = wildcards
        self.lock: AbstractContextManager[object] = threading.RLock()
        self.recordings: list[Recording] = []
        self.repeats = repeat
        self._played: set[int] = set()
        #: The `order` of each recording that this process has played, since a `SharedLock` last looked.
        self.newly_played: set[int] = set()
        self._counted_as_used: set[int] = set()
        self._buckets = Buckets(ignore, wildcards)
        self._hints: dict[int, frozenset[str]] = {}
        for cassette in cassettes:
            for run in _runs(cassette):
                wildcards.add_run(run, repeat=repeat)
            for interaction in cassette.interactions:
                if (kind := KINDS[interaction.kind]).is_requested:
                    self.recordings.append(Recording(len(self.recordings), interaction, cassette))
                    self._buckets.add(self.recordings[-1], kind)

    @property
    def unused(self) -> list[Recording]:
        """The recordings that were never handed out."""
        with self.lock:
            used = self._played | self._counted_as_used
        return [
            recording
            for recording in self.recordings
            if recording.order not in used and not _is_housekeeping(recording)
        ]

    def candidates(self, kind: Kind, request: Request, given: bytes | None) -> list[Candidate]:
        """Return the recordings that could serve a call, the best first. `given` is its input, if known."""
        found = [
            best
            for pool, asked in self._buckets.pools(kind, request, given)
            if (best := self._best(pool, asked))
        ]
        if len(found) > 1:
            found.sort(key=self._rank)
        return found

    def alike(
        self, kind: Kind, request: Request, given: bytes | None
    ) -> Iterator[tuple[Pool, list[Recording]]]:
        """Yield each pool with its recordings that fit a call, even played ones or those of other paths."""
        for pool, asked in self._buckets.pools(kind, request, given):
            yield pool, [each for each in pool.recordings if self._pairs(each, asked) is not None]

    def refuses_a_secret(self, kind: Kind, request: Request, given: bytes) -> bool:
        """Whether a recording would fit a call, but for a secret that is known to be another."""
        return any(
            old.startswith(b"<") and self.wildcards.secrets.refuses(each.interaction, old, new)
            for pool, asked in self._buckets.pools(kind, request, given)
            for each in pool.recordings
            for old, new in self._pairs(each, asked) or ()
        )

    def is_played(self, recording: Recording) -> bool:
        """Whether a recording has been handed out."""
        return recording.order in self._played

    def take(self, candidate: Candidate, kind: Kind, request: Request) -> Candidate | None:
        """Count a candidate as played. If another call has taken it meanwhile, take the next of its group."""
        found: Candidate | None = candidate
        if self.is_played(candidate.recording):
            in_key = self._buckets.values_in_key(candidate.recording, kind, request)
            found = self._best(candidate.group, Asked(kind, request, in_key, []))
        if found and found.recording.order != _DERIVED:
            self._played.add(found.recording.order)
            self.newly_played.add(found.recording.order)
        return candidate if found and found.recording is candidate.recording else found

    def take_for_another_process(self, order: int) -> None:
        """Count a recording as played by a copy of the tape. The caller holds the lock."""
        self._played.add(order)

    def fit(self, recorded: Interaction, kind: Kind, request: Request) -> Bindings | None:
        """Return the wildcard bindings if a recording with the call's key also agrees in its details."""
        pairs = self._pairs_in_details(recorded, kind, request)
        return dict(pairs) if pairs is not None and self.wildcards.agree(recorded, pairs) else None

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
        group = Group(given, template, is_open_ended, recordings=[recording])
        return Candidate(recording, group, real.bindings if real else {})

    def _cost(self, candidate: Candidate) -> int:
        return candidate.unlike + self.wildcards.cost(candidate.bindings, candidate.recording.interaction)

    def _rank(self, candidate: Candidate) -> tuple[int, bool, int]:
        order = candidate.recording.order
        return self._cost(candidate), order in self._played, order

    def _best(self, pool: Pool, asked: Asked) -> Candidate | None:
        best = self._search(pool, asked, lambda pool: pool.waiting(self._played))
        if (not best or self._cost(best)) and (self.repeats or _is_housekeeping(pool.recordings[0])):
            again = self._search(pool, asked, lambda pool: filter(self.is_played, reversed(pool.recordings)))
            best = min(filter(None, (best, again)), key=self._rank, default=None)
        may_race = best and best.bindings and len(pool.recordings) > 1 and not pool.is_raced
        if best and may_race and self.wildcards.has_new_paths(best.bindings) and _is_concurrent():
            # Nothing tells which recording was this job's, so a later call must not be held to the guess.
            pool.is_raced = True
            self.wildcards.loosen(recording.interaction for recording in pool.recordings)
        return best

    def _search(
        self, pool: Pool, asked: Asked, offered: Callable[[Pool], Iterator[Recording]]
    ) -> Candidate | None:
        """Return the first recording that fits, or a later one that agrees better with the bindings."""
        rest = offered(pool)
        if not (first := next(rest, None)):
            return None
        best = self._candidate(first, asked)
        if len(pool.recordings) == 1 or (best and not self._cost(best)):
            return best
        for likely in self._likely(pool, first.interaction, asked):
            found: list[Candidate] = []
            for candidate in islice(self._fitting(offered(likely), asked), _MAX_COMPARED):
                if not self._cost(candidate):
                    return candidate
                found.append(candidate)
            if found:
                return min([best, *found] if best else found, key=self._cost)
        return best or next(self._fitting(rest, asked), None)

    def _fitting(self, recordings: Iterable[Recording], asked: Asked) -> Iterator[Candidate]:
        return filter(None, (self._candidate(recording, asked) for recording in recordings))

    def _candidate(self, recording: Recording, asked: Asked) -> Candidate | None:
        pairs = self._pairs(recording, asked)
        if pairs is None or (pairs and not self.wildcards.agree(recording.interaction, pairs)):
            return None
        hints = self._hints_of(recording, asked.kind)
        unlike = len(hints.difference(asked.kind.hints(asked.request, asked.given))) if hints else 0
        return Candidate(recording, self._buckets.group_of[recording.order], dict(reversed(pairs)), unlike)

    def _hints_of(self, recording: Recording, kind: Kind) -> frozenset[str]:
        order, call, _ = recording
        if order not in self._hints:
            self._hints[order] = frozenset(kind.hints(call.request, call.stream(kind.input)))
        return self._hints[order]

    def _pairs(self, recording: Recording, asked: Asked) -> Pairs | None:
        pairs: Pairs = []
        if asked.in_key or asked.in_input:
            for template, values in zip(
                self._buckets.templates(recording), (asked.in_key, asked.in_input), strict=True
            ):
                if (more := template.pair(values) if template else []) is None:
                    return None
                pairs += more
        in_details = self._pairs_in_details(recording.interaction, asked.kind, asked.request)
        return None if in_details is None else pairs + in_details

    def _pairs_in_details(self, recorded: Interaction, kind: Kind, request: Request) -> Pairs | None:
        if kind.mismatch(recorded, request):
            return None
        sent = kind.credentials(recorded.request, request) if recorded.secrets else ()
        pairs: Pairs = [pair for pair in sent if not self.wildcards.secrets.is_bound(recorded, *pair)]
        for _, old, new in kind.details(recorded, request, self.ignore):
            if (more := self.wildcards.pair(old, new, recorded)) is None:
                return None
            pairs += more
        return pairs

    def _likely(self, pool: Pool, example: Interaction, asked: Asked) -> list[Pool]:
        """Return the parts of a pool that a call's details and values point to, the smallest first."""
        if pool.by_mark is None:
            by_mark: dict[Hashable, Pool] = defaultdict(Pool)
            for recording in pool.recordings:
                for mark in self._marks(recording, asked):
                    by_mark[mark].recordings.append(recording)
            size = len(pool.recordings)
            pool.by_mark = {mark: part for mark, part in by_mark.items() if len(part.recordings) < size}
        clues: set[Hashable] = set(asked.kind.hints(asked.request, asked.given))
        values = asked.in_key + asked.in_input
        values += (value for _, value in asked.kind.credentials(example.request, asked.request))
        for label, old, new in asked.kind.details(example, asked.request, self.ignore):
            text = to_bytes(new or "")
            clues.update((label, word) for word in words_of(text))
            values += self.wildcards.values_in(text)
            values += (value for _, value in self.wildcards.pair(old, new, example) or ())
        clues.update(self.wildcards.clues(values))
        parts = (pool.by_mark[clue] for clue in clues if clue in pool.by_mark)
        return sorted(parts, key=lambda part: (len(part.recordings), part.recordings[0].order))

    def _marks(self, recording: Recording, asked: Asked) -> set[Hashable]:
        marks: set[Hashable] = set(self._hints_of(recording, asked.kind))
        templates = list(self._buckets.templates(recording))
        for label, old, _ in asked.kind.details(recording.interaction, asked.request, self.ignore):
            text = to_bytes(old or "")
            templates.append(template := self.wildcards.template(text, recording.interaction))
            marks.update((label, word) for word in words_of(b" ".join(template.fixed) if template else text))
        recorded = [old for each in templates if each for old in each.recorded]
        recorded += (old for old, _ in asked.kind.credentials(recording.interaction.request, asked.request))
        return marks.union(self.wildcards.marks(recorded, recording.interaction))


def _runs(cassette: Cassette) -> Iterable[list[Interaction]]:
    """Group the recordings that have twins by the run that made them, as far as that is known."""
    runs: dict[object, list[Interaction]] = defaultdict(list)
    for interaction in filter(has_twins, cassette.interactions):
        is_known = interaction.test or len(cassette.recipe) <= 1
        runs[(interaction.test, interaction.addition) if is_known else id(interaction)].append(interaction)
    return runs.values()


def _is_concurrent() -> bool:
    """Whether this call comes from one of several threads, tasks or workers, whose order may vary."""
    if threading.current_thread() is not threading.main_thread():
        return True
    if (process := sys.modules.get("multiprocessing.process")) and process.parent_process():
        return True
    asyncio = sys.modules.get("asyncio")
    return bool(asyncio and asyncio._get_running_loop() and len(asyncio.all_tasks()) > 1)


def _is_housekeeping(recording: Recording) -> bool:
    return KINDS[recording.interaction.kind].is_housekeeping(recording.interaction)
