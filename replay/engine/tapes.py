"""Open and close the tape of a Node test."""

import os
import re
import warnings
from pathlib import Path
from typing import Any

from ...capture import block
from ...capture.child_programs.environment import ChildEnvironment
from ...capture.child_programs.proxy import Proxy
from ...capture.recording.recorder import Recorder
from ...capture.tape import stack
from ...capture.tape.active import ActiveTape
from ...capture.tape.context import baseline
from ...capture.tape.options import refuse_unknown
from ...cassettes._base.quantities import count
from ...cassettes._base.runtime import this_run
from ...cassettes._base.runtime.pytest_session import RERECORD_VARIABLE
from ...cassettes._base.text import printable, shell_line, shell_word
from ...cassettes.errors import FieldtapeError
from ...cassettes.model import Cassette, Step
from ...cassettes.settings import Settings, load_settings
from ...cassettes.store import names, own_names, reading, substitutes
from ..loading import load_all
from ..player import Player
from .messages import Message, respelled
from .quick_call import QuickCalls

_MODES = ("replay", "missing", "record")
#: What the runners give as the failure of a test that has skipped itself.
_SKIPPED = "a skip"
_REGEX_FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL}


class _Options:
    """The options of `replay.use` that make sense in Node, as they are spelled there."""

    __annotations__ = dict.fromkeys(
        "passthrough ignore secrets notSecret note repeat unused pace take maxCalls watch commands "  # noqa: SIM905
        "clock upstream proxy".split()
    )


class NodeTape:
    """A recorder or a player, from `open` to `close`."""

    def __init__(self, question: Message) -> None:
        adopt(question["inherited"])
        #: What differs from this in a call, the test chose.
        self.start = baseline.here()
        adopt(question["env"])
        if file := question.get("file"):
            this_run.node_sources[file] = None
        self._is_optional: bool = question["optional"]
        self._proxy: Proxy | None = None
        #: Names it as a test that judges new recordings. Hooks and imports are no tests.
        self.title: str | None = None
        #: Its cassette, and those of the tapes that were opened inside it.
        self.cassettes: list[str] = []
        self.active = tape = self._make(question, load_settings())
        self.quick_calls = QuickCalls(tape)
        tape.children = ChildEnvironment(tape, strict=False)
        tape.on_runaway = lambda _: None  # The loop is in Node, where each further call fails.
        stack.push(tape, lambda _: None)  # No Python code runs under it, so it needs no hooks.

    def _make(self, question: Message, settings: Settings) -> ActiveTape:
        if (mode := os.environ.get("FIELDTAPE") or "replay") not in _MODES:
            raise FieldtapeError(
                f"FIELDTAPE cannot be {mode!r}. Set it to missing or record, or unset it to replay."
            )
        options, step = _read_options(question["options"]), _step(question, settings)
        name = question["name"]
        if own := question.get("own"):
            name = own_names.node_cassette(
                Path(question["file"]), own["part"], step.titles, own["twins"], settings
            )
        path = names.locate_existing(name, settings)
        # `verify` and `refresh` name a file to record into, and the cassette that it repeats.
        into, _, again = os.environ.get(RERECORD_VARIABLE, "").partition(os.pathsep)
        if again and Path(again) == path:
            options.pop("take", None)
            return Recorder(Path(into), settings, options, step)
        self.title = (
            " > ".join(step.titles or [question["name"]]) if step.node_part in (None, "test") else None
        )
        if substitutes.is_trial():
            mode = "replay"
        if mode == "record" or (mode == "missing" and not path.exists()):
            options.pop("take", None)
            return Recorder(names.locate(name, settings), settings, options, step)
        self.cassettes.append(str(path))
        command = f"FIELDTAPE={'record' if path.exists() else 'missing'} {step.rerun}"
        if path.exists():
            cassettes = load_all([path], settings)
        elif self._is_optional:
            cassettes = [Cassette(path.stem, path, (), None, (), "sealed")]
        else:
            raise reading.missing(path, settings, command)
        player = Player(cassettes, settings, options)
        player.commands[cassettes[0].path] = lambda _: command
        return player

    def listen(self, path: Path) -> str:
        """Return the Unix socket that takes requests for this tape."""
        if not self._proxy:
            self._proxy = Proxy(self.active, path.parent)
            self._proxy.listen_for_node(str(path), respelled)
        return str(path)

    @property
    def saved(self) -> str | None:
        """The line that says what was recorded, once the tape is closed."""
        if not (isinstance(tape := self.active, Recorder) and (saved := tape.saved)):
            return None
        place = " > ".join([tape.step.node or "", *tape.step.titles])
        calls = count(len(saved.interactions), "call")
        return printable(f"recorded {tape.settings.relative(saved.path)}: {calls} from {place}")

    def close(self, failure: str | None) -> list[str]:
        """Save or report, and return the warnings. `failure` names the test's error. Raises any miss."""
        tape = self.active
        try:
            if self._proxy:
                self._proxy.close()
        finally:
            block.end(tape)
        miss = tape.take_misses()
        failure = "Miss" if miss else failure
        if self.title and substitutes.is_trial() and failure != _SKIPPED:
            substitutes.note_test(self.title, failure, self.cassettes)
        is_first = isinstance(tape, Recorder) and not tape.path.exists()
        has_no_file = isinstance(tape, Recorder) and is_first and not tape.has_calls
        if is_first and failure == _SKIPPED:  # It needs its calls to skip again on replay.
            failure = None
        with warnings.catch_warnings(record=True, action="always") as caught:
            if not (self._is_optional and has_no_file):
                tape.finish(failure and f"the test failed with {failure}")
        if miss:
            raise miss
        return [str(each.message) for each in caught or () if issubclass(each.category, UserWarning)]


def _step(question: Message, settings: Settings) -> Step:
    """Return the recipe of a tape. One that is opened inside a runner's is run again by the same command."""
    file = settings.relative(question["file"]) if question.get("file") else ""
    own: Message = question.get("own") or {}
    whole_file = f"{question['runner']} {shell_word(file)}" if file else "npm test"
    return Step(
        node=(os.path.basename(file) if os.path.isabs(file) else file) or "an unknown file",
        node_part=own.get("part"),
        titles=tuple(title.replace(str(settings.root), ".") for title in own.get("titles", ())),
        cwd=None
        if Path.cwd() == settings.root or not question.get("rerun")
        else settings.relative(Path.cwd()),
        rerun=shell_line(question["rerun"]) if question.get("rerun") else whole_file,
    )


def adopt(variables: dict[str, str]) -> None:
    """Take Node's variables as they are now, since settings and secrets are read from ours."""
    ours = dict(os.environ)
    for name in ours.keys() - variables.keys():
        del os.environ[name]
    os.environ.update(variables.items() - ours.items())


def _read_options(given: Message) -> Any:
    refuse_unknown(_Options, given, "tape()", FieldtapeError)
    options = {re.sub("[A-Z]", r"_\g<0>", name).lower(): value for name, value in given.items()}
    if isinstance(given.get("ignore"), list):
        options["ignore"] = [*map(_read_rule, given["ignore"])]
    return options


def _read_rule(rule: Any) -> Any:
    """Compile a rule of `ignore` that was a RegExp."""
    match rule:
        case {"source": str(source), "flags": str(flags)}:
            try:
                named = re.sub(r"\(\?<(?=\w)", "(?P<", source)
                return re.compile(named, sum(_REGEX_FLAGS.get(flag, 0) for flag in flags))
            except re.error as error:
                raise FieldtapeError(
                    f"Cannot use /{source}/ in ignore: {error}. Write it so that Python's re can read it."
                ) from None
        case _:
            return rule
