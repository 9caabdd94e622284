"""Work out the time that the code saw while a call was recorded."""

from collections.abc import Iterable, Sequence

from ...capture.clocks.travel import Clock
from ...capture.tape.active import ActiveTape
from ...cassettes.kinds import KINDS
from ...cassettes.model import UNDATED, Cassette, Interaction
from ...cassettes.settings import Settings

# A fixture that is further ahead than this was recorded in another run than its test.
_SAME_RUN = 60
# A cassette may claim any time, and the clock has a range.
_LONGEST_CALL = 86_400
_LAST_YEAR = 2200


def duration(call: Interaction) -> float:
    """Return the seconds until its last event."""
    return min(call.events[-1].at, _LONGEST_CALL) if call.events else 0.0


def ended(call: Interaction) -> float:
    """Return when it ended, in seconds since 1970."""
    milliseconds = call.outcome.ended_ms
    taken = duration(call) if milliseconds is None else _seconds(milliseconds)
    return call.captured_at.timestamp() + taken


def began(call: Interaction) -> float:
    """Return when it began. `captured_at` gives only the second."""
    second = call.captured_at.timestamp()
    return min(max(second, ended(call) - duration(call)), second + 1)


def sets_the_clock(call: Interaction, settings: Settings) -> bool:
    """Whether the clock follows this call."""
    is_wanted = call.outcome.ended_ms is not None or settings.clock == "recorded"
    return is_wanted and UNDATED.year < call.captured_at.year < _LAST_YEAR


def clock_for(cassettes: Sequence[Cassette], settings: Settings) -> Clock | None:
    """Return the clock of a tape that plays these, or None if they hold no call."""
    if settings.clock == "real":
        return Clock()
    starts: list[float] = []
    has_calls = False
    for cassette in cassettes:
        calls = [call for call in cassette.interactions if KINDS[call.kind].is_requested]
        second = min((call.captured_at for call in calls), default=None)
        first = (call for call in calls if call.captured_at == second and sets_the_clock(call, settings))
        has_calls |= bool(calls)
        starts += map(_tape_began, first)
    return Clock(min(starts, default=None)) if has_calls else None


def carry_on(tape: ActiveTape, earlier: Iterable[ActiveTape]) -> None:
    """Have a tape go on from the time of the tapes that it builds on. One with no clock shares theirs."""
    clocks = (each.clock for each in earlier if each.clock and each.clock.offset is not None)
    if not (latest := max(clocks, key=Clock.now, default=None)):
        return
    if not tape.clock:
        tape.clock = latest
    elif latest.now() - tape.clock.now() < _SAME_RUN:
        tape.clock.reach(latest.now())


def _tape_began(call: Interaction) -> float:
    milliseconds = call.outcome.tape_ms
    return began(call) if milliseconds is None else call.captured_at.timestamp() + _seconds(milliseconds)


def _seconds(milliseconds: int) -> float:
    return min(max(milliseconds, -_LONGEST_CALL * 1000), _LONGEST_CALL * 1000) / 1000
