"""Find the project's file that an import names: by its path, by an alias, or as a package of a monorepo."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from ....cassettes._base.text import as_utf8
from ..languages import JAVASCRIPT
from ..walk import read_start
from .parsing import parse
from .tree import Module, Node

_MAX_CONFIG = 2**17
_CONFIGS = ("tsconfig.json", "jsconfig.json", "tsconfig.base.json", "tsconfig.app.json")


class Imports:
    """Resolves imports among `files`. It reads no configuration above `root`."""

    def __init__(self, root: Path, files: Sequence[Path]) -> None:
        self._root = root
        self._folders = {folder for file in files for folder in file.parents if folder.is_relative_to(root)}
        self._files: dict[str, Path] = {}
        self._aliases: dict[Path, list[tuple[str, Path]]] = {}
        #: By the ends of their paths, for aliases that only a bundler's code defines.
        self._by_end: dict[str, list[Path]] = {}
        for file in files:
            for stem in {file.with_suffix(""), file.parent if file.stem == "index" else file.with_suffix("")}:
                self._files.setdefault(str(stem), file)
                for length in range(1, 7):
                    self._by_end.setdefault("/".join(stem.parts[-length:]), []).append(file)

    def file(self, name: str, importer: Path) -> Path | None:
        """Return the file, or None for a library."""
        for path in self._candidates(name, importer.parent):
            if file := self._files.get(_stem(os.path.normpath(path))):
                return file
        alias = re.match(r"[@~#$]/|[~#]|(?=(?:src|lib|app)/)", name)
        found = self._by_end.get(_stem(name[alias.end() :]), [])[:20] if alias else []
        return max(found, key=lambda each: len(os.path.commonpath([each, importer])), default=None)

    def _candidates(self, name: str, folder: Path) -> Iterator[Path | str]:
        if name.startswith("."):
            yield from (folder / name, folder / re.sub(r"/(?:dist|build|lib)/", "/src/", name))
            return
        for pattern, target in self._aliases_in(folder):
            start, star, _ = pattern.partition("*")
            # A bare name such as `http` is a library, even if a file in `baseUrl` is called so.
            if name == pattern or (star and name.startswith(start) and (start or "/" in name)):
                yield str(target).replace("*", name[len(start) :])
        parts = name.split("/")
        length = 2 if name.startswith("@") else 1
        if package := self._packages.get("/".join(parts[:length])):
            rest = [part for part in parts[length:] if part != "dist"]
            yield from (package.joinpath(inner, *rest) for inner in ("src", "", "lib", "source"))

    def _aliases_in(self, folder: Path) -> list[tuple[str, Path]]:
        """Return the `paths` and the `baseUrl` of the configurations in and above a folder."""
        if folder not in self._aliases:
            found = self._aliases[folder] = []
            for config in _CONFIGS:
                options = _entries(_read(folder / config).get("compilerOptions"))
                base = folder / options["baseUrl"].text if "baseUrl" in options else folder
                for pattern, targets in _entries(options.get("paths")).items():
                    found += ((pattern, base / target.text) for target in targets.children)
                if "baseUrl" in options:
                    found.append(("*", base / "*"))
            if self._root in folder.parents:
                found += self._aliases_in(folder.parent)
        return self._aliases[folder]

    @cached_property
    def _packages(self) -> dict[str, Path]:
        names = ((_read(folder / "package.json").get("name"), folder) for folder in sorted(self._folders))
        return {name.text: folder for name, folder in reversed(list(names)) if name}


def _stem(path: str) -> str:
    stem, suffix = os.path.splitext(path)
    return stem if suffix in JAVASCRIPT else path


def _read(file: Path) -> dict[str, Node]:
    """Read JSON as JavaScript, since a tsconfig may have comments and trailing commas."""
    if not (text := as_utf8(read_start(file, _MAX_CONFIG))):
        return {}
    source = b"(" + text + b"\n)"
    nodes = Module(file, parse(source, ".js"), source, is_test=False).nodes
    return _entries(next((node for node in nodes if node.type == "object"), None))


def _entries(node: Node | None) -> dict[str, Node]:
    return {pair.name: value for pair in node.children if (value := pair.get("value"))} if node else {}
