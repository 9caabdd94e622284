"""Tell the running children and HTTP calls when one of their caller's time-outs has fired.

Each is recorded as a look that found the call still running. On replay, what the call did next waits for
the same time-out. A wait that did not time out is not recorded, and so costs a replay nothing.
"""

import os
import select
import selectors
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from ...tape import waiting
from ...tape.context import call_sites
from ...tape.patches import Patches
from .pumping import pump

_Function = Callable[..., Any]
_FUTURES = "concurrent.futures._base"
_SELECTORS = ("SelectSelector", "_PollLikeSelector", "EpollSelector", "KqueueSelector")
# These have hooks of their own, or also wake up for reasons that are no time-out of the caller's.
_HOOKED_ELSEWHERE = ("asyncio", "subprocess", "selectors", "pexpect", "trio", "gevent", "fieldtape")


def install(patches: Patches) -> None:
    """Hook the ways to wait with a time-out, in the standard library, anyio and trio."""
    patches.wrap(select, "select", _select)
    if hasattr(select, "poll"):
        patches.wrap(select, "poll", _poll)
    for name in _SELECTORS:
        if "select" in vars(selector := getattr(selectors, name, object)):
            patches.wrap(selector, "select", _selector_select)
    patches.wrap(threading.Thread, "join", _join)
    patches.when_imported(_HOOKS, partial(_hook_module, patches))


def _hook_module(patches: Patches, name: str, module: Any) -> None:
    for path, make in _HOOKS[name].items():
        owner_name, _, attribute = path.rpartition(".")
        owner = getattr(module, owner_name, None) if owner_name else module
        with suppress(AttributeError, TypeError):  # Another version lacks it, or gevent's is written in C.
            patches.wrap(owner, attribute, make)


def _is_any_running() -> bool:
    return bool(pump.by_pid or waiting.listeners)


def _report_to_all() -> None:
    _report(lambda _: True)
    waiting.report_timeout()


def _report(is_concerned: Callable[[pump.Pump], bool]) -> None:
    for child in list(pump.by_pid.values()):
        if child.read_ends is not None and is_concerned(child):
            child.note("running", b"1")


def _report_silence(watched: Iterable[Any]) -> None:
    """Report a wait for descriptors that timed out, to the children that write to one of them."""
    module: str = sys._getframe(2).f_globals.get("__name__", "")  # pyright: ignore[reportPrivateUsage]
    if module.partition(".")[0] in _HOOKED_ELSEWHERE:
        return
    numbers = {each if isinstance(each, int) else each.fileno() for each in watched}
    _report(lambda child: any(_leads_to(child, number) for number in numbers))


def _leads_to(child: pump.Pump, descriptor: int) -> bool:
    with suppress(OSError):
        if descriptor in (child.read_ends or ()) or os.fstat(descriptor).st_ino in child.pipe_inodes:
            return True
    return child.has_terminal and os.isatty(descriptor)


def _select(original: _Function) -> _Function:
    def hooked(readers: Any, *args: Any, **kwargs: Any) -> Any:
        ready = original(readers, *args, **kwargs)
        if pump.by_pid and not any(ready):
            _report_silence(readers)
        return ready

    return staticmethod(hooked)  # Like the built-in, it may be kept in a class without becoming a method.


def _poll(original: _Function) -> _Function:
    return staticmethod(lambda: _Poll(original()) if pump.by_pid else original())


def _selector_select(original: _Function) -> _Function:
    def hooked(selector: Any, timeout: float | None = None) -> Any:
        ready = original(selector, timeout)
        if pump.by_pid and not ready:
            _report_silence(selector.get_map() or ())
        return ready

    return hooked


