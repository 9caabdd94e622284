"""Hook the ways to give another Python process work, so that the work carries its tape along.

A pool's worker has no tape of its own: it may have been started before this tape, and be used after it.
"""

import os
from collections.abc import Callable, Generator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial, wraps
from types import ModuleType
from typing import Any

from ...cassettes._base import clock
from ..tape import bypass, stack
from ..tape.active import ActiveTape
from ..tape.patches import Patches
from .threads import Job

_Function = Callable[..., Any]
_Begin = Callable[[ActiveTape], None]

_EXECUTORS = ("concurrent.futures.process", "loky.process_executor", "joblib.externals.loky.process_executor")
_POOLS = ("multiprocessing.pool", *_EXECUTORS)
# Where each of these pools has the initializer, among the arguments of its workers.
_INITIALIZER = 2
_shares_tapes = ContextVar("fieldtape_shares_tapes", default=True)
#: Covers the imports of the process that is being started.
_cover: ContextVar[_Function | None] = ContextVar("fieldtape_cover", default=None)


def install(patches: Patches, begin: _Begin) -> None:
    """Hook multiprocessing and the executors, once they are imported. `begin` opens a tape in a worker."""
    modules = ("multiprocessing.process", "multiprocessing.spawn", *_POOLS)
    patches.when_imported(modules, partial(_hook, patches, begin))


def _hook(patches: Patches, begin: _Begin, name: str, module: Any) -> None:
    if name == "multiprocessing.process":
        patches.wrap(module.BaseProcess, "start", partial(_start, begin))
    elif name == "multiprocessing.spawn":
        patches.wrap(module, "get_preparation_data", _preparation)
    elif name == "multiprocessing.pool":
        for method in ("apply_async", "_map_async", "imap", "imap_unordered"):
            patches.wrap(module.Pool, method, partial(_submit_to_pool, begin, module))
        patches.wrap(module.Pool, "terminate", _terminate)
    else:
        # This is below `submit`, to which the caller may hold an earlier reference.
        patches.wrap(module._WorkItem, "__init__", partial(_work_item, begin))


def _task(begin: _Begin, function: _Function, *, defer: bool = False) -> _Function:
    if not (tape := stack.current()):
        return function
    from . import imports, in_worker, links

    return in_worker.Task(imports.Deferred(function) if defer else function, links.ticket_for(tape), begin)


def _work_item(begin: _Begin, initialize: _Function) -> _Function:
    def hooked(item: Any, future: Any, function: _Function, *rest: Any) -> None:
        initialize(item, future, _task(begin, function), *rest)

    return hooked


def _submit_to_pool(begin: _Begin, module: ModuleType, submit: _Function) -> _Function:
    @wraps(submit)
    def hooked(pool: Any, func: _Function, *args: Any, **kwargs: Any) -> Any:
        task = (
            Job(func, once=False) if isinstance(pool, module.ThreadPool) else _task(begin, func, defer=True)
        )
        return submit(pool, task, *args, **kwargs)

    return hooked


def _start(begin: _Begin, start: _Function) -> _Function:
    def hooked(process: Any) -> None:
        from . import imports, in_worker, links

        tape = stack.current()
        ticket = links.ticket_for(tape) if tape else None
        owner = getattr(getattr(process, "_target", None), "__module__", "")
        if ticket and owner in _POOLS:
            arguments = list(process._args)
            initializer = arguments[_INITIALIZER] or _nothing  # It also says when the imports are done.
            if owner == "multiprocessing.pool":
                initializer = imports.Deferred(initializer)
            arguments[_INITIALIZER] = in_worker.Initializer(initializer, ticket, begin)
            process._args = tuple(arguments)
            process._fieldtape_ready = ticket.folder
        process.run = in_worker.Run(process, ticket, begin, owner in _POOLS)
        token = _cover.set(ticket and partial(in_worker.importing, ticket, begin))
        try:
            # The resource tracker and the fork server are Python's own helpers, and no calls of the code.
            with bypass.live():
                start(process)
        finally:
            _cover.reset(token)
            del process.run

    return hooked


def _nothing(*_arguments: object) -> None:
    pass


def _preparation(get_data: _Function) -> _Function:
    def hooked(name: str) -> dict[str, Any]:
        from . import imports

        data, cover = get_data(name), _cover.get()
        if (
            name == "ignore"
        ):  # The fork server asks. It outlives the tape, so its forks import the main module.
            return {key: value for key, value in data.items() if not key.startswith("init_main_")}
        return imports.covered(data, cover) if cover else data

    return hooked


def _terminate(terminate: _Function) -> _Function:
    def hooked(pool: Any) -> None:
        # An initializer that is killed halfway would leave a different recording each time.
        tape = stack.current()
        deadline = clock.ticks() + (tape.settings.patience if tape else 0)
        while any(map(_is_starting, list(pool._pool))) and clock.ticks() < deadline:
            clock.sleep(0.01)
        terminate(pool)

    return hooked


def _is_starting(process: Any) -> bool:
    folder = getattr(process, "_fieldtape_ready", None)
    return bool(
        folder and folder.exists() and process.is_alive() and not (folder / f"ready-{process.pid}").exists()
    )


@contextmanager
def without_tapes() -> Generator[None]:
    """Share no tape with a process that is forked in this block, because it will leave them all."""
    token = _shares_tapes.set(False)
    try:
        yield
    finally:
        _shares_tapes.reset(token)


def _before_fork() -> None:
    if stack.open_tapes() and _shares_tapes.get():
        from . import in_worker

        in_worker.prepare_fork()


def _after_fork() -> None:
    if not stack.open_tapes() or not _shares_tapes.get():
        return
    from . import in_worker

    in_worker.continue_after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_after_fork)
