"""Replay a call with no process and no thread, for a caller that will only wait for its whole output."""

import itertools
import os
import stat
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from ....cassettes.model import Event, Interaction

_FITS_ANY_PIPE = 4096
# Beyond any real pid, so that a signal sent to one can reach no process.
_fake_pids = itertools.count(2**30)


def play(popen: Any, recording: Interaction, outputs: Mapping[str, int]) -> bool:
    """End a `Popen` as recorded, or return False if that needs a child. `outputs` are its descriptors.

    What is meant for its own pipes goes straight to `communicate`, since a pipe holds little.
    """
    if recording.exit_code is None or getattr(popen.communicate, "__module__", "") != "subprocess":
        return False
    pipes = {"stdout": popen.stdout, "stderr": popen.stderr}
    chunks: dict[int, list[bytes]] = {outputs[name]: [] for name, pipe in pipes.items() if pipe}
    to_write: list[Event] = []
    for event in recording.events:
        if event.channel in outputs and outputs[event.channel] in chunks:
            chunks[outputs[event.channel]].append(event.data)
        elif event.channel in outputs:
            to_write.append(event)
    is_large = sum(len(event.data) for event in to_write) > _FITS_ANY_PIPE
    if is_large and any(map(_may_block, {outputs[event.channel] for event in to_write})):
        return False
    for _, channel, data in to_write:
        with suppress(OSError):
            while data:
                data = data[os.write(outputs[channel], data) :]
    piped = [(pipe, b"".join(chunks[outputs[name]]) if pipe else b"") for name, pipe in pipes.items()]
    popen.communicate = partial(_communicate, popen.stdin, piped)
    popen.pid, popen.returncode = next(_fake_pids), recording.exit_code
    return True


def _may_block(descriptor: int) -> bool:
    with suppress(OSError):
        status = os.fstat(descriptor)
        return not (stat.S_ISREG(status.st_mode) or os.path.samestat(status, os.stat(os.devnull)))
    return False


def _communicate(
    stdin: Any, piped: list[tuple[Any, bytes]], input: object = None, timeout: float | None = None
) -> tuple[Any, Any]:
    (stdout, output), (stderr, errors) = piped
    for pipe in filter(None, (stdin, stdout, stderr)):
        pipe.close()
    return _as_read(stdout, output), _as_read(stderr, errors)


def _as_read(pipe: Any, data: bytes) -> bytes | str | None:
    if hasattr(pipe, "encoding"):
        return data.decode(pipe.encoding, pipe.errors).replace("\r\n", "\n").replace("\r", "\n")
    return data if pipe else None
