"""Judge one typed answer, offline, by the cassettes as they are now."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from ...cassettes._base.text import shell_line, to_text
from ...cassettes.kinds import HTTP, KINDS, PROCESS
from ...cassettes.kinds.process import command
from ...cassettes.model import Interaction
from ...cassettes.model.secret import PLACEHOLDER
from ...cassettes.protocols.http.headers import Headers, to_header_block
from ...cassettes.shape import Shape, layout
from .comparing import Judgement, compare
from .last_run import Observed
from .observation import Observation, Value
from .observing.wrappers.values import describe
from .recordings import Found, Recordings

OBSERVE = "pytest --fieldtape-doubles"
_MAX_REDIRECTS = 20
_READINGS: dict[str, Callable[[str], object]] = {"=json": json.loads, "=text": str, "=stripped": str.strip}
_NOT_TEXT = ("object", "array", "number", "boolean", "JSON in a string")
_ABOUT_A_KEY = re.compile(rb"(?i)auth|token|key|log.?in|credential|forbidden|permission")
_A_REFUSAL = re.compile(rb'(?i)error|invalid|missing|required|denied|unauthori|"(?:ok|success)": *false')


class Verdict(NamedTuple):
    """What the cassettes say of one typed answer."""

    answer: Observed
    judgement: Judgement
    #: The real calls behind it, as far as they are known, each with its recording.
    calls: list[tuple[Interaction, Found | None]]
    #: The call that it is about.
    title: str
    #: It is a wrapper's, which has yet to run on these recordings.
    needs_a_run: bool = False

    @property
    def missing(self) -> list[Interaction]:
        """The calls that no cassette holds."""
        return [call for call, found in self.calls if not found]

    @property
    def found(self) -> list[Found]:
        """The recordings."""
        return [found for _, found in self.calls if found]


def title_of(call: Interaction) -> str:
    """Return a command as one would type it, or a request's method and URL."""
    if not PROCESS.owns(call):
        return KINDS[call.kind].title(call.request)
    return shell_text(call.argv) or shell_line(command(call.argv))


def shell_text(argv: Sequence[str]) -> str | None:
    """Return the line that `shell=True` runs, if it is more than one plain command."""
    is_a_line = len(argv) == 3 and tuple(argv[:2]) == ("/bin/sh", "-c")
    return argv[2] if is_a_line and command(argv) is argv else None


def judge(answer: Observed, recordings: Recordings) -> Verdict:
    """Judge an answer. Whatever is in doubt leaves it typed."""
    seen = answer.observation
    calls = list(_with_recordings(seen, recordings))
    about = [call for call, found in calls if not found] or seen.calls
    title = recordings.identities.steady(title_of(about[0])) if about else seen.replaces
    verdict = Verdict(answer, Judgement("typed", seen.obstacle or "it makes no real call"), calls, title)
    if verdict.missing:
        return verdict._replace(judgement=Judgement("typed", f"no cassette holds {verdict.title}"))
    if not calls:
        return verdict
    real = [found.call for found in verdict.found]
    passed_on = _passed_on(answer.basis, real[-1])
    if passed_on:
        seen = replace(seen, real=passed_on)
    takes = real if seen.returned else recordings.takes(calls[-1][0], verdict.found[-1])
    judgement = compare(seen, takes, lambda key, beside: recordings.others(real[-1]).have(key, beside))
    if seen.returned and not passed_on and not _holds(answer.basis, basis(seen, recordings), judgement):
        reason = f"what it replaces has not run on today's recording of {verdict.title}"
        return verdict._replace(judgement=Judgement("typed", reason), needs_a_run=True)
    if judgement.status == "contradicted" and not seen.wrong_type:  # No state explains a wrong type.
        doubts = (_doubt(call, found, recordings) for call, found in calls if found)
        if doubt := next(filter(None, doubts), None):
            judgement = Judgement("typed", doubt)
    elif judgement.is_in_doubt and any(map(_ran_in_scratch, verdict.found)):
        judgement = judgement._replace(reason=f"{judgement.reason} (it ran in an empty scratch folder)")
    return verdict._replace(judgement=judgement)


