"""Find the commands that run the Node tests of some cassettes."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ....cassettes._base.text import shell_word
from ....cassettes.model import Cassette, Step
from ....cassettes.settings import Settings

_JAVASCRIPT = re.compile(r"\.[cm]?[jt]sx?$")
_OF_A_TEST = re.compile(r"(?:^|/)(?:tests?|__tests__)/|[._-](?:test|spec)\.\w{2,4}$")
_NO_TESTS = ("node_modules", "site-packages", "dist", "build")
_RUNNER = re.compile(r"(?:\b(?:vitest|jest|mocha)(?:\.js)?|^--test)$")


def rerun_of(step: Step) -> str:
    """Return the shell line that runs the Node test of a step again, from the project's root."""
    return f"cd {shell_word(step.cwd)} && {step.rerun}" if step.cwd else step.rerun or ""


def commands(cassettes: Sequence[Cassette], settings: Settings) -> list[str]:
    """Return a line for each test that recorded one of the cassettes, and for each file that names one."""
    steps = [step for cassette in cassettes for step in cassette.recipe if step.rerun]
    names = {cassette.name for cassette in cassettes}
    whole_files = {step.node for step in steps if not step.titles}
    by_file: dict[str | None, str] = {}
    for file, text in _test_files(settings.root) if (settings.root / "package.json").is_file() else ():
        quoted = re.findall(r"""(?<=["'`])[^"'`\n]+(?=["'`])""", text)
        if "fieldtape" in text and file not in whole_files and not names.isdisjoint(quoted):
            by_file[file] = f"{_runner(text, settings.root)} {shell_word('./' + file)}"
    reruns = (rerun_of(step) for step in steps if step.node not in by_file)
    return [*dict.fromkeys(reruns), *by_file.values()]


def _test_files(root: Path) -> Iterator[tuple[str, str]]:
    for parent, folders, files in os.walk(root):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _NO_TESTS)
        for path in (Path(parent, name) for name in sorted(files)):
            file = path.relative_to(root).as_posix()
            if _JAVASCRIPT.search(file) and _OF_A_TEST.search(file) and path.is_file():
                with suppress(OSError):
                    yield file, path.read_text(errors="replace")


def _takes_a_file(script: str) -> bool:
    """Whether a script is one command that ends with a runner and its flags."""
    if not set("&|;").isdisjoint(script):
        return False
    for word in reversed(script.split()):
        if _RUNNER.search(word):
            return True
        if word != "run" and not word.startswith("-"):
            return False
    return False


def _runner(text: str, root: Path) -> str:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        script = json.loads((root / "package.json").read_bytes())["scripts"]["test"]
        if _takes_a_file(script):
            return "npm test --"  # It has the project's own options.
    if "node:test" not in text:
        for runner, line in (("vitest", "npx vitest run"), ("jest", "npx jest")):
            if (root / "node_modules" / runner).exists() and ("vitest" in text) == (runner == "vitest"):
                return line
    return "node --test"
