"""Which recording serves which request, and what a miss says."""

import gc
import gzip
import io
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import requests

import clients
import web
from fieldtape import capture, cassettes, replay
from fieldtape.replay.matching.pools import Group


@pytest.fixture
def post(project, server):
    with httpx.Client(base_url=server.url) as client:
        yield lambda path="/", **options: client.post(path, **options).text


def chat(*texts, **more):
    return {"json": {"model": "m", "messages": [{"role": "user", "content": text} for text in texts], **more}}


def miss_of(name, call, **options):
    with pytest.raises(replay.Miss) as caught, replay.use(name, **options):
        call()
    return str(caught.value)


def test_a_third_prompt_is_a_miss_with_a_json_diff(post):
    with capture.record("chat"):
        answers = [post(**chat("be brief", text)) for text in ("the server is down", "what is two and two")]
    with replay.use("chat"):
        assert [
            post(**chat("be brief", text)) for text in ("what is two and two", "the server is down")
        ] == answers[::-1]
    report = miss_of("chat", lambda: post(**chat("be brief", "the server is up", seed=1)))
    assert (
        "  body.messages[1].content:  - the server is down\n"
        "                             + the server is up\n"
        "  body.seed:  + 1\n"
    ) in report
    assert "run the capture.record block at test_http_matching.py" in report


@pytest.mark.parametrize(
    ("recorded", "same", "other"),
    [
        (
            {"content": '{"a":1.10,"b":[1e3,"é"]}'},
            {"content": '{ "b": [1000, "\\u00e9"], "a": 1.1 }'},
            {"content": '{"a":1.1,"b":["é",1000]}'},
        ),
        (
            {"content": "[12345678901234567.25]"},
            {"content": "[ 12345678901234567.25]"},
            {"content": "[12345678901234567.75]"},
        ),
        (
            {"headers": {"X-Amz-Target": "GetItem"}},
            {"headers": {"x-amz-target": "GetItem", "X-Request-Id": "1"}},
            {"headers": {"X-Amz-Target": "DeleteItem"}},
        ),
        (
            chat("use password=Hunter2024x"),
            chat("use password=Other9999x"),
            chat("use password= and delete it all"),
        ),
        ({"json": {"a": 1}}, {"json": {"a": 1.0}}, {"json": {"a": True}}),
        (
            {"data": {"a": "x y", "b": "2"}},
            {"content": "b=2&a=x%20y", "headers": {"Content-Type": "application/x-www-form-urlencoded"}},
            {"data": {"a": "x y", "b": "3"}},
        ),
        ({"path": "/?a=1&b=&a=2"}, {"path": "/?b=&a=1&a=2"}, {"path": "/?a=1&a=2"}),
        ({"path": "/a%2Fb%7E"}, {"path": "/a%2fb~"}, {"path": "/a/b~"}),
        (
            {"files": {"f": ("a", b"\xff\xc7\0")}},
            {"files": {"f": ("a", b"\xff\xc7\0")}},
            {"files": {"f": ("a", b"\xff\xc7\1")}},
        ),
        ({"content": b"ab"}, {"content": iter([b"a", b"b"])}, {"content": b"ab\n"}),
        (
            {"content": gzip.compress(b"ab", mtime=1), "headers": {"Content-Encoding": "gzip"}},
            {"content": b"ab"},
            {"content": b"ba"},
        ),
    ],
    ids=[
        "json",
        "long number",
        "operation",
        "secret at the end",
        "json types",
        "form",
        "query",
        "path",
        "multipart",
        "generator",
        "gzip",
    ],
)
def test_requests_match_by_value(post, recorded, same, other):
    with capture.record("one"):
        answer = post(**recorded)
    with replay.use("one"):
        assert post(**same) == answer
    assert "Nearest in" in miss_of("one", lambda: post(**other))


def test_multipart_matches_across_clients_and_a_miss_names_the_part(post, server):
    with capture.record("upload"):
        answer = post(data={"title": "x"}, files={"report": ("a.txt", b"one")})
    with replay.use("upload"):
        assert (
            requests.post(server.url, data={"title": "x"}, files={"report": ("a.txt", b"one")}).text == answer
        )
    assert "part report a.txt:  - one" in miss_of(
        "upload", lambda: post(data={"title": "x"}, files={"report": ("a.txt", b"two")})
    )


