import json
import re
import shlex
import socket
import subprocess
import time

import httpx
import pytest

import web
from fieldtape import cassettes, replay


@pytest.fixture(params=[[], ["--via", "env"]], ids=["here", "by curl"])
def http(project, request):
    return lambda name, *arguments, **options: project.fieldtape(
        "capture", "http", name, *request.param, *arguments, **options
    )


def test_it_shows_the_body_and_says_what_it_saved(project, http, server):
    done = http("numbers", f"{server.url}/numbers", text=False)
    assert (
        done.stdout == project.fieldtape("show", "numbers", "--raw", "body", text=False).stdout == web.NUMBERS
    )
    assert (
        done.stderr.decode()
        == f"saved tests/cassettes/numbers.yaml: 200 OK, 42 bytes, 127.0.0.1:{server.server_port}\n"
    )
    assert "| X-Twice: b\n" in project.fieldtape("show", "numbers").stdout
    assert len(server.seen) == 1


def test_curls_flags(project, http, server):
    (project.root / "body").write_bytes(b"\xff\xc7\0\n")
    flags = ["-X", "PUT", "-H", "X-One: 1", "-H", "X-One: 2", "-u", "me:Zq8Xv2Lm", "--data-binary", "@body"]
    http("put", f"{server.url}/echo", *flags, text=False)
    http("put", f"{server.url}/echo", "--json", '{"a": 1}', "--add")
    [(method, _, headers, body), (second_method, _, second_headers, _)] = server.seen
    assert (method, headers.get_all("x-one"), body) == ("PUT", ["1", "2"], b"\xff\xc7\0\n")
    assert (second_method, second_headers["content-type"]) == ("POST", "application/json")
    assert headers["authorization"].split()[1] not in project.cassette("put").read_text()
    with replay.use("put"):
        options = {"headers": {"X-One": "1, 2"}, "auth": ("another", "login")}
        assert httpx.put(f"{server.url}/echo", content=body, **options).content == body
        assert httpx.post(f"{server.url}/echo", json={"a": 1}).json() == {"a": 1}


AS_IN_CURL = [
    "/echo --data-raw @a -d @lines --data-binary @lines -d 'b=\n'",
    "/echo --data-urlencode 'c=d &é' --data-urlencode e@lines",
    "/echo --json '[1,' --json @lines -H 'Accept:' -H 'X-Empty;' -H 'X-None: ' -H @headers",
    "/echo -d '' -H 'Content-Type:' -X DELETE",
    "/echo -d abc -H 'Transfer-Encoding: chunked'",
    "/echo -X POST",
    "/echo -F 'a= b ' -F 'c\"=@lines' -F 'd=<lines' -F 'e=@lines;filename=x.PNG' -F 'f=1;type=a/b'",
    "/echo -F 'a=1;filename=b' -H 'Content-Type: multipart/form-data'",
    "/moved?302 -L -d a",
    "/moved?302 -L -d a -X PUT",
    "/moved?303 -L -d a -X POST",
    "/moved?307 -L -d a",
]


@pytest.mark.parametrize("line", AS_IN_CURL)
def test_the_same_words_send_what_curl_sends_and_so_does_the_recipe(project, server, line):
    def sent():
        seen, server.seen[:] = list(server.seen), []
        requests = [
            (method, path, sorted((k.lower(), v) for k, v in headers.items() if k not in left_out), body)
            for method, path, headers, body in seen
        ]
        return re.sub(r"-{24}\w+", "BOUNDARY", repr(requests))

    left_out = (
        ["User-Agent", "Content-Length"] if "-F" in line else ["User-Agent"]
    )  # Boundaries differ in length.
    server.routes["/moved"] = lambda got: got.reply(b"", ("Location", "/echo"), status=int(got.path[-3:]))
    (project.root / "lines").write_bytes(b"1\r\n\n2 ]\n" if "json" not in line else b"\n2]\n")
    (project.root / "headers").write_bytes(b"X-One: 1\r\n\nX-Two: 2\n")
    words = shlex.split(server.url + line)
    subprocess.run(["curl", "-q", "-s", *words], cwd=project.root, check=True, capture_output=True)
    by_curl = sent()
    for via in (["--via", "env"], []):
        project.fieldtape("capture", "http", "same", *via, *words)
        assert sent() == by_curl
    project.fieldtape("verify", "same", "--yes", "--no-tests")
    assert sent() == by_curl


def test_a_shown_command_keeps_empty_and_dropped_headers(project, server):
    project.fieldtape("capture", "http", "x", f"{server.url}/redirect", "-LXPOST", "-da", "-HA;", "-HAccept:")
    subprocess.run(project.fieldtape("show", "x").stdout.partition("again: ")[2], shell=True, check=True)
    assert [(each[0], each[2]["A"], each[2]["Accept"]) for each in server.seen] == [("POST", "", None)] * 4


