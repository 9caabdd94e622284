"""When another tool's recording was made, by the best evidence in it."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..model import UNDATED, Interaction
from ..protocols import framing
from ..protocols.loose_json import LooseJson
from .exchange import date_in

_PLAUSIBLE_SECONDS = range(10**9, 5 * 10**9)


def _date_header(interaction: Interaction) -> dt.datetime | None:
    return next(filter(None, map(date_in, interaction.headers.get_all("date"))), None)


def _in_a_models_answer(interaction: Interaction) -> dt.datetime | None:
    """Only a model's: in any other body, `created` is the date of some record."""
    for event in map(LooseJson, framing.messages(interaction.body)[:5] if interaction.model else ()):
        for holder in (event, event["response"]):
            for key in ("created", "created_at", "createTime"):
                value = holder[key].value
                if (
                    isinstance(value, int | float)
                    and _PLAUSIBLE_SECONDS.start <= value < _PLAUSIBLE_SECONDS.stop
                ):
                    return dt.datetime.fromtimestamp(int(value), dt.UTC)
                if date := date_in(holder[key].text):
                    return date
    return None


#: The best first, under the names that reports give them.
_EVIDENCE: dict[str, Callable[[Interaction], dt.datetime | None]] = {
    "recorded_at": lambda interaction: interaction.captured_at,
    "date_header": _date_header,
    "body": _in_a_models_answer,
}


def _best_evidence(interaction: Interaction) -> tuple[dt.datetime, str] | None:
    dates = ((read(interaction), source) for source, read in _EVIDENCE.items())
    # The epoch is what a clock that was never set says.
    return next(((date, source) for date, source in dates if date and date > UNDATED), None)


def dated(interactions: Sequence[Interaction]) -> tuple[list[Interaction], dt.datetime | None, str | None]:
    """The interactions with their dates, the oldest of those, and where that one came from."""
    found = [_best_evidence(each) for each in interactions]
    oldest, source = min(filter(None, found), default=(None, None))
    dates = (each[0] if each else oldest or UNDATED for each in found)
    return (
        [replace(each, captured_at=date) for each, date in zip(interactions, dates, strict=True)],
        oldest,
        source,
    )