@pytest.mark.parametrize(
    "body", [lambda: iter([b"a", b"b"]), lambda: io.BytesIO(b"ab")], ids=["generator", "file"]
)
def test_a_body_that_can_be_read_only_once_reaches_both_the_server_and_the_cassette(project, server, body):
    with capture.record("once"):
        assert requests.post(f"{server.url}/echo", data=body()).content == b"ab"
        assert httpx.post(f"{server.url}/echo", content=body()).content == b"ab"
    assert [each.sent for each in cassettes.load("once").interactions] == [b"ab", b"ab"]


@pytest.mark.parametrize(
    ("rule", "request_with"),
    [
        ("$.metadata.id", lambda value: chat("hi", metadata={"id": value})),
        ("$.messages[*].content", lambda value: chat(str(value))),
        ("nonce", lambda value: {"path": f"/?nonce={value}&a=1", "data": {"nonce": value, "b": 2}}),
        (r"today is \d+", lambda value: chat(f'"today is {value}"\n')),
        (r'"at": \d+', lambda value: chat("hi", at=value)),
        (r'"at":\d+', lambda value: chat("hi", at=value)),
        (r"/jobs/\d+", lambda value: {"path": f"/jobs/{value}/log"}),
    ],
)
def test_ignore_drops_a_volatile_part(post, rule, request_with):
    with capture.record("loose"):
        answer = post(**request_with(1))
    with replay.use("loose", ignore=[rule]):
        assert post(**request_with(22)) == answer
    miss_of("loose", lambda: post(**request_with(22)))


@pytest.mark.parametrize("rule", ["port", r"127\.0\.0\.1:\d+"])
def test_a_test_servers_port_can_be_ignored(project, server, rule):
    with capture.record("port"):
        httpx.get(f"{server.url}/numbers")
    with web.Server() as other:
        assert 'ignore=["port"]' in miss_of("port", lambda: httpx.get(f"{other.url}/numbers"))
        with replay.use("port", ignore=[rule]):
            assert httpx.get(f"{other.url}/numbers").content == web.NUMBERS
        assert other.connections == 0


def test_one_recorded_request_sent_twice(post):
    with capture.record("once"):
        post()
    report = miss_of("once", lambda: (post(), post()))
    assert "Recorded once, asked for twice" in report
    assert "repeat=True" in report


def test_a_second_host_is_named_and_no_unrelated_call_is(post):
    with capture.record("chat"):
        post("/v1/chat/completions", **chat("hi"))
    with web.Server() as second:
        host = f"localhost:{second.server_port}"
        report = miss_of("chat", lambda: requests.get(f"http://{host}/vocabulary.bin"))
    assert f"passthrough=['{host}']" in report
    assert "completions" not in report


def test_equal_bodies_play_in_recorded_order_whatever_came_in_turn_before(project, server):
    def post(*bodies):
        return [httpx.post(f"{server.url}/count", content=body, verify=False).text for body in bodies]

    with capture.record("c"):
        post('{"a":1}', '{"b":1}', '{"a": 1}', '{"a":  1}')
    with pytest.raises(replay.Miss, match="Recorded 3 times, asked for 4 times"), replay.use("c"):
        assert post('{"a":1}', '{"a":  1}', '{"a":1}', '{"b":1}') == ["1", "3", "4", "2"]
        post('{"a":1}')


def test_a_thousand_prompts_cost_a_thousand_look_ups(post, monkeypatch):
    with capture.record("many"):
        answers = [post(**chat(f"prompt {number}")) for number in range(1000)]
    monkeypatch.setattr(Group, "split", lambda *_: pytest.fail("a recording was scanned"))
    with replay.use("many"):
        assert [post(**chat(f"prompt {number}")) for number in reversed(range(1000))] == answers[::-1]


@pytest.mark.parametrize("client", ["httpx", "requests"])
def test_two_threads_fetch_two_urls_fifty_times(project, server, client):
    def both(paths):
        with ThreadPoolExecutor(2) as pool:
            fifty = pool.map(
                lambda path: [clients.fetch(client, server.url + path).content for _ in range(50)], paths
            )
            return dict(zip(paths, fifty, strict=True))

    with capture.record("threads"):
        recording = both(["/a", "/b"])
    with replay.use("threads"):
        assert both(["/b", "/a"]) == recording
    assert len(cassettes.load("threads").interactions) == len(server.seen) == 100


