"""Explain a miss: show the call, how the nearest recording differs, and the fixes that apply."""

import difflib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

from ....capture.tape.logged_call import LoggedCall
from ....capture.tape.script import NEVER_GAVE_UP
from ....cassettes import secrets
from ....cassettes._base.text import shorten, to_bytes, to_text
from ....cassettes.kinds import KINDS
from ....cassettes.model import UNDATED, Cassette, Request
from ....cassettes.protocols.json_diff import Difference
from ....cassettes.redaction.placeholders import SECRET
from ....cassettes.redaction.redactor import Redactor
from ....cassettes.secrets import checks
from ....cassettes.settings import Settings
from ....cassettes.settings.ignore import Ignore
from ....cassettes.store import capture_commands, names
from ..index import Index
from ..pools import Recording
from ..sent_secrets import holds_stand_in, length_hint
from . import miss_causes
from .ignore_hint import fits, ignore_hint
from .text_diff import difference

_TIMES = {1: "once", 2: "twice"}
_WORD = re.compile(rb"\w+")
_MAX_COMPARED = 50_000
_CROSSED_PATHS = "It uses its ids or temporary paths in another way: they are swapped, or more, or fewer."
_OTHER_SECRET = (
    "It sends another secret: that of another recording, the recorded one with something added, "
    "or not the one that an answer gave."
)
_STAND_IN = (
    "An earlier answer gave a secret here, and the call must send back the stand-in that it got for it.\n"
    "If that value is no secret, name it in not_secret and record again."
)
_SHOWN_OF_STAND_IN = 20
_SAME_REQUEST = 3  # Higher than any similarity of two different requests, which is at most 2.


