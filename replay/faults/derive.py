"""A recording as it would have been with a fault. Nothing that is made here is ever stored."""

import errno
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from http import HTTPStatus
from typing import Any, cast

from ...capture.kinds.function import values
from ...cassettes.kinds import FUNCTION, PROCESS
from ...cassettes.kinds.process import LEFT_RUNNING
from ...cassettes.model import (
    Event,
    FunctionInteraction,
    FunctionOutcome,
    HttpOutcome,
    Interaction,
    ProcessInteraction,
    ProcessOutcome,
    Request,
)
from ...cassettes.protocols import framing
from ...cassettes.redaction.placeholders import Edit, rewrite
from .fault import Fault

KILLED = -9
_OUTPUTS = {"process": "stdout", "http": "body", "websocket": "received", "function": "result"}
_JUNK = b"\xff\x00\xfe#"


def can_change(fault: Fault, recording: Interaction) -> bool:
    """Whether a fault would make a difference to a recording."""
    return not fault.needs_a_recording or len(recording.stream(_OUTPUTS[recording.kind])) > (fault.value or 0)


def derived(fault: Fault, recording: Interaction) -> Interaction:
    """The recording with the fault."""
    if PROCESS.owns(recording):
        events, outcome = _of_a_process(fault, recording)
    elif FUNCTION.owns(recording):
        events, outcome = _of_a_function(fault, recording)
    else:
        events, outcome = _of_traffic(fault, cast(Interaction[Request, HttpOutcome], recording))
    return replace(recording, events=tuple(events), outcome=replace(outcome, fault=str(fault)))


def _of_a_process(fault: Fault, recording: ProcessInteraction) -> tuple[Sequence[Event], ProcessOutcome]:
    given = [each for each in recording.events if each.channel == "stdin" and not recording.request.streamed]
    if fault.name == "refuse":
        return given, ProcessOutcome(error="ENOENT")
    if fault.name == "hang":
        return [*given, Event(0, *LEFT_RUNNING)], ProcessOutcome(unfinished=True, input_left=True)
    if fault.name == "exit_code":
        return [each for each in recording.events if each[1:] != LEFT_RUNNING], ProcessOutcome(
            fault.value, input_left=recording.outcome.input_left
        )
    if fault.name == "corrupt":
        return _corrupted(recording.events, "stdout"), recording.outcome
    is_dialog = recording.request.streamed and recording.stdin
    code = KILLED if is_dialog or recording.exit_code is None else recording.exit_code
    return list(_until(recording.events, "stdout", fault.value or 0)), ProcessOutcome(code, input_left=True)


def _of_traffic(
    fault: Fault, recording: Interaction[Request, HttpOutcome]
) -> tuple[Sequence[Event], HttpOutcome]:
    is_http, channel = recording.kind == "http", _OUTPUTS[recording.kind]
    events = [each for each in recording.events if each.channel != "compressed"]
    sent = [each for each in events if each.channel == "sent" and is_http]
    if fault.name == "refuse":
        return sent, HttpOutcome(error="refused")
    if fault.name == "hang":
        return (
            (sent, HttpOutcome(error="timeout", hangs=True))
            if is_http
            else ([Event(0, *LEFT_RUNNING)], HttpOutcome(unfinished=True))
        )
    if fault.name == "status":
        reason = next((each.phrase for each in HTTPStatus if each == fault.value), "")
        head = Event(0, "head", b"%d" % (fault.value or 0))
        return [*sent, head], HttpOutcome(fault.value, reason, headers="Content-Length: 0\n")
    if fault.name == "corrupt":
        return _corrupted(events, channel), recording.outcome
    outcome = replace(
        recording.outcome,
        error="dropped",
        message="the connection was cut short",
        closed_early=False,
        input_left=True,
    )
    return list(_until(events, channel, fault.value or 0)), outcome


def _of_a_function(fault: Fault, recording: FunctionInteraction) -> tuple[Sequence[Event], FunctionOutcome]:
    given = [each for each in recording.events if each.channel == "arguments"]
    if fault.needs_a_recording:
        spoilt = json.dumps(spoiled(framing.json_value(recording.stream("result")), fault))
        return [*given, Event(0, "result", spoilt.encode())], recording.outcome
    errors = {
        "refuse": ConnectionRefusedError(errno.ECONNREFUSED, "Connection refused"),
        "hang": TimeoutError("timed out"),
    }
    error = errors.get(fault.name) or RuntimeError(f"{fault.name.replace('_', ' ')} {fault.value}")
    raised = Event(0, "result", json.dumps(values.write(error, "")).encode())
    return [*given, raised], FunctionOutcome(raised=values.name_of(type(error)))


def spoiled(value: Any, fault: Fault) -> Any:
    """A JSON value whose texts are cut or junk. What says how to read them stays."""
    if isinstance(value, str):
        return (
            value[: fault.value]
            if fault.name == "cut"
            else value[: len(value) // 2].ljust(len(value) or 1, "\ufffd")
        )
    if isinstance(value, list):
        return [spoiled(each, fault) for each in cast(list[Any], value)]
    if not isinstance(value, dict):
        return value
    pairs = cast(dict[str, Any], value).items()
    return {
        key: each if re.match(r"\$|(?:type|resultType|_meta)$", key) else spoiled(each, fault)
        for key, each in pairs
    }


def _until(events: Sequence[Event], channel: str, length: int) -> Iterator[Event]:
    for event in events:
        if event.channel == channel and len(event.data) > length:
            yield from [event._replace(data=event.data[:length])] * bool(length)
            return
        length -= len(event.data) * (event.channel == channel)
        yield event


def _corrupted(events: Sequence[Event], channel: str) -> Sequence[Event]:
    def edits(data: bytes) -> list[Edit]:
        halves = (((line.start() + line.end()) // 2, line.end()) for line in re.finditer(rb"[^\r\n]+", data))
        return [Edit(start, end, (_JUNK * ((end - start) // 4 + 1))[: end - start]) for start, end in halves]

    return rewrite(events, [channel], edits)
