"""Remember what the wildcards of a tape's recordings matched, and put that into their output."""

import os
import re
from collections import ChainMap, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from ...cassettes._base.text import is_utf8, to_bytes, to_text
from ...cassettes._base.trees import texts_in
from ...cassettes.kinds import KINDS
from ...cassettes.model import Event, HttpOutcome, Interaction, Outcome, Request
from ...cassettes.protocols.http.headers import Headers
from ...cassettes.redaction import placeholders
from ...cassettes.redaction.lengths import can_change_length
from ...cassettes.redaction.machine_paths import MachinePaths, starts_path
from .made_twins import MadeTwins
from .sent_secrets import SentSecrets
from .templates import Bindings, Pairs, Template, Wildcard, secret_wildcards
from .temporary_paths import TemporaryPaths, Twins, stem_of

_GOES_ON = re.compile(rb"[\w-]")
_MAX_CLUES = 8  # One value of this run can stand for any number of recorded secrets.


def has_temporary_paths(recording: Interaction) -> bool:
    """Whether anything in a recording names a temporary folder."""
    return "path:tmp" in recording.redacted or "path:pytest" in recording.redacted


def has_twins(recording: Interaction) -> bool:
    """Whether a recording has temporary paths, or other values that its run made."""
    return bool(recording.request.made) or has_temporary_paths(recording)


