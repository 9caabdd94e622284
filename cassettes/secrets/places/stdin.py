"""Find the password that a command's arguments say it reads from stdin."""

import re
from collections.abc import Iterator, Sequence

from ..span import SecretSpan, compiled

_WORD = r"(?:pass(?:word|wd|phrase)?|pwd?|token|secret|(?:api|access|license)-?key)"
_STDIN = r"(?:-|/dev/stdin|/dev/fd/0)"
_FIRST_LINE = rb"\A([^\r\n]+)"
# A password and its confirmation are a line each. Anything longer, such as a key file, is one secret.
_ALL = rb"(?s)(\S[^\r\n]*+(?=(?:\s++[^\r\n]*+){0,3}+\Z)|\S(?:.*\S)?)"
# What the command's words look like, with a space around each, and what of stdin is then secret.
_READERS = (
    (r"[ /]ch[g]?passwd ", rb"(?m)^[^:\n]*:([^\r\n]+)"),
    (r"[ /]git[ -](?:\S+ ){0,6}?credential", rb"(?m)^(?:password|credential|oauth_refresh_token)=([^\r\n]+)"),
    (r"[ /]sudo (?:-\S+ (?:[^-\s]\S* )?){0,6}?(?:-[A-Za-z]*S[A-Za-z]*|--stdin) ", _FIRST_LINE),
    (rf" --(?:\w+-){{0,3}}{_WORD}-fd[= ]0 |[ /]sshpass -d ?0 ", _FIRST_LINE),
    (r" -pass(?:in|out|word)? (?:stdin|fd:0) ", _FIRST_LINE),
    (rf" --?(?:\w+-){{0,3}}(?:{_WORD}|key)(?:-from)?-stdin | --stdin-?{_WORD} | --with-{_WORD} ", _ALL),
    (rf" --?(?:\w+-){{0,3}}(?:{_WORD}(?:-?file)?|key-file)[= ]{_STDIN} | {_WORD}=- ", _ALL),
    (r"(?: |bin/)(?:passwd|smbpasswd|mkpasswd|kinit) |[ /]htpasswd (?:\S+ ){0,4}?-\w*i", _ALL),
    (r"[ /]cryptsetup (?:\S+ ){0,6}?(?:luks[A-Z]\w+|open) ", _ALL),
    (r"[ /](?:secret-tool store|keyring set|(?:go)?pass insert|(?:vault|bao) login) ", _ALL),
    (r"[ /](?:gh|docker|podman|wrangler|gcloud) secrets? (?:set|put|create|versions add) ", _ALL),
)  # fmt: skip


def in_stdin(argv: Sequence[str], stdin: bytes) -> Iterator[SecretSpan]:
    """Find the secrets in a command's input. The command may be inside a shell line, or after `ssh host`."""
    if not stdin:
        return
    words = " " + " ".join(re.findall(r"""[^\s"';&|()]+""", " ".join(argv))) + " "
    for command, secret in _READERS:
        if re.search(command, words):
            for match in compiled(secret).finditer(stdin.rstrip()):
                yield SecretSpan(*match.span(1), "password")
