"""Pass messages from worker processes to a tape, as files in a folder that only this user can enter."""

import os
import pickle
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...cassettes._base import clock


def send(folder: Path, message: object) -> bool:
    """Leave a message. Return False if the folder is gone, and so nobody will read it."""
    path = folder / f"{clock.ticks():020.9f}-{os.getpid()}-{threading.get_ident()}"
    try:
        path.write_bytes(pickle.dumps(message))
        path.rename(f"{path}.message")  # A worker that is killed must not leave half a message.
    except FileNotFoundError:
        return False
    return True


def receive(folder: Path) -> list[Any]:
    """Take the messages, oldest first."""
    messages: list[Any] = []
    with suppress(FileNotFoundError):
        for name in sorted(os.listdir(folder)):
            if name.endswith(".message"):
                messages.append(pickle.loads((folder / name).read_bytes()))
                (folder / name).unlink()
    return messages
