"""Hook grpcio beneath its interceptors, in classes, so that stubs older than the tape are served."""

import inspect
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from ...tape import bypass
from ...tape.patches import Patches
from ..grpc import async_calls, connectivity, credentials, sync_calls

_FORMS = ("UnaryUnary", "UnaryStream", "StreamUnary", "StreamStream")


def install(patches: Patches, channels: Any) -> None:
    """Hook the blocking API, which is in `grpc._channel`."""
    for form in (*_FORMS, "SingleThreadedUnaryStream"):
        _hook_stubs(patches, getattr(channels, f"_{form}MultiCallable"))
    patches.wrap(channels.Channel, "subscribe", connectivity.subscribe)
    patches.wrap(channels.Channel, "_close", _closing)
    for stream in (channels._SingleThreadedRendezvous, channels._MultiThreadedRendezvous):
        patches.wrap(stream, "_next", sync_calls.refusing_older)


def install_async(patches: Patches, aio: Any) -> None:
    """Hook `grpc.aio`, and what both APIs share: importing grpc imports it."""
    patches.wrap(import_module("grpc._common"), "serialize", sync_calls.serializing)
    for name in ("Channel", "AioChannel"):
        patches.wrap(credentials.cygrpc, name, credentials.remembering)
    patches.when_imported(["grpc._plugin_wrapping"], lambda _, m: patches.wrap(m._Plugin, "__call__", _live))
    for form in _FORMS:
        patches.wrap(getattr(aio._call, f"{form}Call"), "__init__", _starting)
    for name in ("_read", "_write"):  # They are in mixins, whose names have changed.
        for mixin in (each for each in aio._call.StreamStreamCall.__mro__ if name in each.__dict__):
            patches.wrap(mixin, name, async_calls.refusing_older)
    patches.wrap(aio._channel.Channel, "get_state", connectivity.get_state)
    patches.wrap(aio._channel.Channel, "channel_ready", connectivity.waiting)
    patches.wrap(aio._channel.Channel, "wait_for_state_change", connectivity.waiting)


def _hook_stubs(patches: Patches, cls: Any) -> None:
    """Replace the two attributes by which a stub starts calls. Its methods may have been taken earlier."""
    slots: dict[str, Any] = dict(cls.__dict__)

    def own(stub: Any, name: str) -> Any:
        return slots[name].__get__(stub) if name in slots else stub.__dict__[name]

    def store(name: str, stub: Any, value: Any) -> None:
        if name in slots:
            slots[name].__set__(stub, value)
        else:
            stub.__dict__[name] = value

    def channel(stub: Any) -> Any:
        return _Channel(stub, own(stub, "_channel"))

    def managed_call(stub: Any) -> Any:
        return partial(sync_calls.managed, stub, own(stub, "_channel"), own(stub, "_managed_call"))

    patches.put(cls, "_channel", property(channel, partial(store, "_channel")))
    patches.put(cls, "_managed_call", property(managed_call, partial(store, "_managed_call")))


class _Channel:
    def __init__(self, stub: Any, real: Any) -> None:
        self._real = real
        self.segregated_call = partial(sync_calls.segregated, stub, real)

    def __getattr__(self, name: str) -> Any:  # Instrumentation asks a stub's channel for its target.
        return getattr(self._real, name)


def _closing(real: Callable[[Any], None]) -> Callable[[Any], None]:
    def hooked(channel: Any) -> None:
        sync_calls.close_calls_of(channel._channel)
        real(channel)

    return hooked


def _live(real: Callable[..., None]) -> Callable[..., None]:
    """Keep what call credentials do, such as fetching a token, off the tape: a replay never asks them."""

    def hooked(*args: Any) -> None:
        with bypass.live():
            real(*args)

    return hooked


def _starting(real: Callable[..., None]) -> Callable[..., None]:
    signature, common = inspect.signature(real), import_module("grpc._common")
    if not {"channel", "metadata", "response_deserializer", "loop"} <= signature.parameters.keys():
        raise AttributeError("its calls take other arguments")

    def hooked(*args: Any, **kwargs: Any) -> None:
        __tracebackhide__ = True
        given = signature.bind(*args, **kwargs).arguments
        message = None
        if "request" in given:
            message = common.serialize(given["request"], given["request_serializer"]) or b""
        given["channel"] = async_calls.Channel(
            given["channel"], given["metadata"], message, given["response_deserializer"], given["loop"]
        )
        real(**given)

    return hooked
