"""What a test's markers ask for."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from ...cassettes._base.text import suggestion
from ...cassettes.errors import FieldtapeError
from ...cassettes.settings import Settings
from ...cassettes.store import names
from . import cassette_names

#: The options that change the settings, and those of the player.
SETTINGS = (
    "passthrough",
    "ignore",
    "allow_hosts",
    "unused",
    "watch",
    "functions",
    "commands",
    "upstream",
    "proxy",
    "max_calls",
)
PLAYING = ("repeat", "pace", "faults")
_OPTIONS = (*SETTINGS, *PLAYING, "take", "takes", "at_least")


@dataclass(frozen=True)
class Wish:
    """The cassettes and the options of one test."""

    paths: list[Path]
    #: The test's own cassette, if it is among them.
    own: Path | None
    options: dict[str, Any]
    #: The one recording that a helper such as `each_message` made this test for.
    case: dict[str, Any]

    def __post_init__(self) -> None:
        takes, at_least = self.options.get("takes"), self.options.get("at_least")
        if takes is not None and (type(takes) is not int or not 1 <= takes <= 1000):
            raise FieldtapeError(
                f"Bad value for takes: expected a whole number from 1 to 1,000, found {takes!r}."
            )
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
        """How many of them must hold."""
        return self.takes if self.options.get("at_least") is None else self.options["at_least"]

    @staticmethod
    def of(item: pytest.Item, settings: Settings) -> "Wish":
        """The closest marker that has names gives them, and the closest that has an option gives that."""
        markers = list(item.iter_markers("fieldtape"))
        options = {key: value for marker in reversed(markers) for key, value in marker.kwargs.items()}
        case = options.pop("_case", {})
        if "error" in case:
            raise case["error"]
        for key in options.keys() - set(_OPTIONS):
            hint = suggestion(key, _OPTIONS) or f" The options are: {', '.join(_OPTIONS)}."
            raise FieldtapeError(f"The fieldtape marker has no option {key!r}.{hint}")
        named = next((marker.args for marker in markers if marker.args), ())
        if not all(isinstance(name, str | Path) for name in named):
            raise FieldtapeError(
                'The fieldtape marker takes cassette names, as in fieldtape("triage", "refund").'
            )
        paths = list(dict.fromkeys(names.locate(name, settings) for name in named))
        is_marked = not case or (
            "message" in case and any("_case" not in marker.kwargs for marker in markers)
        )
        own = cassette_names.own_cassette(item, settings) if is_marked and not paths else None
        return Wish(list(dict.fromkeys(filter(None, [*paths, own, case.get("path")]))), own, options, case)
