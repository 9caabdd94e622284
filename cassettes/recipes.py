"""A recipe as the command that a user types to capture the cassette again."""

import re

from . import names
from .model import Cassette, Facts
from .placeholders import SECRET_TEXT
from .quantities import duration
from .settings import Settings
from .text import printable, shell_word


def typed_word(word: str) -> str:
    """Quote a word for a shell, with a variable in place of each secret's placeholder."""
    parts = SECRET_TEXT.split(word)
    quoted = [_variable(part) if index % 2 else shell_word(part) for index, part in enumerate(parts) if part]
    return "".join(quoted) or "''"


def _variable(name: str) -> str:
    return f'"${re.sub(r"[^A-Z0-9]", "_", name.upper())}"'


def pytest_command(test: str, mode: str) -> str:
    """The command that runs one test in a recording mode."""
    return f"pytest {shell_word(test)} --fieldtape={mode}"


def run_command(words: str, step: Facts, stdin: bytes = b"", *, add: bool = False) -> str:
    """The `capture run` command for a step. `words` name the cassette."""
    options = ["--add"] if add else []
    for key in ("via", "timeout", "version_args", "max_age", "note"):
        if step.get(key):
            options.append(f"--{key.replace('_', '-')} {typed_word(step[key])}")
    options += (f"--secret {shell_word(name)}" for name in step.get("secrets", ()))
    feed = ""
    if stdin:
        text = stdin.decode(errors="replace") if len(stdin) <= 300 else "\0"
        if text.replace("\n", "").isprintable() and "\ufffd" not in text:
            escaped = text.replace("\\", "\\\\").replace("\n", "\\n")
            feed = f"printf %b {typed_word(escaped)} | "
        options.append("--stdin -" if feed else "--stdin FILE")
    argv = [typed_word(word) for word in step.get("argv", ["COMMAND"])]
    command = " ".join([f"{feed}fieldtape capture run {words}", *options, "--", *argv])
    return f"(cd {shell_word(step['cwd'])} && {command})" if step.get("cwd") else command


def capture_again(cassette: Cassette, settings: Settings) -> str:
    """What captures this cassette again. An untrusted recipe is never offered for pasting."""
    words = names.command_words(names.settled(cassette.path), settings)
    if tests := [step["pytest"] for step in cassette.recipe if "pytest" in step]:
        if cassette.recipe[0].get("shared"):
            return f"delete it and run {pytest_command(tests[0].partition('::')[0], 'missing')}"
        return pytest_command(tests[0], "record")
    if sites := [step["python"] for step in cassette.recipe if "python" in step]:
        return f"run the capture.record block at {printable(sites[0])}"
    if (
        cassette.trust != "sealed"
        or len(cassette.recipe) != len(cassette.interactions)
        or not cassette.recipe
    ):
        return run_command(words, {})
    first, *rest = cassette.recipe
    head = {"max_age": cassette.max_age is not None and duration(cassette.max_age), "note": cassette.note}
    steps = zip([{**first, **head}, *rest], cassette.interactions, strict=True)
    return " && ".join(
        run_command(words, step, each.stdin, add=bool(n)) for n, (step, each) in enumerate(steps)
    )
