"""Derive a failing recording from a real one. Derived recordings are never stored."""

import errno
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from http import HTTPStatus
from itertools import cycle, islice
from typing import Any, cast

from ...capture.kinds.function import values
from ...cassettes._base.text import to_text
from ...cassettes.kinds import FUNCTION, GRPC, PROCESS
from ...cassettes.kinds.process import LEFT_RUNNING
from ...cassettes.model import (
    Event,
    FunctionInteraction,
    FunctionOutcome,
    GrpcInteraction,
    GrpcOutcome,
    GrpcRequest,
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
_OUTPUTS = {
    "process": "stdout",
    "http": "body",
    "websocket": "received",
    "grpc": "received",
    "function": "result",
}
_JUNK = b"\xff\x00\xfe#"
#: The gRPC code for an HTTP status, as in google/rpc/code.proto. gRPC's own table adds 502.
_GRPC_CODES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    409: "ABORTED",
    429: "RESOURCE_EXHAUSTED",
    499: "CANCELLED",
    500: "INTERNAL",
    501: "UNIMPLEMENTED",
    502: "UNAVAILABLE",
    503: "UNAVAILABLE",
    504: "DEADLINE_EXCEEDED",
}
_STRUCTURAL_KEY = re.compile(r"\$|(?:type|resultType|_meta)$")


def can_change(fault: Fault, recording: Interaction) -> bool:
    """Whether a fault would make a difference to a recording."""
    return not fault.needs_a_recording or len(recording.stream(_OUTPUTS[recording.kind])) > (fault.value or 0)


def derived(fault: Fault, recording: Interaction, request: Request) -> Interaction:
    """Return the recording as it would have been if this request had met the fault."""
    if PROCESS.owns(recording):
        events, outcome = _for_process(fault, recording)
    elif FUNCTION.owns(recording):
        events, outcome = _for_function(fault, recording)
    elif GRPC.owns(recording):
        events, outcome = _for_grpc(fault, recording, cast(GrpcRequest, request))
    else:
        events, outcome = _for_network(fault, cast(Interaction[Request, HttpOutcome], recording))
    return replace(recording, events=tuple(events), outcome=replace(outcome, fault=str(fault)))


def _for_process(fault: Fault, recording: ProcessInteraction) -> tuple[Sequence[Event], ProcessOutcome]:
    streamed = recording.request.streamed
    given = [event for event in recording.events if event.channel == "stdin" and not streamed]
    if fault.name == "refuse":
        return given, ProcessOutcome(error="ENOENT")
    if fault.name == "hang":
        return [*given, Event(0, *LEFT_RUNNING)], ProcessOutcome(unfinished=True, input_left=True)
    if fault.name == "exit_code":
        events = [event for event in recording.events if event[1:] != LEFT_RUNNING]
        return events, ProcessOutcome(fault.value, input_left=recording.outcome.input_left)
    if fault.name == "corrupt":
        return _corrupted(recording.events, "stdout"), recording.outcome
    is_dialog = streamed and recording.stdin
    code = KILLED if is_dialog or recording.exit_code is None else recording.exit_code
    events = list(_truncated(recording.events, "stdout", fault.value or 0))
    return events, ProcessOutcome(code, input_left=True)


def _for_network(
    fault: Fault, recording: Interaction[Request, HttpOutcome]
) -> tuple[Sequence[Event], HttpOutcome]:
    is_http, channel = recording.kind == "http", _OUTPUTS[recording.kind]
    events = [event for event in recording.events if event.channel != "compressed"]
    sent = [event for event in events if event.channel == "sent" and is_http]
    if fault.name == "refuse":
        return sent, HttpOutcome(error="refused")
    if fault.name == "hang":
        if is_http:
            return sent, HttpOutcome(error="timeout", hangs=True)
        return [Event(0, *LEFT_RUNNING)], HttpOutcome(unfinished=True)
    if fault.name == "status":
        reason = next((status.phrase for status in HTTPStatus if status == fault.value), "")
        head = Event(0, "head", b"%d" % (fault.value or 0))
        return [*sent, head], HttpOutcome(fault.value, reason, headers="Content-Length: 0\n")
    if fault.name == "corrupt":
        return _corrupted(events, channel), recording.outcome
    why = "the connection was cut short"
    outcome = replace(recording.outcome, error="dropped", message=why, closed_early=False, input_left=True)
    return list(_truncated(events, channel, fault.value or 0)), outcome


