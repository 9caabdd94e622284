"""The report of a miss: the call, the nearest recording and how it differs, and the fixes that apply."""

import difflib
import re
from collections import Counter
from collections.abc import Sequence

from ...capture.tape.logged_call import LoggedCall
from ...capture.tape.script import NEVER_GAVE_UP
from ...cassettes import secrets
from ...cassettes._base.text import shorten, to_bytes, to_text
from ...cassettes.kinds import KINDS
from ...cassettes.model import UNDATED, Cassette, Request
from ...cassettes.redaction.placeholders import SECRET
from ...cassettes.redaction.redactor import Redactor
from ...cassettes.settings import Settings
from ...cassettes.store import capture_commands, names
from .index import Index, Recording
from .text_diff import difference

_TIMES = {1: "once", 2: "twice"}
_WORD = re.compile(rb"\w+")
_MOST_COMPARED = 50_000


class MissReport:
    """Explains one miss. Nothing that it prints holds a secret."""

    def __init__(
        self,
        asked: LoggedCall,
        index: Index,
        cassettes: Sequence[Cassette],
        redactor: Redactor,
        settings: Settings,
    ) -> None:
        self._asked = asked
        self._kind = KINDS[asked.kind]
        self._index = index
        self._cassettes = cassettes
        self._redactor = redactor
        self._settings = settings
        self._key = self._kind.key(asked.request, index.ignore)
        self._input = self._kind.input_key(asked.request, bytes(asked.sent), index.ignore)
        self._words = Counter(_WORD.findall(self._input[:_MOST_COMPARED]))
        related = [
            recording
            for recording in index.recordings
            if recording.interaction.kind == asked.kind
            and self._kind.related(self._kind.key(recording.interaction.request, index.ignore), self._key)
        ]
        unused = {recording.order for recording in index.unused}
        self._nearest = max(
            related, key=lambda each: (*self._likeness(each), each.order in unused), default=None
        )

    def text(self, reason: str | None) -> str:
        """The report. `reason` says why a recording that matched could not go on."""
        self._learn_secrets()
        request = self._redactor.shown(self._asked.request)
        headline, hint = "No recording matches this call.", ""
        nearest = self._nearest
        if nearest is None and reason:
            return f"This call cannot go on.\n\n  {shorten(self._kind.title(request), 1000)}\n\n{reason}"
        if nearest is None:
            why = self._nothing_like_it(request)
            hint = f"To let it run for real: passthrough=[{self._kind.subject(request)!r}]"
        elif not reason and (played := self._played_out()):
            headline = "No recording is left for this call."
            why = [
                f"Recorded {_times(played[0])}, asked for {_times(played[1])}, in {self._origin(nearest)}."
            ]
            hint = "To let the last recording answer again: repeat=True"
        else:
            details = [] if reason else self._differences(nearest, request)
            reason = reason or self._kind.mismatch(nearest.interaction, self._asked.request)
            details = details or [reason or f"Its {self._kind.input} was the same, but never came to an end."]
            hint = self._kind.option_hint(
                self._recorded(nearest)[0], self._kind.key(request, self._index.ignore)
            )
            why = [f"Nearest in {self._origin(nearest)}:", *(f"  {line}" for line in details)]
        call = f"  {shorten(self._kind.title(request), 1000)}"
        if self._asked.site:
            call += f"\n  called at {self._asked.site}"
        if reason == NEVER_GAVE_UP:
            return f"This call cannot go on.\n\n{call}\n\n{reason}"
        sections = (headline, call, "\n".join(why), f"To record it:\n  {self._command(request)}", hint)
        return "\n\n".join(filter(None, sections))

    def _likeness(self, recording: Recording) -> tuple[float, float]:
        key, given = self._recorded(recording)
        ours, theirs = "\0".join(self._key)[:2000], "\0".join(key)[:2000]
        whole_parts = len(set(key) & set(self._key)) / max(len(key), len(self._key))
        if key == self._key:
            words = Counter(_WORD.findall(given[:_MOST_COMPARED]))
            return 3, (words & self._words).total() / ((words | self._words).total() or 1)
        return whole_parts + difflib.SequenceMatcher(None, theirs, ours).quick_ratio(), given == self._input

    def _recorded(self, recording: Recording) -> tuple[tuple[str, ...], bytes]:
        interaction, ignore = recording.interaction, self._index.ignore
        given = interaction.stream(self._kind.input)
        return self._kind.key(interaction.request, ignore), self._kind.input_key(
            interaction.request, given, ignore
        )

    def _learn_secrets(self) -> None:
        """What stands where the recording has a secret is one too, whatever it looks like."""
        self._redactor.learn_record(self._asked.request)
        self._redactor.learn_data(self._input)
        self._redactor.learn_data(sent := bytes(self._asked.sent))
        for found in secrets.in_fields(sent, sent=True) if self._asked.url else ():
            self._redactor.learn(
                found.name, sent[found.start : found.end], anywhere=found.end - found.start > 3
            )
        if not self._nearest:
            return
        key, given = self._recorded(self._nearest)
        ours = [*map(to_bytes, self._key), *self._input.split(b"\n")[:200]]
        for recorded, asked in zip([*map(to_bytes, key), *given.split(b"\n")[:200]], ours, strict=False):
            template = self._index.wildcards.template(recorded, self._nearest.interaction)
            for old, new in ((template and template.match(asked)) or {}).items():
                if name := SECRET.fullmatch(old):
                    self._redactor.learn(name[1].decode(), new)

    def _played_out(self) -> tuple[int, int] | None:
        request, given = self._asked.request, bytes(self._asked.sent)
        # A dialog that nothing is left for misses before it has sent a byte.
        is_at_the_start = (
            request.streamed and not given and not self._index.candidates(self._kind, request, None)
        )
        for group, _ in self._index.groups(self._kind, request, None if is_at_the_start else given):
            if not group.waiting and not self._kind.mismatch(
                group.recordings[0].interaction, self._asked.request
            ):
                group.asked += 1
                return len(group.recordings), group.asked
        return None

    def _differences(self, nearest: Recording, request: Request) -> list[str]:
        key, given = self._recorded(nearest)
        shown_input = self._redactor.shown_text(to_text(self._input))
        changes = [*self._kind.differences(key, self._kind.key(request, self._index.ignore))]
        unmatched = [f"body.{key}" for key in nearest.interaction.request.unmatched]
        changes += (
            each
            for each in self._kind.input_differences(to_text(given), shown_input)
            if each[0] not in unmatched
        )
        lines: list[str] = []
        for place, recorded, asked in changes:
            template = self._index.wildcards.template(to_bytes(recorded or ""), nearest.interaction)
            if asked is None or not template or template.match(to_bytes(asked)) is None:
                lines += difference(place, recorded, asked)
        return lines[:40]

    def _nothing_like_it(self, request: Request) -> list[str]:
        files = " and ".join(self._settings.relative(cassette.path) for cassette in self._cassettes)
        if not self._kind.is_local:  # what was asked of other hosts is no help
            return [f"There is no request to {self._kind.subject(request)} in {files}."]
        others = self._index.unused or self._index.recordings
        titles = list(
            dict.fromkeys(KINDS[each.interaction.kind].title(each.interaction.request) for each in others)
        )
        if not titles:
            return [f"There are no calls at all in {files}."]
        listed = [f"  {shorten(title, 200)}" for title in titles[:5]] + ["  ..."] * (len(titles) > 5)
        return [f"There is no call of {self._key[0]} in {files}. Recorded there:", *listed]

    def _origin(self, recording: Recording) -> str:
        interaction = recording.interaction
        date = (
            "undated,"
            if interaction.captured_at == UNDATED
            else f"captured {interaction.captured_at:%Y-%m-%d}"
        )
        captured = f"{date} from {interaction.source.label}"
        return f"{self._settings.relative(recording.cassette.path)} ({captured})"

    def _command(self, request: Request) -> str:
        cassette = self._nearest.cassette if self._nearest else self._cassettes[0]
        # A command can be added by hand. A request that some code builds is better recorded by that code.
        by_test = any(step.pytest and not step.shared for step in cassette.recipe)
        if self._asked.kind not in ("process", "http") or (
            cassette.interactions and all(each.kind == "inbound" for each in cassette.interactions)
        ):
            by_code = any(step.pytest or step.python for step in cassette.recipe)
            return (
                capture_commands.capture_again(cassette, self._settings)
                if by_code
                else (
                    "give the test a cassette of its own, with a bare marker, "
                    "and run pytest --fieldtape=missing"
                )
            )
        if (
            by_test
            or cassette.trust == "foreign"
            or (not self._kind.is_local and any(step.python for step in cassette.recipe))
        ):
            return capture_commands.capture_again(cassette, self._settings)
        source = self._nearest.interaction if self._nearest else next(iter(cassette.interactions), None)
        step = capture_commands.step_for(request, source and source.source.target)
        given = to_bytes(self._redactor.shown_text(to_text(bytes(self._asked.sent))))[:4096]
        return capture_commands.command(
            names.command_words(cassette.path, self._settings), step, given, add=True
        )


def _times(number: int) -> str:
    return _TIMES.get(number, f"{number} times")
