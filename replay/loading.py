"""Load the cassettes for a replay, and report those that are stale."""

from collections.abc import Sequence

from ..cassettes._base import clock
from ..cassettes._base.text import printable
from ..cassettes.errors import Stale
from ..cassettes.model import Cassette
from ..cassettes.settings import Settings
from ..cassettes.store import capture_commands, freshness, names, reading, substitutes


def load_all(wanted: Sequence[names.Name], settings: Settings) -> list[Cassette]:
    """Load cassettes by name or path, refusing any that is not trusted to back a test."""
    paths = dict.fromkeys(names.locate_existing(name, settings) for name in wanted)
    return [reading.trusted(reading.read(path, settings), settings) for path in paths]


def stale_notices(cassettes: Sequence[Cassette], settings: Settings) -> list[str]:
    """Return a notice for each stale cassette. Raises `Stale` if that is to fail."""
    if substitutes.is_trial():  # A test must not fail on the old cassette for its age alone.
        return []
    now = clock.now()
    notices = [
        printable(f"{settings.relative(cassette.path)} {freshness.staleness(cassette, settings, now)}. ")
        + f"To capture it again: {capture_commands.capture_again(cassette, settings)}"
        for cassette in cassettes
        if cassette.interactions and freshness.status(cassette, settings, now) == "stale"
    ]
    if notices and settings.on_stale == "fail":
        raise Stale("\n".join(notices))
    return notices