class _Poll:
    """A `select.poll` object that reports its time-outs."""

    def __init__(self, real: Any) -> None:
        self._real = real
        self._watched: set[Any] = set()
        self.modify = real.modify

    def register(self, descriptor: Any, *events: int) -> None:
        self._real.register(descriptor, *events)
        self._watched.add(descriptor if isinstance(descriptor, int) else descriptor.fileno())

    def unregister(self, descriptor: Any) -> None:
        self._real.unregister(descriptor)
        self._watched.discard(descriptor if isinstance(descriptor, int) else descriptor.fileno())

    def poll(self, timeout: float | None = None) -> Any:
        if not (ready := self._real.poll(timeout)):
            _report_silence(self._watched)
        return ready


def _called_by_user() -> bool:
    """Whether the user's code called the hook: itself, by a property, or by `wait` or `as_completed`."""
    frame = sys._getframe(2)  # pyright: ignore[reportPrivateUsage]
    while frame.f_back and (
        frame.f_code.co_name == "returncode" or frame.f_globals.get("__name__") == _FUTURES
    ):
        frame = frame.f_back
    return call_sites.is_users(frame)


def _join(join: _Function) -> _Function:
    def hooked(thread: threading.Thread, timeout: float | None = None) -> None:
        join(thread, timeout)
        if _is_any_running() and thread.is_alive() and _called_by_user():
            _report_to_all()

    return hooked


def _event_wait(wait: _Function) -> _Function:
    def hooked(event: threading.Event, timeout: float | None = None) -> bool:
        is_set = wait(event, timeout)
        # In a background thread, this is how code sleeps.
        if not is_set and _is_any_running() and _called_by_user() and not threading.current_thread().daemon:
            _report_to_all()
        return is_set

    return hooked


def _raises_timeout(original: _Function) -> _Function:
    """Hook a wait for what a reading thread hands over."""

    def hooked(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        try:
            return original(*args, **kwargs)
        except Exception as error:
            if type(error).__name__ in ("Empty", "TimeoutError") and _is_any_running() and _called_by_user():
                _report_to_all()
            raise

    return hooked


def _timer(original: _Function) -> _Function:
    """Hook a function that an event loop calls with one argument when a time-out is over."""

    def hooked(*args: Any) -> None:
        original(*args)
        # anyio also calls its timer to set it, and asyncio's is also a future's callback.
        if _is_any_running() and len(args) == 1 and getattr(args[0], "cancel_called", True):
            _report_to_all()

    return hooked


def _returncode(original: _Function) -> _Function:
    def hooked(transport: Any) -> int | None:
        code = original(transport)
        if code is None and pump.by_pid and _called_by_user():
            _report(lambda child: child.pid == transport.get_pid())
        return code

    return hooked


def _cancellable(is_concerned: Callable[[Any, pump.Pump], bool], original: _Function) -> _Function:
    """Hook one of trio's waits. Its timers cannot be hooked, since every sleep is one."""

    async def hooked(owner: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return await original(owner, *args, **kwargs)
        except sys.modules["trio"].Cancelled:
            _report(partial(is_concerned, owner))
            raise

    return hooked


def _is_process(process: Any, child: pump.Pump) -> bool:
    return process.pid == child.pid


def _is_stream(stream: Any, child: pump.Pump) -> bool:
    return _leads_to(child, stream.fileno())


_HOOKS: dict[str, dict[str, Callable[[_Function], _Function]]] = {
    "queue": {"Queue.get": _raises_timeout},
    "threading": {"Event.wait": _event_wait},
    _FUTURES: {"Future.result": _raises_timeout},
    "asyncio.tasks": {"_release_waiter": _timer},
    "asyncio.timeouts": {"Timeout._on_timeout": _timer},
    "asyncio.base_subprocess": {"BaseSubprocessTransport.get_returncode": _returncode},
    "async_timeout": {"Timeout._on_timeout": _timer},
    "anyio._backends._asyncio": {"CancelScope._timeout": _timer},
    "trio._subprocess": {"Process.wait": partial(_cancellable, _is_process)},
    "trio._unix_pipes": {"FdStream.receive_some": partial(_cancellable, _is_stream)},
}
