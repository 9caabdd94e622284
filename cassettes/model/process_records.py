"""The request and the outcome of a command."""

from dataclasses import dataclass, field

from .file_changes import WatchedPath, WrittenFolder
from .records import NOT_STORED, Outcome, Request


class Variables(dict[str, str]):
    """A whole environment. It is no plain dict, so that nothing that visits a record's texts enters it."""


@dataclass(frozen=True)
class NamedFile:
    """A file that a command line names, as it was when the command started."""

    #: As the command line has it.
    path: str
    #: Its content must have one of these. With none it is not compared, as for a file that a command wrote.
    digest: tuple[str, ...] = ()
    #: The secrets that the digest leaves out, each as "line:bytes before it:bytes after it".
    masks: tuple[str, ...] = ()
    #: The content of a text file that is temporary, or holds values that its run made.
    text: str | None = None
    #: Another machine may lack it.
    optional: bool = False
    #: It is a script that the command runs as a program.
    script: bool = False
    #: It has just been read: `content` is set, and so is `portable`, which is that without machine paths.
    is_read: bool = field(default=False, metadata=NOT_STORED)
    content: bytes = field(default=b"", repr=False, metadata=NOT_STORED)
    portable: bytes = field(default=b"", repr=False, metadata=NOT_STORED)
    #: It lies where nothing can be left over from an earlier run.
    is_new: bool = field(default=False, metadata=NOT_STORED)


@dataclass(frozen=True)
class ListedFolder:
    """A scratch folder whose entries a command listed. Their names may be random, so they are counted."""

    path: str
    entries: int = 0


@dataclass(frozen=True)
class ProcessRequest(Request):
    """A command."""

    argv: tuple[str, ...]
    #: Its working folder, relative to the project root. None is the root itself.
    cwd: str | None = None
    #: stderr went into stdout.
    merged: bool = False
    #: The size of its terminal, as in "80x24", if it had one.
    terminal: str | None = None
    #: The caller chose that size.
    sized: bool = False
    #: The caller turned the terminal's echo off.
    echo_off: bool = False
    #: The way to its folder from where the run started. None if only its argv and input were stored.
    chdir: str | None = None
    #: The path of its program, unless that is an installed one.
    program: str | None = None
    #: `NAME=VALUE` for each variable that the caller set, and `NAME` for each that it removed.
    env: tuple[str, ...] = ()
    #: The caller passed few or none of its own variables on.
    env_only: bool = False
    #: What else the caller asked of `Popen`, as in "umask=077". None if that is not known.
    options: str | None = None
    #: Four hex digits for each of the impersonal variables that it inherited.
    env_digest: str | None = None
    files: tuple[NamedFile, ...] = ()
    #: The test's own files that it read without naming them, and the scratch folders that it listed.
    found: tuple[NamedFile, ...] = ()
    listed: tuple[ListedFolder, ...] = ()
    #: A person typed it, for `capture run`.
    by_hand: bool = False
    #: All its variables, and all that the machine supplied.
    environment: Variables = field(default_factory=Variables, compare=False, repr=False, metadata=NOT_STORED)
    inherited_environment: Variables = field(
        default_factory=Variables, compare=False, repr=False, metadata=NOT_STORED
    )
    #: Those of its folder and its variables' values that are temporary paths.
    in_temporary: frozenset[str] = field(default=frozenset(), metadata=NOT_STORED)
    #: Its streams that were a terminal which the caller handed to `Popen`.
    ttys: tuple[str, ...] = ()
    #: The numbers of the further descriptors that it could write to, in the order of their channels.
    descriptors: tuple[str, ...] = ()
    #: Its stdin was its caller's own, and it read some of that or found it empty.
    inherited_stdin: bool = False
    #: Its output goes straight to its caller's own streams, so the caller sees none of it.
    inherited: bool = field(default=False, metadata=NOT_STORED)


@dataclass(frozen=True)
class ProcessOutcome(Outcome):
    """How a command ended."""

    #: Negative for a signal. None if it never started, or never ended.
    exit_code: int | None = None
    #: It could not start because of its working folder.
    at_cwd: bool = False
    #: How many bytes of a file on stdin it read, if not all.
    input_taken: int | None = None
    #: What it did to each watched path.
    watched: tuple[WatchedPath, ...] = ()
    #: What it did in the test's scratch folders.
    written: tuple[WrittenFolder, ...] = ()
