"""Hold `--allow` globs against calls, and suggest one. A star never stands for a second command or a host."""

import glob
import posixpath
import re
from fnmatch import fnmatchcase
from urllib.parse import unquote

from ....cassettes._base.text import shell_line, shell_word
from ....cassettes.kinds import PROCESS
from ....cassettes.kinds.process import command
from ....cassettes.model import Interaction, ProcessRequest
from ....cassettes.model.secret import PLACEHOLDER
from ..recordings import SCRATCH, Identities, shell_text

_SHELL_OPERATOR = re.compile(r"([;&|<>`()\n]|\$(?=[({]))")
_URL = re.compile(r"(?s)(\S++) ++([^:/]*+://[^/?#]*+)(.*)")
_SUB_COMMAND = re.compile(r"[a-z][\w:-]*")
_LONGEST_WORD = 60


def allows(pattern: str, call: Interaction) -> bool:
    """Whether a glob names a call."""
    if PROCESS.owns(call):
        return _allows_command(pattern, call.request)
    title = f"{call.method} {call.url}"
    wanted, asked = _URL.fullmatch(pattern), _URL.fullmatch(title)
    if not wanted or not asked:
        return fnmatchcase(title, pattern)
    path = wanted[3] or ("*" if wanted[2].endswith("*") else "/")
    leaves_its_path = ".." in re.split(r"[/\\]", unquote(asked[3].partition("?")[0]))
    return (
        fnmatchcase(asked[1], wanted[1].upper())
        and fnmatchcase(asked[2].replace("[", "(").replace("]", ")"), _origin(wanted[2]))
        and fnmatchcase(asked[3], path.replace("?", "[?]"))
        and (not leaves_its_path or ".." in unquote(path))
    )


def _origin(written: str) -> str:
    """Return an origin as URLs are stored. The brackets of an IPv6 address are no set of characters."""
    origin = written.lower().replace("[", "(").replace("]", ")")
    return origin.removesuffix(":443" if origin.startswith("https") else ":80")


def _allows_command(pattern: str, request: ProcessRequest) -> bool:
    if line := shell_text(request.argv):
        # Each operator must be spelt out, unless the glob allows the shell itself.
        wanted, asked = (_SHELL_OPERATOR.split(PLACEHOLDER.sub("SECRET", text)) for text in (pattern, line))
        if len(wanted) == len(asked) and wanted[1::2] == asked[1::2] and all(map(fnmatchcase, asked, wanted)):
            return True
        if not pattern.startswith(("sh ", "/bin/sh ")) and pattern.strip("* "):
            return False
    program, *arguments = command(request.argv)
    for name in {program, _short_name(request)}:
        for text in (shell_line([name, *arguments]), " ".join([shell_word(name), *arguments])):
            if fnmatchcase(text, pattern) or fnmatchcase(text, pattern.removesuffix(" *")) or text == pattern:
                return True
    return False


def _short_name(request: ProcessRequest) -> str:
    """Return the program, without its folder if it is an installed one."""
    program = command(request.argv)[0]
    return posixpath.basename(program) if posixpath.isabs(program) and not request.program else program


def suggested(call: Interaction, identities: Identities) -> str:
    """Return a narrow glob for a call: its program, sub-command and first options, or its method and path."""

    def literal(text: str, escape: str = r"[*?[]") -> str:
        marked = re.sub(rf"{SCRATCH}\S*", "\0", PLACEHOLDER.sub("\0", identities.steady(text)))
        return re.sub(escape, r"[\g<0>]", marked).replace("\0", "*")

    if not PROCESS.owns(call):
        origin, slash, path = (call.url or "").replace("://", "\0", 1).partition("/")
        path, query, _ = path.partition("?")
        origin, path = origin.replace("\0", "://"), literal(path, r"[*[]")
        return f"{call.method} {origin}{slash}{path}{'?*' if query else ''}"
    if line := shell_text(call.argv):
        return literal(line) if line.isprintable() else glob.escape(shell_line(call.argv))
    arguments = [identities.steady(argument) for argument in command(call.argv)[1:]]
    words = [glob.escape(shell_word(_short_name(call.request)))]
    has_sub_command = False
    for argument in arguments:
        # Options stay, since one may be all that tells `git config --get` from a change.
        is_a_value = has_sub_command and not argument.startswith("-")
        if is_a_value or len(argument) > _LONGEST_WORD or not argument.isprintable():
            return " ".join([*words, "*"])
        has_sub_command |= words[-1] not in ("-C", "-c", "-m") and bool(_SUB_COMMAND.fullmatch(argument))
        words.append(literal(argument))
    return " ".join(words)
