"""The tape of a dry run. It asks for a recording of each call, and serves commands with no process at all."""

import itertools
import os
import select
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

from .....capture import block
from .....capture.kinds.process import hooks
from .....capture.kinds.process.spawn import Spawn
from .....capture.tape import bypass, stack
from .....capture.tape.active import ActiveTape
from .....capture.tape.call import AnyCall
from .....capture.tape.context.provenance import Popen
from .....capture.tape.logged_call import LoggedCall
from .....capture.tape.patches import Patches
from .....cassettes.errors import Miss
from .....cassettes.kinds import process
from .....cassettes.model import Cassette, Interaction
from .....cassettes.settings import Settings
from ....player import Player
from .confinement import Stop

T = TypeVar("T")

#: A caller that has sent nothing for this long is taken to be waiting for an answer.
_SILENCE = 0.5
_pids = itertools.count(2**30)  # beyond any real one
_exits: dict[int, Future[int]] = {}


class DryTape(ActiveTape):
    """`ask` returns the recording of a call, or ends the process."""

    offline = True

    def __init__(self, settings: Settings, ask: Callable[[Interaction], Interaction], stop: Stop) -> None:
        super().__init__(replace(settings, passthrough=(), functions=()), {})
        self._ask = ask
        self._stop = stop

    def open(self) -> None:
        """Take the place of every other tape, for good."""
        bypass.is_on.set(False)
        stack.leave_all()
        block.begin(self)
        patches = Patches()
        patches.wrap(Popen, "_execute_child", partial(hooks.execute_child, _DrySpawn))
        patches.put(Popen, "_internal_poll", _poll)
        patches.put(os, "waitpid", _waitpid)
        patches.wrap(os, "kill", _kill)
        patches.wrap(ThreadPoolExecutor, "submit", _submit)
        for name in ("pidfd_open", "waitid"):  # Without them, asyncio waits with `waitpid`.
            os.__dict__.pop(name, None)

    def serve(self, call: AnyCall[T], logged: LoggedCall) -> T:
        """Play the recording of a command or a request."""
        if isinstance(call, _DrySpawn):
            return cast(T, call.pretend(lambda sent: self._player(replace(logged, sent=sent))[1]))
        if logged.kind != "http":
            self._stop(f"it makes a {logged.kind} call, and only commands and HTTP are compared")
        return self._player(logged)[0].serve(call, logged)

    def _player(self, logged: LoggedCall) -> tuple[Player, Interaction]:
        recording = logged.answered_by(self._ask(replace(logged.interaction, site=logged.site)))
        player = Player([Cassette("", Path(), (recording,), None, (), "sealed")], self.settings)
        player.miss = self.miss
        return player, player.cassettes[0].interactions[0]

    def miss(self, message: str, *, first: bool = False) -> Miss:
        """End the run, since the code might catch an error and make up an answer."""
        subject = message.partition("\n\n")[2].strip().partition("\n")[0]
        self._stop(f"it makes a call that no cassette can hold: {subject or message.splitlines()[0]}")

    def stop(self) -> None:
        """Do nothing: the process ends with the run."""

    def finish(self, failure: str | None) -> None:
        """Do nothing."""


class _DrySpawn(Spawn):
    def pretend(self, recording_for: Callable[[bytes], Interaction]) -> None:
        """Have a thread act as the child."""
        is_input_known = self.input is not None or self._inherits_stdin
        recording = recording_for(self.input or b"") if is_input_known else None
        if recording and recording.outcome.error:
            number = process.error_number(recording.outcome.error)
            raise OSError(number, os.strerror(number), self.request.argv[0])
        source = os.dup(max(self._params["p2cread"], 0))
        outputs = {name: os.dup(number) for name, number in self._outputs.items()}
        if recording and self._params["p2cwrite"] != -1:
            self._discard_input()
        self._close_callers_ends()
        self._popen.pid = next(_pids)
        ending = _exits[self._popen.pid] = Future[int]()

        def act() -> None:
            answer = recording or recording_for(_read_input(source))
            for _, channel, data in answer.events:
                with suppress(OSError):
                    while data and channel in outputs:
                        data = data[os.write(outputs[channel], data) :]
            for number in outputs.values():
                os.close(number)
            ending.set_result(answer.exit_code or 0)

        threading.Thread(target=act, daemon=True).start()


def _read_input(source: int) -> bytes:
    sent = bytearray()
    while select.select([source], [], [], _SILENCE)[0] and (data := os.read(source, 2**16)):
        sent += data
    return bytes(sent)


def _waitpid(pid: int, options: int) -> tuple[int, int]:
    if pid not in _exits:
        raise ChildProcessError
    if options & os.WNOHANG and not _exits[pid].done():
        return 0, 0
    code = _exits[pid].result()
    return pid, code << 8 if code >= 0 else -code


def _kill(kill: Callable[[int, int], None]) -> Callable[[int, int], None]:
    return lambda pid, number: None if pid in _exits else kill(pid, number)


def _submit(submit: Callable[..., object]) -> Callable[..., object]:
    def hooked(pool: Any, /, *args: Any, **kwargs: Any) -> object:
        if not all(thread.is_alive() for thread in pool._threads):  # A fork has none of the old threads.
            ThreadPoolExecutor.__init__(pool, pool._max_workers)
        return submit(pool, *args, **kwargs)

    return hooked


def _poll(popen: Any, *_: object, **__: object) -> int | None:
    if popen.returncode is None and (ending := _exits.get(popen.pid)) and ending.done():
        popen.returncode = ending.result()
    return popen.returncode
