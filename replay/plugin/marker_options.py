"""Read the cassette names and options from a test's `fieldtape` markers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import pytest

from ...capture.tape.options import checked, refuse_unknown
from ...cassettes.errors import FieldtapeError
from ...cassettes.model import Interaction
from ...cassettes.settings import Settings, values
from ...cassettes.store import names
from ..options import ReplayOptions
from . import cassette_names


class MarkerOptions(ReplayOptions, total=False):
    """The keyword arguments of the `fieldtape` marker."""

    #: How many separate runs the test has.
    takes: Annotated[int | None, values.whole_number(1, 1000)]
    #: How many of them must pass.
    at_least: int | None
    #: The test has no tape, and its wider fixtures really run.
    live: bool


def is_marked_live(item: pytest.Item) -> bool:
    """Whether the closest node with a `fieldtape` marker says `live=True`. A bad marker never does."""
    found = list(item.iter_markers_with_node("fieldtape"))
    closest = (marker for node, marker in found if node is found[0][0])
    are_known = all(key in MarkerOptions.__annotations__ for _, marker in found for key in marker.kwargs)
    return are_known and any(marker.kwargs.get("live") is True for marker in closest)


def has_tape(item: pytest.Item) -> bool:
    """Whether a test runs on a tape."""
    return (item.config.option.fieldtape_all or _asks_for_a_tape(item)) and not is_marked_live(item)


def is_unmarked(item: pytest.Item) -> bool:
    """Whether a test has a tape only because all tests have."""
    return item.config.option.fieldtape_all and not _asks_for_a_tape(item)


def _asks_for_a_tape(item: pytest.Item) -> bool:
    if item.get_closest_marker("fieldtape"):
        return True
    # A project may have a `tape` fixture of its own.
    info: Any = getattr(item, "_fixtureinfo", None)
    definitions = info.name2fixturedefs.get("tape") if info else None
    return bool(definitions) and definitions[-1].func.__module__ == __package__


@dataclass(frozen=True)
class Parameter:
    """The one recording that `each_message` or `each_case` made a test for."""

    path: Path | None = None
    message: Interaction | None = None
    #: The line of a golden set.
    case: str | None = None
    #: Why the cassette could not be read.
    error: FieldtapeError | None = None


@dataclass(frozen=True)
class Marker:
    """The cassettes and the options that a test's markers ask for."""

    paths: list[Path]
    #: The test's own cassette, if it is among them.
    own: Path | None
    options: MarkerOptions
    parameter: Parameter | None

    def __post_init__(self) -> None:
        takes, at_least = self.options.get("takes"), self.options.get("at_least")
        if at_least is not None and (type(at_least) is not int or not takes or not 0 <= at_least <= takes):
            raise FieldtapeError(
                f"Bad value for at_least: {at_least!r}. It counts the takes that must hold, "
                "as in takes=10, at_least=9."
            )

    @property
    def takes(self) -> int:
        """How many separate runs the test has."""
        return self.options.get("takes") or 1

    @property
    def at_least(self) -> int:
        """How many of them must pass."""
        at_least = self.options.get("at_least")
        return self.takes if at_least is None else at_least

    @staticmethod
    def from_item(item: pytest.Item, settings: Settings) -> "Marker":
        """Merge a test's markers. The closest one that has names gives them, and likewise for each option."""
        markers = list(item.iter_markers("fieldtape"))
        given = {key: value for marker in reversed(markers) for key, value in marker.kwargs.items()}
        parameter: Parameter | None = given.pop("_parameter", None)
        if parameter and parameter.error:
            raise parameter.error
        refuse_unknown(MarkerOptions, given, "The fieldtape marker", FieldtapeError)
        if not isinstance(live := given.pop("live", False), bool):
            raise FieldtapeError(f"Bad value for live: {live!r}. It is True or False.")
        named = next((marker.args for marker in markers if marker.args), ())
        if not all(isinstance(name, str | Path) for name in named):
            raise FieldtapeError(
                'The fieldtape marker takes cassette names, as in fieldtape("triage", "refund").'
            )
        paths = [names.locate(name, settings) for name in named]
        is_marked_by_hand = any("_parameter" not in marker.kwargs for marker in markers)
        has_own = not paths and (not parameter or (parameter.message and is_marked_by_hand))
        own = cassette_names.own_cassette(item, settings) if has_own else None
        every_path = filter(None, [*paths, own, parameter.path if parameter else None])
        return Marker(list(dict.fromkeys(every_path)), own, checked(MarkerOptions, given), parameter)
