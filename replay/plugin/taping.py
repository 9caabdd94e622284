"""One test's tape: whether it plays or records, and what there is to say of it afterwards."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pytest

from ...capture.recorder import Recorder
from ...capture.tape import Tape
from ...cassettes import clock, freshness, names, reading, recipes, writing
from ...cassettes.errors import FieldtapeError, Missing
from ...cassettes.model import Cassette
from ...cassettes.quantities import count
from ...cassettes.settings import Settings
from ...cassettes.text import suggestion
from ..player import Player
from . import naming

_SETTINGS = (
    "passthrough",
    "ignore",
    "allow_hosts",
    "unused",
    "watch",
    "functions",
    "commands",
    "upstream",
    "proxy",
)
_OPTIONS = (*_SETTINGS, "repeat", "pace")

#: A heading of the summary, and a line under it.
Notice = tuple[str, str]


@dataclass(frozen=True)
class Wish:
    """What a test's markers ask for."""

    paths: list[Path]
    #: The test's own cassette, if it is among them.
    own: Path | None
    options: dict[str, Any]
    #: The one recording that a helper such as `each_message` made this test for.
    case: dict[str, Any]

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
        is_marked = not case or any("_case" not in marker.kwargs for marker in markers)
        own = naming.own_cassette(item, settings) if is_marked and not paths else None
        return Wish(list(dict.fromkeys(filter(None, [*paths, own, case.get("path")]))), own, options, case)


class Taping:
    """Makes a test's tape, and settles it when the test is over."""

    def __init__(self, item: pytest.Item, mode: str, settings: Settings, to_create: Collection[Path]) -> None:
        """`to_create` are the named cassettes that were absent when the run began."""
        self.notices: list[Notice] = []
        self._wish = wish = Wish.of(item, settings)
        self._mode = mode
        self._test = naming.test_id(item, settings)
        options = wish.options
        self._settings = settings.with_options(**{key: options.get(key) for key in _SETTINGS})
        live = [path for path in wish.paths if self._goes_live(path, to_create)]
        if len(live) > 1:
            absent = " and ".join(map(settings.relative, live))
            raise FieldtapeError(
                f"{absent} are all absent, and a test records into one cassette. Capture the others first."
            )
        step = {"pytest": self._test, "shared": not wish.own}
        # Tests that share a named cassette each add their calls to it, in whichever worker they run.
        self._recorder = Recorder(live[0], self._settings, step, add=not wish.own) if live else None
        self._player = None
        if played := [self._load(path) for path in wish.paths if path not in live]:
            repeat, pace = options.get("repeat", False), options.get("pace", 0)
            self._player = Player(played, self._settings, repeat=repeat, pace=pace, fallback=self._recorder)
            self.notices += (("stale", notice) for notice in self._player.stale)
        tape = self._player or self._recorder
        assert tape
        self.tape: Tape = tape

    def settle(self, outcome: str) -> None:
        """Save a recording, and look for what was left unused. `outcome` is passed, failed or skipped."""
        if self._recorder and outcome != "skipped":
            saved = self._recorder.save(None if outcome == "passed" else "its test failed")
            if saved.pending:
                self.notices.append(("pending", writing.pending_notice(saved, self._settings)))
            else:
                calls = count(len(saved.interactions), "call")
                self.notices.append(
                    ("recorded", f"{self._settings.relative(saved.path)}: {calls} from {self._test}")
                )
        if self._player and outcome == "passed":
            self.notices += (
                ("unused", f"{notice} (in {self._test})") for notice in self._player.unused_notices()
            )

    def _goes_live(self, path: Path, to_create: Collection[Path]) -> bool:
        if self._mode == "replay":
            return False
        if path != self._wish.own:
            return path in to_create or not path.exists()
        if self._mode == "record" or not path.exists():
            return True
        if self._mode == "stale":
            return (
                freshness.status(reading.read(path, self._settings), self._settings, clock.now()) == "stale"
            )
        return False

    def _load(self, path: Path) -> Cassette:
        settings = self._settings
        try:
            cassette = reading.trusted(reading.read(path, settings), settings)
        except Missing:
            raise reading.missing(path, settings, recipes.pytest_command(self._test, "missing")) from None
        if names.pending_of(path).exists():
            waiting = writing.Saved(names.pending_of(path), (), "an earlier capture was held back")
            self.notices.append(("pending", writing.pending_notice(waiting, settings)))
        if message := self._wish.case.get("message"):
            kept = [each for each in cassette.interactions if each.kind != "inbound"]
            cassette = replace(cassette, interactions=(*kept, *[message] * (path == self._wish.case["path"])))
        elif self._mode == "record":
            self.notices.append(
                (
                    "replayed",
                    f"{settings.relative(path)} is named, and --fieldtape replaces only a test's own",
                )
            )
        if any(each.test == self._test for each in cassette.interactions):
            mine = tuple(each for each in cassette.interactions if each.test in (None, self._test))
            return replace(cassette, interactions=mine)
        return cassette
