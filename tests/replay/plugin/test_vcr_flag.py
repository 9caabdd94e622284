"""`pytest --fieldtape-vcr`. tests/live holds it against the real pytest-recording."""

import io

import pytest
import requests
import vcr

import vcr_project
from fieldtape import cassettes

OWN = "test_a/test_it"
TEST = """
import os, pytest, requests
@pytest.mark.vcr({})
def test_it():
    for path in os.environ["PATHS"].split():
        assert requests.get("{}" + path, params={{"api_key": os.environ["KEY"]}}).ok
"""


def test_a_suite_records_sealed_cassettes_and_replays_them(project, audit, server):
    run = vcr_project.lay_out(project, server)
    project.configure("vcr = true")
    assert vcr_project.PASSED in project.pytest("--record-mode=once", env=run(1))
    server.stop()
    report = project.pytest("-n2", "-Werror::pytest.PytestWarning", env=run(2))
    assert vcr_project.PASSED in report
    [line] = [line for line in report.splitlines() if "a different body" in line]
    assert "test_another_body" in line
    assert {name for name, status in audit().statuses.items() if status != "fresh"} == {
        "test_suite/test_hooks"
    }
    assert audit()["findings"] == []


@pytest.fixture
def run(project, server):
    def run(paths, *options, marker="", key="Zq8Xv2Lm9Pw4", status=0):
        project.write("tests/test_a.py", TEST.format(marker, server.url))
        return project.pytest("--fieldtape-vcr", *options, env={"PATHS": paths, "KEY": key}, status=status)

    return run


def test_new_episodes_and_rewrite_with_a_secret_that_the_suite_did_not_filter(project, audit, server, run):
    run("/one", "--record-mode=once")
    run("/one /two", "--record-mode=new_episodes", key="An0ther-Key-12")
    assert ("Zq8Xv2Lm9Pw4" in project.cassette(OWN).read_text(), len(server.seen)) == (False, 2)
    run("/two /one", key="third")
    assert audit().statuses == {OWN: "fresh"}
    run("/three", "--record-mode=rewrite")
    assert len(cassettes.load(OWN).interactions) == 1


def test_what_stays_of_a_vcrpy_cassette_is_not_laundered_and_a_failed_test_replaces_nothing(
    project, audit, server, run
):
    with vcr.use_cassette(str(project.cassette(OWN))):
        requests.get(f"{server.url}/one?api_key=k")
    before = project.cassette(OWN).read_text()
    assert "pending" in run("/status?code=500", "--record-mode=rewrite", status=1)
    assert project.cassette(OWN).read_text() == before
    run("/one /two", "--record-mode=new_episodes", key="k")
    assert (audit().statuses, cassettes.load(OWN).format) == ({OWN: "unverified"}, "fieldtape")


SCRUBBING = """
from vcr.serializers import yamlserializer

class Scrubbing:
    deserialize = staticmethod(yamlserializer.deserialize)

    @staticmethod
    def serialize(data):
        return yamlserializer.serialize(data).replace("{}", "nobody")

def pytest_recording_configure(vcr):
    vcr.register_serializer("yaml", Scrubbing)
"""


@pytest.mark.parametrize("private, status", [("python-requests", "fresh"), ("/somebody", "unverified")])
def test_what_the_suites_serializer_scrubs_stays_out(project, audit, run, private, status):
    project.write("tests/conftest.py", SCRUBBING.format(private.strip("/")))
    run("/somebody", "--record-mode=once")
    assert (private in project.cassette(OWN).read_text(), audit().statuses) == (False, {OWN: status})


@pytest.mark.parametrize("change", ["'body', b'typed'", "'uri', 'http://elsewhere.test/'"])
def test_a_request_that_a_hook_rewrote_is_unverified(audit, run, change):
    run("/one", "--record-mode=once", marker=f"before_record_request=lambda r: setattr(r, {change}) or r")
    assert audit().statuses == {OWN: "unverified"}


def test_vcrpys_pickled_bodies_are_read_as_their_bytes(project, server):
    with vcr.use_cassette(str(project.cassette(OWN))):
        for body in (io.BytesIO(b"file\xff"), iter([b"pie", b"ces"])):
            requests.post(f"{server.url}/numbers", data=body)
    assert [each.sent for each in cassettes.load(OWN).interactions] == [b"file\xff", b"pieces"]


def test_an_unknown_option_and_an_edited_cassette_are_clear_errors(project, run):
    assert "Did you mean 'filter_headers'?" in run("/one", marker="filter_header=[]", status=1)
    run("/one", "--record-mode=once")
    project.edit(OWN, "status: 200", "status: 201")
    assert "was edited" in run("/one", status=1)


def test_without_the_flag_the_names_are_left_to_others(project):
    assert "--record-mode" not in project.pytest("--help")


LOGINS = """
import os, pytest, requests
def login(way, word):
    given = {{"body": {{"json": {{"password": word}}}}, "query": {{"params": {{"password": word}}}}}}
    return requests.post("{}/login", **given.get(way, {{"auth": ("ann", word)}})).text
@pytest.mark.parametrize("way", ["body", "query", "headers"])
@pytest.mark.vcr(match_on={})
def test_it(way):
    for word in os.environ["WORDS"].split():
        assert login(way, word + "-Horse-42")[-1] == "12"[word != "right"]
"""


@pytest.mark.parametrize("is_strict", [False, True])
def test_a_wrong_password_does_not_get_the_right_ones_answer(project, server, is_strict):
    server.routes["/login"] = lambda handler: handler.reply(b"%d" % (2 - len(server.seen) % 2))
    match_on = ["method", "uri", *(["body", "headers"] if is_strict else [])]
    project.write("tests/test_a.py", LOGINS.format(server.url, match_on))
    project.pytest("--fieldtape-vcr", "--record-mode=once", env={"WORDS": "right wrong"})
    project.pytest("--fieldtape-vcr", env={"WORDS": "wrong right"})
    twice = project.pytest("--fieldtape-vcr", env={"WORDS": "wrong wrong"}, status=1)
    assert ("3 failed" in twice, "AssertionError" in twice) == (True, False)
    if is_strict:
        report = project.pytest("--fieldtape-vcr", env={"WORDS": "other"}, status=1)
        assert ("3 failed" in report, "AssertionError" in report) == (True, False)
