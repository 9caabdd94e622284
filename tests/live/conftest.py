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
