"""`--via` into a real Docker engine and a real podman, which scripts/engines.sh runs."""

import itertools
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pexpect
import pytest

from fieldtape import cassettes

AWKWARD = ["two words", "", "it's", '"$HOME"', "`id`;*", "new\nline", "back\\slash", "100%", "é"]
COMPOSE = """
name: tests
services:
  web: {image: box, command: sleep 3600, network_mode: none, init: true}
"""
PREFIXES = {
    "exec": "docker exec -i app",
    "exec -t": "docker --log-level error container exec -tu0 --env=A=b app",
    "run": "docker run --rm -it --network none box",
    "podman exec": "podman exec -i app",
    "podman run": "podman run --rm -i --network=none box",
    "compose exec": "docker compose -f {folder}/compose.yaml exec web",
    "compose run": "docker-compose -f {folder}/compose.yaml run --rm -T web",
    "ssh exec": "{ssh} {folder}/bin/docker exec -i app",
    "ssh run": "{ssh} -t 'cd / && {folder}/bin/docker run -it --network none box'",
    "sudo exec": "sudo -i {folder}/bin/docker exec app",
}
NAMES = (f"file{number}" for number in itertools.count())  # The tests share their containers.


def through(*names):
    return pytest.mark.parametrize("via", names, indirect=True)


def soon(is_true):
    return any(is_true() or time.sleep(0.1) for _ in range(1200))


