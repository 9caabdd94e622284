"""Know which modules read a cassette while they were imported, and run them again on another recording."""

import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from types import FrameType, ModuleType
from typing import Any

import pytest
from _pytest.runner import collect_one_node


class Imports:
    """The cassettes that each of the project's files has read, or has got from a module that did."""

    def __init__(self, is_own: Callable[[object], bool]) -> None:
        self._is_own = is_own
        #: A file comes after those that it imports.
        self.read_by: dict[str, set[str]] = defaultdict(set)

    def note(self, cassette: str) -> None:
        """Put a cassette down to each module that is being imported."""
        frame: FrameType | None = sys._getframe()  # pyright: ignore[reportPrivateUsage]
        while frame:
            file = frame.f_code.co_filename
            if frame.f_code.co_name == "<module>" and self._is_own(file):
                self.read_by[file] = self.read_by.pop(file, set()) | {cassette}
            frame = frame.f_back

    def spread(self) -> None:
        """Add the modules that hold one of those modules, or one of its values."""
        modules = self._modules() if self.read_by else {}
        waiting = [file for file in self.read_by if file in modules]
        for source in waiting:
            name = modules[source].__name__
            values = {
                (key, id(value))
                for key, value in vars(modules[source]).items()
                if key[0] not in "_@" and not isinstance(value, ModuleType)
                if not callable(value) or getattr(value, "__module__", name) == name
            }
            for file, module in modules.items():
                held = vars(module).items()
                uses = any(value is modules[source] or (key, id(value)) in values for key, value in held)
                if uses and not self.read_by.get(file, set()) >= self.read_by[source]:
                    self.read_by[file] |= self.read_by[source]
                    waiting.append(file)

    def run_again(self, serving: Collection[str], test_files: Collection[str]) -> set[str]:
        """Import what has read these cassettes again. Return the test files, which must be collected anew."""
        stale = [file for file, read in self.read_by.items() if not read.isdisjoint(serving)]
        modules = self._modules() if stale else {}
        for file in stale:
            module: Any = modules.get(file)
            if module and file in test_files:
                sys.modules.pop(module.__name__, None)
            elif module:  # In place, since pytest and other modules hold its functions.
                module.__spec__.loader.exec_module(module)
        return set(stale).intersection(test_files)

    def _modules(self) -> dict[str, ModuleType]:
        loaded = (module for module in list(sys.modules.values()) if type(module) is ModuleType)
        files = ((str(vars(module).get("__file__")), module) for module in loaded)
        return {file: module for file, module in files if self._is_own(file)}


def collect_again(item: pytest.Item) -> Iterator[pytest.Item]:
    """Yield the tests that an item's file has now. Raises `ImportError` if it cannot be collected."""
    old: Any = item.getparent(pytest.File)
    yield from _items(type(old).from_parent(old.parent, path=old.path))  # pyright: ignore


def _items(collector: pytest.Collector) -> Iterator[pytest.Item]:
    report = collect_one_node(collector)
    if report.failed:
        raise ImportError(failure_of(report))
    for node in report.result:
        yield from _items(node) if isinstance(node, pytest.Collector) else [node]


def failure_of(report: pytest.TestReport | pytest.CollectReport) -> str:
    """Return a report's error, without the traceback."""
    if crash := getattr(report.longrepr, "reprcrash", None):
        return crash.message
    text = report.longreprtext
    return next((line[1:].strip() for line in text.splitlines() if line.startswith("E  ")), text)
