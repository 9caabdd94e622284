"""The cassettes that may back a test, and the notices for those that have aged."""

from collections.abc import Sequence

from ..cassettes._base import clock
from ..cassettes._base.text import printable
from ..cassettes.errors import Stale
from ..cassettes.model import Cassette
from ..cassettes.settings import Settings
from ..cassettes.store import capture_commands, freshness, names, reading


def load_all(wanted: Sequence[names.Name], settings: Settings) -> list[Cassette]:
    """The cassettes of some names or paths, if they may back a test."""
    paths = dict.fromkeys(names.locate_existing(each, settings) for each in wanted)
    return [reading.trusted(reading.read(path, settings), settings) for path in paths]


def stale_notices(cassettes: Sequence[Cassette], settings: Settings) -> list[str]:
    """A notice for each stale cassette. Raises `Stale` if that is to fail."""
    now = clock.now()
    notices = [
        printable(f"{settings.relative(cassette.path)} {freshness.staleness(cassette, settings, now)}. ")
        + f"To capture it again: {capture_commands.capture_again(cassette, settings)}"
        for cassette in cassettes
        if freshness.status(cassette, settings, now) == "stale"
    ]
    if notices and settings.on_stale == "fail":
        raise Stale("\n".join(notices))
    return notices
