"""Gather a typed answer of a process or a server from the objects that carry it, as the code reads them."""

import json
from dataclasses import dataclass, field, replace
from inspect import signature
from io import BytesIO, StringIO
from subprocess import PIPE, STDOUT, CalledProcessError, Popen
from typing import Any

from .....cassettes.model import HttpRequest, Interaction
from ...observation import Observation, Place
from .. import calls
from ..peeking import is_a, is_mock, own, peek
from .originals import ENTERING, Arguments

_READING = ("read", "readline", "readlines", "__iter__", "__next__", "__anext__", "decode", "strip")
#: For each kind, the part of the answer that an attribute holds or a method returns.
_PARTS = {
    "process": {
        **dict.fromkeys(("returncode", "wait", "poll"), "exit_code"),
        **dict.fromkeys(("stdout", *_READING), "stdout"),
        "stderr": "stderr",
        "communicate": "both",
    },
    "http": {
        **dict.fromkeys(("status_code", "status", "code", "getcode"), "status"),
        **dict.fromkeys(("_content", "content", "text", "raw", "aread", *_READING), "body"),
        **dict.fromkeys(("iter_content", "iter_bytes", "iter_text", "aiter_bytes", "aiter_text"), "body"),
        **dict.fromkeys(("iter_lines", "aiter_lines"), "lines"),
        "json": "json",
        "headers": "headers",
        "raise_for_status": "failure",
    },
}
#: The part that a function returns by itself, in place of an object.
_BARE = {
    "subprocess.check_output": "stdout",
    "subprocess.getoutput": "stdout",
    "subprocess.getstatusoutput": "status_and_output",
    "os.popen": "stdout",
    "subprocess.call": "exit_code",
    "subprocess.check_call": "exit_code",
}
_SHELLS = ("getoutput", "getstatusoutput", "system", "popen", "create_subprocess_shell")
_POPEN = list(signature(Popen).parameters)
_LIST_ITERATORS = (type(iter([])), type(iter(())))


@dataclass(eq=False)
class Exchange:
    """One call of a double at a boundary, with the parts of its answer that are known so far."""

    made_at: tuple[Place, ...]
    replaces: str
    #: The call, with no answer.
    call: Interaction
    #: "json" and "lines" are what the client would have made of the body.
    parts: dict[str, Any] = field(default_factory=dict[str, Any])
    error: BaseException | None = None
    has_raised: bool = False
    stdin: object = None
    #: The type in which the real function gives stdout, if that is known, and the other one if it came so.
    output_type: type | None = None
    wrong_type: str = ""

    @property
    def whole(self) -> "Part":
        """The part that the double itself returns."""
        return Part(self, _BARE.get(self.replaces, ""))

    def fail(self, error: BaseException) -> None:
        """Take an exception that the double raised."""
        self.has_raised = True
        response = own(error).get("response")
        if isinstance(error, CalledProcessError):
            self.parts.update(exit_code=error.returncode)
            Part(self, "stdout").take(error.output)
            Part(self, "stderr").take(error.stderr)
        elif is_a(status := peek(response, "status_code") or own(error).get("code"), int):
            self.parts.update(status=status)
        else:
            self.error = error

    def observation(self) -> Observation | None:
        """Return what the double has said, unless that is only an exit code or status 200.

        The outcome is `unfinished` where it says nothing of stdout or the body, and not where that is empty.
        """
        parts, request = self.parts, self.call.request
        if isinstance(request, HttpRequest):
            body = parts.get("json", parts.get("lines", parts.get("body")))
            answer = calls.http_call(
                request.method,
                request.url,
                status=parts.get("status", 200),
                response_headers=parts.get("headers"),
                body=body,
                error=self.error,
            )
            is_bare = body is None and answer.status == 200
        else:
            stdout, stderr, code = parts.get("stdout"), parts.get("stderr"), parts.get("exit_code", 0)
            answer = calls.process_call(
                "", stdin=self.stdin, stdout=stdout, stderr=stderr, exit_code=code, error=self.error
            ).with_outcome(unfinished=stdout is None and not self.error)
            is_bare = stdout is None and stderr is None and not self.has_raised
        if is_bare:
            return None
        sent = tuple(event for event in self.call.events if event.channel in ("stdin", "sent"))
        call = replace(self.call, events=sent + answer.events, outcome=answer.outcome)
        return Observation(self.made_at, self.replaces, (call,), wrong_type=self.wrong_type)


