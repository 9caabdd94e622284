"""A recipe as the command that a user types to capture the cassette again."""

import re
from collections.abc import Callable
from itertools import accumulate

from .._base import clock
from .._base.quantities import duration
from .._base.text import printable, shell_word
from ..model import Cassette, Facts
from ..redaction.placeholders import SECRET_TEXT
from ..settings import Settings
from . import names

_OPTIONS = (
    *("via", "timeout", "version_args", "max_age", "note", "do_not_repeat", "location", "insecure", "cacert"),
    *("api", "base_url", "model", "system", "prompt", "max_tokens", "stream", "pty", "proxy"),
    *("port", "host", "forward", "lines", "count", "distinct", "no_mask", "takes", "cases"),
)
_REPEATED_OPTIONS = ("watch", "command", "upstream", "passthrough")
_LONGEST_PASTED = 1000
# Headers that any client adds by itself.
_ROUTINE = re.compile(
    r"(?i)(?:host|content-(?:length|encoding)|transfer-encoding|connection|user-agent|accept-encoding|x-stainless-.*?):"
    r"|accept: \*/\*"
)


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


def command(words: str, step: Facts, given: bytes = b"", *, add: bool = False) -> str:
    """The `fieldtape capture` command for a step. `words` name the cassette, and `given` is the input."""
    options = ["--add"] if add else []
    for key in _OPTIONS:
        if value := step.get(key):
            options.append(f"--{key.replace('_', '-')}" + ("" if value is True else f" {typed_word(value)}"))
    options += (f"--{key} {typed_word(each)}" for key in _REPEATED_OPTIONS for each in step.get(key, ()))
    options += (f"--secret {shell_word(name)}" for name in step.get("secrets", ()))
    start = " ".join([f"fieldtape capture {step.get('capture', 'run')} {words}", *options])
    text = given.decode(errors="replace") if len(given) <= _LONGEST_PASTED else "\0"
    pasted = text if text.replace("\n", "").isprintable() and "\ufffd" not in text else None
    return _ENDINGS.get(step.get("capture", "run"), _run)(start, step, pasted)


def _run(start: str, step: Facts, stdin: str | None) -> str:
    if step.get("capture") == "calls" or (step.get("pty") and not step.get("stdin")):
        pass
    elif stdin:
        escaped = stdin.replace("\\", "\\\\").replace("\n", "\\n")
        start = f"printf %b {typed_word(escaped)} | {start} --stdin -"
    elif stdin is None:
        start += " --stdin FILE"
    line = " ".join([start, "--", *map(typed_word, step.get("argv", ["COMMAND"]))])
    return f"(cd {shell_word(step['cwd'])} && {line})" if step.get("cwd") else line


def _http(start: str, step: Facts, body: str | None) -> str:
    words = [start]
    if (method := step.get("method", "GET")) != ("GET" if body == "" else "POST"):
        words.append(f"-X {shell_word(method)}")
    words += (f"-H {typed_word(line)}" for line in step.get("headers", "").splitlines())
    if body != "":
        flag = "--data-raw" if body and body.startswith("@") else "-d"
        words.append(f"{flag} {typed_word(body or '@FILE')}")
    return " ".join([*words, typed_word(step.get("url", "URL"))])


_ENDINGS: dict[str, Callable[[str, Facts, str | None], str]] = {
    "run": _run,
    "http": _http,
    "model": lambda start, _step, _given: start,
    "inbound": lambda start, _step, _given: start,
}


def step_for(kind: str, request: Facts, via: str | None) -> Facts:
    """A step that would capture a request."""
    if kind == "process":
        return {
            "argv": request.get("argv", ["COMMAND"]),
            "via": via,
            "pty": bool(request.get("terminal")),
            "cwd": None if via else request.get("cwd"),
        }
    lines = (
        line for line in request.get("headers", "").splitlines(keepends=True) if not _ROUTINE.match(line)
    )
    return {**request, "capture": "http", "via": via, "headers": "".join(lines)}


def capture_again(cassette: Cassette, settings: Settings) -> str:
    """What captures this cassette again. An untrusted recipe is never offered for pasting."""
    words = names.command_words(names.settled(cassette.path), settings)
    if cassette.claim and not cassette.claim.fault(clock.now()):
        return f"check it against {printable(cassette.claim.source)}, and give its claim today's date"
    if cassette.format == "vcrpy":
        return "run its test with pytest --fieldtape-vcr --record-mode=rewrite"
    if cassette.trust == "foreign":
        return "record it again, with the tool that made it or with fieldtape capture"
    if tests := [step["pytest"] for step in cassette.recipe if "pytest" in step]:
        if cassette.recipe[-1].get("vcr"):
            return f"pytest {shell_word(tests[-1])} --fieldtape-vcr --record-mode=rewrite"
        if cassette.recipe[0].get("shared"):
            return f"delete it and run {pytest_command(tests[0].partition('::')[0], 'missing')}"
        return pytest_command(tests[0], "record")
    if sites := [step["python"] for step in cassette.recipe if "python" in step]:
        return f"run the capture.record block at {printable(sites[0])}"
    for step in cassette.recipe[-1:] if cassette.is_verified else ():
        if step.get("capture") == "tap":
            return "delete it, and let the service that calls capture.tap run"
        if step.get("capture") == "inbound":
            return command(words, step)
    starts = [0, *accumulate(max(1, step.get("calls", 1)) for step in cassette.recipe)]
    if not cassette.is_verified or not cassette.recipe or starts[-1] != len(cassette.interactions):
        return command(
            words, step_for(next((each.kind for each in cassette.interactions), "process"), {}, None)
        )
    first, *rest = cassette.recipe
    head = {
        "max_age": cassette.max_age is not None and duration(cassette.max_age),
        "note": cassette.note,
        "do_not_repeat": cassette.do_not_repeat,
    }
    calls = (cassette.interactions[start] for start in starts[:-1])
    return " && ".join(
        command(words, step, call.stdin or call.sent, add=bool(number))
        for number, (step, call) in enumerate(zip([{**first, **head}, *rest], calls, strict=True))
    )
