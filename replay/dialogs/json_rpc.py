"""JSON-RPC: each message is matched by value, in any order, and releases what was said in answer to it."""

from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field, replace

from ...cassettes.kinds.mcp import by_line
from ...cassettes.model import Event, ProcessOutcome
from ...cassettes.protocols import jsonrpc
from ...cassettes.protocols.jsonrpc import Message
from ..faults import mcp_tools
from ..matching.index import Candidate
from .stream import Cursor, Dialog

_OUTPUTS = ("stdout", "stderr")
_BY_ID = (("id",), ("id",))
_TOKEN = ("params", "_meta", "progressToken")


@dataclass(eq=False)
class _Sent:
    """A message that the caller sent in the recording."""

    message: Message
    at: float
    key: bytes
    #: The caller's message that stands for it this time.
    now: Message | None = None
    is_struck: bool = False
    #: The outputs that wait for it, alone or with others.
    releases: "list[_Said]" = field(default_factory=list["_Said"])


@dataclass(eq=False)
class _Said:
    """An output. It is due once any message that it waits for has come, and all that it needs."""

    event: Event
    needs: tuple[_Sent, ...] = ()
    #: Where it repeats an id of the first message that it needs, and where that message has it.
    link: tuple[tuple[str, ...], tuple[str, ...]] | None = None
    given: bool = False


