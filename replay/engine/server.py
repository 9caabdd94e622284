"""Answer the questions of a Node process, one line of JSON each, until it has gone."""

import itertools
import json
import math
import os
import shutil
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO

from ...capture.child_programs.environment import private_folder
from ...capture.child_programs.node import made
from ...capture.tape.active import matches_any_pattern
from ...cassettes._base.runtime import pytest_session
from ...cassettes.errors import FieldtapeError
from ...cassettes.kinds import HTTP
from ...cassettes.model import HttpRequest
from ..timing import dates
from . import folders
from .children import Children
from .messages import Message, Spawn, as_error
from .tapes import NodeTape, adopt

#: node/src/engine.ts has the same number. Raise both when a message changes.
PROTOCOL = 3


def run(connection: socket.socket) -> None:
    """Serve the process at the other end. The connection ends with it, even after SIGKILL."""
    signal.signal(signal.SIGTERM, lambda _number, _frame: sys.exit(1))
    connection.setblocking(True)
    engine = Engine()
    # What commands write in temporary folders is followed only in a test run, which this stands for.
    pytest_session.base_temps.append(lambda: str(engine.folder / "scratch"))
    try:
        engine.converse(connection.makefile("rb"), connection.makefile("wb"))
    finally:
        shutil.rmtree(engine.folder, ignore_errors=True)


class Engine:
    """The open tapes, by id. Each `op` of a question is one method."""

    def __init__(self) -> None:
        #: Holds the sockets, so that only this user can reach them.
        self.folder = private_folder()
        self._tapes: dict[int, NodeTape] = {}
        self._ids = itertools.count(1)
        self._children = Children(self.folder)
        #: Those that Node has made since its last command. Judging them takes git, so it waits for the next.
        self._new_folders: list[tuple[str, str]] = []
        self._ops: dict[str, Callable[[Message], Message]] = {
            "hello": lambda _: {"protocol": PROTOCOL},
            "open": self._open,
            "close": self._close,
            "miss": self._miss,
            "http": self._http,
            "passes": self._passes,
            "untaped": self._untaped,
            "clock": self._clock,
            "join": self._join,
            "spawn": self._spawn,
            "started": lambda question: self._children.started(question["ticket"]),
            "ended": lambda question: self._children.ended(question["ticket"]),
        }

    def converse(self, questions: BinaryIO, answers: BinaryIO) -> None:
        """Answer each question in turn."""
        with suppress(OSError), questions, answers:
            for line in questions:
                if line.endswith(b"\n"):
                    answers.write(json.dumps(self._answer(json.loads(line))).encode() + b"\n")
                    answers.flush()

    def _answer(self, question: Any) -> Message:
        try:
            if "made" in question:
                made.note(question["made"])
                self._new_folders += question["folders"]
            return self._ops[question["op"]](question)
        except FieldtapeError as error:
            return {"error": as_error(error)}
        except Exception:  # The other tapes must go on.
            return {"error": as_error(FieldtapeError(f"The engine failed.\n{traceback.format_exc()}"))}

    def _tape(self, question: Message) -> NodeTape:
        if not (tape := self._tapes.get(question["tape"])):
            raise FieldtapeError("This call came after its tape had ended. Await it inside the tape.")
        return tape

    def _open(self, question: Message) -> Message:
        number = next(self._ids)
        tape = NodeTape(question)
        if outer := self._tapes.get(question.get("outer", 0)):
            outer.cassettes += tape.cassettes
            tape.title = None if outer.title else tape.title
            if tape.active.offline:
                dates.carry_on(tape.active, [outer.active])
        self._tapes[number] = tape
        return {"tape": number, "records": not tape.active.offline, "notices": list(tape.active.stale)}

    def _close(self, question: Message) -> Message:
        tape = self._tape(question)
        del self._tapes[question["tape"]]
        return {"notices": tape.close(question.get("failure")), "saved": tape.saved}

    def _miss(self, question: Message) -> Message:
        raise self._tape(question).active.miss(question["message"])

    def _http(self, question: Message) -> Message:
        adopt(question["env"])
        return {"socket": self._tape(question).listen(self.folder / f"http-{question['tape']}")}

    def _passes(self, question: Message) -> Message:
        tape, server = self._tape(question).active, question["server"]
        is_named = matches_any_pattern(tape.settings.passthrough, [server])
        return {"live": is_named or tape.is_passthrough(HTTP, HttpRequest("GET", f"http://{server}"))}

    def _untaped(self, question: Message) -> Message:
        from ..drift.trial import untaped

        if server := question.get("server"):
            refusal = untaped.refusal_of_server(server)
        else:
            refusal = untaped.refusal_of_command(question["argv"], question["cwd"])
        if refusal:
            raise FieldtapeError(refusal)
        return {}

    def _clock(self, question: Message) -> Message:
        clock = self._tape(question).active.clock
        return {"offset": math.ceil(1000 * ((clock and clock.offset) or 0))}

    def _join(self, _: Message) -> Message:
        """Open a line for a worker thread. Node can wait on a named pipe, but not on a new socket."""
        number = next(self._ids)
        questions, answers = (str(self.folder / f"{name}-{number}") for name in ("questions", "answers"))
        os.mkfifo(questions)
        os.mkfifo(answers)

        def converse() -> None:
            with suppress(OSError), open(questions, "rb") as reader, open(answers, "wb") as writer:
                self.converse(reader, writer)

        threading.Thread(target=converse, daemon=True).start()
        return {"questions": questions, "answers": answers}

    def _spawn(self, question: Message) -> Message:
        tape = self._tape(question)
        new, self._new_folders = self._new_folders, []
        folders.note_made(new, tape.active.settings)
        folders.note_left_to_command(question["argv"])
        return self._children.plan(Spawn.read(question, tape.start), tape)
