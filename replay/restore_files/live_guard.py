"""Keep real commands out of a scratch folder in which a replay left something that they must not meet.

That is a file which a command may run unasked, such as a git hook, or one that is there only by its name.
Otherwise a cassette could have its own text run by an innocent `git commit` that passes through.
"""

import os
import re
from collections import defaultdict
from contextlib import suppress
from typing import Any

from ...capture.file_watch.scratch import Scratch
from ...capture.tape import stack
from ...cassettes._base.runtime import audit_events
from ...cassettes._base.text import printable
from ...cassettes.errors import Miss

_RUNNABLE = re.compile(
    r"/\.(?!git(?:/|(?:ignore|keep|attributes|modules)\Z))"  # Hidden files configure programs.
    r"|/hooks/|/(?:commondir|alternates|git-rebase-todo|config|config\.worktree)\Z"
    r"|(?i:/(?:GNUmakefile|\w+file|package\.json|\.git)"
    r"|\.(?:py[cw]?|pth|so|dylib|(?:ba|z)?sh|[cm]?[jt]s|rb|p[lm]|php|lua|mk|c?make|gradle|toml|ini|cfg|conf))\Z"
)
# A git configuration of only these lines runs nothing, and points at no other work tree.
_PLAIN_CONFIG = re.compile(
    rb'(?i)(?:\[(?:core|user|init|remote|branch|commit|submodule|extensions)(?: "[^"\\\n]*")?\]\n'
    rb"|\t(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks"
    rb"|autocrlf|name|email|defaultbranch|url|fetch|remote|merge|active|objectformat|gpgsign(?= = false\n))"
    rb" = [^\\\r\n]*\n)*+"
)
_SPAWNS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn")

# For each scratch folder, the paths to keep commands from, with the reason.
_unfit: dict[str, dict[str, str]] = defaultdict(dict)
_scratch: list[Scratch] = []


def may_be_run(inside: str, mode: str | None, content: bytes | None) -> bool:
    """Whether programs commonly run or obey such a file. `inside` is its path in the scratch folder."""
    if inside.endswith(".git/config") and content is not None and _PLAIN_CONFIG.fullmatch(content):
        return False
    return bool(_RUNNABLE.search(f"/{inside}")) or not set(mode or "").isdisjoint("1357")


def keep_commands_from(scratch: Scratch, root: str, path: str, reason: str) -> None:
    """Refuse each real command that names `root`, for as long as `path` is there."""
    audit_events.listen(_SPAWNS, _check)
    _unfit[root][path], _scratch[:] = reason, [scratch]


def allow(root: str, path: str) -> None:
    """Undo `keep_commands_from`, for a path that is written anew."""
    if root in _unfit:
        _unfit[root].pop(path, None)


def miss(message: str) -> Miss:
    """Make an error that fails the running test even if its code catches it."""
    return tape.miss(message) if (tape := stack.current()) else Miss(printable(message, keep="\n"))


def _check(event: str, arguments: tuple[Any, ...]) -> None:
    __tracebackhide__ = True
    argv: Any = arguments[event != "os.system"]
    words: list[Any] = [argv] if isinstance(argv, str | bytes | os.PathLike) else list(argv)
    if words[-1:] == ["fieldtape-stand-in"]:
        return
    folder = arguments[2] if event == "subprocess.Popen" else None
    variables: Any = arguments[-1] if event != "os.system" else None
    words += [arguments[0], *(os.environ if variables is None else variables).values()]
    with suppress(OSError):
        words.append(os.path.realpath(folder or "."))
    text = "\0".join(os.fsdecode(word) for word in words if isinstance(word, str | bytes | os.PathLike))  # pyright: ignore[reportUnknownArgumentType]
    for root in _scratch[0].named_in(text):
        for path, reason in list(_unfit.get(root, {}).items()):
            if os.path.lexists(path):
                raise miss(
                    f"A real command was not run, because a replay wrote {path}, and {reason}.\n"
                    "If you trust the cassette, name that folder in watch=. Or record the whole test again, "
                    "with this command in it: --fieldtape=record"
                )
