"""Digest a stored interaction without its incidental values, to find its equal in another recording."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple
from urllib.parse import quote, quote_plus

from ..._base.text import to_bytes
from ..._base.trees import texts_in
from ...format import records
from ...kinds import KINDS
from ...model import Interaction, ProcessOutcome
from ...model.records import TIMES
from ...protocols.http.chosen import NEW_EACH_TIME
from .git_files import SIGNED_AT, History

# A value with a placeholder is never left out: the old one could be a secret that is now known.
_OF_THE_REQUEST = re.compile(
    rf"(?im)^((?:{NEW_EACH_TIME.replace('.*', '[a-z0-9_-]{,40}')}|content-length): )[^<\n]*$"
)
_OF_THE_RESPONSE = re.compile(
    r"(?im)^((?:date|server-timing|x-runtime|x-timer"
    r"|[\w-]*-(?:processing-ms|(?:response|service)-time)): )[^<\n]*$"
)
#: A cache tells the age of such a response by its `Date`.
_EXPIRES = re.compile(r"(?im)^expires: [a-z]|^cache-control: .*max-?age=[1-9]")
_LENGTH = re.compile(r"(?im)(?<=^content-length: )\d+$")
_GZIP_TIME = re.compile(r"(?<=header 1f8b08..).{8}")
_TEMPORARY = re.compile(rb"(?<=<path:tmp>/)tmp[a-z0-9_]{8}")
_NUMBERED = re.compile(rb"(?<=<path:pytest>/)[\w.-]*\d(?![\w.-])")
_BOUNDARY = re.compile(rb'(?i)content-type: multipart/.{,200}boundary="?([\w.=+-]{16,70})')
_ESCAPE = re.compile(rb"\\(?:u.{4}|[bf\\])")
_FRACTION = re.compile(rb"[.,]\d{3}|\d{13}")
_NO_TIME_FOLLOWS = rb"(?!(?:[T_:-]|,? (?:at |- )?)\d\d?[-_.:]?\d\d)"
_TEMPFILE, _RANDOM_LENGTH = b"/", 8
#: Past this many names, looking for each in every call would cost too much.
_MAX_SHARED_NAMES = 300


class Name(NamedTuple):
    """A name that is new in every run."""

    text: bytes
    #: What its twin in another run must share.
    sort: bytes

    def is_twin_of(self, other: "Name") -> bool:
        """Whether only chance tells two names of one sort apart, and no prefix that the caller chose."""
        if self.sort != _TEMPFILE:
            return True
        changed = [
            at for at, pair in enumerate(zip(self.text, other.text, strict=False)) if pair[0] != pair[1]
        ]
        return len(self.text) == len(other.text) and (
            not changed or changed[-1] - changed[0] < _RANDOM_LENGTH
        )


class Likeness(NamedTuple):
    """What an interaction says."""

    call: Interaction
    #: Digests of what was asked and of what was answered, with random names left out.
    question: bytes
    answer: bytes
    #: Those names as they occur, in the whole call and in its answer.
    names: list[Name]
    answered_names: list[Name]
    #: It was searched for the names of the other calls too.
    has_all_names: bool


def times_in_answers(calls: Sequence[Interaction]) -> set[bytes]:
    """Return the readings of the clock that an answer has, other than by repeating its own request.

    The other side has a clock too, and a replay would not turn its old date into the new one.
    """
    own = [{name.text for name in made_names(call) if name.sort.startswith(b"time")} for call in calls]
    coarse = {text for texts in own for text in texts if not _FRACTION.search(text)}
    if not coarse or len(coarse) > _MAX_SHARED_NAMES:
        return coarse
    found: set[bytes] = set()
    for call, asked in zip(calls, own, strict=True):
        kind = KINDS[call.kind]
        outcome = _OF_THE_RESPONSE.sub("", "\n".join(texts_in(call.outcome)))
        outputs = (call.stream(channel) for channel in kind.outputs)
        answer = b"\n".join([SIGNED_AT.sub(b"", to_bytes(outcome)), *outputs])
        for text in sorted(asked, key=len, reverse=True)[:_MAX_SHARED_NAMES]:
            answer = re.sub(re.escape(text) + _NO_TIME_FOLLOWS, b"", answer) if text in answer else answer
        found.update(text for text in coarse if text in answer)
    return found


def likenesses(calls: Sequence[Interaction], news: Collection[bytes], *, of_fixture: bool) -> list[Likeness]:
    """Describe the interactions of one recording. The texts in `news` are never incidental."""
    history = History(
        calls, has_steady_ids=not of_fixture
    )  # The cassettes of its tests may name its commits.
    plain = [history.without_incidentals(call) for call in calls]
    own = [dict(_spellings(name for name in _random_names(call) if name.text not in news)) for call in plain]
    shared = {text: name for names in own for text, name in names.items()}
    if has_all_names := len(shared) <= _MAX_SHARED_NAMES:
        finders = [_Names(shared, history)] * len(calls)
    else:
        finders = (_Names(names, history) for names in own)
    found: list[Likeness] = []
    for call, each, names in zip(calls, plain, finders, strict=True):
        (question, asked), (answer, answered) = _digests(each, names)
        if history.name:  # It stays as it was in all calls, or in none.
            answered.append(Name(history.name, b"history"))
        found.append(Likeness(call, question, answer, asked + answered, answered, has_all_names))
    return found


class _Names:
    """Finds a recording's random names."""

    def __init__(self, spellings: dict[bytes, Name], history: History) -> None:
        self._spellings, self._history = spellings, history
        longest_first = sorted(spellings, key=len, reverse=True)
        self._pattern = re.compile(b"|".join(map(_pattern_for, longest_first)))

    def digest(self, parts: Iterable[bytes]) -> tuple[bytes, list[Name]]:
        """Digest some texts with only the sort of each name in them, and list those names."""
        digest, found = hashlib.sha256(), list[Name]()

        def hide(name: re.Match[bytes]) -> bytes:
            found.append(self._spellings[name[0]])
            return b"<name:%s>" % found[-1].sort

        for part in map(self._history.with_steady_ids, parts) if self._history.name else parts:
            digest.update(hashlib.sha256(self._pattern.sub(hide, part) if self._spellings else part).digest())
        return digest.digest(), found


