"""Cassettes that the real vcrpy and betamax have just written: reading, dating, importing and exporting."""

import base64
import datetime as dt
import gzip
import json
import subprocess

import betamax
import httpx
import pytest
import requests
import vcr
import yaml

import web
from fieldtape import capture, cassettes, replay

TOKEN = "ghp_" + "a1B2" * 9
pytestmark = pytest.mark.filterwarnings("ignore::fieldtape.cassettes.StaleWarning")


def calls(session, server):
    posted = session.post(f"{server.url}/echo", data=b'{"a": 1}')
    return [
        posted.content,
        session.get(f"{server.url}/packed?as=gzip").content,
        session.get(f"{server.url}/redirect").content,
    ]


def by_vcrpy(path, server, **options):
    with vcr.use_cassette(str(path), **options), requests.Session() as session:
        return calls(session, server)


def by_betamax(path, server):
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        requests.Session() as session,
        betamax.Betamax(session, cassette_library_dir=str(path.parent)).use_cassette(path.stem),
    ):
        return calls(session, server)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_any_value_matches_where_the_tool_left_a_placeholder(project, server):
    def ask(session, key, tag="<NAME>"):
        return session.post(
            f"{server.url}/numbers?who={key}&page=1", json={"sig": key, "xml": f"a{tag}b"}
        ).content

    with requests.Session() as session:
        recorder = betamax.Betamax(session, cassette_library_dir=str(project.root))
        with recorder.use_cassette("old", placeholders=[{"placeholder": "<API_KEY>", "replace": "Zq8Xv2"}]):
            ask(session, "Zq8Xv2")
    project.fieldtape("import", "old.json")
    for name in ("old.json", "old"):
        with replay.use(name):
            assert ask(requests, "another") == web.NUMBERS
        with pytest.raises(replay.Miss), replay.use(name):
            ask(requests, "another", "<OTHER>")


@pytest.mark.parametrize(("version", "body"), [("5.1.1", b"\x12\x34"), ("6.0.6", b"1234")])
def test_only_old_pollys_write_hex(project, version, body):
    response = {"status": 200, "content": {"mimeType": "application/octet-stream", "text": "1234"}}
    entry = {"request": {"method": "GET", "url": "http://shop.example/"}, "response": response}
    log = {"creator": {"name": "Polly.JS", "version": version}, "entries": [entry]}
    project.write("recording.har", json.dumps({"log": log}))
    assert cassettes.load("recording.har").interactions[0].body == body


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("file", "record", "form"),
    [
        ("old/a.yaml", by_vcrpy, "vcrpy"),
        (
            "old/a.json",
            lambda *given: by_vcrpy(*given, serializer="json", decode_compressed_response=True),
            "vcrpy",
        ),
        ("old/a.json", by_betamax, "betamax"),
    ],
)
def test_it_is_found_played_imported_and_never_fresh(project, audit, server, file, record, form):
    answers = record(project.root / file, server)
    original = (project.root / file).read_bytes()
    server.stop()
    project.fieldtape("import", "old")
    for name in (file, "a"):
        with replay.use(name), requests.Session() as session:
            assert calls(session, server) == answers
    fixtures = audit()["fixtures"]
    assert [(each["format"], each["status"], each["interactions"]) for each in fixtures] == [
        (form, "unverified", 4),
        ("fieldtape", "unverified", 4),
    ]
    assert fixtures[0]["captured_at"] == fixtures[1]["captured_at"]
    assert (audit().failed, (project.root / file).read_bytes()) == (False, original)
    assert "already imported" in project.fieldtape("import", file).stderr
    project.capture("a", "true", flags=["--add"])
    assert audit().statuses["a"] == "unverified"


def git(*words, date="2020-02-02T00:00:00Z"):
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    subprocess.run(
        ["env", f"GIT_AUTHOR_DATE={date}", "git", *identity, *words], check=True, capture_output=True
    )


