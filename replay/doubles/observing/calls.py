"""Build the interaction that a double stands for: the call that it got, with its typed answer.

These run inside a test, whose mocks would count our calls, so they touch no file. What needs files is left
to `completed`, which the session calls after the test.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from io import BytesIO, StringIO
from os import PathLike, fsdecode, getcwd
from os.path import isabs, normpath, sep
from typing import Any

from ....capture.kinds.http.failures import name_of
from ....capture.kinds.process.request import build_request
from ....capture.tape.context.baseline import Baseline
from ....cassettes._base.runtime import environ
from ....cassettes._base.text import to_bytes
from ....cassettes.model import (
    UNDATED,
    Event,
    HttpOutcome,
    HttpRequest,
    Interaction,
    ProcessOutcome,
    ProcessRequest,
    Source,
)
from ....cassettes.model.process_records import Variables
from ....cassettes.protocols.http import codings
from ....cassettes.protocols.http.headers import HEADER_BLOCK, Headers
from ....cassettes.protocols.http.matching import normalise_url
from ....cassettes.settings import Settings
from .peeking import is_a

_MOST_UNPACKED = 2**24
#: Text, bytes or a buffer. Anything else, such as a stream that the code has yet to read, is unknown.
Data = object
HeaderPairs = Mapping[Any, Any] | Iterable[tuple[Any, Any]] | None


def process_call(
    args: Any,
    *,
    shell: bool = False,
    cwd: Any = None,
    env: Mapping[Any, Any] | None = None,
    stdin: Data = None,
    merged: bool = False,
    stdout: Data = None,
    stderr: Data = None,
    exit_code: int | None = 0,
    error: BaseException | None = None,
) -> Interaction:
    """Build a command from `Popen`'s arguments. `error` is what the double raised in place of an answer."""
    words: Any = [args] if isinstance(args, str | bytes | PathLike) else args
    argv = [fsdecode(word) for word in words]
    folder = "." if cwd is None else fsdecode(cwd)
    variables = environ.current() if env is None else {fsdecode(k): fsdecode(v) for k, v in env.items()}
    request = ProcessRequest(
        ("/bin/sh", "-c", *argv) if shell else tuple(argv),
        cwd=normpath(folder if isabs(folder) else getcwd() + sep + folder),
        merged=merged,
        environment=Variables(variables),
    )
    outcome = ProcessOutcome(error=type(error).__name__) if error else ProcessOutcome(exit_code)
    events = _events(stdin=stdin, stdout=stdout, stderr=stderr)
    return Interaction("process", request, events, outcome, UNDATED, Source())


def http_call(
    method: str,
    url: object,
    headers: HeaderPairs = None,
    sent: Data = None,
    *,
    status: int | None = 200,
    response_headers: HeaderPairs = None,
    body: Data = None,
    error: BaseException | None = None,
) -> Interaction:
    """Build an HTTP exchange. `error` is what the double raised in place of an answer.

    Where `body` is not known, as for a stream, the outcome is `unfinished`. Where `sent` is neither None
    nor known, the request is `streamed`, and cannot be made again.
    """
    is_streamed = sent is not None and as_bytes(sent) is None
    request = HttpRequest(
        method.upper(), normalise_url(str(url)), _block(headers), chosen_by="code", streamed=is_streamed
    )
    if error:
        outcome = HttpOutcome(error=name_of(error, connecting="Connect" in type(error).__name__))
    else:
        data, block = as_bytes(body), _block(response_headers)
        coding = Headers.parse(block).get("content-encoding")
        if data and coding:
            body = codings.unpacked(data, coding, _MOST_UNPACKED) or data
        outcome = HttpOutcome(
            status and int(status), headers=block, decoded=bool(coding), unfinished=data is None
        )
    return Interaction("http", request, _events(sent=sent, body=body), outcome, UNDATED, Source())


def completed(call: Interaction, settings: Settings, start: Baseline) -> Interaction:
    """Give a command of `process_call` the recorder's form: its folder, variables and input files."""
    request = call.request
    if not isinstance(request, ProcessRequest) or request.chdir is not None:
        return call
    folder = request.cwd or str(settings.root)
    whole = build_request(
        request.argv, folder, request.environment, settings, start=start, merged=request.merged
    )
    return replace(call, request=whole)


def as_bytes(data: Any) -> bytes | None:
    """Return the bytes of a text or a buffer, without reading from it. Anything else has none."""
    if is_a(data, (BytesIO, StringIO)) and not data.closed:
        data = data.getvalue()
    if is_a(data, (bytes, bytearray, memoryview)):
        return bytes(data)
    return to_bytes(data) if is_a(data, str) else None


def _events(**streams: Data) -> tuple[Event, ...]:
    return tuple(Event(0, name, data) for name, given in streams.items() if (data := as_bytes(given)))


def _block(headers: HeaderPairs) -> str | None:
    pairs: Any = getattr(headers, "items", lambda: headers or ())()
    lines = (f"{_text(name)}: {_text(value)}\n" for name, value in pairs)
    return "".join(filter(HEADER_BLOCK.fullmatch, lines)) or None


def _text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)