def test_streams_redirects_and_compression(http, server):
    assert http("all", f"{server.url}/redirect?to=/packedevents", "-L").stdout.encode() == b"".join(
        web.EVENTS
    )
    first, second = cassettes.load("all").interactions
    assert (first.status, [event.data for event in second.events if event.channel == "body"]) == (
        302,
        web.EVENTS,
    )
    assert "it redirects to /numbers" in http("one", f"{server.url}/redirect").stderr


def test_the_time_limit_is_for_all_redirects_together(project, server):
    server.routes["/slow"] = lambda got: (time.sleep(0.1), got.reply(b"", ("Location", "/slow"), status=302))
    done = project.fieldtape("capture", "http", "x", f"{server.url}/slow", "-L", "-m", "0.3", status=2)
    assert "timed out" in done.stderr


def test_credentials_do_not_follow_a_redirect_to_another_server(http, server):
    with web.Server() as other:
        http("away", f"{server.url}/redirect?to={other.url}/", "-L", "-H", "X-Api-Key: Zq8Xv2Lm")
    assert "x-api-key" not in other.seen[0][2]


def test_tls_is_verified(project, http, tls_server, authority):
    assert "--cacert" in http("tls", f"{tls_server.url}/numbers", status=2).stderr
    http("tls", f"{tls_server.url}/numbers", "--cacert", authority.file)
    assert cassettes.load("tls").interactions[0].body == web.NUMBERS


def test_no_response_is_exit_2_and_an_error_status_never_replaces_a_success(project, http, server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "connection refused" in http("x", f"127.0.0.1:{closed.getsockname()[1]}", status=2).stderr
    assert "timed out" in http("x", f"{server.url}/open", "--timeout", "0.5", status=2).stderr
    assert project.stored() == []
    http("x", f"{server.url}/numbers")
    assert "the request failed (503" in http("x", f"{server.url}/status?code=503", status=1).stderr
    assert cassettes.load("x").interactions[0].status == 200


def test_a_target_without_curl_is_told_so(project, server):
    (project.root / "bin/sh").symlink_to("/bin/sh")
    via = f"env PATH={project.root}/bin"
    assert (
        "has no curl" in project.fieldtape("capture", "http", "x", server.url, "--via", via, status=2).stderr
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ftp://127.0.0.1/"], "is not an HTTP URL"),
        (["http://127.0.0.1:port/"], "is not an HTTP URL"),
        (["URL", "-H", "no colon"], "as 'Name: value'"),
        (["URL", "-H", "A: b\r\nC: d"], "on one line"),
        (["URL", "-d", "@absent"], "Cannot read absent"),
        (["URL", "-F", "a=b;c"], "write NAME=TEXT"),
        (["URL", "-F", "a=b", "-d", "c"], "one body"),
        (["URL", "-Lo", "file"], "add > FILE"),
        (["URL", "--include"], "fieldtape show"),
    ],
)
def test_mistakes_are_refused_before_any_request(project, server, arguments, message):
    arguments = [server.url if each == "URL" else each for each in arguments]
    assert message in project.fieldtape("capture", "http", "x", *arguments, status=2).stderr
    assert server.seen == []


def test_the_commands_that_a_miss_and_show_suggest_work(project, server, monkeypatch):
    def call():
        return httpx.post(
            f"{server.url}/echo?a=b c", json={"it's": "$HOME"}, headers={"X-Api-Key": "Zq8Xv2Lm"}
        ).json()

    monkeypatch.setenv("SHOP_KEY", "Zq8Xv2Lm")
    project.fieldtape("capture", "http", "shop", f"{server.url}/redirect", "-L")
    with pytest.raises(replay.Miss) as caught, replay.use("shop"):
        call()
    subprocess.run(str(caught.value).partition("To record it:\n")[2], shell=True, check=True)
    again = project.fieldtape("show", "shop").stdout.partition("To capture it again: ")[2]
    subprocess.run(again, shell=True, check=True)
    assert server.seen[-1][2]["x-api-key"] == "Zq8Xv2Lm"
    assert len(json.loads(project.fieldtape("show", "shop", "--json").stdout)["interactions"]) == 3
    with replay.use("shop", unused="ignore"):
        assert call() == {"it's": "$HOME"}


def test_one_failed_take_replaces_only_a_cassette_that_had_failures_too(project, server):
    statuses = [200, 200, 500, 500, 500, 200]
    server.routes["/flaky"] = lambda handler: handler.reply(b"text", status=statuses.pop(0))
    capture = ["capture", "http", "flaky", f"{server.url}/flaky", "--takes"]
    project.fieldtape(*capture, "1")
    assert "holds a success" in project.fieldtape(*capture, "2", status=1).stderr
    project.fieldtape("accept", "flaky")
    project.fieldtape(*capture, "3")