def test_each_date_says_where_it_came_from(project, audit, server, tmp_path):
    # fieldtape: claim source="the shape of llama-server's answers" date=2026-12-25
    answer = json.dumps({"model": "m", "created": 1500000000, "choices": [{"message": {"content": "hi"}}]})
    server.routes["/header"] = lambda handler: handler.reply(b"", ("Date", "Tue, 01 Jan 2019 00:00:00 GMT"))
    server.routes["/body"] = server.routes["/git"] = lambda handler: handler.reply(answer.encode())
    for name, body in {"header": {}, "body": {"model": "m", "messages": [1]}, "git": {}}.items():
        with vcr.use_cassette(f"old/{name}.yaml"):
            requests.post(f"{server.url}/{name}", json=body)

    def dates(*places):
        return {
            each["path"]: (each["captured_at"], each["date_source"]) for each in audit(*places)["fixtures"]
        }

    assert [each["path"] for each in audit().of("undated")] == ["old/git.yaml"]
    git("init"), git("add", "."), git("commit", "-m", "record")
    git("config", "log.showRoot", "false")
    git("mv", "old", "moved"), git("commit", "-m", "move", date="2024-04-04T00:00:00Z")
    assert dates() == {
        "moved/body.yaml": ("2017-07-14T02:40:00Z", "body"),
        "moved/git.yaml": ("2020-02-02T00:00:00Z", "git"),
        "moved/header.yaml": ("2019-01-01T00:00:00Z", "date_header"),
    }
    assert "going by its last commit" in audit().of("stale")[1]["message"]
    git("clone", "--depth=1", project.root.as_uri(), str(tmp_path / "shallow"))
    assert dates(tmp_path / "shallow")["moved/git.yaml"] == (None, None)


def test_a_secret_inside_a_compressed_body_is_found_and_import_redacts_it(project, audit, server):
    packed = gzip.compress(f"use {TOKEN}".encode())
    server.routes["/key"] = lambda handler: handler.reply(
        packed, ("Content-Encoding", "gzip"), ("Set-Cookie", "__cf=a1b2c3d4e5f6a7b8c9")
    )
    with vcr.use_cassette(
        "tests/cassettes/key.yaml", filter_headers=[("authorization", "Bearer <FILTERED_TOKEN>")]
    ):
        requests.get(f"{server.url}/key", headers={"Authorization": "Bearer x"})
    assert [each["message"] for each in audit().of("secret")] == ["holds a secret: github-token"]
    project.fieldtape("import", "tests/cassettes")
    assert cassettes.load("imported/key").interactions[0].body == b"use <secret:github-token>"


def test_tags_are_data_and_aliases_are_bounded(project, server):
    by_vcrpy(project.root / "a.yaml", server)
    text = (project.root / "a.yaml").read_text()
    project.write("tagged.yaml", text + "extra: !!python/object/apply:os.mkdir [ran]\n")
    assert (len(cassettes.load("tagged.yaml").interactions), (project.root / "ran").exists()) == (4, False)
    bomb = "".join(f"l{n + 1}: &l{n + 1} [{', '.join([f'*l{n}'] * 9)}]\n" for n in range(12))
    project.write("bomb.yaml", f"l0: &l0 [x]\n{bomb}{text}")
    assert "once its YAML aliases are spelt out" in project.fieldtape("show", "bomb.yaml", status=2).stderr


def test_other_files_are_passed_over_and_a_bad_one_does_not_stop_the_rest(project, audit, server):
    by_vcrpy(project.root / "old/good.yaml", server)
    project.write("old/cut.yaml", (project.root / "old/good.yaml").read_text()[:150])
    project.write("tests/cassettes/compose.yaml", "services: {db: postgres}")
    project.write("old/bot.yaml", "interactions: [{say: hello}]")
    project.write("old/package.json", '{"version": 1}')
    assert {each["path"]: each["status"] for each in audit()["fixtures"]} == {
        "old/cut.yaml": "broken",
        "old/good.yaml": "unverified",
    }
    assert "Cannot read old/cut.yaml" in project.fieldtape("import", "old", status=2).stderr
    assert project.stored() == ["compose.yaml", "good.yaml"]


