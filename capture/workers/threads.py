"""Tie each thread to the tape that started it, and each job of a pool to the tape that submitted it.

A thread that outlives its tape may be a worker that others still use. It is taken for one when it gets
an item from a queue, or accepts a connection, and then follows whoever gave it that.
"""

import socket
import sys
import threading
from collections import deque
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from ...cassettes._base import clock
from ..tape import stack
from ..tape.context import call_sites
from ..tape.patches import Patches
from . import late

_Function = Callable[..., Any]

# The threads of these modules only serve others.
_SERVICE_MODULES = (
    "fieldtape.",
    "concurrent.futures.",
    "multiprocessing.",
    "asyncio.",
    "trio.",
    "joblib.",
    "loky.",
    "grpc.",
)


def install(patches: Patches) -> None:
    """Hook the ways to give a thread work."""
    patches.wrap(threading.Thread, "start", _start)
    patches.wrap(socket.socket, "accept", _accept)
    patches.when_imported(("concurrent.futures.thread", "queue"), partial(_hook, patches))


def _hook(patches: Patches, name: str, module: Any) -> None:
    if name != "queue":
        patches.wrap(module.ThreadPoolExecutor, "submit", _submit)
        patches.wrap(sys.modules["concurrent.futures._base"], "_yield_finished_futures", _in_order)
    elif module.Queue.__module__ == "queue":  # gevent puts a built-in class there.
        patches.wrap(module.Queue, "get", _get)
        follow_queue(patches, module.Queue, "queue")


class Job:
    """A function that runs under the tape of the code that made this object, in whichever thread."""

    def __init__(self, function: _Function, *, once: bool) -> None:
        self._function = function
        self.origin = late.origin_here("A job")
        self._openers, self._site = stack.openers(), call_sites.here()
        release = stack.hold(self.origin.tape, self) if self.origin.tape else None
        self._release = release if once else None

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Run the function."""
        __tracebackhide__ = True
        thread = vars(threading.current_thread())
        before = thread.get("_fieldtape_origin"), thread.get("_fieldtape_openers", ())
        thread["_fieldtape_origin"], thread["_fieldtape_openers"] = self.origin, self._openers
        site, thread[call_sites.THREAD_SITE] = thread.get(call_sites.THREAD_SITE), self._site
        try:
            return self._function(*args, **kwargs)
        finally:
            thread["_fieldtape_origin"], thread["_fieldtape_openers"] = before
            thread[call_sites.THREAD_SITE] = site
            if self._release:
                self._release()
                self.origin.done_at = clock.ticks()


def _submit(submit: _Function) -> _Function:
    @wraps(submit)
    def hooked(executor: Any, function: _Function, /, *args: Any, **kwargs: Any) -> Any:
        # A job for another interpreter is pickled.
        is_local = type(executor).__module__ != "concurrent.futures.interpreter"
        job = Job(function, once=True) if is_local and stack.current() else function
        future = submit(executor, job, *args, **kwargs)
        if isinstance(job, Job):
            future._fieldtape_origin = job.origin
        return future

    return hooked


def _in_order(give_out: _Function) -> _Function:
    """Have `as_completed` yield the futures that are already done as they finished, and not at random."""

    def done_at(future: object) -> float:
        return getattr(getattr(future, "_fieldtape_origin", None), "done_at", None) or 0

    def hooked(futures: list[object], *args: Any, **kwargs: Any) -> Any:
        futures.reverse()  # They are taken from the end.
        futures.sort(key=done_at)
        futures.reverse()
        return give_out(futures, *args, **kwargs)

    return hooked


def _start(start: _Function) -> _Function:
    def hooked(thread: Any) -> None:
        thread._fieldtape_openers = stack.openers()
        setattr(thread, call_sites.THREAD_SITE, call_sites.here())
        target = getattr(thread, "_target", None) or thread
        owner = getattr(target, "__self__", None)  # A native method names no module.
        module = getattr(target, "__module__", None) or getattr(owner.__class__, "__module__", "")
        if (origin := stack.origin()) and origin.is_server:
            thread._fieldtape_origin = origin
        elif thread.ident is None and not module.startswith(_SERVICE_MODULES):
            _tie(thread, late.origin_here("A thread"))
        start(thread)

    return hooked


def _tie(thread: Any, origin: stack.Origin) -> None:
    if not origin.tape:
        return
    thread._fieldtape_origin = thread._fieldtape_first_origin = origin
    run, own_run, release = thread.run, thread.__dict__.get("run"), stack.hold(origin.tape, thread)

    def run_and_release() -> None:
        __tracebackhide__ = True
        del thread.run
        if own_run:
            thread.run = own_run
        stack.context_origin.set(None)  # Python may have copied the starter's context.
        try:
            run()
        finally:
            origin.done_at = clock.ticks()
            release()

    thread.run = run_and_release


def _follow(origin: stack.Origin) -> None:
    """Put the running task or thread under another origin, if it has outlived its first."""
    if running := stack.context_origin.get():
        if running.has_ended or running.is_borrowed:
            stack.context_origin.set(stack.Origin(origin.tape, origin.after_end, is_borrowed=True))
        return
    thread = vars(threading.current_thread())
    if (first := thread.get("_fieldtape_first_origin")) and first.has_ended:
        thread["_fieldtape_origin"] = origin


def _accept(accept: _Function) -> _Function:
    def hooked(listener: socket.socket) -> Any:
        connection = accept(listener)
        origin, server = stack.origin(), stack.Origin(is_server=True)
        if origin and origin.tape and not origin.has_ended:
            return connection
        if (asyncio := sys.modules.get("asyncio")) and asyncio._get_running_loop():
            if not asyncio.current_task():  # The loop's own callback, whose context nothing else shares.
                stack.context_origin.set(server)
        elif threading.current_thread() is not threading.main_thread():
            vars(threading.current_thread())["_fieldtape_origin"] = server
        return connection

    return hooked


def _get(get: _Function) -> _Function:
    def hooked(queue: Any, *args: Any, **kwargs: Any) -> Any:
        thread = vars(threading.current_thread())
        # The last job is over. What the thread does if none comes is its own work.
        if "_fieldtape_givers" in vars(queue) and (first := thread.get("_fieldtape_first_origin")):
            thread["_fieldtape_origin"] = first
        return get(queue, *args, **kwargs)

    return hooked


def follow_queue(patches: Patches, queue_class: Any, items: str) -> None:
    """Note who puts each item into a first-in, first-out queue, and have its taker follow them."""
    put, get = queue_class._put, queue_class._get

    def hooked_put(queue: Any, item: object) -> None:
        put(queue, item)
        giver = late.origin_here("A job"), call_sites.here() if items == "queue" else None
        queue.__dict__.setdefault("_fieldtape_givers", deque()).append(giver)

    def hooked_get(queue: Any) -> object:
        givers, waiting = queue.__dict__.get("_fieldtape_givers", deque()), len(getattr(queue, items))
        while len(givers) > waiting:  # Their items were taken while there were no hooks.
            givers.popleft()
        if givers and len(givers) == waiting:
            origin, site = givers.popleft()
            _follow(origin)
            if site:
                setattr(threading.current_thread(), call_sites.THREAD_SITE, site)
        return get(queue)

    patches.put(queue_class, "_put", hooked_put)
    patches.put(queue_class, "_get", hooked_get)