def _pattern_for(name: bytes) -> bytes:
    """A pid or a port is no part of a longer number, nor of a digest."""
    return rb"(?<!\d)(?<![\da-f]{4})%s(?!\d|[\da-f]{4})" % name if name.isdigit() else re.escape(name)


def made_names(call: Interaction) -> Iterator[Name]:
    """Yield the values in a call that its run made."""
    for sort, _, text in (to_bytes(note).partition(b" ") for note in call.request.made):
        if text and b"?" not in sort:  # That marks what may have been typed.
            yield Name(text, sort)


def _random_names(call: Interaction) -> Iterator[Name]:
    """Yield the names that a replay would pair with those of its own run."""
    request = to_bytes("\0".join(texts_in(call.request)))
    yield from (Name(boundary, b"boundary") for boundary in _BOUNDARY.findall(request))
    yield from made_names(call)
    if isinstance(call.outcome, ProcessOutcome):
        # `same_as` refers to a file by its digest, which changes with the names in it.
        changes = (change for folder in call.outcome.written for change in folder.changes)
        yield from (Name(to_bytes(change.digest), b"file digest") for change in changes if change.digest)
        drawn = (name for folder in call.outcome.written for name in folder.random_names)
        yield from (Name(to_bytes(name), b"name") for name in drawn if name)
    if "path:tmp" in call.redacted or "path:pytest" in call.redacted:
        asked = request + b"\0" + call.stream(KINDS[call.kind].input)
        yield from (Name(name, name.rstrip(b"0123456789")) for name in _NUMBERED.findall(asked))
        yield from (Name(name, _TEMPFILE) for name in _TEMPORARY.findall(asked))
        yield from (Name(to_bytes(path.rpartition("/")[2]), _TEMPFILE) for path in call.request.temporary)


def _spellings(names: Iterable[Name]) -> Iterator[tuple[bytes, Name]]:
    for name in names:
        yield name.text, name
        if name.sort.startswith(b"time"):
            yield from ((to_bytes(encode(name.text, safe="")), name) for encode in (quote, quote_plus))


def _digests(call: Interaction, names: _Names) -> list[tuple[bytes, list[Name]]]:
    """Digest what was asked, and what was answered."""
    kind = KINDS[call.kind]
    request, outcome = records.to_data(call.request), records.to_data(call.outcome)
    outcome = {key: value for key, value in outcome.items() if key not in TIMES}
    request.pop("env_digest", None)
    for file in (*request.get("files", ()), *request.get("found", ())):
        if "text" in file:  # Its digests change with the names in it.
            file.pop("digest", None)
    for folder in outcome.get("written", ()):
        changes: list[dict[str, str]] = folder.get("changes", [])
        changes.sort(key=lambda change: names.digest([_as_bytes(change)])[0])  # A path may be random.
    if "packing" in outcome:
        outcome["packing"] = _GZIP_TIME.sub("", outcome["packing"])
    if "headers" in request:
        request["headers"] = _OF_THE_REQUEST.sub(r"\1", request["headers"])
    if "headers" in outcome and not _EXPIRES.search(outcome["headers"]):
        outcome["headers"] = _OF_THE_RESPONSE.sub(r"\1", outcome["headers"])
    if "headers" in outcome and any(map(call.stream, kind.outputs)):  # It changes with a name in the body.
        outcome["headers"] = _LENGTH.sub("", outcome["headers"])
    question = [_as_bytes(call.kind, call.take, call.test, request), call.stream(kind.input)]
    answer = chain([_as_bytes(call.kind, outcome, _turns(call))], map(call.stream, kind.outputs))
    return [names.digest(question), names.digest(answer)]


def _as_bytes(*values: object) -> bytes:
    """A space follows each escape, whose end would pass for a digit of what comes next."""
    return _ESCAPE.sub(rb"\g<0> ", to_bytes(json.dumps(values, ensure_ascii=False)))


def _turns(call: Interaction) -> list[object]:
    """List what a replay waits for, the marks and a dialog's inputs, with the output that came before."""
    kind = KINDS[call.kind]
    sizes: Counter[str] = Counter()
    turns: list[object] = []
    for channel, events in groupby(call.events, lambda event: event.channel):
        if channel == kind.input and not call.request.streamed:
            continue
        if channel in kind.streams:
            sizes[channel] += sum(len(event.data) for event in events)
        if channel == kind.input or channel not in kind.streams:
            turns.append((channel, [event.data.hex() for event in events], sorted((+sizes).items())))
    return turns
