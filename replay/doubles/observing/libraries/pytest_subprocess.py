"""Observe pytest-subprocess."""

from dataclasses import replace
from subprocess import STDOUT
from typing import Any

from .....cassettes.model import Event
from ..calls import as_bytes, process_call
from ..real_answers import note_observed_call
from .watcher import Seen, Watcher

# These are attributes, since the library makes deep copies of what was registered.
_MADE_AT, _PASSED, _RAISED = "_fieldtape_made_at", "_fieldtape_passed", "_fieldtape_raised"


def install(watcher: Watcher, module: Any) -> None:
    """Note each fake process when its test ends, since input and callbacks come after its start."""
    popens = module.fake_popen

    def started(seen: Seen) -> None:
        _, cls, command, options, registered = seen.args
        process, is_merged = seen.result, options.get("stderr") == STDOUT
        is_shell = options.get("shell") or (cls is popens.AsyncFakePopen and isinstance(command, str))
        asked = process_call(
            command, shell=bool(is_shell), cwd=options.get("cwd"), env=options.get("env"), merged=is_merged
        )
        callback = registered.get("callback") or registered.get("stdin_callable")
        places = watcher.supplied_at(getattr(registered["recorder"], _MADE_AT), callback)

        def note() -> None:
            passed = getattr(process, _PASSED, {})
            streams = {
                name: _bytes(passed.get(name)) or _bytes(getattr(process, name, None))
                for name in ("stdin", "stdout", "stderr")
            }
            if not callback:  # The code may have read only a part, or nothing.
                stdout, stderr = _bytes(registered["stdout"]), _bytes(registered["stderr"])
                streams |= {"stdout": stdout + stderr} if is_merged else {"stdout": stdout, "stderr": stderr}
            code = registered["returncode"] if process.returncode is None else process.returncode
            events = tuple(Event(0, name, data) for name, data in streams.items() if data)
            error = getattr(process, _RAISED, None)
            call = replace(asked.with_outcome(exit_code=None if error else code, error=error), events=events)
            watcher.answered(places, "pytest-subprocess", call)

        note_observed_call()
        watcher.later(note)

    def waited(seen: Seen) -> None:
        if seen.error:
            setattr(seen.args[0], _RAISED, type(seen.error).__name__)

    def communicated(seen: Seen) -> None:
        waited(seen)
        stdout, stderr = seen.result or (None, None)
        passed = {"stdin": seen.argument(1, "input"), "stdout": stdout, "stderr": stderr}
        seen.args[0].__dict__.setdefault(_PASSED, passed)

    watcher.after(module.FakeProcess, "register", lambda seen: setattr(seen.result, _MADE_AT, watcher.here()))
    watcher.patches.put(module.FakeProcess, "register_subprocess", module.FakeProcess.register)
    watcher.after(module.process_dispatcher.ProcessDispatcher, "_prepare_instance", started)
    for cls in (popens.FakePopen, popens.AsyncFakePopen):
        watcher.after(cls, "communicate", communicated)
        watcher.after(cls, "wait", waited)


def _bytes(given: Any) -> bytes:
    if isinstance(given, list | tuple):
        return b"".join(_bytes(line) + b"\n" for line in given)  # pyright: ignore
    return as_bytes(given) or b""
