"""Decide what a judging test may do outside its tapes.

Nobody has agreed to those calls, so only a test's own scaffolding runs: local tools, the project's code, and
servers on this machine. What a cassette records is the real thing, wherever it is.
"""

import json
import os
import re
import shlex
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import dropwhile, groupby
from pathlib import Path

from ....capture.tape.active import matches_any_pattern
from ....cassettes._base.runtime import pytest_session
from ....cassettes.kinds.process import command
from ....cassettes.model import Cassette
from ....cassettes.protocols.http.matching import split_url
from ....cassettes.settings import Settings

_REFUSED = "outside any tape, and tests that judge a new answer run offline"

_LOCAL_TOOLS = """
    [ awk base64 basename cat cd chmod cmp cp cut date diff dirname echo exit false grep gzip head hostname id
    jq ln ls mkdir mkfifo mktemp mv printf pwd rm rmdir sed seq sleep sort tail tar tee test touch tr true
    uname uniq unzip wc which whoami zip
""".split()  # noqa: SIM905
_REMOTE_GIT = {"push", "pull", "fetch", "clone", "ls-remote", "submodule", "lfs", "svn", "send-email"}
_INTERPRETER = re.compile(r"python[\d.]*t?|pypy[\d.]*|node")
_SHELLS = ("sh", "bash", "dash", "zsh")
_THIS_MACHINE = re.compile(
    r"^\[?(|/.*|(.*\.)?localhost|(::ffff:)?127\.[\d.]+|::1?|0\.0\.0\.0)\]?(?=(:\d+)?$)"
)


def note_recorded(cassettes: Iterable[Cassette], settings: Settings, folder: Path) -> None:
    """Tell the processes of the trial in `folder` what is the real thing, and what `passthrough` allows."""
    calls = [call for cassette in cassettes for call in cassette.interactions if call.kind != "inbound"]
    real = {_script_of(command(call.argv)) for call in calls if call.argv}
    real |= {_server_name(split_url(call.url)[1]) for call in calls if call.url}
    (folder / "untaped.json").write_text(json.dumps({"real": [*real], "passthrough": settings.passthrough}))


@cache
def rules() -> dict[str, list[str]]:
    """Return what `note_recorded` wrote. Call this early, since a test may clear the environment."""
    return json.loads(Path(os.environ[pytest_session.TRIAL_VARIABLE]).with_name("untaped.json").read_bytes())


def refusal_of_server(server: str) -> str | None:
    """Return why a host, with its port if that is known, must not be reached, if it must not."""
    if _THIS_MACHINE.match(server) and _server_name(server) not in rules()["real"]:
        return None
    return f"{server} was not reached: the call is {_REFUSED}. Put it on a tape"


def refusal_of_command(argv: Sequence[str], cwd: str) -> str | None:
    """Return why a command must not run, if it must not."""
    for words in _commands(argv):
        name = os.path.basename(words[0])
        if not matches_any_pattern(rules()["passthrough"], (name, words[0])) and not _is_local(words, cwd):
            return f"{name} was not run: it is {_REFUSED}. Put it on a tape, or in the passthrough setting"
    return None


def refusal_in(output: str) -> str:
    """Return the first line of a test's output that tells of a refusal, or ""."""
    return next((line.strip() for line in output.splitlines() if _REFUSED in line), "")


def _server_name(server: str) -> str:
    return _THIS_MACHINE.sub("localhost", server, 1)


def _script_of(argv: Sequence[str]) -> str:
    """Return a program's name, or what an interpreter runs: its script, its module or its code."""
    name = os.path.basename(argv[0])
    if name in _SHELLS or _INTERPRETER.fullmatch(name):
        return os.path.basename(next((word for word in argv[1:] if not word.startswith("-")), name))
    return name


def _commands(argv: Sequence[str]) -> Iterator[Sequence[str]]:
    """Yield each command of a plain shell line, or else the command itself."""
    is_line = len(argv) > 2 and os.path.basename(argv[0]) in _SHELLS and argv[1] == "-c"
    if is_line and not re.search(r"`|[$<>]\(|#", argv[2]):
        lexer = shlex.shlex(argv[2].replace("\n", " ; "), posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        with suppress(ValueError):
            for is_break, words in groupby(list(lexer), lambda word: bool(re.fullmatch("[;&|()]+", word))):
                if not is_break and (rest := [*dropwhile(re.compile(r"\w+=").match, words)]):
                    yield from _commands(rest)
            return
    yield argv


def _is_local(argv: Sequence[str], cwd: str) -> bool:
    name = os.path.basename(argv[0])
    if name == "git":
        return _REMOTE_GIT.isdisjoint(argv)
    if name in _LOCAL_TOOLS:
        return True
    if _script_of(argv) in rules()["real"]:
        return False
    file = argv[1] if name in _SHELLS and argv[1:] else shutil.which(argv[0]) or argv[0]
    return bool(_INTERPRETER.fullmatch(name)) or _opens_tapes(Path(cwd, file))


def _opens_tapes(script: Path) -> bool:
    with suppress(OSError, ValueError):
        if script.is_file() and script.stat().st_size < 2**20:
            return bool(re.search(rb"(?<![/\w-])fieldtape\b", script.read_bytes()))
    return False
