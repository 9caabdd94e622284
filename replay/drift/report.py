"""Changes as lines for people."""

from collections.abc import Iterator, Sequence

from ...cassettes._base.text import printable, shorten
from ...cassettes.shape.changes import Change

_MOST_CHANGES, _MOST_LINES = 30, 12


def lines(changes: Sequence[Change]) -> Iterator[str]:
    """Each place, with what stood there (-) and what stands there now (+)."""
    for where, before, after in changes[:_MOST_CHANGES]:
        yield f"  {printable(where)}"
        for sign, text in (("-", before), ("+", after)):
            every = [] if text is None else text.split("\n")
            yield from (f"    {sign} {printable(shorten(line, 200))}" for line in every[:_MOST_LINES])
            yield from [f"    {sign} ... and {len(every) - _MOST_LINES} more lines"] * (
                len(every) > _MOST_LINES
            )
    if len(changes) > _MOST_CHANGES:
        yield f"  ... and {len(changes) - _MOST_CHANGES} more; --json gives them all"
