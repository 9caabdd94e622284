"""Turn a gRPC call into a call on the current tape."""

import re
import threading
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from ....cassettes._base import clock
from ....cassettes._base.text import to_text
from ....cassettes.kinds import GRPC
from ....cassettes.model import GrpcOutcome, GrpcRequest
from ....cassettes.protocols.grpc import metadata, reading, wire
from ....cassettes.protocols.grpc.fields import Fields
from ....cassettes.protocols.http.matching import host_of, split_url
from ...tape import stack
from ...tape.active import ActiveTape
from ...tape.call import Call
from ...tape.context.provenance import Provenance
from ...tape.draft import Draft
from ...tape.script import Script
from ..http import origins
from ..socket_guard import hosts, policy
from . import credentials
from .playing import PlayedCall
from .recording import RecordedCall

_serialized = threading.local()


def note_type(message: Any) -> None:
    """Remember the type of a message that is being serialised, since this thread sends its bytes next."""
    _serialized.descriptor = _descriptor_of(message.__class__)


def last_sent_type() -> Any:
    """Return the descriptor of the message that this thread has just serialised, if it has one."""
    return getattr(_serialized, "descriptor", None)


def _descriptor_of(cls: Any) -> Any:
    if hasattr(cls, "pb") and hasattr(cls, "deserialize"):  # proto-plus
        cls = cls.pb()
    descriptor = getattr(cls, "DESCRIPTOR", None)
    return descriptor if hasattr(descriptor, "fields_by_number") else None


def _received_type(method: str, deserializer: Any) -> Any:
    if descriptor := _descriptor_of(getattr(deserializer, "__self__", None)):
        return descriptor
    service, _, name = method.strip("/").rpartition("/")
    with suppress(ImportError, KeyError):
        return (
            wire.protobuf("descriptor_pool")
            .Default()
            .FindServiceByName(service)
            .methods_by_name[name]
            .output_type
        )
    return None


def request_for(target: str | bytes, method: str) -> GrpcRequest:
    """Return the request for a method of a channel's target."""
    server = target if isinstance(target, str) else to_text(target)
    socket = None
    if unix := re.fullmatch(r"unix(-abstract)?:(?://(?=/))?(.*)", server):
        server, socket = "localhost", ("@" if unix[1] else "") + unix[2]
    server = re.sub(r"^(?:dns:(?://[^/]*/|(?!\d+$))|ipv[46]:)", "", server)
    url = f"grpc://{quote(server, safe=':[],')}/{method.removeprefix('/')}"
    return GrpcRequest(url, chosen_by="code", socket=socket)


def tape_for(request: GrpcRequest) -> ActiveTape | None:
    """Return the tape that serves a call, or None if the call is to be made for real."""
    tape = stack.current()
    return None if tape is None or tape.is_passthrough(GRPC, request) else tape


def refuse_older_stream(target: str | bytes) -> None:
    """Raise a miss for the use of a stream that no tape has seen begin, unless its server is let through."""
    __tracebackhide__ = True
    request = request_for(target, "")
    if not policy.guarding_tape() or not (tape := tape_for(request)):
        return
    server = split_url(request.url)[1]
    peer = hosts.peer_at(tape, request.socket or (host_of(server), server.rpartition(":")[2]))
    if not peer.is_named(tape):
        raise tape.miss(
            f"This gRPC stream cannot be {'replayed' if tape.offline else 'recorded'}: "
            f"it was opened before the tape.\n\n  {peer}\n\n"
            "Open it under the tape. Its channel may be older.\n"
            f"To let it through: passthrough=[{peer.hosts[0]!r}]"
        )


def real_deadline(deadline: float | None) -> float | None:
    """Return a deadline on the real clock, which native code goes by while Python sees a recorded date."""
    return deadline and deadline + clock.seconds() - time.time()


def start(
    target: str | bytes,
    channel: Any,
    method: bytes,
    given: metadata.Metadata | None,
    call_credentials: Any,
    deadline: float | None,
    message: bytes | None,
    deserializer: Any,
) -> RecordedCall | PlayedCall | None:
    """Hand a call to the tape, or return None if it passes through. `message` is None for a stream."""
    __tracebackhide__ = True
    request = request_for(target, to_text(method))
    if not (tape := tape_for(request)):
        return None
    fields: Fields = {}
    request = replace(
        request,
        headers=metadata.to_block(
            [*(given or ()), *credentials.as_metadata(channel, call_credentials)], fields
        ),
        older_channel=not credentials.are_known(channel),
        has_deadline=deadline is not None,
        streamed=message is None,
    )
    return tape.answer(_Call(request, message, fields, _received_type(to_text(method), deserializer)))


class _Call(Call[RecordedCall | PlayedCall, GrpcRequest, GrpcOutcome]):
    kind = GRPC

    def __init__(
        self, request: GrpcRequest, message: bytes | None, fields: Fields, received_type: Any
    ) -> None:
        self.request, self._fields, self._received_type = request, fields, received_type
        self.input = None if message is None else reading.to_line(message, last_sent_type(), fields)

    def record(self, draft: Draft[GrpcRequest, GrpcOutcome], provenance: Provenance) -> RecordedCall:
        draft.source = provenance.here
        draft.request = replace(draft.request, origins=origins.of_recording(draft.request, "GET"))
        return RecordedCall(
            draft, self._fields, last_sent_type() if self.input else None, self._received_type
        )

    def play(self, script: Script[GrpcRequest, GrpcOutcome]) -> PlayedCall:
        return PlayedCall(script, is_streamed=self.input is None)
