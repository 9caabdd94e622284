"""Serve the requests that Node's hooks send. node/src/hooks/http/exchange.ts is the other end.

A connection brings a line of JSON and one request. All else, both ways, is in frames: a letter, a length
and the data. Node makes the real connection, so that its agents and authorities hold.
"""

import json
import os
import re
import socket
import ssl
import struct
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ....cassettes._base.runtime import this_run
from ....cassettes._base.text import to_bytes
from ....cassettes.errors import FieldtapeError
from ....cassettes.model import Interaction
from ....cassettes.protocols.http.matching import host_of, origin_of, split_url
from ...kinds.http import wire
from ...kinds.http.client_connection import ClientConnection
from ...kinds.http.failures import Failure
from ...tape.active import ActiveTape, matches_any_pattern
from ..proxy_call import ProxiedCall
from . import made

_HEAD = struct.Struct("!cI")
_DATA, _FAILURE, _KEEP, _LIVE, _MISS, _RECORD = b"D", b"F", b"K", b"L", b"M", b"R"
#: The site of a request of Node's whose line is not known.
SITE = "node"
_TUNNEL = "a tunnel through a proxy"


def was_made_by_node(recording: Interaction) -> bool:
    """Whether Node's hooks saw a recorded request, and so would see it again."""
    return recording.site == SITE or bool(re.search(r"\.[cm]?[jt]sx?:\d+\Z", recording.site or ""))


class _Link(socket.socket):
    """A connection on which all that is sent goes to Node's client as data."""

    def sendall(self, data: Any, flags: int = 0, /) -> None:
        for start in range(0, len(data), wire.READ_SIZE):
            self.tell(_DATA, data[start : start + wire.READ_SIZE])

    def tell(self, letter: bytes, data: bytes = b"") -> None:
        super().sendall(_HEAD.pack(letter, len(data)) + data)

    def read_line(self) -> bytes:
        line = b""
        while not line.endswith(b"\n") and (ahead := self.recv(4096, socket.MSG_PEEK)):
            line += self.recv(ahead.find(b"\n") + 1 or len(ahead))
        return line


class _NodeCall(ProxiedCall):
    def __init__(self, tape: ActiveTape, request: wire.Request, peer: ClientConnection, link: _Link) -> None:
        super().__init__(tape, request, peer, ssl.create_default_context, lambda head: head)
        self._link, self._miss = link, tape.miss

    def _forward(self, on_data: Callable[[bytes], bool]) -> None:
        self._link.tell(_RECORD)
        with self._link.makefile("rb") as frames:
            is_first = True
            while len(head := frames.read(_HEAD.size)) == _HEAD.size:
                letter, size = _HEAD.unpack(head)
                data = frames.read(size)
                if letter == _FAILURE:
                    raise Failure(**json.loads(data))
                if letter == _MISS:
                    raise self._miss(data.decode())
                if is_first:  # The client has had ours.
                    data, is_first = re.sub(rb"\AHTTP/1\.1 100 .*\r\n\r\n", b"", data), False
                if (data or not size) and on_data(data):
                    return

    def _hang_up(self, failure: Failure) -> None:
        told = {"name": failure.name, "message": str(failure), "raised": failure.raised}
        self._link.tell(_FAILURE, json.dumps(told).encode())


def serve(
    tape: ActiveTape, is_live: Callable[[str], bool], word: Callable[[str], str], connection: socket.socket
) -> None:
    """Serve one connection. `is_live` picks the origins that Node reaches by itself. `word` fits a report."""
    with _Link(fileno=os.dup(connection.fileno())) as link:
        if not (line := link.read_line()).endswith(b"\n"):
            return
        about = json.loads(line)
        if "what" in about:  # A connection that brings no request.
            about["origin"] = origin_of(f"http{'s' if about['isSecure'] else ''}://{about['server']}")
        name = about.get("path") or about.get("server")
        if is_live(about["origin"]) or (name and matches_any_pattern(tape.settings.passthrough, [name])):
            link.tell(_LIVE)
        else:
            try:
                if _answer(tape, link, about):
                    link.tell(_KEEP)
            except FieldtapeError as error:
                link.tell(_MISS, to_bytes(word(str(error))))
        link.shutdown(socket.SHUT_WR)
        while link.recv(wire.READ_SIZE):  # A write that fails would make Node drop what it has not read.
            pass


def _answer(tape: ActiveTape, link: _Link, about: dict[str, Any]) -> bool:
    if "what" in about:
        raise _refusal(tape, about["what"], about["server"], about["name"])
    peer = ClientConnection(link, longest_body=tape.settings.max_stream)
    if not (request := next(peer.requests(about["origin"]), None)):
        if peer.refusal and "cut short" not in peer.refusal:  # That one the client has aborted.
            raise tape.miss(f"A request to {about['origin']} was refused ({peer.refusal}).")
        return False
    if request.method == "CONNECT" or any(name.lower() == b"upgrade" for name, _ in request.headers):
        what = _TUNNEL if request.method == "CONNECT" else "Node's WebSockets"
        raise _refusal(tape, what, about["origin"], host_of(split_url(about["origin"])[1]))
    this_run.ports = set(about["ports"])
    made.note(about["made"])
    call = _NodeCall(tape, request, peer, link)
    call.request = replace(call.request, socket=about.get("path"))
    call.site = SITE
    if site := about.get("site"):
        call.site = made.note_site(site, tape.settings)
    return tape.answer(call)


def _refusal(tape: ActiveTape, what: str, server: str, name: str) -> FieldtapeError:
    fix = f'To let it through: passthrough=["{name}"]'
    if what == _TUNNEL:
        fix = "Run the program without its proxy agent or dispatcher, or name the server in NO_PROXY."
    return tape.miss(f"A tape cannot serve {what}, so nothing was sent.\n\n  {server}\n\n{fix}")
