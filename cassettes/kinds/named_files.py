"""Find the files that a command line names, and compare their content with a recording's."""

import hashlib
import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from .._base.text import to_text
from ..model import NamedFile, ProcessRequest
from ..protocols.json_diff import Difference

_SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "ash")
_SCRIPT_FLAG = re.compile(r"-[a-z]*c")
_BEFORE_A_NAME = re.compile(r"fileb?://|[=@,<]|:(?!//)|;")
_MASK = re.compile(r"(\d{1,9}):(\d{1,9}):(\d{1,9})")
_CREDENTIAL = re.compile(r"(?i)pass(?:w|phrase|in|file|\b)|secret|token|credential|key(?:file|\b)|netrc")
_LONGEST_NAME, _LONGEST_SCRIPT = 1024, 20_000


def names_in(words: Sequence[str]) -> list[str]:
    """List every part of a command's arguments that could name a file."""
    return names_and_programs(words)[0]


def names_and_programs(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """List those parts, and also the command's program with those of a shell's line in it."""
    names, programs = list[str](), [words[0]]
    has_shell = words[0].rpartition("/")[2] in _SHELLS
    for before, word in pairwise(words):
        has_shell = has_shell or before in _SHELLS
        if has_shell and _SCRIPT_FLAG.fullmatch(before):
            for name, is_program in _names_in_script(word):
                (programs if is_program else names).append(name)
        elif len(word) <= _LONGEST_NAME:  # A long one must not stay in the cache.
            names += _names_in_word(word)
    return names, programs


@lru_cache(1024)
def _names_in_word(word: str) -> tuple[str, ...]:
    if len(word) > _LONGEST_NAME or "\n" in word:
        return ()
    parts = _BEFORE_A_NAME.split(word)
    names = [word, *parts] if len(parts) > 1 else [word]
    if "=" in word and len(parts) > 2:  # The name itself may hold a separator.
        names.append(word.partition("=")[2])
    if word.startswith("-") and not word.startswith("--"):
        names.append(word[2:])
    return tuple(name for name in names if name and not name.startswith("-"))


def _names_in_script(script: str) -> Iterator[tuple[str, bool]]:
    """Yield each name in a shell's line, from where the line last did `cd`, and whether it is a program."""
    script = script[:_LONGEST_SCRIPT].replace("<secret:", "secret").replace("><encoded:", "")
    lexer = shlex.shlex(script, posix=True, punctuation_chars="();<>|&`")
    lexer.whitespace_split = True
    try:
        words = list(lexer)
    except ValueError:
        words = script.split()
    folder = ""
    for before, word in zip([";", *words], words, strict=False):
        if before == "cd":
            folder = posixpath.join(folder, word)
        elif word.strip("();<>|&`") and (before.strip("(;|&`") or "=" in word):
            yield from ((posixpath.join(folder, name), False) for name in _names_in_word(word))
        elif word.strip("();<>|&`"):
            yield posixpath.join(folder, word) if "/" in word else word, True


def is_a_bare_secret(name: str, data: bytes, words: Sequence[str]) -> bool:
    """Whether only its name or its flag shows that a file is a credential, as with `--password-file`."""
    flags = [f"{before} {word}".replace(name, "") for before, word in pairwise(words) if name in word]
    labels = [posixpath.basename(name), *(flag for flag in flags if "-" in flag)]
    is_short = len(data.split()) == 1 or "netrc" in "".join(labels)
    return is_short and not data.startswith((b"{", b"[")) and any(map(_CREDENTIAL.search, labels))


def masks_for(content: bytes, secrets: Iterable[tuple[int, int]]) -> tuple[str, ...]:
    """Describe where secrets lie, in a way that holds when they have another length."""
    kept: dict[int, tuple[int, int]] = {}
    for start, end in secrets:
        line = content.count(b"\n", 0, start)
        before = start - content.rfind(b"\n", 0, start) - 1
        line_end = content.find(b"\n", end)
        after = (len(content) if line_end < 0 else line_end) - end
        last = line + content.count(b"\n", start, end)
        for number in range(line, last + 1):
            head, tail = before if number == line else 0, after if number == last else 0
            old_head, old_tail = kept.get(number, (head, tail))
            kept[number] = min(head, old_head), min(tail, old_tail)
    return tuple(f"{number + 1}:{head}:{tail}" for number, (head, tail) in sorted(kept.items()))


def masked(content: bytes, masks: Sequence[str]) -> bytes:
    """Cut out what some masks cover."""
    lines = content.split(b"\n")
    for mask in filter(None, map(_MASK.fullmatch, masks)):
        number, head, tail = map(int, mask.groups())
        if 0 < number <= len(lines):
            line = lines[number - 1]
            lines[number - 1] = line[:head] + b"\0" + line[max(0, len(line) - tail) :]
    return b"\n".join(lines)


def digests(file: NamedFile, masks: Sequence[str]) -> tuple[str, ...]:
    """Digest a file without its secrets: with this machine's paths hidden, and as it is."""
    contents = [masked(file.portable, masks)] if masks else [file.portable, file.content]
    return tuple(f"sha256:{hashlib.sha256(content).hexdigest()}" for content in dict.fromkeys(contents))


def differences(
    recorded: ProcessRequest, recorded_words: Sequence[str], asked: ProcessRequest, words: Sequence[str]
) -> Iterator[Difference]:
    """Yield the content of each file that must agree. Files are paired by their place in the command."""
    old_files = {file.path: file for file in recorded.files}
    new_files = {file.path: file for file in asked.files}
    old_names, names = names_in(recorded_words), names_in(words)
    if len(old_names) != len(names):
        old_names = names = [name for name in names if name in old_names]
    started_elsewhere = recorded.chdir == asked.chdir and recorded.cwd != asked.cwd
    for old_name, name in dict.fromkeys([*zip(old_names, names, strict=True), *_scripts(recorded, asked)]):
        old, new, label = old_files.get(old_name), new_files.get(name), f"file {name}"
        if old is None:
            if new and new.is_new and not recorded.by_hand and "<secret:" not in old_name:
                yield label, "(no such file)", _shown(new)
        elif not old.digest:
            continue
        elif new is None:
            if not (old.optional or (started_elsewhere and old.text is None and not name.startswith("/"))):
                yield label, old.digest[0] if old.text is None else old.text, "(no such file)"
        elif set(old.digest).isdisjoint(found := digests(new, old.masks)):
            if old.text is None:
                yield label, old.digest[0], found[0]
            else:
                yield label, old.text, to_text(new.content) if new.text is None else new.text
        elif old.text and new.text and ("\r\n" in old.text) != ("\r\n" in new.text):
            yield label, old.text, new.text  # The digest does not see line ends.


def _scripts(recorded: ProcessRequest, asked: ProcessRequest) -> Iterator[tuple[str, str]]:
    """Pair the path of each script that a recording ran with the call's, which may have a random name."""
    olds, news = ([file.path for file in each.files if file.script] for each in (recorded, asked))
    if len(olds) == len(news):
        return zip(olds, news, strict=True)
    by_name = {posixpath.basename(path): path for path in news}
    return ((path, by_name.get(posixpath.basename(path), path)) for path in olds)


def _shown(file: NamedFile) -> str:
    return digests(file, ())[0] if file.text is None else file.text
