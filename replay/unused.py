"""Write the notices for recordings, requests and watched paths that a run never used."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from ..cassettes._base.quantities import count
from ..cassettes._base.text import printable, shorten
from ..cassettes.errors import Unused
from ..cassettes.kinds import KINDS
from ..cassettes.model import Interaction
from ..cassettes.settings import Settings
from .matching.pools import Recording


def for_recordings(
    unused: Sequence[Recording], why: Callable[[Interaction], str] | None, settings: Settings
) -> Iterator[str]:
    """Yield a notice for each cassette with unplayed recordings. `why` guesses at the reason."""
    for _, group in groupby(unused, lambda each: id(each.cassette)):
        (_, first, cassette), *more = group
        share = f"{1 + len(more)} of {count(len(cassette.interactions), 'recording')} unused"
        title = shorten(KINDS[first.kind].title(first.request), 100) + (", ..." if more else "")
        yield f"{settings.relative(cassette.path)} has {share}: {title}" + (f" ({why(first)})" if why else "")


def for_requests(unsent: Iterable[tuple[Recording, str]], settings: Settings) -> Iterator[str]:
    """Yield a notice for each dialog with requests that were never sent."""
    for (_, interaction, cassette), names in unsent:
        subject = KINDS[interaction.kind].subject(interaction.request)
        yield f"{settings.relative(cassette.path)} has requests to {subject} unused: {shorten(names, 200)}"


def for_paths(watched: Iterable[str]) -> Iterator[str]:
    """Yield a notice for each watched path that no played recording covers."""
    return (f"{path} is watched, and no recording that was played watched it" for path in watched)


def warn_or_fail(notices: Iterable[str], settings: Settings) -> list[str]:
    """Return the notices as warnings to print, or raise `Unused` if `unused` is set to fail."""
    shown = [*map(printable, notices)]
    if shown and settings.unused == "fail":
        raise Unused("\n".join([*shown, 'Record it again, or allow that with unused="warn".']))
    return shown
