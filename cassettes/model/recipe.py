"""How a cassette was captured, so that it can be captured again."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Step:
    """One step of a cassette's recipe: a `fieldtape capture` command, a test, a block of code or an import.

    A command's fields are named for its options, and hold them as they were typed.
    """

    #: The command: "run", "http", "model", "calls" or "inbound"; or "tap" for `capture.tap`.
    capture: str | None = None
    #: The id of the test that recorded it.
    pytest: str | None = None
    #: That test added its calls to a named cassette.
    shared: bool = False
    #: The test has no marker, and so needs `--fieldtape-all`.
    all_tests: bool = False
    #: The wider fixture whose set-up and teardown this step holds, as "file::name" if it is the project's.
    fixture: str | None = None
    #: The tests that must get this run of the fixture, because their own calls depend on it.
    tests: tuple[str, ...] = ()
    #: The `replay.use` block that added its calls: the test, fixture or file that opened it.
    block: str | None = None
    #: That test ran under `--fieldtape-vcr`.
    vcr: bool = False
    #: Where the `capture.record` block is, as "path:line".
    python: str | None = None
    #: The file of the Node test that recorded it.
    node: str | None = None
    #: What a runner's set-up gave this cassette to: a "test", a group's "hooks" or the file's "import".
    node_part: str | None = None
    #: The titles of that test or group, the outermost first.
    titles: tuple[str, ...] = ()
    #: The command line that runs the Node test again.
    rerun: str | None = None
    #: The file that was imported, and its checksum.
    imported: str | None = None
    sha256: str | None = None
    #: The names of what the `not_secret` option left alone, which the audit then leaves alone too.
    not_secret: tuple[str, ...] = ()

    # capture run, capture calls
    argv: tuple[str, ...] = ()
    #: The command was given input, which its interaction holds.
    stdin: bool = False
    version_args: str | None = None
    pty: bool = False
    watch: tuple[str, ...] = ()
    passthrough: tuple[str, ...] = ()
    #: The working folder, relative to the root of the cassette's project. With `via`, it is the target's.
    cwd: str | None = None
    #: That folder came from `--cwd`, and is not just where the command was typed.
    cwd_given: bool = False
    #: That folder was a git repository of its own.
    cwd_is_repository: bool = False
    #: A folder that the step names, and that stands for a new, empty one.
    scratch: str | None = None
    env: tuple[str, ...] = ()
    #: The files that the command names and read.
    inputs: tuple[str, ...] = ()

    # capture http
    method: str | None = None
    url: str | None = None
    headers: str | None = None
    #: The default headers that `-H 'Name:'` took away.
    omitted_headers: tuple[str, ...] = ()
    #: "empty" or "none", if no bytes were sent. Where it is left out, POST, PUT and PATCH had an empty body.
    body: str | None = None
    location: bool = False
    #: The method was named with `-X`, and so holds for each redirect.
    keeps_method: bool = False
    insecure: bool = False
    cacert: str | None = None

    # capture model
    api: str | None = None
    base_url: str | None = None
    model: str | None = None
    prompt: str | None = None
    system: str | None = None
    max_tokens: str | None = None
    stream: bool = False
    cases: str | None = None

    # capture inbound, capture.tap
    port: str | None = None
    host: str | None = None
    forward: str | None = None
    lines: bool = False
    count: str | None = None
    distinct: bool = False
    no_mask: bool = False

    # every command
    via: str | None = None
    timeout: str | None = None
    secrets: tuple[str, ...] = ()
    takes: str | None = None

    # what a program's own calls were recorded through
    upstream: tuple[str, ...] = ()
    proxy: bool = False
    command: tuple[str, ...] = ()

    #: The exit status of the program of `capture calls`, unless it was 0.
    exit_code: int | None = None
    #: How many interactions the step made. None counts as one.
    calls: int | None = None

    @property
    def owner(self) -> str | None:
        """What this step's interactions have as their `test`, in a cassette that several share."""
        return self.block or self.pytest


@dataclass(frozen=True, kw_only=True)
class Metadata:
    """What a new capture says of its cassette as a whole. These keys are at the top of the file."""

    #: "imported" or "rewritten". None leaves it "captured".
    origin: str | None = None
    imported_from: str | None = None
    date_source: str | None = None
    max_age: str | None = None
    note: str | None = None
    do_not_repeat: bool = False
    #: How many separate runs it holds. None counts as one.
    takes: int | None = None
    faults: tuple[str, ...] = ()
    #: The inbound journals that were merged last, so that none is merged twice after a crash.
    journals: tuple[str, ...] = ()
