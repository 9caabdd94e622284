"""One test's tape: whether it plays or records, and what there is to say of it afterwards."""

import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pytest

from ...capture.recorder import Recorder
from ...capture.tape import Tape
from ...cassettes import clock, freshness, names, pytest_run, reading, recipes, writing
from ...cassettes.errors import FieldtapeError, Missing
from ...cassettes.model import Cassette
from ...cassettes.quantities import count
from ...cassettes.settings import Settings
from ...cassettes.text import printable, suggestion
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
        into, _, again = os.environ.get(pytest_run.AGAIN, "").partition(os.pathsep)
        live = [
            path for path in wish.paths if (str(path) == again if again else self._goes_live(path, to_create))
        ]
        if len(live) > 1:
            absent = " and ".join(map(settings.relative, live))
            raise FieldtapeError(
                f"{absent} are all absent, and a test records into one cassette. Capture the others first."
            )
        played = [self._load(path) for path in wish.paths if path not in live]
        #: The cassettes that this run is compared with, and not served from.
        self._verified = [
            each for each in played if mode == "verify" and not again and not each.do_not_repeat
        ]
        step = {"pytest": self._test, "shared": not wish.own}
        self._recorder = None
        if self._verified:
            self._recorder = Recorder(None, self._settings, step)
            played = [_only_inbound(each) if each in self._verified else each for each in played]
        elif (
            live
        ):  # tests that share a named cassette each add their calls to it, in whichever worker they run
            self._recorder = Recorder(
                Path(into) if again else live[0], self._settings, step, add=not wish.own
            )
        self._player = None
        if played:
            repeat, pace = options.get("repeat", False), options.get("pace", 0)
            settings = replace(self._settings, on_stale="warn") if self._verified else self._settings
            self._player = Player(played, settings, repeat=repeat, pace=pace, fallback=self._recorder)
            self.notices += (("stale", notice) for notice in self._player.stale)
        tape = self._player or self._recorder
        assert tape
        self.tape: Tape = tape

    def settle(self, outcome: str) -> None:
        """Save a recording, and look for what was left unused. `outcome` is passed, failed or skipped."""
        if self._recorder and self._verified and outcome != "skipped":
            self._verify(self._recorder)
        elif self._recorder and outcome != "skipped":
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

    def _verify(self, recorder: Recorder) -> None:
        from ..drift import report
        from ..drift.checking import unreached
        from ..drift.comparison import compare

        old = [
            each for cassette in self._verified for each in cassette.interactions if each.kind != "inbound"
        ]
        new = writing.as_if_stored(recorder.interactions(), recorder.knowing_redactor, self._settings)
        files = " and ".join(self._settings.relative(each.path) for each in self._verified)
        if cause := unreached(old, new):
            raise FieldtapeError(printable(f"{files} could not be verified. {cause}"))
        verdict, changes = compare(old, new, self._settings, calls_count=False)
        self.notices.append((verdict, f"{files} (in {self._test})"))
        if verdict == "shape":
            headline = printable(f"The real thing no longer has the shape of {files}:")
            raise FieldtapeError("\n".join([headline, *report.lines(changes), "Next: fieldtape refresh"]))

    def _goes_live(self, path: Path, to_create: Collection[Path]) -> bool:
        if self._mode in ("replay", "verify"):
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


def _only_inbound(cassette: Cassette) -> Cassette:
    return replace(
        cassette, interactions=tuple(each for each in cassette.interactions if each.kind == "inbound")
    )
