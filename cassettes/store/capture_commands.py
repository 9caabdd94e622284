"""Turn a cassette's recipe into the commands that a user runs to capture it again."""

import re
from itertools import accumulate

from .._base import clock
from .._base.quantities import duration
from .._base.text import printable, shell_word
from ..format import records
from ..kinds.process_details import COPIED, INSTALLED, is_list
from ..model import Cassette, HttpRequest, Metadata, ProcessRequest, Request, Step
from ..model.secret import PLACEHOLDER
from ..settings import Settings
from . import names

_OPTIONS = (
    *("via", "timeout", "version_args", "max_age", "note", "do_not_repeat", "location", "insecure", "cacert"),
    *("api", "base_url", "model", "system", "prompt", "max_tokens", "stream", "pty", "proxy"),
    *("port", "host", "forward", "lines", "count", "distinct", "no_mask", "takes", "cases"),
)
_REPEATED_OPTIONS = ("env", "watch", "command", "upstream", "passthrough")
_MAX_INLINE_INPUT = 1000
# Headers that any client adds by itself.
_AUTOMATIC_HEADER = re.compile(
    r"(?i)(?:host|content-(?:length|encoding)|transfer-encoding|connection|user-agent|accept-encoding|x-stainless-.*?):"
    r"|accept: \*/\*"
)


def _quote(word: str) -> str:
    """Quote a word for a shell, with a variable in place of each secret's placeholder."""
    parts = [part for index, part in enumerate(PLACEHOLDER.split(word)) if index % 3 != 2]  # no encodings
    quoted = [_variable(part) if index % 2 else shell_word(part) for index, part in enumerate(parts) if part]
    return "".join(quoted) or "''"


def _variable(name: str) -> str:
    return f'"${re.sub(r"[^A-Z0-9]", "_", name.upper())}"'


def pytest_command(test: str, mode: str, *, all_tests: bool = False) -> str:
    """Build the command that runs one test in a recording mode. An unmarked test needs `all_tests`."""
    return f"pytest {shell_word(test)} {pytest_options(mode, all_tests=all_tests)}"


def pytest_options(mode: str, *, all_tests: bool) -> str:
    """Build the options of a recording run."""
    return f"--fieldtape-all --fieldtape={mode}" if all_tests else f"--fieldtape={mode}"


def command(
    words: str, step: Step, given: bytes = b"", *, add: bool = False, metadata: Metadata | None = None
) -> str:
    """Build the `fieldtape capture` command for a step. `words` name the cassette; `given` is the input."""
    options = ["--add"] if add else []
    values = records.to_data(step) | records.to_data(metadata or Metadata())
    for key in _OPTIONS:
        if value := values.get(key):
            options.append(f"--{key.replace('_', '-')}" + ("" if value is True else f" {_quote(value)}"))
    if step.cwd_given:
        options.append(f"--cwd {_quote(step.cwd or '.')}")
    options += (f"--{key} {_quote(item)}" for key in _REPEATED_OPTIONS for item in values.get(key, ()))
    options += (f"--secret {shell_word(name)}" for name in step.secrets)
    subcommand = step.capture or "run"
    start = " ".join([f"fieldtape capture {subcommand} {words}", *options])
    if subcommand in ("model", "inbound"):
        return start
    finish = _finish_http if subcommand == "http" else _finish_run
    return finish(start, step, _inline_input(given))


def _inline_input(data: bytes) -> str | None:
    """Return input as text for a command line, or None if it is too long or not printable."""
    if len(data) > _MAX_INLINE_INPUT:
        return None
    text = data.decode(errors="replace")
    return text if text.replace("\n", "").isprintable() and "\ufffd" not in text else None


def _finish_run(start: str, step: Step, stdin: str | None) -> str:
    takes_input = step.capture != "calls" and (step.stdin or not step.pty)
    if takes_input and stdin:
        escaped = stdin.replace("\\", "\\\\").replace("\n", "\\n")
        start = f"printf %b {_quote(escaped)} | {start} --stdin -"
    elif takes_input and stdin is None:
        start += " --stdin FILE"
    line = " ".join([start, "--", *map(_quote, step.argv or ["COMMAND"])])
    return f"(cd {shell_word(step.cwd)} && {line})" if step.cwd and not step.cwd_given else line


def _finish_http(start: str, step: Step, body: str | None) -> str:
    words = [start]
    method = step.method or "GET"
    has_body = body != "" or step.body == "empty"
    if step.keeps_method or method != ("POST" if has_body else "GET"):
        words.append(f"-X {shell_word(method)}")
    for line in filter(None, (step.headers or "").split("\n")):
        name, _, value = line.partition(":")
        words.append(f"-H {_quote(line if value.strip() else f'{name};')}")  # `Name:` would drop it.
    words += (f"-H {_quote(f'{name}:')}" for name in step.omitted_headers)
    if body is None:
        words.append("--data-binary @FILE")
    elif has_body:
        words.append(f"{'--data-raw' if body.startswith('@') else '-d'} {_quote(body)}")
    return " ".join([*words, _quote(step.url or "URL")])


