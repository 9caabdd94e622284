"""Find credentials in command-line arguments."""

import re
from collections.abc import Iterator, Sequence
from posixpath import basename
from typing import NamedTuple

from ..._base.text import to_bytes, to_text
from ..heuristics import is_plain, names_credential, names_secret_variable
from ..span import SecretSpan
from .http import in_headers
from .stdin import in_stdin

_SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "ash", "su")
_SHELL_WORD = re.compile(r"""(?a)(?:[^\s'"\\;&|()<>]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")++|<<<|[;&|(\n]""", re.S)
_HERE_DOCUMENT = re.compile(
    rb"""(?m)(?<!<)<<-? ?["']?(\w+)["']?[^\n]{0,1000}+\n((?:(?!\t*\1$).*\n){1,100}+)"""
)
#: Where a flag that is harmless elsewhere takes a password, by the program's name.
_PASSWORD_FLAGS = {
    "redis-cli": "-a", "valkey-cli": "-a", "zip": "-P", "unzip": "-P", "sqlcmd": "-P", "bcp": "-P",
    "mosquitto_pub": "-P", "mosquitto_sub": "-P", "ipmitool": "-P", "mongo": "-p", "mongosh": "-p",
    "mongodump": "-p", "mongorestore": "-p", "ldapsearch": "-w", "ldapadd": "-w", "ldapmodify": "-w",
    "ssh-keygen": "-N -P", "openssl": "-k", "keytool": "-storepass -keypass -srcstorepass -deststorepass",
}  # fmt: skip
# OpenSSL's flags say where a password comes from, and only `pass:` gives the password itself.
_OPENSSL_FLAG = re.compile(r"-pass(?:in|out|word)?")
_OTHER_SOURCE = re.compile(r"stdin|(?:env|file|fd):.+")
_USER_FLAG = re.compile(r"(?:-u|--user=?|--proxy-user=?|--auth=?)(?=[\w.@-]*:|\Z)")
_USER = re.compile(r"([\w.@-]*):(?!//|\d+\Z|\1\Z)")


class _Word(NamedTuple):
    """A word of a shell line without its quotes, and the byte at which that starts."""

    start: int
    text: str


def in_arguments(argv: Sequence[str]) -> Iterator[tuple[int, SecretSpan]]:
    """Yield (argument index, span) for each credential in a command, including inside `sh -c` scripts."""
    login_index = argv.index("login") if "login" in argv else len(argv)
    shell_index = next((index for index, word in enumerate(argv) if basename(word) in _SHELLS), len(argv))
    for index, argument in enumerate(argv):
        is_script = index > shell_index + 1 and re.fullmatch(r"-[a-z]*c[a-z]*", argv[index - 1])
        if is_script or (index > 1 and " " in argument and basename(argv[0]) == "ssh"):
            yield from ((index, span) for span in _in_shell_line(argument))
        elif index and argv[index - 1] in ("-H", "--header"):
            spans = in_headers(to_bytes(argument)) if "$" not in argument else ()
            yield from ((index, span) for span in spans)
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
    if _OPENSSL_FLAG.fullmatch(previous) and argument.startswith("pass:"):
        return "password", len("pass:")
    if value == "-" or (_OPENSSL_FLAG.fullmatch(previous) and _OTHER_SOURCE.fullmatch(argument)):
        return None
    if index > 1 and argv[index - 2] == "set" and names_credential(previous):  # aws configure, npm config
        return (re.split(r"[:.]", previous)[-1], 0) if not argument.startswith("-") else None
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
    if program.startswith(("mysql", "mariadb", "7z")) and argument.startswith("-p"):
        return "password", len("-p")
    logs_in = previous == "-p" and (after_login or basename(argv[max(0, index - 2)]) == "sshpass")
    return ("password", 0) if logs_in or previous in _PASSWORD_FLAGS.get(program, "").split() else None


def _holds_credential(name: str, value: str) -> bool:
    if name.startswith("-") and names_credential(name):
        return True
    is_secret_variable = name.isupper() and name.isidentifier() and names_secret_variable(name)
    return (is_secret_variable or name in ("--pass", "--pwd")) and not is_plain(to_bytes(value))


def _in_shell_line(line: str) -> Iterator[SecretSpan]:
    data = to_bytes(line)
    text = data.decode("latin-1")  # One character to a byte, so that positions agree.
    commands: list[list[_Word]] = [[]]
    piped: set[int] = set()
    for match in _SHELL_WORD.finditer(text):
        if match[0] in ";&|(\n":
            if match[0] == "|":
                piped.add(len(commands))
            commands.append([])
        else:
            quotes = int(len(match[0]) > 1 and match[0][0] in "'\"" and match[0][0] == match[0][-1])
            start, end = match.start() + quotes, match.end() - quotes
            commands[-1].append(_Word(start, to_text(data[start:end])))
    spans: list[SecretSpan] = []
    for number, words in enumerate(commands):
        argv = [word.text for word in words]
        spans += (span.moved(words[index].start) for index, span in in_arguments(argv))
        for word in _given_on_stdin(words, commands[number - 1] if number in piped else []):
            # To echo and printf, `\n` is a line break.
            spans += (
                span.moved(word.start)
                for span in in_stdin(argv, to_bytes(word.text).replace(b"\\n", b"\r\n"))
            )
    for document in _HERE_DOCUMENT.finditer(data):
        command = data[max(0, document.start() - 1000) : document.start(2) - 1].rpartition(b"\n")[2]
        spans += (span.moved(document.start(2)) for span in in_stdin([to_text(command)], document[2]))
    for span in spans:
        value = data[span.start : span.end]
        if len(value) > 2 and value[0] == value[-1] and value[0] in b"'\"":
            span, value = span._replace(start=span.start + 1, end=span.end - 1), value[1:-1]
        if not value.startswith(b"$") or data[span.start - 1 : span.start] == b"'":
            yield span


def _given_on_stdin(command: list[_Word], piped_from: list[_Word]) -> list[_Word]:
    """Return the words that a command gets as its input: a here-string, or what echo or printf writes."""
    texts = [word.text for word in command]
    if "<<<" in texts:
        return command[texts.index("<<<") + 1 :][:1]
    if not piped_from or basename(piped_from[0].text) not in ("echo", "printf", "yes"):
        return []
    return [word for word in piped_from[1:] if not re.fullmatch(r"-[neE]+|(?:%[sb]|\\n|:)+", word.text)]
