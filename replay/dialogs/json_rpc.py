"""Match JSON-RPC messages by value, in any order, and release the recorded answers to each."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import chain

from ...cassettes.kinds.mcp import by_line
from ...cassettes.model import Event, ProcessOutcome
from ...cassettes.protocols import jsonrpc
from ...cassettes.protocols.jsonrpc import Message
from ..faults import mcp_tools
from ..matching.index import Candidate
from .rpc_ids import Ids
from .stream import Cursor, Dialog

_OUTPUTS = ("stdout", "stderr")
_ID_PATHS = (jsonrpc.ID, jsonrpc.PROGRESS_TOKEN)
_ACKNOWLEDGED = "notifications/subscriptions/acknowledged"


@dataclass(eq=False)
class _Input:
    """A message that the caller sent in the recording."""

    message: Message
    at: float
    key: bytes
    #: The message that matched it in this run.
    matched_by: Message | None = None
    is_faulted: bool = False
    #: The request that it cancels, if it does.
    cancels: "_Input | None" = None
    #: The outputs that wait for it, alone or with others.
    releases: "list[_Output]" = field(default_factory=list["_Output"])


@dataclass(eq=False)
class _Output:
    """A recorded output. It is due once any message that releases it has come, and all that it needs."""

    event: Event
    needs: tuple[_Input, ...] = ()
    #: The requests whose ids it repeats.
    echoes: tuple[_Input, ...] = ()
    is_released: bool = False


class RpcCursor(Cursor):
    """Follows the messages, and after them what ended the recording: the end of input, a signal, the exit."""

    def __init__(self, candidate: Candidate, dialog: Dialog) -> None:
        super().__init__(candidate, dialog)
        self._sent: list[_Input] = []
        self._subscriptions: list[_Input] = []
        self._is_dead = False
        self._due: deque[Event] = deque()
        self._ending: deque[Event] = deque()
        self._plan(list(by_line(self.interaction.events)))
        self._waiting: dict[bytes, deque[_Input]] = defaultdict(deque)
        for each in self._sent:
            self._waiting[each.key].append(each)
        self._last = {each.key: each for each in self._sent}
        ending = (each for each in self._ending if each.channel != "running")
        turns = (each for each in ending if not (each.channel in _OUTPUTS and each.data))
        self._caller_ends_it = next((each.channel not in _OUTPUTS for each in turns), False)

    @property
    def events(self) -> tuple[Event, ...]:
        """What is still to come, of all that the input so far has released."""
        return (*self._due, *self._ending)

    @property
    def input_wanted(self) -> None:
        """No limit, since messages may come in any order and of any length."""

    @property
    def unsent_requests(self) -> str | None:
        """The recorded requests that were never sent."""
        unsent = Counter(_name(each.message) for each in self._unsent() if each.message.method)
        names = (f"{name} ({times} times)" if times > 1 else name for name, times in unsent.items())
        return ", ".join(names) or None

    def choose(self) -> None:
        """Commit to this recording. Its outputs get this run's paths and secrets as they are released."""
        self._chosen = True
        self._index.wildcards.bind(self._bindings, self.interaction)

    def take_all_input(self, sent: bytes) -> None:
        """Match a whole input message by message, since its ids must still be mapped."""
        self.feed(bytearray(sent), ended=True)

    def feed(self, sent: bytearray, *, ended: bool) -> None:
        """Match each complete line of the input so far."""
        while not self.diverged and not self._is_dead and self._read < len(sent):
            stopped_reading = self.interaction.outcome.input_left and not self._caller_ends_it
            if stopped_reading and all(each.matched_by for each in self._sent):
                break
            newline = sent.find(b"\n", self._read)
            if newline < 0 and not ended:
                break
            end = len(sent) if newline < 0 else newline + 1
            line, self._read = bytes(sent[self._read : end]), end
            self.diverged = bool(line.strip()) and not all(map(self._match, jsonrpc.unbatched(line)))
        self.diverged |= ended and not self._caller_ends_it and bool(self._unsent())

    def next_event(self, *, ended: bool) -> Event | None:
        """Return released output first. A server that exited by itself does so after all its input."""
        if self._due:
            return self._due[0]
        if not self._caller_ends_it and (unsent := self._unsent()):
            return Event(unsent[0].at, "stdin", unsent[0].message.line)
        while ended and self._ending and self._ending[0].channel == "stdin":
            self._ending.popleft()
        if self._ending and (event := self._ending[0]).channel == "stdout":
            return event._replace(data=_ids(self._subscriptions).in_line(event.data))
        return self._ending[0] if self._ending else None

    def advance(self) -> None:
        """Step over the event that `next_event` gave."""
        (self._due or self._ending).popleft()

    def _unsent(self) -> list[_Input]:
        unmatched = (sent for sent in self._sent if not sent.matched_by and not sent.is_faulted)
        return [sent for sent in unmatched if not sent.message.is_housekeeping]

    def _plan(self, events: list[Event]) -> None:
        """Work out which recorded messages each output waits for, and which events end the dialog."""
        last_input = max(at for at, event in enumerate(events) if event.channel == "stdin" and event.data)
        # Each request that has no response yet, with the last that the caller has sent on its behalf.
        pending: dict[str | None, tuple[_Input, _Input]] = {}
        by_id: dict[tuple[tuple[str, ...], str | None], _Input] = {}
        for number, event in enumerate(events):
            messages = jsonrpc.unbatched(event.data if event.channel in ("stdin", "stdout") else b"")
            if event.channel == "stdin" and event.data:
                for message in messages:
                    sent = _Input(message, event.at, message.key(self._index.ignore))
                    self._sent.append(sent)
                    if message.method == jsonrpc.CANCELLED:
                        sent.cancels = by_id.get((jsonrpc.ID, message.token("params", "requestId")))
                    if message.method and message.id:
                        by_id |= {(path, message.token(*path)): sent for path in _ID_PATHS}
                    if message.method == jsonrpc.LISTEN:
                        self._subscriptions.append(sent)
                    elif message.method and message.id:
                        pending[message.id] = sent, sent
                    for each, (request, _) in pending.items():
                        if not message.method or request is sent.cancels:
                            pending[each] = request, sent
                continue
            found = (by_id.get((path, id)) for message in messages for _, path, id in message.echoes())
            echoes = tuple(filter(None, found))
            if messages[0].method == jsonrpc.CANCELLED:  # Any other request that it names is the server's.
                echoes = tuple(each for each in echoes if each.message.method == jsonrpc.LISTEN)
            answered = (pending.pop(each.id, ()) for each in messages if each.value and not each.method)
            needs = (*echoes, *chain.from_iterable(answered))
            is_news = any(each.message.method == jsonrpc.LISTEN for each in echoes)
            if echoes and (not is_news or messages[0].method == _ACKNOWLEDGED):
                self._release_after(_Output(event, needs, echoes), needs)
            elif event.channel not in _OUTPUTS or not event.data or (self._ending and not pending):
                if number > last_input:
                    self._ending.append(event)
            else:  # nothing says which request caused it
                causes = (*(latest for _, latest in pending.values()), *self._sent[-1:])
                self._release_after(_Output(event, needs, echoes), causes)

    def _release_after(self, output: _Output, causes: tuple[_Input, ...]) -> None:
        for cause in dict.fromkeys(causes):
            cause.releases.append(output)
        if not causes:
            self._release(output)

    def _match(self, message: Message) -> bool:
        key = message.key(self._index.ignore)
        if self.has_wildcards and not self._waiting.get(key):
            key = self._match_wildcards(key) or key
        is_new_call = message.method == "tools/call" and not message.is_another_round
        if is_new_call and key in self._last and self._inject_fault(message, key):
            return True
        fitting = (each for each in self._waiting.get(key, ()) if _cancels_the_same(each, message))
        if sent := next(fitting, None):
            self._waiting[key].remove(sent)
        elif key in self._last and (message.is_housekeeping or self._index.repeats):
            sent = self._last[key]
            for output in sent.releases:
                if sent in output.echoes:  # A repeated request gets its response again.
                    output.is_released = False
        else:
            return message.method == jsonrpc.CANCELLED and any(each.is_faulted for each in self._sent)
        sent.matched_by = message
        for output in sent.releases:
            if not output.is_released and all(each.matched_by for each in output.needs):
                self._release(output)
        return True

    def _inject_fault(self, message: Message, key: bytes) -> bool:
        """Answer with a fault, if one is meant for this tool. The recording stays for the next call."""
        # Every cursor reads the same line, and it must count as one call.
        faults = self._dialog.tool_faults
        if self._read not in faults:
            faults[self._read] = self._dialog.fault_at_tool(str(message.at("params", "name")))
        if not (fault := faults[self._read]):
            return False
        sent = next(iter(self._waiting[key]), self._last[key])
        sent.is_faulted = True
        outputs = (each for output in sent.releases for each in jsonrpc.unbatched(output.event.data))
        real = (each.line for each in outputs if not each.method and each.id == sent.message.id)
        response = Ids([(sent.message, message)]).in_line(next(real, b""))
        data, code = mcp_tools.answer(fault, message, response)
        if data:
            self._due.append(Event(sent.at, "stdout", data))
        if code is not None:
            self.interaction = replace(self.interaction, outcome=ProcessOutcome(code, fault=str(fault)))
            self._ending.clear()
            self._sent.clear()
            self._is_dead, self._caller_ends_it = True, False
        return True

    def _match_wildcards(self, key: bytes) -> bytes | None:
        for recorded, waiting in self._waiting.items():
            template = self._index.wildcards.template(recorded, self.interaction) if waiting else None
            if template and (bindings := template.match(key)) is not None:
                self._bind(bindings)
                return recorded
        return None

    def _release(self, output: _Output) -> None:
        output.is_released = True
        if not (data := _ids(output.echoes).in_line(output.event.data)):
            return
        if self.has_wildcards or self._index.wildcards.made.has_changes:
            data = self._index.wildcards.substitute(data, self.interaction, self._bindings)
        self._due.append(output.event._replace(data=data))


def _ids(requests: Iterable[_Input]) -> Ids:
    return Ids((each.message, each.matched_by) for each in requests if each.matched_by)


def _cancels_the_same(recorded: _Input, message: Message) -> bool:
    if not recorded.cancels:
        return True
    request = recorded.cancels.matched_by
    return request is not None and request.id == message.token("params", "requestId")


def _name(message: Message) -> str:
    return f"{message.method} {message.at('params', 'name') or ''}".strip()