def test_a_session_from_before_the_tape_is_covered_and_keeps_its_connection(project, server):
    with requests.Session() as session:
        session.get(f"{server.url}/count")
        with capture.record("kept"):
            assert [session.get(f"{server.url}/count").text for _ in range(2)] == ["2", "3"]
        with replay.use("kept"):
            assert [session.get(f"{server.url}/count").text for _ in range(2)] == ["2", "3"]
        assert (session.get(f"{server.url}/count").text, server.connections) == ("4", 1)


@pytest.mark.parametrize("path", ["/events", "/packedevents"])
def test_raw_bytes_are_the_same_recording_and_replaying(project, server, path):
    def raw():
        with httpx.stream("GET", server.url + path) as response:
            return list(response.iter_raw())

    with capture.record("raw"):
        recording = raw()
    with replay.use("raw"):
        replayed = raw()
    assert b"".join(replayed) == b"".join(recording)
    unpack = zlib.decompressobj(wbits=31).decompress if "packed" in path else bytes
    assert list(map(unpack, replayed)) == web.EVENTS


@pytest.mark.parametrize("coding", web.PACKERS)
def test_a_compressed_body_replays_where_its_decoder_is_missing(project, server, monkeypatch, coding):
    with capture.record("packed"):
        assert httpx.get(f"{server.url}/packed?as={coding}").content == web.NUMBERS
    for decoder in ("brotli", "zstandard"):
        monkeypatch.setitem(sys.modules, decoder, None)
    with replay.use("packed"):
        assert clients.fetch("urllib", f"{server.url}/packed?as={coding}").content == web.NUMBERS
    assert cassettes.load("packed").interactions[0].headers["content-length"] == str(len(web.NUMBERS))


@pytest.mark.parametrize("coding", web.PACKERS)
def test_a_small_body_that_unpacks_past_the_limit_is_refused(project, server, coding):
    project.configure('max_stream = "1MiB"')
    packed = web.PACKERS[coding](bytes(2**23))
    server.routes["/bomb"] = lambda handler: handler.reply(packed, ("Content-Encoding", coding))
    with pytest.raises(cassettes.FieldtapeError, match="passed the limit"), capture.record("bomb"):
        httpx.get(f"{server.url}/bomb")
    assert project.stored() == []


@pytest.mark.parametrize("client", ["httpx", "httpx-async", "requests"])
def test_reading_past_where_the_recording_stopped_is_a_miss(project, server, client):
    with capture.record("early"):
        clients.fetch(client, f"{server.url}/open", at_chunk=lambda: True)
    assert "stopped reading" in miss_of("early", lambda: clients.fetch(client, f"{server.url}/open"))


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_an_abandoned_request_does_not_open_the_next_tape_to_the_network(project, server):
    with httpx.Client() as client:
        with capture.record("first"):
            abandoned = client.send(client.build_request("GET", f"{server.url}/open"), stream=True).iter_raw()
            next(abandoned)
        with pytest.raises(replay.Miss), replay.use("first"):
            del abandoned
            gc.collect()
            client.get(f"{server.url}/numbers")
    assert server.connections == 1


def test_a_process_and_a_request_share_a_cassette(post, project):
    def both():
        return post(content=subprocess.check_output(["tool", "echo hi"]))

    with capture.record("mixed"):
        answer = both()
    project.uninstall()
    with replay.use("mixed") as tape:
        assert both() == answer
    assert [(call.kind, call.body) for call in tape.calls] == [("process", b""), ("http", b"hi\n")]


@pytest.mark.parametrize("client", ["httpx", "requests", "urllib"])
def test_through_a_proxy_the_real_server_is_the_source(
    project, server, tls_server, authority, monkeypatch, client
):
    for scheme in ("http", "https"):
        monkeypatch.setenv(f"{scheme}_proxy", server.url)
    urls = [f"{tls_server.url}/numbers", f"http://localhost:{server.server_port}/numbers"]
    with capture.record("proxied"):
        recording = [clients.fetch(client, url, ca=authority.file) for url in urls]
    with replay.use("proxied"):
        assert [clients.fetch(client, url, ca=authority.file) for url in urls] == recording
    assert [each.url for each in cassettes.load("proxied").interactions] == urls
    assert ([each[0] for each in server.seen], recording[0].content) == (["CONNECT", "GET"], web.NUMBERS)
