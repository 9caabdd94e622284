"""Keep a worker process under a tape while it imports the modules of its work.

Those imports are a part of unpickling, so the tape is opened by an object that is unpickled first.
"""

import pickle
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass
from typing import Any

from ...cassettes.errors import Miss

_Cover = Callable[[], AbstractContextManager[object]]
_open = ExitStack()


@dataclass
class Unpickled:
    """Unpickling this calls a function."""

    function: Callable[..., object]
    arguments: tuple[object, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, self.arguments


def begin(cover: _Cover) -> None:
    """Open a tape, until the work itself starts."""
    end()
    _open.enter_context(cover())


def end() -> None:
    """Close that tape, and report its calls."""
    _open.close()


def covered(data: dict[str, Any], cover: _Cover) -> dict[str, Any]:
    """Change what prepares a new interpreter, so that it imports the main module under a tape."""
    from multiprocessing.spawn import prepare

    # The path comes first, since fieldtape and the settings may be found only there.
    path = Unpickled(prepare, ({"sys_path": data["sys_path"]},))
    return {"fieldtape": (path, Unpickled(_prepare, (data, cover)))}


def _prepare(data: dict[str, Any], cover: _Cover) -> None:
    from multiprocessing.spawn import prepare

    begin(cover)
    with suppress(
        Miss
    ):  # It has been reported. If it ended the worker, a pool would start new ones for ever.
        prepare(data)


@dataclass
class Deferred:
    """A function that a worker unpickles only to run it. A `Pool` hangs if a task cannot be unpickled."""

    function: Callable[..., Any]

    def __reduce__(self) -> tuple[Any, ...]:
        from multiprocessing.reduction import ForkingPickler

        return Pickled, (bytes(ForkingPickler.dumps(self.function)),)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Run the function, as a fork does."""
        return self.function(*args, **kwargs)


@dataclass
class Pickled:
    """What a worker gets of a `Deferred`."""

    data: bytes

    def load(self) -> Callable[..., Any]:
        """Import the function."""
        return pickle.loads(self.data)
