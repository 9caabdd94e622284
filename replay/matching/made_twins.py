"""Pair the values that a recorded run made with those of this run, and put this run's into the answers."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import islice
from urllib.parse import quote, quote_plus, unquote_to_bytes

from ...capture.made_values import drawn, notes, spellings
from ...capture.made_values.notes import MadeValues, Note
from ...capture.made_values.sorts import SORTS, hex_digits
from ...cassettes._base.runtime import pytest_session, this_run
from ...cassettes._base.text import to_bytes
from ...cassettes.model import Interaction
from ...cassettes.redaction.placeholders import Edit, apply
from ...cassettes.secrets.fragments import fragmented
from .templates import Wildcard

_QUOTED = re.compile(rb"(?<![\w.+%-])(?=[\w.+-]*+%)[\w.+%-]{,2000}+")
_FEW, _MOST_COMPARED = 16, 2000
_SHORTEST_REPEATED = 3  # An answer has a shorter number for reasons of its own.

#: The ids that wider fixtures have paired, since the answers to their tests repeat those too.
_of_fixtures: dict[str, dict[bytes, bytes]] = {}


class MadeTwins:
    """The twins of one tape."""

    def __init__(self) -> None:
        self._made = MadeValues()
        self._notes: dict[int, dict[bytes, Note]] = {}  # By the id of a recording.
        self._sort_of: dict[bytes, str] = {}
        #: For each sort, this run's value of each recorded one that is another now.
        self._changed: dict[str, dict[bytes, bytes]] = {
            sort: dict(twins) for sort, twins in _of_fixtures.items()
        }
        self._with_made_date: set[bytes] = set()
        self._token_lengths = set(map(len, _of_fixtures.get("token", ())))

    @property
    def has_changes(self) -> bool:
        """Whether an answer may need this run's values."""
        return bool(self._changed)

    def sort_of(self, recorded: bytes) -> str | None:
        """Return the sort of a recorded text, if it is a made value."""
        return self._sort_of.get(recorded)

    def is_identity(self, recorded: bytes) -> bool:
        """Whether a recorded text is a made value that names something."""
        return recorded in self._sort_of and SORTS[self._sort_of[recorded]].is_identity

    def has_ids(self, recording: Interaction) -> bool:
        """Whether a recording's run drew some of its call at random."""
        return any(note.partition(" ")[0] in this_run.IDS for note in recording.request.made)

    def wildcards(self, text: bytes, recording: Interaction) -> dict[int, Wildcard]:
        """Return a wildcard for each value in a recorded text that its run made, by position."""
        noted = self._notes_of(recording)
        found: dict[int, Wildcard] = {}
        for name in sorted({note.sort for note in noted.values() if len(noted) > _FEW or note.text in text}):
            for at, value in SORTS[name].find(text, self._token_lengths):
                note = noted.get(value)
                if note and note.sort == name and (at not in found or len(value) > len(found[at].text)):
                    self._sort_of[value] = name
                    pattern = re.compile(SORTS[name].pattern_like(value))
                    accepts = partial(self._accepts, noted)
                    found[at] = Wildcard(value, pattern, accepts=accepts, mostly_same=name == "port")
                elif name == "time" and spellings.date_in(value) in noted:
                    self._with_made_date.add(value)
        return found

    def _notes_of(self, recording: Interaction) -> dict[bytes, Note]:
        if id(recording) not in self._notes:
            self._notes[id(recording)] = noted = _parsed(recording.request.made)
            self._token_lengths.update(len(text) for text, note in noted.items() if note.sort == "token")
        return self._notes[id(recording)]

    def _accepts(self, noted: Mapping[bytes, Note], old: bytes, new: bytes) -> bool:
        note = noted[old]
        if note.sort == "port" and new != old and new in self._sort_of:  # It is another recorded server's.
            return False
        if new == old or new == self._twin(note.sort, old, self._changed) or self._made.accepts(note, new):
            return True
        date = spellings.date_in(old) if note.sort == "time" else None
        if not date or date not in noted or not new.endswith(rest := old.removeprefix(date)):
            return False
        return self._made.accepts(noted[date], new.removesuffix(rest))

    def as_in_this_run(self, recorded: bytes, asked: bytes, recording: Interaction) -> bytes:
        """Return a recorded text with the values that a call has instead, so that only changes differ."""
        noted = self._notes_of(recording)
        left: dict[str, deque[bytes]] = {}
        twins: dict[bytes, bytes] = {}
        edits: list[Edit] = []
        for at, wildcard in sorted(self.wildcards(recorded, recording).items()):
            old = wildcard.text
            if edits and at < edits[-1].end:
                continue
            if old not in twins:
                note = noted[old]
                if note.sort not in left:
                    found = SORTS[note.sort].find(asked, self._token_lengths)
                    left[note.sort] = deque(dict.fromkeys(value for _, value in found))
                alike = filter(wildcard.pattern.fullmatch, islice(left[note.sort], _MOST_COMPARED))
                twins[old] = next((new for new in alike if self._accepts(noted, old, new)), old)
                if twins[old] != old and twins[old] in left[note.sort]:
                    left[note.sort].remove(twins[old])
            edits.append(Edit(at, at + len(old), twins[old]))
        return apply(recorded, edits)

    def bind(self, old: bytes, new: bytes) -> None:
        """Remember what a call had in the place of a recorded value."""
        self._add(self._changed, old, new)
        if pytest_session.wide_fixtures and self._sort_of[old] in this_run.IDS and len(old) >= drawn.SHORTEST:
            self._add(_of_fixtures, old, new)

    def pair_names(self, recorded: Sequence[str], present: Sequence[str]) -> None:
        """Pair the names from `tempfile` that have no twin yet, in the order in which they were drawn."""
        twins = self._changed.get("name", {})
        taken = set(map(twins.get, map(to_bytes, recorded)))
        olds = [old for old in map(to_bytes, recorded) if old not in twins]
        news = [new for new in map(to_bytes, present) if new not in taken]
        for old, new in zip(olds, news, strict=True) if len(olds) == len(news) else ():
            self._sort_of[old] = "name"
            self.bind(old, new)

    def _add(self, changed: dict[str, dict[bytes, bytes]], old: bytes, new: bytes) -> None:
        sort = self._sort_of[old]
        if sort == "id":
            old, new = hex_digits(old), hex_digits(new)
        if old != new and len(old) >= _SHORTEST_REPEATED:
            changed.setdefault(sort, {})[old] = new
        elif sort in changed:
            changed[sort].pop(old, None)

    def edits(self, data: bytes, more: Mapping[bytes, bytes]) -> list[Edit]:
        """Return edits that give an answer this run's values, and those in `more`. They may overlap."""
        unbound: dict[str, dict[bytes, bytes]] = {}
        for old in more.keys() & self._sort_of.keys():
            self._add(unbound, old, more[old])
        edits: list[Edit] = []
        for changed in filter(None, (unbound, self._changed)):
            find = partial(self._edits, changed)
            edits += [*find(data), *_across_deltas(data, find), *_in_urls(data, find)]
        return edits

    def _edits(self, changed: Mapping[str, Mapping[bytes, bytes]], data: bytes) -> Iterator[Edit]:
        for sort, twins in changed.items():
            if sort != "id" and len(twins) <= _FEW and not any(old in data for old in twins):
                continue
            for at, old in self._find(sort, data):
                if new := self._twin(sort, old, changed):
                    yield Edit(at, at + len(old), new)

    def _find(self, sort: str, data: bytes) -> Iterator[tuple[int, bytes]]:
        longer = -1, b""
        for at, value in SORTS[sort].find(data, self._token_lengths):
            # The server's own times on the recorded day stay as they are.
            if sort != "time" or at != longer[0] or longer[1] in self._with_made_date:
                yield at, value
            longer = at, value

    def _twin(self, sort: str, old: bytes, changed: Mapping[str, Mapping[bytes, bytes]]) -> bytes | None:
        """Return this run's value for a recorded one, which may be an id in another spelling."""
        new = changed.get(sort, {}).get(hex_digits(old) if sort == "id" else old)
        if not new or sort != "id":
            return new
        digits = iter(new.upper() if old.isupper() else new)
        return bytes(byte if byte == ord("-") else next(digits, byte) for byte in old)


@lru_cache(maxsize=256)
def _parsed(made: tuple[str, ...]) -> dict[bytes, Note]:
    return {note.text: note for note in notes.parse(made)}


def _in_urls(data: bytes, find: Callable[[bytes], Iterable[Edit]]) -> Iterator[Edit]:
    """Yield edits for the values that are percent-encoded, as the colons of a time are."""
    for found in _QUOTED.finditer(data) if b"%" in data else ():
        plain = unquote_to_bytes(found[0].replace(b"+", b" "))
        for start, end, text in find(plain):
            for encode in (quote, quote_plus):
                old = encode(plain[start:end], safe="").encode()
                if (at := data.find(old, *found.span())) >= 0:
                    yield Edit(at, at + len(old), encode(text, safe="").encode())


def _across_deltas(data: bytes, find: Callable[[bytes], Iterable[Edit]]) -> Iterator[Edit]:
    """Yield edits for the values that a stream has cut into pieces. Each piece keeps its share."""
    for fragments in fragmented(data):
        for start, end, text in find(fragments.text):
            *pieces, last = fragments.source_spans(start, end)
            for low, high in pieces:
                yield Edit(low, high, text[: high - low])
                text = text[high - low :]
            if pieces:
                yield Edit(*last, text)