def _as_typed(entry: str, request: ProcessRequest) -> str:
    """Return a variable for `--env`. What the machine supplied is left for the shell to fill in."""
    name, _, value = entry.partition("=")
    inherited = f"<secret:{name}>"  # `_quote` turns this into "$NAME".
    if value == COPIED:
        return f"{name}={inherited}"
    if value.startswith(INSTALLED):
        return f"{name}={request.environment.get(name, value)}"
    if is_list(name) and request.inherited_environment.get(name):
        return f"{entry}:{inherited}"
    return entry


def step_for(request: Request, via: str | None) -> Step:
    """Return the step that would capture a command or an HTTP request."""
    if isinstance(request, ProcessRequest):
        cwd = None if via else request.cwd
        env = tuple(_as_typed(entry, request) for entry in request.env if "=" in entry)
        return Step(
            argv=request.argv, via=via, pty=bool(request.terminal), cwd=cwd, cwd_given=bool(cwd), env=env
        )
    assert isinstance(request, HttpRequest)
    lines = (request.headers or "").splitlines(keepends=True)
    chosen = [line for line in lines if not _AUTOMATIC_HEADER.match(line)]
    return Step(capture="http", method=request.method, url=request.url, headers="".join(chosen), via=via)


def capture_again(cassette: Cassette, settings: Settings) -> str:
    """Say how to capture a cassette again. Commands from an untrusted recipe are never offered."""
    words = names.command_words(names.without_pending(cassette.path), settings)
    if cassette.claim and not cassette.claim.fault(clock.now()):
        return f"check it against {printable(cassette.claim.source)}, and give its claim today's date"
    if cassette.format == "vcrpy":
        return "run its test with pytest --fieldtape-vcr --record-mode=rewrite"
    if cassette.trust == "foreign":
        return "record it again, with the tool that made it or with fieldtape capture"
    if tests := [step.pytest for step in cassette.recipe if step.pytest]:
        options = pytest_options("record", all_tests=any(step.all_tests for step in cassette.recipe))
        if cassette.recipe[-1].vcr:
            return f"pytest {shell_word(tests[-1])} --fieldtape-vcr --record-mode=rewrite"
        if cassette.recipe[0].block:
            files = dict.fromkeys(shell_word(test.partition("::")[0]) for test in tests)
            return f"pytest {' '.join(files)} --fieldtape=record"
        if cassette.recipe[0].fixture:
            needing = (test for step in cassette.recipe for test in step.tests)
            if files := dict.fromkeys(shell_word(test.partition("::")[0]) for test in needing):
                return f"pytest {' '.join(files)} {options}"
        if cassette.recipe[0].shared:
            return f"delete it and run {pytest_command(tests[0].partition('::')[0], 'missing')}"
        return f"pytest {shell_word(tests[0])} {options}"
    if cassette.is_verified and (reruns := [step.rerun for step in cassette.recipe if step.rerun]):
        return f"FIELDTAPE=record {printable(reruns[0])}"
    if files := [step.node for step in cassette.recipe if step.node]:
        return f"run the tests in {printable(files[0])} with FIELDTAPE=record"
    if sites := [step.python for step in cassette.recipe if step.python]:
        return f"run the capture.record block at {printable(sites[0])}"
    if cassette.is_verified and cassette.recipe:
        if cassette.recipe[-1].scratch:
            return f"fieldtape refresh {words}"
        if cassette.recipe[-1].capture == "tap":
            return "delete it, and let the service that calls capture.tap run"
        if cassette.recipe[-1].capture == "inbound":
            return command(words, cassette.recipe[-1])
    starts = [0, *accumulate(max(1, step.calls or 1) for step in cassette.recipe)]
    if not cassette.is_verified or not cassette.recipe or starts[-1] != len(cassette.interactions):
        is_process = all(call.kind == "process" for call in cassette.interactions[:1])
        return command(words, Step(capture="run" if is_process else "http"))
    metadata = Metadata(
        max_age=None if cassette.max_age is None else duration(cassette.max_age),
        note=cassette.note,
        do_not_repeat=cassette.do_not_repeat,
    )
    commands: list[str] = []
    for step, start in zip(cassette.recipe, starts, strict=False):
        call = cassette.interactions[start]
        commands.append(command(words, step, call.stdin or call.sent, add=bool(commands), metadata=metadata))
        metadata = None  # Only the first command sets it.
    return " && ".join(commands)
