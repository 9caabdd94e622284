"""Check the confirmed doubles again, against new recordings."""

from collections.abc import Sequence

from ....cassettes.model import Cassette
from ....cassettes.settings import Settings
from ...doubles import kept


def contradicted(moved: Sequence[tuple[str, Cassette]], settings: Settings) -> dict[str, list[str]]:
    """Describe, by a cassette's name, the confirmed doubles that its new recording contradicts."""
    if not (answers := kept.load(settings).answers):
        return {}
    from ...doubles.verdicts import Doubles

    doubles = Doubles(settings, (), answers)
    return {
        name: sorted(
            {
                f"{double.place.path}:{double.place.line} has {after.judgement.typed}, "
                f"and the real thing now gives {after.judgement.real}"
                for double, before, after in doubles.against(name, new)
                if (before.judgement.status, after.judgement.status) == ("confirmed", "contradicted")
            }
        )
        for name, new in moved
    }
