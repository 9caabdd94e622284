"""Read the ssh and container commands in a `--via` prefix, and set the flags that a capture needs."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

#: The kind of container that each program reaches.
_ENGINES = {
    **dict.fromkeys(("docker", "docker-compose"), "docker"),
    **dict.fromkeys(("podman", "podman-compose", "podman-remote"), "podman"),
    **dict.fromkeys(("kubectl", "oc"), "kubernetes"),
    "nerdctl": "nerdctl",
}
# The long flags that take no value, in any of these programs. Every other one does.
_SWITCHES = """
    all-resources build compatibility debug debug-full detach disable-compression disable-content-trust
    dry-run env-host experimental http-proxy init insecure-registry insecure-skip-tls-verify interactive
    latest match-server-version no-ansi no-deps no-healthcheck no-hostname no-hosts no-tty noout
    oom-kill-disable passwd privileged publish-all quiet quiet-build quiet-pull read-only read-only-tmpfs
    remote remove-orphans replace rm rmi rootfs service-ports sig-proxy stdin syslog tls tls-verify
    tlsverify transient-store tty unsetenv-all use-aliases use-api-socket verbose warnings-as-errors
"""
_SHORT_SWITCHES = "DdiPqrTt"
_SSH_SWITCHES = "46AaCfGgKkMNnqsTtVvXxYy"
# Docker cannot turn its ^P ^Q off, but takes other keys. podman can.
_UNTYPED_KEYS = "ctrl-^,ctrl-@,ctrl-_,ctrl-],ctrl-@,ctrl-^"
_SHELL_WORD = re.compile(r"""(?:'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.|\S)++""", re.S)

#: A flag, with its value if that is a word of its own.
_Option = list[str]


@dataclass
class _Hop:
    """One ssh or container command: `head`, its `options`, and then the host, container or image."""

    #: The words since the hop before, up to `ssh`, `exec` or `run`.
    head: list[str]
    engine: str | None
    options: list[_Option]
    operand: list[str]
    #: The part of `head` that calls the engine itself, without compose.
    client: list[str] = field(default_factory=list[str])
    is_compose: bool = False

    @property
    def creates_container(self) -> bool:
        return self.head[-1] == "run" and self.engine != "kubernetes"

    def value(self, name: str) -> str | None:
        values = (option[-1].removeprefix(f"{name}=") for option in self.options if _name(option) == name)
        return next(values, None)

    def words(self, *, terminal: bool, name: str | None) -> list[str]:
        dropped = ["-t", "-T", "--tty", "--no-tty"]
        if not self.engine:  # With no escape character, ~. is plain input.
            added = ["-tt", "-e", "none"] if terminal else []
            dropped += ["-n", "-e"] if terminal else []
        elif self.is_compose:
            added = [] if terminal else ["-T"]
        else:
            added = ["-i", "-t"] if terminal else ["-i"]
            dropped += ["-i", "--interactive", "--stdin", "--detach-keys"]
            if self.engine == "podman":  # It looks for the keys in piped input too.
                added.append("--detach-keys=")
            elif terminal and (self.engine == "docker" or self.creates_container):
                added.append(f"--detach-keys={_UNTYPED_KEYS}")
        if self.creates_container and self.value("--name") is None:
            added += ["--name", name] if name else []
            added += [] if self.value("--rm") or self.value("--restart") else ["--rm"]
        kept = [word for option in self.options if _name(option) not in dropped for word in option]
        return [*self.head, *added, *kept, *self.operand]


@dataclass(frozen=True)
class Container:
    """The container that a prefix reaches, and how to ask its engine about it."""

    #: The words that call the engine, through ssh or sudo if the prefix does.
    client: list[str]
    name: str
    #: If `name` is a service of compose, the command that prints its container's id.
    find_id: list[str] | None
    #: Each use of the prefix makes a new one.
    is_new: bool
    #: It is new, and not meant to outlive the command.
    is_temporary: bool


class Prefix:
    """A prefix, split at the commands that are known. Other words are passed on as they are."""

    def __init__(self, words: Sequence[str]) -> None:
        self._hops: list[_Hop] = []
        rest, index = list(words), 0
        while index < len(rest):
            if found := _ssh(rest, index) or _engine(rest, index):
                hop, rest = found
                self._hops.append(hop)
            index = 0 if found else index + 1
        self._rest = rest
        #: The kind of container that it ends in, if it names an engine.
        self.engine = self._hops[-1].engine if self._hops else None

    def words(self, *, terminal: bool = False, name: str | None = None) -> list[str]:
        """Return the prefix with stdin passed on, and a terminal at every hop or at none.

        A container that it makes gets `name`, unless it has one.
        """
        return [word for hop in self._hops for word in hop.words(terminal=terminal, name=name)] + self._rest

    def container(self, name: str) -> Container | None:
        """Return the first container on the way, when `words` is given this name."""
        before: list[str] = []
        for hop in self._hops:
            if hop.client and hop.operand:
                client, given = before + hop.client, hop.value("--name")
                if hop.creates_container:
                    return Container(client, given or name, None, True, not given or bool(hop.value("--rm")))
                find_id = [*before, *hop.head[:-1], "ps", "-q", *hop.operand] if hop.is_compose else None
                return Container(client, hop.operand[-1], find_id, False, False)
            before += hop.words(terminal=False, name=None)
        return None


def _name(option: _Option) -> str:
    name = option[0].partition("=")[0]
    return name.lower() if name.startswith("--") else name[:2]  # Compose has had --no-TTY and --no-tty.


def _options(words: list[str], start: int, switches: str = _SHORT_SWITCHES) -> tuple[list[_Option], int]:
    """Read options up to the next other word, and return its index too. -itu0 is -i, -t and -u0."""
    options: list[_Option] = []
    while start < len(words) and words[start].startswith("-") and words[start] not in ("-", "--"):
        word, start = words[start], start + 1
        while len(word) > 2 and word[1] in switches and word[2] != "=":
            options.append([word[:2]])
            word = f"-{word[2:]}"
        if word.startswith("--"):
            takes_next = "=" not in word and word[2:].lower() not in _SWITCHES.split()
        else:
            takes_next = len(word) == 2 and word[1] not in switches
        options.append([word, *words[start : start + takes_next]])
        start += takes_next
    return options, start


def _ssh(words: list[str], at: int) -> tuple[_Hop, list[str]] | None:
    if os.path.basename(words[at]) != "ssh":
        return None
    options, host = _options(words, at + 1, _SSH_SWITCHES)
    has_dashes = words[host : host + 1] == ["--"]
    late, end = ([], host + 2) if has_dashes else _options(words, host + 1, _SSH_SWITCHES)
    hop = _Hop(words[: at + 1], None, options + late, words[host : host + 1 + has_dashes])
    # ssh joins the rest for a shell, so it may be split anew, if each word keeps its quotes.
    return hop, _SHELL_WORD.findall(" ".join(words[end:]))


def _engine(words: list[str], at: int) -> tuple[_Hop, list[str]] | None:
    program = os.path.basename(words[at])
    if not (engine := _ENGINES.get(program)):
        return None
    verb = _options(words, at + 1)[1]
    is_compose = program.endswith("-compose")
    client = [*words[:at], engine] if is_compose else words[:verb]
    if words[verb : verb + 1] in (["compose"], ["container"]):
        is_compose = words[verb] == "compose"
        verb = _options(words, verb + 1)[1]
    if words[verb : verb + 1] not in (["exec"], ["run"]):
        return None
    # -l is podman's --latest for exec, and a label for run.
    options, operand = _options(words, verb + 1, _SHORT_SWITCHES + ("l" if words[verb] == "exec" else ""))
    end = operand + (2 if words[operand : operand + 1] == ["--"] else 1)
    hop = _Hop(words[: verb + 1], engine, options, words[operand:end], client, is_compose)
    if engine == "kubernetes":  # Its flags may follow the pod.
        hop.client = []
        if "--" not in hop.operand:
            late, end = _options(words, end)
            hop.options += late
    return hop, words[end:]