def test_import_names_a_missing_path_and_broken_json(project):
    project.write("cut.json", '{"interactions": [{"request"')
    said = project.fieldtape("import", "nowhere", "cut.json", status=2).stderr
    assert "There is no file or folder nowhere" in said
    assert "not valid JSON at line 1" in said


def test_a_typed_cassette_cannot_be_imported(project):
    project.write("typed.yaml", "fieldtape: 1\ninteractions: []")
    assert "already in fieldtape's format" in project.fieldtape("import", "typed.yaml", status=2).stderr


def test_the_layout_from_before_vcrpy_1(project):
    project.write(
        "old.yaml",
        """
        - request: !!python/object:vcr.request.Request
            body: null
            headers: !!python/object/apply:__builtin__.frozenset
            - - !!python/tuple [Accept, '*/*']
            host: 127.0.0.1
            method: GET
            path: /a?b=1
            port: 80
            protocol: http
          response:
            body: {string: !!python/unicode 'hi'}
            headers: ["Date: Sun, 06 Apr 2014 19:37:51 GMT\\r\\n"]
            status: {code: 200, message: OK}
        """,
    )
    [old] = cassettes.load("old.yaml").interactions
    assert (old.url, old.request.headers, old.body) == ("http://127.0.0.1/a?b=1", "Accept: */*\n", b"hi")
    assert old.captured_at.date() == dt.date(2014, 4, 6)


@pytest.fixture
def ours(project, server):
    with capture.record("ours"), requests.Session() as session:
        subprocess.run(["true"])
        session.put(f"{server.url}/echo", data=b"\xff\0")
        session.get(f"{server.url}/events")
    server.stop()


def test_the_real_vcrpy_replays_an_export(project, server, ours):
    done = project.fieldtape("export", "ours", "--to", "vcrpy")
    assert ("1 process call" in done.stderr, "chunks" in done.stderr) == (True, True)
    assert yaml.safe_load(done.stdout)["version"] == 1
    with vcr.use_cassette(
        str(project.write("out.yaml", done.stdout)), record_mode="none", match_on=["uri", "raw_body"]
    ):
        assert requests.put(f"{server.url}/echo", data=b"\xff\0").content == b"\xff\0"
        assert requests.get(f"{server.url}/events").content == b"".join(web.EVENTS)


def test_a_har_export_reads_back(project, server, ours):
    text = project.fieldtape("export", "ours", "--to", "har").stdout
    log = json.loads(text)["log"]
    assert (log["version"], base64.b64decode(log["entries"][0]["response"]["content"]["text"])) == (
        "1.2",
        b"\xff\0",
    )
    with replay.use(project.write("out.har", text), unused="ignore"):
        assert httpx.put(f"{server.url}/echo", content=b"\xff\0").content == b"\xff\0"


@pytest.mark.parametrize("body", ["{}", "[]", "success", "body{margin:0}"])
def test_a_decoded_body_is_not_inflated_again(project, body):
    headers = [{"name": "Content-Encoding", "value": "deflate"}]
    response = {"status": 200, "headers": headers, "content": {"text": body}}
    entry = {"request": {"url": "http://127.0.0.1/"}, "response": response}
    [call] = cassettes.load(project.write("a.har", json.dumps({"log": {"entries": [entry]}}))).interactions
    assert call.body == body.encode()


def test_rubys_name_for_shift_jis(project):
    response = {"status": {"code": 200}, "body": {"encoding": "Windows-31J", "string": "日本"}}
    document = {"http_interactions": [{"request": {"uri": "http://127.0.0.1/"}, "response": response}]}
    [call] = cassettes.load(project.write("a.json", json.dumps(document))).interactions
    assert call.body == "日本".encode("cp932")
