"""What the hooks of all libraries share: wrapping a function, and remembering where an object was made."""

import inspect
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from sys import _getframe  # pyright: ignore[reportPrivateUsage]
from traceback import walk_tb
from types import FrameType
from typing import Any, NamedTuple

from .....capture.tape.patches import Patches
from .....cassettes.model import Interaction
from ...observation import Note, Observation, Place
from .. import places
from ..real_answers import note_observed_call, real_calls

Places = tuple[Place, ...]
#: Takes a function to call when the test ends.
Later = Callable[[Callable[[], object]], None]


class Seen(NamedTuple):
    """A finished call of a library's function."""

    #: The first is `self`.
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    result: Any
    error: Exception | None
    #: The answer came from elsewhere: the real thing, a cassette or another double.
    passed_on: bool
    caller: FrameType

    def argument(self, index: int, name: str) -> Any:
        """Return an argument, however it was passed, or None."""
        return self.args[index] if index < len(self.args) else self.kwargs.get(name)


class Watcher:
    """Installs hooks, and notes what they see."""

    def __init__(self, note: Note, later: Later, root: Path) -> None:
        self._note = note
        self.later = later
        self.root = root
        self.patches = Patches()
        # By id, since many of these objects have no hash, and an attribute would show in `vars`.
        self._places: dict[int, tuple[object, Places]] = {}

    def after(self, owner: Any, name: str, look: Callable[[Seen], object]) -> None:
        """Show `look` each call of a function. A fault in `look` never reaches the caller."""
        found = inspect.getattr_static(owner, name)
        original: Any = found.__func__ if isinstance(found, classmethod) else found  # pyright: ignore

        def show(args: Any, kwargs: Any, result: Any, error: Exception | None, before: int) -> None:
            if not isinstance(error, AssertionError):  # That is a failing test, and no answer.
                with suppress(Exception):
                    look(Seen(args, kwargs, result, error, real_calls() != before, _getframe(2)))

        def call(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            before = real_calls()
            try:
                result = original(*args, **kwargs)
            except Exception as error:
                show(args, kwargs, None, error, before)
                raise
            show(args, kwargs, result, None, before)
            return result

        async def call_async(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            before = real_calls()
            try:
                result = await original(*args, **kwargs)
            except Exception as error:
                show(args, kwargs, None, error, before)
                raise
            show(args, kwargs, result, None, before)
            return result

        hook: Any = wraps(original)(call_async if inspect.iscoroutinefunction(original) else call)
        self.patches.put(owner, name, hook if found is original else classmethod(hook))

    def remember_instances(self, cls: type) -> None:
        """Remember where each instance of a class is made."""
        self.after(cls, "__init__", lambda seen: self.remember(seen.args[0], self.here()))

    def here(self) -> Places:
        """Return the project's lines on the stack."""
        return places.made_at(self.root)

    def remember(self, thing: object, made_at: Places) -> None:
        """Remember where an object was made, for as long as it lives."""
        key = id(thing)
        self._places[key] = weakref.ref(thing, lambda _: self._places.pop(key, None)), made_at

    def made_at(self, thing: object) -> Places:
        """Return where an object was made, if that is known."""
        return self._places.get(id(thing), (None, ()))[1]

    def supplied_at(self, registered: Places, callback: object = None, response: object = None) -> Places:
        """Return the lines that built a response, or else the callback's, then those that registered it."""
        built, calling = self.made_at(response), self.here() if response else ()
        own = [place for place in built if place not in calling] or places.defined_at(self.root, callback)
        return tuple(dict.fromkeys([*own, *registered]))

    def in_tests(self, seen: Seen) -> Places:
        """Return the lines of test code that built the result of a call, or raised its error."""
        found = self.made_at(seen.result)
        if seen.error:
            frame, line = list(walk_tb(seen.error.__traceback__))[-1]
            path = places.project_path(self.root, frame.f_code.co_filename)
            found = (Place(path, line),) if path else ()
        return tuple(filter(places.is_test_code, found)) if found and places.is_test_code(found[0]) else ()

    def answered(self, made_at: Places, library: str, call: Interaction) -> None:
        """Note a typed answer."""
        note_observed_call()
        self._note(Observation(made_at, library, (call,)))
