"""The heavier real parts, which scripts/real_parts.sh sets up."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker("live")


@pytest.fixture(scope="session")
def parts():
    folder = Path(os.environ.get("FIELDTAPE_PARTS", ""))
    assert (folder / "smol.gguf").exists(), "Run these with `make test-live`, which sets up the real parts."
    return folder


@pytest.fixture(scope="session")
def model_server(parts, serving, tmp_path_factory):
    """The URL of llama-server, once its model is loaded."""
    script = Path(__file__).parents[2] / "scripts/model_server.sh"
    with serving(lambda port: ["sh", script, str(port)], tmp_path_factory.mktemp("model") / "log") as port:
        url = f"http://127.0.0.1:{port}"
        assert any(httpx.get(f"{url}/health").is_success or time.sleep(0.1) for _ in range(600))
        yield url


@pytest.fixture(scope="session")
def serving():
    """Run a server on a free loopback port. `command` makes its argv from the port."""

    @contextmanager
    def serve(command, log):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        with (
            open(log, "wb") as output,
            subprocess.Popen(command(port), stdout=output, stderr=output) as server,
        ):
            try:
                for _ in range(600):
                    assert server.poll() is None, log.read_text()
                    with socket.socket() as probe:
                        if not probe.connect_ex(("127.0.0.1", port)):
                            break
                    time.sleep(0.1)
                yield port
            finally:
                server.terminate()

    return serve


@pytest.fixture(scope="module")
def ssh(parts, serving, tmp_path_factory):
    """The prefix that reaches a real sshd on loopback."""
    folder, tools = tmp_path_factory.mktemp("ssh"), parts / "targets/bin"
    for key in ("host", "user"):
        subprocess.run([tools / "ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / key], check=True)
    (folder / "passwd").write_text(f"remote:x:1000:1000::{folder}:/bin/sh\n")
    (folder / "banner").write_text("Authorised use only\n")
    options = [f"HostKey={folder}/host", f"AuthorizedKeysFile={folder}/user.pub", f"Banner={folder}/banner"]
    options += ["ListenAddress=127.0.0.1", "StrictModes=no", "PidFile=none"]

    def command(port):
        # As an ordinary user in a namespace, sshd needs no account or folder on the machine.
        return [
            *(tools / "bwrap", "--dev-bind", "/", "/", "--ro-bind", folder / "passwd", "/etc/passwd"),
            *(
                "--ro-bind",
                "/dev/null",
                "/etc/group",
                "--gid",
                "1000",
            ),  # or it gives each PTY to the group tty
            *("--unshare-user", "--uid", "1000", "--unshare-uts", "--hostname", "far", "--die-with-parent"),
            *(tools / "sshd", "-De", "-f", "/dev/null", "-p", str(port), *(f"-o{each}" for each in options)),
        ]

    with serving(command, folder / "log") as port:
        client = f"{tools}/ssh -F /dev/null -i {folder}/user -oBatchMode=yes -oStrictHostKeyChecking=no"
        yield f"{client} -oUserKnownHostsFile={folder}/known -p {port} remote@127.0.0.1"