class RpcCursor(Cursor):
    """Follows the messages, and after them what ended the recording: the end of input, a signal, the exit."""

    def __init__(self, candidate: Candidate, dialog: Dialog) -> None:
        super().__init__(candidate, dialog)
        self._sent: list[_Sent] = []
        self._is_dead = False
        self._due: deque[Event] = deque()
        self._ending: deque[Event] = deque()
        self._plan(list(by_line(self.interaction.events)))
        self._waiting: dict[bytes, deque[_Sent]] = defaultdict(deque)
        for each in self._sent:
            self._waiting[each.key].append(each)
        self._last = {each.key: each for each in self._sent}
        turns = (
            each
            for each in self._ending
            if each.channel != "running" and not (each.channel in _OUTPUTS and each.data)
        )
        self._caller_ends_it = next((each.channel not in _OUTPUTS for each in turns), False)

    @property
    def events(self) -> tuple[Event, ...]:
        """What is still to come, of all that the input so far has released."""
        return (*self._due, *self._ending)

    @property
    def leftover(self) -> str | None:
        """The recorded requests that were never sent."""
        unsent = Counter(_name(each.message) for each in self._unsent() if each.message.method)
        return ", ".join(name + f" ({times} times)" * (times > 1) for name, times in unsent.items()) or None

    def choose(self) -> None:
        """Outputs take on this run's paths and secrets as they are released."""
        self._chosen = True
        self._index.wildcards.fill(self._fillings)

    def take_all_input(self, sent: bytes) -> None:
        """The ids must still be mapped."""
        self.hear(bytearray(sent), ended=True)

    def hear(self, sent: bytearray, *, ended: bool) -> None:
        """Match each line that has become whole."""
        while not self.lost and not self._is_dead and self._read < len(sent):
            if (
                self.interaction.outcome.input_left
                and not self._caller_ends_it
                and all(each.now for each in self._sent)
            ):
                break
            if not (end := sent.find(b"\n", self._read) + 1 or ended * len(sent)):
                break
            line, self._read = bytes(sent[self._read : end]), end
            self.lost = bool(line.strip()) and not self._match(Message.of(line))
        self.lost |= ended and not self._caller_ends_it and bool(self._unsent())

    def next_event(self, *, ended: bool) -> Event | None:
        """What was released comes first. A server that ended by itself does so only after all its input."""
        if self._due:
            return self._due[0]
        if not self._caller_ends_it and (unsent := self._unsent()):
            return Event(unsent[0].at, "stdin", unsent[0].message.line)
        while ended and self._ending and self._ending[0].channel == "stdin":
            self._ending.popleft()
        return self._ending[0] if self._ending else None

    def advance(self) -> None:
        """Step over the event that `next_event` gave."""
        (self._due or self._ending).popleft()

    def _unsent(self) -> list[_Sent]:
        return [
            each
            for each in self._sent
            if not (each.now or each.is_struck) and not each.message.is_housekeeping
        ]

    def _plan(self, events: list[Event]) -> None:
        last_input = max(
            number for number, each in enumerate(events) if each.channel == "stdin" and each.data
        )
        # Each request that has no response yet, with the last that the caller has sent on its behalf.
        pending: dict[str | None, tuple[_Sent, _Sent]] = {}
        by_token: dict[str | None, _Sent] = {}
        for number, event in enumerate(events):
            message = Message.of(event.data if event.channel in ("stdin", "stdout") else b"")
            if event.channel == "stdin" and event.data:
                self._sent.append(sent := _Sent(message, event.at, message.key(self._index.ignore)))
                by_token[message.token(*_TOKEN)] = sent
                if message.method and message.id:
                    pending[message.id] = sent, sent
                for each in pending:
                    if not message.method or each == message.token("params", "requestId"):
                        pending[each] = pending[each][0], sent
            elif message.value and not message.method and message.id in pending:
                self._wait(_Said(event, needs := pending.pop(message.id), _BY_ID), needs)
            elif (token := message.token("params", "progressToken")) and token in by_token:
                self._wait(
                    _Said(event, (by_token[token],), (("params", "progressToken"), _TOKEN)),
                    (by_token[token],),
                )
            elif event.channel not in _OUTPUTS or not event.data or (self._ending and not pending):
                if number > last_input:
                    self._ending.append(event)
            else:  # nothing says which request it is about
                self._wait(_Said(event), (*(latest for _, latest in pending.values()), *self._sent[-1:]))

    def _wait(self, said: _Said, causes: tuple[_Sent, ...]) -> None:
        for cause in dict.fromkeys(causes):
            cause.releases.append(said)
        if not causes:
            self._release(said)

    def _match(self, message: Message) -> bool:
        key = message.key(self._index.ignore)
        if not self._waiting.get(key):
            key = self._key_with_holes(key) or key
        if message.method == "tools/call" and key in self._last and self._is_struck(message, key):
            return True
        if waiting := self._waiting.get(key):
            sent = waiting.popleft()
        elif key in self._last and (message.is_housekeeping or self._index.repeats):
            sent = self._last[key]
            for said in sent.releases:
                said.given &= not said.link
        else:
            return message.method == jsonrpc.CANCELLED and any(each.is_struck for each in self._sent)
        sent.now = message
        for said in sent.releases:
            if not said.given and all(each.now for each in said.needs):
                self._release(said)
        return True

    def _is_struck(self, message: Message, key: bytes) -> bool:
        """Answer with a fault, if one is meant for this tool. The recording stays for the next call."""
        # Every recording that may serve the dialog hears the same line, and it is one call.
        heard = self._dialog.tool_faults
        if self._read not in heard:
            heard[self._read] = self._dialog.fault_at_tool(str(message.at("params", "name")))
        if not (fault := heard[self._read]):
            return False
        sent = next(iter(self._waiting[key]), self._last[key])
        sent.is_struck = True
        real = next(
            (Message.of(each.event.data) for each in sent.releases if each.link == _BY_ID), Message(b"", {})
        )
        said, code = mcp_tools.answer(
            fault, message, real.with_token(["id"], message.id or "null") if real.value else b""
        )
        self._due += [Event(sent.at, "stdout", said)] * bool(said)
        if code is not None:
            self.interaction = replace(self.interaction, outcome=ProcessOutcome(code, fault=str(fault)))
            self._ending.clear()
            self._sent.clear()
            self._is_dead, self._caller_ends_it = True, False
        return True

    def _key_with_holes(self, key: bytes) -> bytes | None:
        for recorded, waiting in self._waiting.items() if self.interaction.redacted else ():
            template = self._index.wildcards.template(recorded, self.interaction) if waiting else None
            if template and (bindings := template.match(key)) is not None:
                self._fill(bindings)
                return recorded
        return None

    def _release(self, said: _Said) -> None:
        said.given, data = True, said.event.data
        if said.link and (now := said.needs[0].now):
            if not (token := now.token(*said.link[1])):
                return  # this caller did not ask for progress
            data = Message.of(data).with_token(said.link[0], token)
        if self.interaction.redacted:
            data = self._index.wildcards.filled(data, self._fillings)
        self._due.append(said.event._replace(data=data))


def _name(message: Message) -> str:
    return f"{message.method} {message.at('params', 'name') or ''}".strip()
