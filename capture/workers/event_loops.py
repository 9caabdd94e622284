"""Tie asyncio's tasks and timers to the tape that started them, since a loop may outlive it.

The origin goes only into a new copy of the context. A context that the caller passes may be shared with
later tests, as that of `asyncio.Runner` is.
"""

from collections.abc import Callable
from contextvars import Context, copy_context
from functools import partial
from typing import Any

from ..clocks import sleeps
from ..tape import bypass, stack
from ..tape.context import call_sites
from ..tape.patches import Patches
from . import late, threads

_Function = Callable[..., Any]

# These tasks run other tests and fixtures.
_RUNNERS = ("TestRunner._run_tests_and_fixtures",)
# These callbacks of sleeps and timeouts only wake a task, which has its own origin.
_SLEEP = "_set_result_unless_cancelled"
_WAKERS = (_SLEEP, "_end_pause", "_release_waiter", "Timeout._on_timeout", "CancelScope._timeout")


def install(patches: Patches) -> None:
    """Hook the loops, once they are imported."""
    patches.when_imported(("asyncio", "uvloop"), partial(_hook, patches))


def _hook(patches: Patches, name: str, module: Any) -> None:
    if name == "asyncio":
        threads.follow_queue(patches, module.Queue, "_queue")
    if loop := getattr(module, "BaseEventLoop" if name == "asyncio" else "Loop", None):
        patches.wrap(loop, "create_task", _create_task)
        patches.wrap(loop, "call_soon_threadsafe", _call_soon_threadsafe)
        patches.wrap(loop, "call_at" if name == "asyncio" else "call_later", partial(_call_at, name))


def _context_with(origin: stack.Origin) -> Context:
    context = copy_context()
    context.run(stack.context_origin.set, origin)
    return context


def _create_task(create: _Function) -> _Function:
    def hooked(loop: Any, coro: Any, **options: Any) -> Any:
        task = with_origin(loop, coro, **options)
        if not bypass.is_on.get() and not _is_runner(coro):
            call_sites.task_sites[task] = call_sites.here()
        return task

    def with_origin(loop: Any, coro: Any, **options: Any) -> Any:
        if options.get("context") is not None or bypass.is_on.get():
            return create(loop, coro, **options)
        origin = stack.Origin() if _is_runner(coro) else late.origin_here("A task")
        # The task copies the context that it is created in. An older task factory takes no `context`.
        task = _context_with(origin).run(create, loop, coro, **options)
        if origin.tape:
            release = stack.hold(origin.tape, task)
            task.add_done_callback(partial(_call, release))
        return task

    return hooked


def _is_runner(coro: object) -> bool:
    return getattr(coro, "__qualname__", "") in _RUNNERS


def _call(release: Callable[[], object], _task: object) -> None:
    release()


def _call_soon_threadsafe(schedule: _Function) -> _Function:
    def hooked(loop: Any, callback: Any, *args: Any, context: Context | None = None) -> Any:
        if context is None and not bypass.is_on.get():
            context = _context_with(late.origin_here("A task"))
            context.run(call_sites.callback_site.set, call_sites.here())
        return schedule(loop, callback, *args, context=context)

    return hooked


def _call_at(library: str, schedule: _Function) -> _Function:
    def hooked(loop: Any, when: float, callback: Any, *args: Any, context: Context | None = None) -> Any:
        name = getattr(callback, "__qualname__", "")
        if name == _SLEEP:
            now = loop.time() if library == "asyncio" else 0  # uvloop's hook is given a delay.
            when = now if sleeps.is_skipped(round(when - now, 3)) else when
        if context is None and name not in _WAKERS and (origin := late.origin_here("A timer")).tape:
            context = _context_with(origin)
            callback = threads.Job(callback, once=True)  # Cancelling the timer drops it, and so its hold.
        return schedule(loop, when, callback, *args, context=context)

    return hooked
