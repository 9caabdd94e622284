"""The notices for what a tape held and the code never asked for."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from ..cassettes._base.quantities import count
from ..cassettes._base.text import printable, shorten
from ..cassettes.errors import Unused
from ..cassettes.kinds import KINDS
from ..cassettes.model import Interaction
from ..cassettes.settings import Settings
from .matching.index import Recording


def recordings(
    unused: Sequence[Recording], why: Callable[[Interaction], str] | None, settings: Settings
) -> Iterator[str]:
    """One for each cassette with recordings that were never played. `why` guesses at the reason."""
    for _, own in groupby(unused, lambda each: id(each.cassette)):
        (_, first, cassette), *more = own
        share = f"{1 + len(more)} of {count(len(cassette.interactions), 'recording')} unused"
        title = shorten(KINDS[first.kind].title(first.request), 100) + ", ..." * bool(more)
        yield f"{settings.relative(cassette.path)} has {share}: {title}" + (f" ({why(first)})" if why else "")


def requests(leftovers: Iterable[tuple[Recording, str]], settings: Settings) -> Iterator[str]:
    """One for each dialog with requests that were never sent."""
    for (_, interaction, cassette), left in leftovers:
        subject = KINDS[interaction.kind].subject(interaction.request)
        yield f"{settings.relative(cassette.path)} has requests to {subject} unused: {shorten(left, 200)}"


def paths(watched: Iterable[str]) -> Iterator[str]:
    """One for each watched path of which no recording knew."""
    return (f"{path} is watched, and no recording that was played watched it" for path in watched)


def judged(notices: Iterable[str], settings: Settings) -> list[str]:
    """The notices as they may be printed. Raises `Unused` if there are any, and that is to fail."""
    shown = [*map(printable, notices)]
    if shown and settings.unused == "fail":
        raise Unused("\n".join([*shown, 'Record it again, or allow that with unused="warn".']))
    return shown
