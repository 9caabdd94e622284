"""What Node and the engine tell each other. node/src/messages.ts has the other half."""

import base64
import os
import re
from dataclasses import dataclass
from typing import Any

from ...capture.kinds.process.request import build_request, options
from ...capture.kinds.process.spawn import SHELL_BUILT_INS
from ...capture.tape.context.baseline import Baseline
from ...cassettes.errors import FieldtapeError
from ...cassettes.kinds import process
from ...cassettes.model import ProcessRequest
from ...cassettes.settings import Settings

Message = dict[str, Any]

_PYTHON_OPTION = re.compile(r'\b(passthrough|ignore|secrets|watch|repeat|unused)=(\[.{0,1000}\]|True|"warn")')

_NODE_WORDS = {
    "for max_calls": "for maxCalls",
    "raise max_calls": "raise maxCalls",
    "for not_secret": "for notSecret",
    "--fieldtape=record": "FIELDTAPE=record",
}
_PYTHON_WORD = re.compile("|".join(_NODE_WORDS))


def as_error(error: FieldtapeError) -> Message:
    """Describe an error."""
    return {"name": type(error).__name__, "message": respelled(str(error))}


def respelled(report: str) -> str:
    """Spell the options that a report suggests as in JavaScript."""

    def respell(found: re.Match[str]) -> str:
        return f"{{ {found[1]}: {'true' if found[2] == 'True' else found[2]} }}"

    report = _PYTHON_OPTION.sub(respell, report)
    return _PYTHON_WORD.sub(lambda found: _NODE_WORDS[found[0]], report)


@dataclass(frozen=True)
class Spawn:
    """A child that Node is about to start."""

    file: str
    #: Its first word is what the child is told that it is called.
    args: list[str]
    #: The command as it is stored.
    argv: list[str]
    cwd: str
    environment: dict[str, str]
    #: For each descriptor: "pipe", "ignore", "inherit", "ipc", or "given" for a file or another's stream.
    stdio: list[str]
    #: All of its input, if that is known. Only the sync forms know.
    input: bytes | None
    is_sync: bool
    detached: bool
    site: str | None
    start: Baseline

    @staticmethod
    def read(question: Message, start: Baseline) -> "Spawn":
        """Read a question whose `op` is "spawn"."""
        given = question.get("input")
        return Spawn(
            question["file"],
            question["args"],
            question["argv"],
            os.path.normpath(question["cwd"]),
            dict(pair.partition("=")[::2] for pair in question["env"]),
            question["stdio"],
            None if given is None else base64.b64decode(given),
            question["sync"],
            question["detached"],
            question.get("site"),
            start,
        )

    @property
    def program(self) -> str:
        """The program whose version is stored: for a shell line, the one that it runs."""
        program = process.command(self.argv)[0]
        return self.file if program in SHELL_BUILT_INS or program == self.argv[0] else program

    def request(self, settings: Settings, **streams: Any) -> ProcessRequest:
        """Describe it as the same call from Python would be. `streams` are the request's other fields."""
        chosen = {"executable": self.file, "args": self.args, "shell": False}
        described = options.describe(chosen | {"start_new_session": self.detached})
        return build_request(
            self.argv, self.cwd, self.environment, settings, start=self.start, options=described, **streams
        )