def _for_grpc(
    fault: Fault, recording: GrpcInteraction, request: GrpcRequest
) -> tuple[Sequence[Event], GrpcOutcome]:
    if fault.name == "corrupt":
        junk = json.dumps({"#bytes": to_text(_JUNK)}).encode() + b"\n"
        events = [
            each._replace(data=junk) if each.channel == "received" else each for each in recording.events
        ]
        return events, recording.outcome
    if fault.name == "cut":
        kept = _truncated(recording.events, "received", fault.value or 0)
        events = [each for each in kept if each.channel != "received" or each.data.endswith(b"\n")]
        outcome = replace(recording.outcome, trailers=None, debug=None, cancelled=False, unfinished=False)
        return events, replace(outcome, code="UNAVAILABLE", message="Socket closed", input_left=True)
    sent = [event for event in recording.events if event.channel == "sent" and not request.streamed]
    if fault.name == "status":
        code, details = _GRPC_CODES.get(fault.value or 0, "UNKNOWN"), f"status {fault.value}"
    elif fault.name == "refuse":
        code, details = "UNAVAILABLE", "failed to connect to all addresses: Connection refused"
    elif request.has_deadline:
        code, details = "DEADLINE_EXCEEDED", "Deadline Exceeded"
    else:
        return [*sent, Event(0, *LEFT_RUNNING)], GrpcOutcome("CANCELLED", unfinished=True, input_left=True)
    return sent, GrpcOutcome(code, message=details, input_left=True)


def _for_function(fault: Fault, recording: FunctionInteraction) -> tuple[Sequence[Event], FunctionOutcome]:
    given = [event for event in recording.events if event.channel == "arguments"]
    if fault.needs_a_recording:
        damaged = json.dumps(damage_json(framing.json_value(recording.stream("result")), fault))
        return [*given, Event(0, "result", damaged.encode())], recording.outcome
    errors = {
        "refuse": ConnectionRefusedError(errno.ECONNREFUSED, "Connection refused"),
        "hang": TimeoutError("timed out"),
    }
    error = errors.get(fault.name) or RuntimeError(f"{fault.name.replace('_', ' ')} {fault.value}")
    raised = Event(0, "result", json.dumps(values.write(error, "")).encode())
    return [*given, raised], FunctionOutcome(raised=values.name_of(type(error)))


def damage_json(value: Any, fault: Fault) -> Any:
    """Cut or corrupt the strings of a JSON value, except under keys that say how to read it."""
    if isinstance(value, str):
        if fault.name == "cut":
            return value[: fault.value]
        return value[: len(value) // 2].ljust(len(value) or 1, "\ufffd")
    if isinstance(value, list):
        return [damage_json(item, fault) for item in cast(list[Any], value)]
    if not isinstance(value, dict):
        return value
    pairs = cast(dict[str, Any], value).items()
    return {key: item if _STRUCTURAL_KEY.match(key) else damage_json(item, fault) for key, item in pairs}


def _truncated(events: Sequence[Event], channel: str, length: int) -> Iterator[Event]:
    for event in events:
        if event.channel == channel:
            if len(event.data) > length:
                if length:
                    yield event._replace(data=event.data[:length])
                return
            length -= len(event.data)
        yield event


def _corrupted(events: Sequence[Event], channel: str) -> Sequence[Event]:
    def edits(data: bytes) -> list[Edit]:
        halves = (((line.start() + line.end()) // 2, line.end()) for line in re.finditer(rb"[^\r\n]+", data))
        return [Edit(start, end, bytes(islice(cycle(_JUNK), end - start))) for start, end in halves]

    return rewrite(events, [channel], edits)
