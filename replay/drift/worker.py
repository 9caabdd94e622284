"""A process that runs one cassette's `capture` steps again, into another file.

A process of its own gives each recipe its folder and its signals, and lets a time-out end all that it
started.
"""

import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ...capture.commands.calls import Calls, capture_calls
from ...capture.commands.common import OneOff
from ...capture.commands.golden_set import capture_cases
from ...capture.commands.http import capture_request
from ...capture.commands.model import APIS, Prompt, capture_prompt
from ...capture.commands.run import Command, capture_command
from ...capture.kinds.http.sending import Request
from ...cassettes._base.text import to_bytes, to_text
from ...cassettes.errors import FieldtapeError
from ...cassettes.model import Facts
from ...cassettes.protocols.http.headers import Headers
from ...cassettes.redaction.placeholders import SECRET_TEXT, map_text
from ...cassettes.settings import load_settings
from ...cassettes.store import reading
from . import plan


def _unheard(*_: object) -> None:
    pass


def _run(capture: OneOff, step: Facts, given: bytes) -> object:
    stdin = given if step.get("stdin") or step.get("pty") else None
    command = Command(
        step["argv"], stdin, step.get("version_args"), step.get("pty", False), step.get("watch", ())
    )
    return capture_command(capture, command, _unheard)


def _http(capture: OneOff, step: Facts, given: bytes) -> object:
    method, headers = step.get("method", "GET"), Headers.parse(step.get("headers", ""))
    body = given if given or method in ("POST", "PUT", "PATCH") else None
    request = Request(
        method,
        step["url"],
        headers.without("content-length"),
        body,
        step.get("insecure", False),
        step.get("cacert"),
    )
    return capture_request(capture, request, follow=step.get("location", False), show=_unheard)


def _model(capture: OneOff, step: Facts, _given: bytes) -> object:
    options: dict[str, Any] = {key: step.get(key) for key in Prompt.__dataclass_fields__}
    options |= {"base_url": step.get("base_url") or APIS[step["api"]].base_url}
    options["max_tokens"] = int(step.get("max_tokens", 0)) or None
    if "cases" in step:
        return capture_cases(capture, Prompt(**options), step["cases"], _unheard)
    return capture_prompt(capture, Prompt(**options))


def _calls(capture: OneOff, step: Facts, _given: bytes) -> object:
    upstream = {name: url for name, _, url in (each.partition("=") for each in step.get("upstream", ()))}
    lists = (tuple(step.get(key, ())) for key in ("watch", "passthrough"))
    calls = Calls(step["argv"], tuple(step.get("command", ())), upstream, step.get("proxy", False), *lists)
    saved, status = capture_calls(capture, calls)
    if status and status != step.get("exit_code"):
        print(f"\0{step['argv'][0]} ended with exit {status}", file=sys.stderr)
        raise SystemExit(1)
    return saved


_STEPS: dict[str, Callable[[OneOff, Facts, bytes], object]] = {
    "run": _run,
    "http": _http,
    "model": _model,
    "calls": _calls,
}


def main(path: Path, seal: str, into: Path) -> None:
    """Run the recipe of the cassette at `path`, if it is still the one that the user agreed to."""
    settings = load_settings()
    cassette = reading.sealed(reading.read(path, settings), settings)
    if cassette.seal != seal:
        raise FieldtapeError("It changed after its recipe was listed.")
    agreed = plan.of(cassette, settings, is_named=True).secrets
    for step, calls in plan.steps_of(cassette):
        used: dict[str, str] = {}

        def filled(text: str, spell: Callable[[str], str] = str, used: dict[str, str] = used) -> str:
            return SECRET_TEXT.sub(
                lambda found: spell(used.setdefault(found[1], os.environ[plan.variable_for(found[1])])), text
            )

        url = {"url": filled(step["url"], lambda value: quote(value, safe=":"))} if "url" in step else {}
        given, step = (
            to_bytes(filled(to_text(plan.input_of(step, calls)))),
            map_text(dict(step), filled) | url,
        )
        os.chdir(settings.root / step.get("cwd", ""))
        timeout = float(step.get("timeout", 0)) or None
        capture = OneOff(
            into,
            settings,
            via=step.get("via"),
            timeout=timeout,
            secrets=step.get("secrets", ()),
            add=True,
            head={},
            takes=int(step.get("takes", 1)),
        )
        for name, value in used.items():
            capture.redactor.learn(name, to_bytes(value), anywhere=True)
        keys = (
            {name for api in APIS.values() for name in api.keys} - agreed.keys()
            if step["capture"] == "model"
            else ()
        )
        withheld = {name: os.environ.pop(name) for name in keys if name in os.environ}
        _STEPS[step["capture"]](capture, step, given)
        os.environ.update(withheld)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
    except (FieldtapeError, OSError, KeyError, ValueError) as error:
        print(
            f"\0{error}" if isinstance(error, FieldtapeError) else f"\0Its recipe cannot be run: {error}",
            file=sys.stderr,
        )
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
