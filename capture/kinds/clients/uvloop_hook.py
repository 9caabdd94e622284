"""Start uvloop's children with asyncio's transport, since uvloop spawns from C, where no hook sees it."""

import os
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ...tape import stack
from ...tape.patches import Patches


def install(patches: Patches, uvloop: Any) -> None:
    """Hook both ways to start a process."""
    patches.wrap(uvloop.Loop, "subprocess_exec", lambda original: _hook(original, shell=False))
    patches.wrap(uvloop.Loop, "subprocess_shell", lambda original: _hook(original, shell=True))


def _hook(original: Callable[..., Any], *, shell: bool) -> Callable[..., Any]:
    async def start(loop: Any, protocol_factory: Any, *args: Any, **options: Any) -> Any:
        if stack.current() is None:
            return await original(loop, protocol_factory, *args, **options)
        from asyncio import unix_events

        transport_class: Any = vars(unix_events)["_UnixSubprocessTransport"]
        streams = [options.pop(name, subprocess.PIPE) for name in ("stdin", "stdout", "stderr")]
        for fixed in ("shell", "bufsize", "universal_newlines"):
            options.pop(fixed, None)
        protocol, connected = protocol_factory(), loop.create_future()
        transport = transport_class(
            loop, protocol, args[0] if shell else args, shell, *streams, 0, connected, **options
        )
        threading.Thread(target=_report_exit, args=(loop, transport), daemon=True).start()
        try:
            await connected
        except BaseException:
            transport.close()
            raise
        return transport, protocol

    return start


def _report_exit(loop: Any, transport: Any) -> None:
    try:
        code = os.waitstatus_to_exitcode(os.waitpid(transport.get_pid(), 0)[1])
    except ChildProcessError:  # the transport's own poll was first
        code = transport.get_extra_info("subprocess").wait()
    with suppress(RuntimeError):  # the loop has closed
        loop.call_soon_threadsafe(transport._process_exited, code)