@dataclass(frozen=True)
class Part:
    """An object or a method that holds one part of an exchange's answer. With no name, it holds them all."""

    exchange: Exchange
    name: str = ""

    def attribute(self, name: str) -> "Part | None":
        """Return the part that an attribute of this one holds."""
        if name == "decode":  # What follows is text either way.
            self.exchange.output_type = None
        if name in ENTERING or name == "__aiter__" or (self.name and name in _READING):
            return self
        part = None if self.name else _PARTS[self.exchange.call.kind].get(name)
        return Part(self.exchange, part) if part else None

    def take(self, value: Any, *, is_more: bool = False) -> None:
        """Note a value of this part, if it is data. With `is_more`, it follows what has been noted."""
        parts, name = self.exchange.parts, self.name
        if not name and is_a(value, (BytesIO, StringIO)):
            name = _PARTS[self.exchange.call.kind]["read"]
        expected = self.exchange.output_type
        if name == "stdout" and expected and is_a(value, (str, bytes)) and not is_a(value, expected):
            self.exchange.wrong_type = "str" if expected is bytes else "bytes"
        if name in ("both", "status_and_output"):
            names = ("stdout", "stderr") if name == "both" else ("exit_code", "stdout")
            for part, item in zip(names, value if is_a(value, (tuple, list)) else (), strict=False):
                Part(self.exchange, part).take(item)
        elif name in ("exit_code", "status"):
            if is_a(value, int):
                parts[name] = int(value)
        elif name == "headers":
            if _holds_headers(value):
                parts[name] = dict(value)
        elif name == "json":
            parts[name] = json.dumps(value, ensure_ascii=False, default=_refuse)
        elif name and name != "failure":
            data = _data(value, line_end=b"\n" if name == "lines" else b"")
            if data is not None:
                earlier = parts.get(name, b"")
                parts[name] = earlier + data if is_more else (data or earlier)


def process_request(name: str, given: Arguments) -> Interaction:
    """Return the command that a function of `subprocess`, `os` or `asyncio` was asked to run."""
    function = name.rpartition(".")[2]
    args, options = given.args, dict(given.kwargs)
    if function == "create_subprocess_exec":
        options["args"] = args
    elif function in _SHELLS:
        options.update(args=args[0] if args else options.get("cmd", options.get("command")), shell=True)
    else:
        options.update(zip(_POPEN, args, strict=False))
    words: Any = options["args"]
    if not is_a(words, (list, tuple)):
        words = [words]
    if any(map(is_mock, [*words, options.get("cwd"), options.get("env")])):
        raise ValueError("No command has a mock in it.")
    return calls.process_call(
        words,
        shell=options.get("shell") in (True, 1),
        cwd=options.get("cwd"),
        env=options.get("env"),
        stdin=options.get("input"),
        merged=options.get("stderr") is STDOUT or function.startswith("get"),
    )


def output_type(name: str, given: Arguments) -> type | None:
    """Return the type in which such a function gives stdout, or None if the caller does not get it."""
    function = name.rpartition(".")[2]
    options = dict(zip(_POPEN, given.args, strict=False)) | dict(given.kwargs)
    if function in ("getoutput", "getstatusoutput", "popen"):
        return str
    if function != "check_output" and not options.get("capture_output") and options.get("stdout") != PIPE:
        return None
    return str if any(map(options.get, ("text", "universal_newlines", "encoding", "errors"))) else bytes


def _holds_headers(value: object) -> bool:
    kind = type(value)
    is_mapping = is_a(value, dict) or "Dict" in kind.__name__ or kind.__module__.startswith("httpx")
    return is_mapping and not is_mock(value)


def _refuse(value: object) -> object:
    raise TypeError("JSON has no such value.")


def _data(value: Any, line_end: bytes) -> bytes | None:
    """Return the bytes of a text, a buffer or a list of chunks, without reading from any."""
    if is_a(value, _LIST_ITERATORS):
        value = value.__reduce__()[1][0]
    if is_a(value, (list, tuple)):
        chunks = [_data(item, line_end) for item in value]
        return b"".join(filter(None, chunks)) if chunks and None not in chunks else None
    data = calls.as_bytes(value)
    return None if data is None else data + line_end
