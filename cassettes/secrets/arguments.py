"""Credentials on a command line, which flags give away."""

import re
from collections.abc import Iterator, Sequence

from .._base.text import to_bytes
from .found import SecretSpan
from .judging import is_plain, names_credential, names_secret_variable

_SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "ash")
_SHELL_WORD = re.compile(r"""(?:[^\s'"\\;&|()<>]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")++|[;&|(\n]""", re.S)
_USER_FLAG = re.compile(r"(?:-u|--user=?|--proxy-user=?|--auth=?)(?=[\w.@-]*:|\Z)")
_USER = re.compile(r"([\w.@-]*):(?!//|\d+\Z|\1\Z)")


def in_arguments(argv: Sequence[str]) -> Iterator[tuple[int, SecretSpan]]:
    """The credentials in a command, and in a line that it gives a shell, each with its argument's index."""
    login = argv.index("login") if "login" in argv else len(argv)
    for index, argument in enumerate(argv):
        if index >= 2 and argv[index - 1] in ("-c", "-lc", "-ec") and _name(argv[index - 2]) in _SHELLS:
            yield from ((index, found) for found in _in_shell_line(argument))
        elif (place := _credential(argv, index, index > login)) and place[1] < len(argument):
            name, start = place
            yield (
                index,
                SecretSpan(len(to_bytes(argument[:start])), len(to_bytes(argument)), name.lstrip("-")),
            )


def _name(program: str) -> str:
    return program.rpartition("/")[2]


def _credential(argv: Sequence[str], index: int, after_login: bool) -> tuple[str, int] | None:
    """The name of the credential that an argument ends in, and where in the argument it starts."""
    argument, before, program = argv[index], argv[index - 1] if index else "", _name(argv[0])
    flag, equals, value = argument.partition("=")
    if equals and _carries(flag, value):
        return flag, len(flag) + 1
    if not argument.startswith("-") and "=" not in before and _carries(before, argument):
        return before, 0
    joined = _USER_FLAG.match(argument)
    user = _USER.match(argument, joined.end() if joined else 0)
    if user and (joined or _USER_FLAG.fullmatch(before)):  # `docker run -u app:staff` has no password
        return (
            ("password", user.end())
            if program == "curl" or not is_plain(to_bytes(argument[user.end() :]))
            else None
        )
    if program.startswith(("mysql", "mariadb")) and argument.startswith("-p"):
        return "password", 2
    logs_in = before == "-p" and (after_login or _name(argv[max(0, index - 2)]) == "sshpass")
    return ("password", 0) if logs_in or (before, program) == ("-a", "redis-cli") else None


def _carries(name: str, value: str) -> bool:
    if name.startswith("-") and names_credential(name):
        return True
    doubtful = name in ("--pass", "--pwd") or (
        name.isupper() and name.isidentifier() and names_secret_variable(name)
    )
    return doubtful and not is_plain(to_bytes(value))


def _in_shell_line(line: str) -> Iterator[SecretSpan]:
    commands: list[list[re.Match[str]]] = [[]]
    for word in _SHELL_WORD.finditer(line):
        if word[0] in ";&|(\n":
            commands.append([])
        else:
            commands[-1].append(word)
    letters = offset = 0  # one place in the line, counted in characters and in bytes
    for words in commands:
        quoted = [word[0][0] in "'\"" and word[0][0] == word[0][-1] for word in words]
        argv = [word[0][1:-1] if inside else word[0] for word, inside in zip(words, quoted, strict=True)]
        for index, found in in_arguments(argv):
            value = to_bytes(argv[index])[found.start : found.end]
            if len(value) > 2 and value[0] == value[-1] and value[0] in b"'\"":
                found, value = found._replace(start=found.start + 1, end=found.end - 1), value[1:-1]
            if not value.startswith(b"$"):
                offset += len(to_bytes(line[letters : (letters := words[index].start())]))
                yield found.moved(offset + quoted[index])
