"""niquests, and requests on the urllib3 that niquests installs. They lie in a folder apart."""

import pytest

SCRIPT = """
import asyncio, sys
import niquests, requests, urllib3
from fieldtape import capture, replay

name, url, tls_url, authority = sys.argv[1:]
assert hasattr(urllib3, "HttpVersion")
session = {"niquests": niquests, "requests": requests}[name].Session()

def calls():
    answers = [
        session.get(f"{url}/count").text,
        session.post(f"{url}/echo", data=iter([b"a", b"b"])).text,
        session.get(f"{url}/redirect?to=/count").text,
        session.get(f"{tls_url}/count", verify=authority).text,
        b"".join(session.get(f"{url}/events", stream=True).iter_content(99)),
    ]
    for target, timeout in ((f"{url}/silent", 0.3), (tls_url, 30)):
        try:
            session.get(target, timeout=timeout)
        except OSError as error:
            answers.append(type(error).__name__)
    return answers

session.get(f"{url}/count")
with capture.record("c"):
    recorded = calls()
with replay.use("c", unused="fail"):
    assert calls() == recorded
print(recorded[0], *recorded[-2:], session.get(f"{url}/count").text)
try:
    with replay.use("c", unused="ignore"):
        asyncio.run(niquests.aget(f"{url}/count"))
except replay.Miss:
    print("refused")
"""


@pytest.mark.parametrize("client", ["requests", "niquests"])
def test_sync_calls_are_served_and_async_ones_refused(project, parts, server, tls_server, authority, client):
    variables = {"PYTHONPATH": str(parts / "niquests")}
    done = project.python("-c", SCRIPT, client, server.url, tls_server.url, authority.file, env=variables)
    assert done.stdout == "2 ReadTimeout SSLError 8\nrefused\n"
    assert (len(server.seen), len(tls_server.seen)) == (8, 1)