class Engines:
    def __init__(self, folder, started):
        self.folder, self.started = folder, started

    def __call__(self, line):
        program, *arguments = shlex.split(line)
        argv = [self.folder / "bin" / program, *arguments]
        return subprocess.run(argv, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()

    def need(self, name):
        if name not in self.started:
            log = self.folder / f"{name}.log"
            pytest.skip(
                f"{name} cannot run here: {(log if log.exists() else self.folder / 'log').read_text()[-500:]}"
            )

    def containers(self, name):
        return self(f"{name} ps -aq")


@pytest.fixture(scope="module")
def running_engines(parts):
    script = Path(__file__).parents[2] / "scripts/engines.sh"
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as folder,  # A socket's path must be short.
        open(f"{folder}/log", "w") as log,
        subprocess.Popen(
            ["sh", script, "serve", parts, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
        ) as server,
    ):
        started = []
        while (line := server.stdout.readline().strip()) not in ("ready", ""):
            started.append(line)
        engines = Engines(Path(folder), started)
        for name in started:
            engines(f"{name} run -d --network none --name app box sleep 3600")
        if "docker" in started:
            Path(folder, "compose.yaml").write_text(COMPOSE)
            engines(f"docker-compose --progress quiet -f {folder}/compose.yaml up -d")
        yield engines


@pytest.fixture
def engines(running_engines, project, monkeypatch):
    """Without the skip, `docker` could be the machine's own."""
    running_engines.need("docker")
    monkeypatch.setenv("PATH", f"{running_engines.folder}/bin:{os.environ['PATH']}")
    return running_engines


@pytest.fixture
def via(request, engines, ssh):
    """A prefix. After the test, nothing that it started may be left."""
    name = "podman" if "podman" in request.param else "docker"
    engines.need(name)
    before = engines.containers(name)
    yield PREFIXES[request.param].format(folder=engines.folder, ssh=ssh)
    assert soon(lambda: engines.containers(name) == before)


def sleepers():
    """The processes that LINGER started, in any container: this machine's /proc shows them all."""
    found = subprocess.run(["sh", "-c", "cat /proc/[0-9]*/cmdline"], capture_output=True).stdout
    return found.count(f"sleep\0{SECONDS}\0".encode())


SECONDS = 10**7 + os.getpid()
LINGER = f"trap '' TERM HUP INT; (sleep {SECONDS} &); setsid sleep {SECONDS} & sleep {SECONDS}"


@through(*PREFIXES)
def test_bytes_exit_code_files_and_image_are_the_containers(project, engines, via):
    data = bytes(range(256)) * 300 + b"\x10\x11\r\nno newline"
    script = 'printf "[%s]" "$@"; tee /tmp/$0; printf "a\\r\\nb" >&2; exit 125'
    name = next(NAMES)
    flags = ["--via", via, "--stdin", "-", "--watch", f"/tmp/{name}"]
    project.capture("far", "sh", "-c", script, name, *AWKWARD, flags=flags, input=data, text=False)
    [seen] = cassettes.load("far").interactions
    assert seen.stdout == "".join(f"[{word}]" for word in AWKWARD).encode() + data
    assert (seen.stderr, seen.exit_code) == (b"a\r\nb", 125)
    assert seen.files == [(f"/tmp/{name}", "created", data, [])]
    engine = "podman" if "podman" in via else "docker"
    image = engines(f"{engine} image inspect --format {{{{.Id}}}} box").removeprefix("sha256:")
    assert (seen.source.container, seen.source.image) == (engine, f"sha256:{image}")


@through("exec -t", "podman run", "compose exec", "compose run", "ssh run", "sudo exec")
def test_a_terminal_reaches_the_command(project, via):
    script = 'stty size; printf "Name: "; read name; echo "[$1]"; printf "$name\\n\\377" >/tmp/$0; exit 3'
    name = next(NAMES)
    flags = ["--via", via, "--pty", "--stdin", "-", "--watch", f"/tmp/{name}", "--timeout", "60"]
    project.capture("far", "sh", "-c", script, name, "it's\n$b", flags=flags, input="Ann\n")
    [seen] = cassettes.load("far").interactions
    before, echo, after = seen.stdout.partition(b"Ann\r\n")  # A slow container gets it before its prompt.
    assert echo
    assert (before + after, seen.exit_code) == (b"24 80\r\nName: [it's\r\n$b]\r\n", 3)
    assert seen.files == [(f"/tmp/{name}", "created", b"Ann\n\xff", [])]


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
@through("run", "podman exec", "ssh exec")
def test_the_keys_that_would_detach_are_plain_input(project, via):
    script = "stty raw -echo; printf 'Keys: '; head -c 2 | od -An -tx1"
    argv = ["-m", "fieldtape.cli", "capture", "run", "far", "--via", via, "--pty", "--", "sh", "-c", script]
    with pexpect.spawn(sys.executable, argv, timeout=120) as person:
        person.expect("Keys: ")
        person.send("\x10\x11")
        person.expect(pexpect.EOF)
    assert cassettes.load("far").interactions[0].stdout == b"Keys:  10 11\n"


@through("exec", "podman run")
def test_a_commands_own_127_and_its_signal_are_answers(project, via):
    for script, code in [("exit 127", 127), ("kill -KILL $$", 137)]:
        project.capture(f"own{code}", "sh", "-c", script, flags=["--via", via])
        [seen] = cassettes.load(f"own{code}").interactions
        assert (seen.exit_code, seen.stderr) == (code, b"")


@pytest.mark.parametrize(
    ("via", "flags"),
    [(name, []) for name in PREFIXES if name not in ("exec -t", "sudo exec", "ssh run", "compose exec")]
    + [("exec", ["--pty"])],
    indirect=["via"],
)
def test_ctrl_c_leaves_nothing_running(project, via, flags):
    argv = [sys.executable, "-m", "fieldtape.cli", "capture", "run", "far", "--via", via, *flags]
    with subprocess.Popen([*argv, "--", "sh", "-c", LINGER], stdin=subprocess.DEVNULL) as capture:
        started = soon(lambda: sleepers() == 3)
        capture.send_signal(signal.SIGINT)
    assert started
    assert soon(lambda: not sleepers())
    assert project.stored() == []


@through("exec", "run")
def test_a_time_out_leaves_nothing_running(project, via):
    said = project.capture("far", "sh", "-c", LINGER, flags=["--via", via, "--timeout", "1.5"], status=2)
    assert "timed out" in said.stderr
    assert soon(lambda: not sleepers())


def test_the_engines_failure_never_replaces_a_cassette(project, engines):
    project.capture("good", "echo", "hi", flags=["--via", "docker exec -i app"])
    good = project.cassette("good").read_bytes()
    engines("docker create --network none --name stopped box true")
    for prefix, cause in [
        ("docker exec -i stopped", "is not running"),
        ("docker exec -i missing", "No such container"),
        ("docker run --rm -i --name app box", "(exit 125)"),
        ("docker run --rm -i --network none --entrypoint /tmp box", "(exit 126)"),
        ("docker run --rm -i --network none --entrypoint missing box", "(exit 127)"),
    ]:
        assert cause in project.capture("good", "echo", "hi", flags=["--via", prefix], status=2).stderr
    assert project.cassette("good").read_bytes() == good
    assert engines("docker inspect --format {{.State.Running}} app") == "true"


def test_a_cassette_from_an_older_image_is_stale_until_it_is_refreshed(project, engines):
    flags = ["--via", "docker run --rm -i --network none moving"]
    engines("docker tag box moving")
    project.capture("old", "echo", "a", flags=flags)
    engines(f"docker import --change 'ENV RELEASE=2' {engines.folder}/box.tar moving")
    time.sleep(1)  # Dates are kept to the second.
    project.capture("new", "echo", "b", flags=flags)
    said = " ".join(project.fieldtape("audit", status=1).stdout.split())
    assert "old.yaml is stale: docker run --rm -i --network none moving ran the image" in said
    project.fieldtape("refresh", "--stale", "--yes")
    project.fieldtape("audit")


def test_a_macs_tar_is_told_to_add_no_files(project, parts):
    # Only on a Mac does bsdtar add them, so this checks the variable that stops it.
    libraries = ":".join(map(str, (parts / "engines/usr/lib").glob("*-linux-gnu*")))
    bsdtar = f"env LD_LIBRARY_PATH={libraries} {parts}/engines/usr/bin/bsdtar"
    project.install("tar", f'[ "$COPYFILE_DISABLE" ] && exec {bsdtar} "$@"')
    project.capture("mac", "tool", "mkdir out; echo a >out/._mine", flags=["--via", "env", "--watch", "out"])
    assert cassettes.load("mac").interactions[0].files[-1] == ("out/._mine", "created", b"a\n", [])