class Wildcards:
    """Finds the wildcards in recordings, and remembers what they matched in this run."""

    def __init__(self, machine_paths: MachinePaths) -> None:
        self._machine_paths = machine_paths
        self._paths = TemporaryPaths(machine_paths)
        self.secrets = SentSecrets()
        self.made = MadeTwins()
        self._bindings: Bindings = {}  # Of temporary paths and ids.
        self._bound_to: dict[bytes, dict[bytes, None]] = defaultdict(dict)
        self._path_lengths: set[int] = set()
        self._twins: dict[int, Twins] = {}  # By the id of a recording.
        self._renumbered: set[bytes] = set()
        self._names_pytest = False

    def add_run(self, recordings: Sequence[Interaction], *, repeat: bool) -> None:
        """Take note of recordings that were made in one run, and so share their temporary paths."""
        twins = Twins(repeat=repeat)
        folders: dict[bytes, set[bytes]] = defaultdict(set)
        texts: set[bytes] = set()
        for recording in recordings:
            self._twins[id(recording)] = twins
            self._paths.made_by_tempfile.update(map(to_bytes, recording.request.temporary))
            if "path:pytest" in recording.redacted:
                self._names_pytest = True
                given = recording.stream(KINDS[recording.kind].input)
                texts.update(map(to_bytes, texts_in(recording.request)), [given])
        for text in texts:
            for folder in self._paths.numbered(text).values() if b"/" in text else ():
                folders[stem_of(folder)].add(folder)
        for stem, alike in folders.items():
            if len(alike) > 1 and self._is_renumbered(stem, alike):
                self._renumbered |= alike

    def _is_renumbered(self, stem: bytes, folders: Iterable[bytes]) -> bool:
        """Whether other tests ran before this one than when it was recorded, going by pytest's count."""

        def number(folder: bytes) -> int:
            return int(os.path.basename(folder)[len(stem) :][-9:] or 0)

        latest = self._paths.latest(stem)
        numbers = sorted(map(number, folders))
        return (number(latest) if latest else -1) not in (numbers[0] - 1, numbers[-1])

    def loosen(self, recordings: Iterable[Interaction]) -> None:
        """Let some recordings match any temporary paths, and make no twins of them."""
        for recording in recordings:
            self._twins.pop(id(recording), None)

    def template(self, text: bytes, recording: Interaction) -> Template | None:
        """Return the template for part of a recording, or None if that part has no wildcards."""
        found: dict[int, Wildcard] = self.made.wildcards(text, recording) if recording.request.made else {}
        if has_temporary_paths(recording):
            sorts = {at: self.made.sort_of(each.text) for at, each in found.items()}
            found |= self._paths.wildcards(text, sorts)
        if recording.redacted and b"<" in text:
            found |= secret_wildcards(text, recording.redacted)
        return Template(text, found, partial(self.agree, recording)) if found else None

    def match(self, recorded: str | None, asked: str | None, recording: Interaction) -> Bindings | None:
        """Return the bindings if a call's value agrees with a recording's, else None."""
        pairs = self.pair(recorded, asked, recording)
        return dict(reversed(pairs)) if pairs is not None and self.agree(recording, pairs) else None

    def pair(self, recorded: str | None, asked: str | None, recording: Interaction) -> Pairs | None:
        """Pair the wildcards in a recording's value with a call's, whatever they matched before."""
        if recorded is None or asked is None:
            return [] if recorded == asked else None
        if recorded == asked and not has_twins(recording):
            return []
        if not (template := self.template(to_bytes(recorded), recording)):
            return [] if recorded == asked else None
        values = template.split(to_bytes(asked))
        return None if values is None else template.pair(values)

    def agree(self, recording: Interaction, pairs: Pairs) -> bool:
        """Whether no secret is known to be another, and each path or id stands for one and the same."""
        if any(self.secrets.refuses(recording, old, new) for old, new in pairs if old.startswith(b"<")):
            return False
        twins = self._twins.get(id(recording))
        return twins is None or not (own := self._identities(pairs)) or twins.agree(own)

    def _identities(self, pairs: Iterable[tuple[bytes, bytes]]) -> Pairs:
        """Return the pairs that must be one to one."""
        found: Pairs = []
        for old, new in pairs:
            is_own_path = old.startswith(b"/") and not self._paths.is_shared(old)
            if is_own_path or (old != new and self.made.is_identity(old)):
                found.append((old, new))
        return found

    def has_new_paths(self, bindings: Bindings) -> bool:
        """Whether some bindings would pair temporary paths for the first time."""
        return any(self._bindings.get(old) != new for old, new in self._identities(bindings.items()))

    def cost(self, bindings: Bindings, recording: Interaction) -> int:
        """Say how much of some bindings is new to this run. Of matching recordings, the lowest wins."""
        cost = 0
        for old, new in bindings.items():
            if old.startswith(b"<"):
                cost += self.secrets.cost(recording, old, new)
            elif not old.startswith(b"/"):  # Times tell nothing: a replay is quicker than its recording.
                cost += self.made.is_identity(old) and new not in (old, self._bindings.get(old))
            elif new != self._bindings.get(old) and (new != old or old in self._renumbered):
                cost += 1 if stem_of(old) == stem_of(new) else 2
        return cost

    def marks(self, recorded: Iterable[bytes], recording: Interaction) -> Iterator[Hashable]:
        """Yield the keys under which to file a recording that has these wildcards."""
        for old in recorded:
            if old.startswith(b"<"):
                yield from (("secret", mark) for mark in self.secrets.marks(recording, old))
            elif not old.startswith(b"/") and not self.made.is_identity(old):
                continue
            if old not in self._renumbered:
                yield old
            yield "bound", old
            if old.startswith(b"/"):
                yield "stem", stem_of(old)

    def clues(self, values: Iterable[bytes]) -> Iterator[Hashable]:
        """Yield the marks of the recordings that these values of a call point to."""
        for new in values:
            yield new
            yield from (("bound", old) for old in self._bound_to.get(new, ()))
            if new.startswith(b"/"):
                yield "stem", stem_of(new)
            yield from (("secret", clue) for clue in self.secrets.clues(new))

    def values_in(self, text: bytes) -> list[bytes]:
        """Return the temporary paths and the placeholders in a call's text."""
        return [*self._paths.in_call(text), *(found[0] for found in placeholders.SECRET.finditer(text))]

    def bind(self, bindings: Bindings, recording: Interaction, *, as_twins: bool = True) -> None:
        """Remember bindings, for the output of this recording and later ones."""
        for old, new in bindings.items():
            earlier = self._bound_to[new]
            earlier[old] = None
            if len(earlier) > _MAX_CLUES:
                del earlier[next(iter(earlier))]
            if old.startswith(b"<"):
                self.secrets.bind(recording, old, new)
                continue
            self._bindings[old] = new
            if old.startswith(b"/"):
                self._path_lengths.add(len(old))
                self._bind_name(os.path.basename(old), os.path.basename(new), recording)
            else:
                self.made.bind(old, new)
        if as_twins and (twins := self._twins.get(id(recording))):
            twins.add(self._identities(bindings.items()))

    def _bind_name(self, old: bytes, new: bytes, recording: Interaction) -> None:
        """Pair the random parts of two temporary paths, since an answer may repeat a name alone."""
        if old != new and recording.request.made:
            for one, other in (Template(old, self.made.wildcards(old, recording)).match(new) or {}).items():
                self.made.bind(one, other)

    def bind_headers(self, recording: Interaction, request: Request) -> None:
        """Pair the ids in headers that are not compared, such as X-Request-Id, since answers repeat them."""
        old, new = getattr(recording.request, "headers", None), getattr(request, "headers", None)
        if old and new and old != new and self.made.has_ids(recording):
            asked = Headers.parse(new)
            for name, value in Headers.parse(old):
                pairs = self.pair(value, asked.get(name), recording) or ()
                ids = {one: other for one, other in pairs if self.made.is_identity(one)}
                self.bind(ids, recording, as_twins=False)

    def substitute(self, data: bytes, recording: Interaction, more: Bindings | None = None) -> bytes:
        """Apply this run's bindings, and those in `more`, to one piece of a recording's output."""
        return placeholders.apply(data, self._edits(recording, more or {}, data))

    def substitute_events(self, events: Sequence[Event], recording: Interaction) -> Sequence[Event]:
        """Apply this run's paths, and the secrets that the caller sent, to a recording's output events."""
        has_echo = any(each.form for each in recording.secrets) if recording.secrets else recording.redacted
        if not (has_echo or self._path_lengths or self._names_pytest or self.made.has_changes):
            return events
        outputs = KINDS[recording.kind].outputs
        return placeholders.rewrite(events, outputs, partial(self._edits, recording, {}))

    def substitute_outcome(self, recording: Interaction) -> Outcome:
        """Return a recording's outcome with the secrets and ids that the caller sent, as in a redirect."""
        outcome = recording.outcome
        if any(secret.form and secret.given_by != "answer" for secret in recording.secrets):
            outcome = placeholders.rewrite_record(outcome, partial(self._edits, recording, {}))
        if self.made.has_changes and outcome.message:
            outcome = replace(outcome, message=self._with_made_values(outcome.message))
        if self.made.has_changes and isinstance(outcome, HttpOutcome) and outcome.headers:
            headers = self._with_made_values(outcome.headers)
            if headers != outcome.headers:
                outcome = replace(outcome, headers=headers)
        return outcome

    def _with_made_values(self, text: str) -> str:
        data = to_bytes(text)
        return to_text(placeholders.apply(data, _apart(self.made.edits(data, {}))))

    def _edits(self, recording: Interaction, more: Bindings, data: bytes) -> list[placeholders.Edit]:
        bindings = ChainMap(more, self._bindings) if more else self._bindings
        edits = list(self.secrets.edits(recording, data, more)) if b"<secret:" in data else []
        if (self._path_lengths or self._names_pytest or more) and self._paths.start.search(data):
            lengths = sorted(self._path_lengths.union(map(len, more)), reverse=True)
            paths = list(self._path_edits(data, bindings, lengths))
            if paths and can_change_length(data):
                edits += paths
        if (self.made.has_changes or more) and (made := self.made.edits(data, more)) and is_utf8(data):
            is_free = can_change_length(data)
            edits += (edit for edit in made if is_free or len(edit.text) == edit.end - edit.start)
        return _apart(edits) if edits else edits

    def _path_edits(
        self, data: bytes, bindings: Mapping[bytes, bytes], lengths: Sequence[int]
    ) -> Iterator[placeholders.Edit]:
        project = self._machine_paths.paths[b"project"] or b"\0"  # a path inside it is not a temporary one
        numbered = self._paths.numbered(data) if self._names_pytest else {}
        unbound = {old: self._paths.in_this_run(old) for old in set(numbered.values()) if old not in bindings}
        end = 0
        for found in self._paths.start.finditer(data):
            start = found.start()
            if start < end or not starts_path(data, start):
                continue
            whole = (data[start : start + size] for size in lengths if not _GOES_ON.match(data, start + size))
            old = max(next(filter(bindings.__contains__, whole), b""), numbered.get(start, b""), key=len)
            new = unbound.get(old) or bindings.get(old, old)
            is_project = len(project) >= len(old) and data.startswith(project, start)
            if new != old and not is_project:
                end = start + len(old)
                yield placeholders.Edit(start, end, new)


def _apart(edits: list[placeholders.Edit]) -> list[placeholders.Edit]:
    """Sort edits, and drop those that begin within another."""
    kept: list[placeholders.Edit] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, -edit.end)):
        if not kept or edit.start >= kept[-1].end:
            kept.append(edit)
    return kept