class MissReport:
    """Explains one miss. Nothing that it prints holds a secret."""

    def __init__(
        self,
        logged: LoggedCall,
        index: Index,
        cassettes: Sequence[Cassette],
        redactor: Redactor,
        settings: Settings,
    ) -> None:
        self._logged = logged
        self._kind = KINDS[logged.kind]
        self._index = index
        self._cassettes = cassettes
        self._redactor = redactor
        self._settings = settings
        self._key = self._kind.key(logged.request, index.ignore)
        self._input = self._kind.input_key(logged.request, bytes(logged.sent), index.ignore)
        self._words = Counter(_WORD.findall(self._input[:_MAX_COMPARED]))
        self._related = [
            recording
            for recording in index.recordings
            if recording.interaction.kind == logged.kind
            and self._kind.related(self._kind.key(recording.interaction.request, index.ignore), self._key)
        ]
        self._nearest = self._nearest_of(self._related)
        self._changes: list[Difference] = []
        #: What the report has found, in words that do not depend on the rest of the call.
        self.cause: str | None = None

    def text(
        self, reason: str | None, commands: Mapping[Path, Callable[[str], str]], *, has_begun: bool
    ) -> str:
        """Return the report. `reason` says why a recording that matched could not go on.

        `commands` are those of `Player`. A call that `has_begun` can no longer go live by itself.
        """
        self._learn_secrets()
        played = None if reason or not self._nearest else self._used_up()
        if not (reason or played or has_begun or self._index.repeats or self._crosses_paths()):
            waiting = (each for each in self._related if not self._index.is_played(each))
            self._nearest = self._nearest_of(filter(self._may_be_meant, waiting))
            self._learn_secrets()
        request = self._redactor.shown(self._logged.request)
        headline, hint = "No recording matches this call.", ""
        nearest = self._nearest
        if nearest is None and reason:
            return f"This call cannot go on.\n\n  {shorten(self._kind.title(request), 1000)}\n\n{reason}"
        if nearest is None:
            why = self._describe_no_match(request)
            if not self._related:
                hint = f"To let it run for real: passthrough=[{self._kind.subject(request)!r}]"
        elif played:
            headline = "No recording is left for this call."
            recorded, requested = map(_times, played)
            why = [f"Recorded {recorded}, asked for {requested}, in {self._origin(nearest)}."]
            hint = "To let the last recording answer again: repeat=True"
        else:
            details = [] if reason else self._differences(nearest, request)
            if not reason and self._crosses_paths():
                asked = self._kind, self._logged.request, bytes(self._logged.sent)
                details.append(_OTHER_SECRET if self._index.refuses_a_secret(*asked) else _CROSSED_PATHS)
            reason = reason or self._kind.mismatch(nearest.interaction, self._logged.request)
            details = details or [reason or f"Its {self._kind.input} was the same, but never came to an end."]
            self.cause = miss_causes.of_changes(self._changes)
            recorded_key, _ = self._recorded_keys(nearest)
            hint = self._kind.option_hint(recorded_key, self._kind.key(request, self._index.ignore))
            if not hint and any(self._shows_stand_in(line) for line in details):
                hint = _STAND_IN
            hint = hint or length_hint(self._recorded_keys(nearest)[1], self._input)
            if not hint and self._recorded_keys(nearest) == (self._key, self._input):
                hint = self._kind.details_hint([label for label, _, _ in self._other_details(nearest)])
            hint = hint or ignore_hint(self._changes, partial(self._is_mended_by, nearest))
            why = [f"Nearest in {self._origin(nearest)}:", *(f"  {line}" for line in details)]
        call = f"  {shorten(self._kind.title(request), 1000)}"
        if self._logged.site:
            call += f"\n  called at {self._logged.site}"
        if reason == NEVER_GAVE_UP:
            return f"This call cannot go on.\n\n{call}\n\n{reason}"
        if command := commands.get(nearest.cassette.path) if nearest else next(iter(commands.values()), None):
            is_new = (nearest is None or played) and not has_begun
            can_go_alone = is_new and not holds_stand_in(self._logged.request, bytes(self._logged.sent))
            mode = "new" if can_go_alone else "changed"
            fix = command("missing" if self.cause == miss_causes.NO_CASSETTE else mode)
        else:
            fix = self._record_command(request)
        sections = (headline, call, "\n".join(why), f"To record it:\n  {fix}", hint)
        return "\n\n".join(filter(None, sections))

    def _nearest_of(self, recordings: Iterable[Recording]) -> Recording | None:
        def nearness(each: Recording) -> tuple[float, ...]:
            return *self._similarity(each), -len(self._other_details(each)), not self._index.is_played(each)

        return max(recordings, key=nearness, default=None)

    def _may_be_meant(self, recording: Recording) -> bool:
        """Whether the call may be an edit of a recording, and not just go to the same program or host."""
        sites = recording.interaction.site, self._logged.site
        is_same_place = not all(":" in (site or "") for site in sites) or sites[0] == sites[1]
        return miss_causes.are_alike(
            self._recorded_keys(recording)[0], self._key, is_same_place=is_same_place
        )

    def _shows_stand_in(self, line: str) -> bool:
        data = to_bytes(line)
        return any(value[:_SHOWN_OF_STAND_IN] in data for value in checks.of_stand_ins if len(value) > 5)

    def _similarity(self, recording: Recording) -> tuple[float, float]:
        key, given = self._recorded_keys(recording)
        asked_text, recorded_text = "\0".join(self._key)[:2000], "\0".join(key)[:2000]
        whole_parts = len(set(key) & set(self._key)) / max(len(key), len(self._key))
        if key == self._key:
            words = Counter(_WORD.findall(given[:_MAX_COMPARED]))
            return _SAME_REQUEST, (words & self._words).total() / ((words | self._words).total() or 1)
        ratio = difflib.SequenceMatcher(None, recorded_text, asked_text).quick_ratio()
        return whole_parts + ratio, given == self._input

    def _other_details(self, recording: Recording) -> list[Difference]:
        """Return the details in which the call differs from a recording."""
        recorded, wildcards = recording.interaction, self._index.wildcards
        details = self._kind.details(recorded, self._logged.request, self._index.ignore)
        return [
            (label, old and to_text(self._as_now(to_bytes(old), to_bytes(new or ""), recording)), new)
            for label, old, new in details
            if wildcards.match(old, new, recorded) is None
        ]

    def _is_mended_by(self, recording: Recording, rules: list[str]) -> bool:
        ignore = Ignore([*self._settings.ignore, *rules])
        return fits(
            recording.interaction,
            self._logged.request,
            bytes(self._logged.sent),
            ignore,
            self._index.wildcards,
        )

    def _as_now(self, recorded: bytes, asked: bytes, recording: Recording) -> bytes:
        return self._index.wildcards.made.as_in_this_run(recorded, asked, recording.interaction)

    def _recorded_keys(self, recording: Recording) -> tuple[tuple[str, ...], bytes]:
        request, ignore = recording.interaction.request, self._index.ignore
        given = recording.interaction.stream(self._kind.input)
        key, given = self._kind.key(request, ignore), self._kind.input_key(request, given, ignore)
        if request.made:
            joined = self._as_now(to_bytes("\0".join(key)), to_bytes("\0".join(self._key)), recording)
            return tuple(to_text(joined).split("\0")), self._as_now(given, self._input, recording)
        return key, given

    def _learn_secrets(self) -> None:
        """Teach the redactor the call's secrets, including whatever stands where the recording has one."""
        self._redactor.learn_record(self._logged.request)
        self._redactor.learn_data(self._input)
        sent = bytes(self._logged.sent)
        self._redactor.learn_data(sent)
        if self._logged.url:
            for found in secrets.in_fields(sent, sent=True):
                value = sent[found.start : found.end]
                self._redactor.learn(found.name, value, anywhere=len(value) > 3)
        if not self._nearest:
            return
        key, given = self._recorded_keys(self._nearest)
        asked_parts = [*map(to_bytes, self._key), *self._input.split(b"\n")[:200]]
        recorded_parts = [*map(to_bytes, key), *given.split(b"\n")[:200]]
        for recorded, asked in zip(recorded_parts, asked_parts, strict=False):
            template = self._index.wildcards.template(recorded, self._nearest.interaction)
            values = template.split(asked) if template else None
            for old, new in zip(template.recorded if template else (), values or (), strict=False):
                if name := SECRET.fullmatch(old):
                    self._redactor.learn(name[1].decode(), new)

    def _used_up(self) -> tuple[int, int] | None:
        """If the call's recordings are used up, return how many there are and how often it was made."""
        request, given = self._logged.request, bytes(self._logged.sent)
        # A dialog whose recordings are used up misses before it has sent any input.
        at_start = request.streamed and not given and not self._index.candidates(self._kind, request, None)
        for pool, fitting in self._index.alike(self._kind, request, None if at_start else given):
            if fitting and all(map(self._index.is_played, fitting)):
                pool.times_missed += 1
                return len(fitting), len(fitting) + pool.times_missed
        return None

    def _crosses_paths(self) -> bool:
        """Whether a recording would fit, if its temporary paths could stand for any of this run's."""
        call = self._kind, self._logged.request, bytes(self._logged.sent)
        return any(fitting for _, fitting in self._index.alike(*call)) and not self._index.candidates(*call)

    def _differences(self, nearest: Recording, request: Request) -> list[str]:
        key, given = self._recorded_keys(nearest)
        shown_input = self._redactor.shown_text(to_text(self._input))
        changes = [*self._kind.differences(key, self._kind.key(request, self._index.ignore))]
        unmatched = [f"body.{key}" for key in nearest.interaction.request.unmatched]
        input_changes = self._kind.input_differences(to_text(given), shown_input)
        unmatched += [f"argument {key}" for key in nearest.interaction.request.unmatched]
        changes += (change for change in input_changes if not _is_under(change[0], unmatched))
        for place, recorded, asked in changes:
            if self._index.wildcards.match(recorded, asked, nearest.interaction) is None:
                self._changes.append((place, recorded, asked))
        for label, recorded, asked in self._other_details(nearest):
            self._changes.append((label, recorded, asked and self._redactor.shown_text(asked)))
        return [line for change in self._changes[:40] for line in difference(*change)][:40]

    def _describe_no_match(self, request: Request) -> list[str]:
        files = " and ".join(self._settings.relative(cassette.path) for cassette in self._cassettes)
        if not any(cassette.path.exists() for cassette in self._cassettes):
            self.cause = miss_causes.NO_CASSETTE
            if any(names.pending_of(cassette.path).exists() for cassette in self._cassettes):
                return [f"There is no cassette {files}, only a pending one: the test did not pass live."]
            return [f"There is no cassette {files}."]
        self.cause = f"a new call, {self._kind.title(request)}"
        if self._related:
            waiting = (each.interaction for each in self._related if not self._index.is_played(each))
            titles = [self._kind.title(call.request) for call in waiting]
            is_new = f"It is a new call: {files} has no unplayed one like it."
            return [f"{is_new} Still to be played:", *_listed(titles)] if titles else [is_new]
        if not self._kind.is_local:  # what was asked of other hosts is no help
            return [f"It is a new call. There is no request to {self._kind.subject(request)} in {files}."]
        others = self._index.unused or self._index.recordings
        calls = (recording.interaction for recording in others)
        titles = [KINDS[call.kind].title(call.request) for call in calls]
        if not titles:
            return [f"It is a new call. There are no calls at all in {files}."]
        return [
            f"It is a new call. There is no call of {self._key[0]} in {files}. Recorded there:",
            *_listed(titles),
        ]

    def _origin(self, recording: Recording) -> str:
        captured_at = recording.interaction.captured_at
        date = "undated," if captured_at == UNDATED else f"captured {captured_at:%Y-%m-%d}"
        captured = f"{date} from {recording.interaction.source.label}"
        return f"{self._settings.relative(recording.cassette.path)} ({captured})"

    def _record_command(self, request: Request) -> str:
        cassette = self._nearest.cassette if self._nearest else self._cassettes[0]
        # A command can be added by hand. A request that some code builds is better recorded by that code.
        by_test = any(step.block or (step.pytest and not step.shared) for step in cassette.recipe)
        by_python = any(step.python or step.node for step in cassette.recipe)
        only_inbound = {call.kind for call in cassette.interactions} == {"inbound"}
        if self._logged.kind not in ("process", "http") or only_inbound:
            if by_python or any(step.pytest for step in cassette.recipe):
                return capture_commands.capture_again(cassette, self._settings)
            return (
                "give the test a cassette of its own, with a bare marker, and run pytest --fieldtape=missing"
            )
        if by_test or cassette.trust == "foreign" or (by_python and not self._kind.is_local):
            return capture_commands.capture_again(cassette, self._settings)
        source = self._nearest.interaction if self._nearest else next(iter(cassette.interactions), None)
        step = capture_commands.step_for(request, source.source.target if source else None)
        given = to_bytes(self._redactor.shown_text(to_text(bytes(self._logged.sent))))[:4096]
        words = names.command_words(cassette.path, self._settings)
        return capture_commands.command(words, step, given, add=True)


def _listed(titles: Iterable[str]) -> list[str]:
    distinct = list(dict.fromkeys(titles))
    lines = [f"  {shorten(title, 200)}" for title in distinct[:5]]
    return [*lines, "  ..."] if len(distinct) > 5 else lines


def _times(number: int) -> str:
    return _TIMES.get(number, f"{number} times")


def _is_under(place: str, names: Sequence[str]) -> bool:
    return any(f"{place}.".startswith(f"{name}.") for name in names)
