"""Find what was different about a real call, so that its answer accuses no double."""

import re

from ....cassettes.kinds import PROCESS
from ....cassettes.model import Interaction
from ....cassettes.model.secret import PLACEHOLDER
from ....cassettes.shape import layout
from ..recordings import Found, Recordings

_ABOUT_A_KEY = re.compile(rb"(?i)auth|token|key|log.?in|credential|forbidden|permission")
_A_REFUSAL = re.compile(rb'(?i)error|invalid|missing|required|denied|unauthori|"(?:ok|success)": *false')


def doubt_about(typed: Interaction, found: Found, recordings: Recordings) -> str | None:
    """Return why a recording may have another shape without the double being wrong."""
    real = found.call
    output = real.stdout or real.body
    chosen, recorded = map(recordings.identities.details, (typed, real))
    if PROCESS.owns(real) and PROCESS.owns(typed):
        if chosen[1:] != recorded[1:] or (real.request.merged and not typed.request.merged):
            return f"{found.cassette.name} was captured with other variables or streams"
        if real.terminal and not typed.terminal:
            return f"{found.cassette.name} was captured on a terminal"
        if found.ran_in_scratch and _tells_of_nothing(output):
            return "it stands for some state, and the real command ran in an empty scratch folder"
    elif chosen and recorded and chosen != recorded:
        return f"{found.cassette.name} was captured with another Accept header"
    start = output[:2000]
    if lacks_a_key(typed, real) and _ABOUT_A_KEY.search(start) and _A_REFUSAL.search(start):
        return "the real call was made without the test's key, and seems to have been refused"
    return None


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