def basis(seen: Observation, recordings: Recordings) -> str:
    """Say what a wrapper's real value rests on: how it reads one output, or else its recordings' shape.

    Each part of that shape has a digest of its own. Wording does not count.
    """
    real = [recordings(call) for call in seen.calls] if seen.returned else []
    if len(real) == 1 and real[0] and seen.real:
        for reading in _READINGS:
            if _passed_on(reading, real[0]) == seen.real:
                return reading
    parts = {ascii((number, part)) for number, call in enumerate(real) if call for part in _outline(call)}
    return " ".join(sorted(hashlib.sha256(part.encode()).hexdigest()[:4] for part in parts))


def _passed_on(reading: str, real: Interaction) -> Value | None:
    """Return what a wrapper gives that only passes a call's output on."""
    output = to_text(real.stdout or real.body)
    with suppress(ValueError, RecursionError):
        if reading in _READINGS and output.strip() and not KINDS[real.kind].failed(real):
            return describe(_READINGS[reading](output))
    return None


def _holds(then: str, now: str, judgement: Judgement) -> bool:
    """Whether a wrapper would give what it gave then. A new key cannot undo a confirmation."""
    is_confirmed = judgement.status == "confirmed"
    return then == now or (is_confirmed and bool(then) and set(then.split()) <= set(now.split()))


def _outline(call: Interaction) -> Iterator[object]:
    output = layout.of(call.stdout or call.body)
    yield KINDS[call.kind].failed(call), bool(output.lines), bool(output.values)
    yield bool(output.before), bool(output.after)
    for place, what in Shape.of(*output.all_values).outline():
        if what != "null":
            yield place, what if what in _NOT_TEXT else "text"


def _with_recordings(seen: Observation, recordings: Recordings) -> Iterator[tuple[Interaction, Found | None]]:
    for typed in seen.calls:
        call: Interaction | None = typed
        # A double of a client's `get` stands for the answer at the end of the redirects.
        follows = seen.returned is None and not 300 <= (typed.status or 0) < 400
        for _ in range(_MAX_REDIRECTS):
            found = recordings.find(call)
            yield call, found
            if not (follows and found and (call := _redirected(call, found.call))):
                break


def _redirected(call: Interaction, real: Interaction) -> Interaction | None:
    if not (HTTP.owns(call) and HTTP.owns(real) and 300 <= (real.status or 0) < 400):
        return None
    from ...capture.commands.http import redirected
    from ...capture.kinds.http.sending import Request

    first = Request(call.request.method, call.request.url, Headers.parse(call.request.headers), call.sent)
    if not (then := redirected(first, real.outcome)):
        return None
    headers = to_header_block(then.headers.as_bytes())
    request = replace(call.request, method=then.method, url=then.url, headers=headers)
    return replace(call, request=request, events=call.events if then.body else ())


def _doubt(typed: Interaction, found: Found, recordings: Recordings) -> str | None:
    """Return why a recording may have another shape without the double being wrong."""
    real = found.call
    output = real.stdout or real.body
    chosen, recorded = map(recordings.identities.details, (typed, real))
    if PROCESS.owns(real) and PROCESS.owns(typed):
        if chosen[1:] != recorded[1:] or (real.request.merged and not typed.request.merged):
            return f"{found.cassette.name} was captured with other variables or streams"
        if real.terminal and not typed.terminal:
            return f"{found.cassette.name} was captured on a terminal"
        if _ran_in_scratch(found) and _tells_of_nothing(output):
            return "it stands for some state, and the real command ran in an empty scratch folder"
    elif chosen and recorded and chosen != recorded:
        return f"{found.cassette.name} was captured with another Accept header"
    start = output[:2000]
    if lacks_a_key(typed, real) and _ABOUT_A_KEY.search(start) and _A_REFUSAL.search(start):
        return "the real call was made without the test's key, and seems to have been refused"
    return None


def _ran_in_scratch(found: Found) -> bool:
    return any(step.scratch for step in found.cassette.recipe)


def lacks_a_key(typed: Interaction, real: Interaction) -> bool:
    """Whether a call was recorded without a secret that the test gave it."""

    def keys(call: Interaction) -> int:
        given = call.request.env if PROCESS.owns(call) else (value for _, value in call.request_headers)
        return len(PLACEHOLDER.findall("\n".join(given)))

    return keys(typed) > keys(real)


def _tells_of_nothing(output: bytes) -> bool:
    """Whether an output may be a program's way to say that it found nothing: no JSON, or JSON with a gap."""
    values = layout.of(output).all_values
    return not values or bool(re.search(rb'\[\s*\]|\{\s*\}|null|""|(?i:error)', output[:2000]))
