"""Patch other modules reversibly, including modules that are imported later."""

import sys
from collections.abc import Callable, Iterable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_Install = Callable[[str, Any], None]
_ABSENT = object()


def real_class(module: ModuleType, name: str) -> Any:
    """Return a module's own class, even if a mock or another recorder has put something in its place."""
    found = getattr(module, name)
    if isinstance(found, type) and (found.__module__, found.__name__) == (module.__name__, name):
        return found
    classes = (cls for cls in object.__subclasses__() if cls.__module__ == module.__name__)
    return next((cls for cls in classes if cls.__name__ == name), found)


class Patches:
    """The hooks that are in place while any tape is open."""

    def __init__(self) -> None:
        self._applied: list[tuple[Any, str, object, object]] = []
        self._awaited: dict[str, list[_Install]] = {}
        self._undoers: list[Callable[[], None]] = []
        #: Some hook could not be installed.
        self.is_partial = False

    @property
    def are_in_place(self) -> bool:
        """Whether nothing has replaced a hook, as the end of an earlier `mock.patch` would."""
        latest = {(id(owner), name): (owner, name, hook) for owner, name, _, hook in self._applied}
        hooks = all(owner.__dict__.get(name) is hook for owner, name, hook in latest.values())
        return bool(latest) and hooks and not self.is_partial and (not self._awaited or self in sys.meta_path)

    def wrap(self, owner: Any, name: str, make: Callable[[Any], Any]) -> None:
        """Replace an attribute with `make(original)`."""
        if callable(owner) and not issubclass(type(owner), type):  # A wider fixture has mocked the class.
            self.is_partial = True
        else:
            self.put(owner, name, make(getattr(owner, name)))

    def put(self, owner: Any, name: str, replacement: object) -> None:
        """Set an attribute."""
        self._applied.append((owner, name, owner.__dict__.get(name, _ABSENT), replacement))
        setattr(owner, name, replacement)

    def on_undo(self, undo: Callable[[], None]) -> None:
        """Have `undo` call a function, for a hook that is not an attribute."""
        self._undoers.append(undo)

    def when_imported(self, names: Iterable[str], install: _Install) -> None:
        """Call `install(name, module)` for each module now if it is loaded, else when it is.

        This never imports a module itself.
        """
        for name in names:
            if module := sys.modules.get(name):
                install(name, module)
                continue
            if not self._awaited:
                # pyfakefs removes whichever finder is first, and takes that for its own.
                is_taken = type(sys.meta_path[0]).__module__.startswith("pyfakefs")
                sys.meta_path.insert(1 if is_taken else 0, self)
            self._awaited.setdefault(name, []).append(install)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Find an awaited module with the other finders, and arrange to patch it once it has loaded."""
        if name not in self._awaited:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]  # An earlier one may be asking us.
        others = (finder for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec and spec.loader:
            spec.loader = _PatchingLoader(spec.loader, self._awaited)  # pyright: ignore[reportAttributeAccessIssue]
        return spec

    def undo(self) -> None:
        """Restore the originals, except where another patch lies on top and will restore ours later."""
        self._awaited.clear()
        self.is_partial = False
        while self._undoers:
            self._undoers.pop()()
        if self in sys.meta_path:
            sys.meta_path.remove(self)
        while self._applied:
            owner, name, original, replacement = self._applied.pop()
            if owner.__dict__.get(name) is not replacement:
                continue
            if original is _ABSENT:
                delattr(owner, name)
            else:
                setattr(owner, name, original)


class _PatchingLoader:
    def __init__(self, real: Any, awaited: dict[str, list[_Install]]) -> None:
        self._real = real
        self._awaited = awaited

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._real
        self._real.exec_module(module)
        name = module.__spec__.name
        for install in self._awaited.get(name, ()):
            install(name, module)
