"""Record what a caller learns of a channel's state, so that a replay can say the same and not connect."""

import asyncio
import json
import threading
from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import Any

from ....cassettes.kinds import GRPC
from ....cassettes.model import GrpcOutcome, GrpcRequest
from ....cassettes.protocols import framing
from ...tape import bypass
from ...tape.call import Call
from ...tape.context.provenance import Provenance
from ...tape.draft import Draft
from ...tape.script import Script
from .async_calls import target_of
from .call import request_for, tape_for

_STATES: dict[str, Any] = dict(import_module("grpc").ChannelConnectivity.__members__)
_Script = Script[GrpcRequest, GrpcOutcome]


class _Watch(Call["_Watch", GrpcRequest, GrpcOutcome]):
    """One question about a channel. Its answers are the states that the caller was told."""

    kind, input = GRPC, b""

    def __init__(self, request: GrpcRequest) -> None:
        self.request = request
        self.script: _Script | None = None
        self.states: list[Any] = []
        self._draft: Draft[GrpcRequest, GrpcOutcome] | None = None

    def record(self, draft: Draft[GrpcRequest, GrpcOutcome], provenance: Provenance) -> "_Watch":
        draft.source, self._draft = provenance.here, draft
        draft.end(GrpcOutcome("UNAVAILABLE"))  # until it is answered
        return self

    def play(self, script: _Script) -> "_Watch":
        names = map(framing.json_value, script.whole().stream("received").splitlines())
        self.script, self.states = script, [_STATES[str(name)] for name in names if str(name) in _STATES]
        return self

    def note(self, state: Any) -> Any:
        if self._draft:
            self._draft.add("received", json.dumps(state.name).encode() + b"\n")
            self._draft.end(GrpcOutcome("UNAVAILABLE" if state.name == "TRANSIENT_FAILURE" else "OK"))
        return state


def _ask(target: str | bytes, question: str) -> _Watch | None:
    __tracebackhide__ = True
    tape = tape_for(request := request_for(target, question))
    return tape.answer(_Watch(request)) if tape else None


class _Subscriber:
    """Notes each state for a callback, which it equals so that `unsubscribe` finds it."""

    def __init__(self, watch: _Watch, callback: Callable[[Any], None]) -> None:
        self._watch, self._callback = watch, callback

    def __call__(self, state: Any) -> None:
        self._callback(self._watch.note(state))

    def __eq__(self, other: object) -> bool:
        return self._callback == other

    def __hash__(self) -> int:
        return hash(self._callback)


def subscribe(real: Callable[..., None]) -> Callable[..., None]:
    """Wrap a blocking channel's `subscribe`, on which `channel_ready_future` stands."""

    def hooked(channel: Any, callback: Callable[[Any], None], try_to_connect: bool | None = None) -> None:
        __tracebackhide__ = True
        watch = _ask(getattr(channel, "_target", None) or channel._channel.target(), "subscribe")
        if watch and watch.script:
            threading.Thread(target=lambda: list(map(callback, watch.states)), daemon=True).start()
        else:
            real(channel, _Subscriber(watch, callback) if watch else callback, try_to_connect)

    return hooked


def get_state(real: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap an asyncio channel's `get_state`."""

    def hooked(channel: Any, try_to_connect: bool = False) -> Any:
        __tracebackhide__ = True
        watch = None if channel._channel.closed() else _ask(target_of(channel._channel), "get_state")
        if watch and watch.script:
            return next(iter(watch.states), _STATES["IDLE"])
        state = real(channel, try_to_connect)
        return watch.note(state) if watch else state

    return hooked


def waiting(real: Callable[..., Awaitable[None]]) -> Callable[..., Awaitable[None]]:
    """Wrap an asyncio channel's `channel_ready` or `wait_for_state_change`."""

    async def hooked(channel: Any, *args: Any, **kwargs: Any) -> None:
        __tracebackhide__ = True
        watch = None if channel._channel.closed() else _ask(target_of(channel._channel), real.__name__)
        if not watch or not watch.script:
            with bypass.live():
                await real(channel, *args, **kwargs)
                if watch:
                    watch.note(channel.get_state())
        elif not watch.states:  # The recorded caller gave up, or was left waiting, and so is this one.
            await asyncio.get_running_loop().create_future()

    return hooked
