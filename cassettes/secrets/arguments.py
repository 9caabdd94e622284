"""Find credentials in command-line arguments."""

import re
from collections.abc import Iterator, Sequence
from posixpath import basename

from .._base.text import to_bytes
from .heuristics import is_plain, names_credential, names_secret_variable
from .span import SecretSpan

_SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "ash")
_SHELL_WORD = re.compile(r"""(?:[^\s'"\\;&|()<>]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")++|[;&|(\n]""", re.S)
_USER_FLAG = re.compile(r"(?:-u|--user=?|--proxy-user=?|--auth=?)(?=[\w.@-]*:|\Z)")
_USER = re.compile(r"([\w.@-]*):(?!//|\d+\Z|\1\Z)")


def in_arguments(argv: Sequence[str]) -> Iterator[tuple[int, SecretSpan]]:
    """Yield (argument index, span) for each credential in a command, including inside `sh -c` scripts."""
    login_index = argv.index("login") if "login" in argv else len(argv)
    for index, argument in enumerate(argv):
        if index >= 2 and argv[index - 1] in ("-c", "-lc", "-ec") and basename(argv[index - 2]) in _SHELLS:
            yield from ((index, span) for span in _in_shell_line(argument))
        elif credential := _find_credential(argv, index, index > login_index):
            name, position = credential
            start, end = len(to_bytes(argument[:position])), len(to_bytes(argument))
            if start < end:
                yield index, SecretSpan(start, end, name.lstrip("-"))


def _find_credential(argv: Sequence[str], index: int, after_login: bool) -> tuple[str, int] | None:
    """If `argv[index]` ends with a credential, return the credential's name and start position."""
    argument, program = argv[index], basename(argv[0])
    previous = argv[index - 1] if index else ""
    flag, equals, value = argument.partition("=")
    if equals and _holds_credential(flag, value):
        return flag, len(flag) + 1
    if not argument.startswith("-") and "=" not in previous and _holds_credential(previous, argument):
        return previous, 0
    user_flag = _USER_FLAG.match(argument)
    user = _USER.match(argument, user_flag.end() if user_flag else 0)
    if user and (user_flag or _USER_FLAG.fullmatch(previous)):
        # The value after the colon may be a group, as in `docker run -u app:staff`.
        is_password = program == "curl" or not is_plain(to_bytes(argument[user.end() :]))
        return ("password", user.end()) if is_password else None
    if program.startswith(("mysql", "mariadb")) and argument.startswith("-p"):
        return "password", len("-p")
    logs_in = previous == "-p" and (after_login or basename(argv[max(0, index - 2)]) == "sshpass")
    return ("password", 0) if logs_in or (previous, program) == ("-a", "redis-cli") else None


def _holds_credential(name: str, value: str) -> bool:
    if name.startswith("-") and names_credential(name):
        return True
    is_secret_variable = name.isupper() and name.isidentifier() and names_secret_variable(name)
    return (is_secret_variable or name in ("--pass", "--pwd")) and not is_plain(to_bytes(value))


def _in_shell_line(line: str) -> Iterator[SecretSpan]:
    commands: list[list[re.Match[str]]] = [[]]
    for word in _SHELL_WORD.finditer(line):
        if word[0] in ";&|(\n":
            commands.append([])
        else:
            commands[-1].append(word)
    char_offset = byte_offset = 0  # Both advance together, so that the line is encoded only once.
    for words in commands:
        quoted = [word[0][0] in "'\"" and word[0][0] == word[0][-1] for word in words]
        argv = [word[0][1:-1] if quoted[index] else word[0] for index, word in enumerate(words)]
        for index, span in in_arguments(argv):
            value = to_bytes(argv[index])[span.start : span.end]
            if len(value) > 2 and value[0] == value[-1] and value[0] in b"'\"":
                span, value = span._replace(start=span.start + 1, end=span.end - 1), value[1:-1]
            if not value.startswith(b"$"):
                word_start = words[index].start()
                byte_offset += len(to_bytes(line[char_offset:word_start]))
                char_offset = word_start
                yield span.moved(byte_offset + 1 if quoted[index] else byte_offset)
