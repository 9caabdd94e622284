"""Work out when another tool's recording was made, from the best evidence in it."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import replace

from ..model import UNDATED, Interaction
from ..protocols import framing
from ..protocols.loose_json import LooseJson
from .exchange import parse_date

# Unix times from 2001 to 2128. Any other number is probably not a time in seconds.
_MIN_TIMESTAMP, _MAX_TIMESTAMP = 10**9, 5 * 10**9


def _date_header(interaction: Interaction) -> dt.datetime | None:
    return next(filter(None, map(parse_date, interaction.headers.get_all("date"))), None)


def _model_response_date(interaction: Interaction) -> dt.datetime | None:
    """Return the date in a model's response. In any other body, `created` is the date of some record."""
    if not interaction.model:
        return None
    for event in map(LooseJson, framing.messages(interaction.body)[:5]):
        for holder in (event, event["response"]):
            for key in ("created", "created_at", "createTime"):
                value = holder[key].value
                if isinstance(value, int | float) and _MIN_TIMESTAMP <= value < _MAX_TIMESTAMP:
                    return dt.datetime.fromtimestamp(int(value), dt.UTC)
                if date := parse_date(holder[key].text):
                    return date
    return None


#: The sources of a date, best first, under the names that reports use.
_EVIDENCE: dict[str, Callable[[Interaction], dt.datetime | None]] = {
    "recorded_at": lambda interaction: interaction.captured_at,
    "date_header": _date_header,
    "body": _model_response_date,
}


def _best_evidence(interaction: Interaction) -> tuple[dt.datetime, str] | None:
    dates = ((read(interaction), source) for source, read in _EVIDENCE.items())
    # The epoch is what a clock that was never set says.
    return next(((date, source) for date, source in dates if date and date > UNDATED), None)


def dated(interactions: Sequence[Interaction]) -> tuple[list[Interaction], dt.datetime | None, str | None]:
    """Return the interactions with their dates, the oldest date, and where that one came from."""
    evidence = [*map(_best_evidence, interactions)]
    oldest, source = min(filter(None, evidence), default=(None, None))
    dates = (found[0] if found else oldest or UNDATED for found in evidence)
    calls = [replace(call, captured_at=date) for call, date in zip(interactions, dates, strict=True)]
    return calls, oldest, source
