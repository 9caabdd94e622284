"""`pytest --fieldtape-vcr` on suites for pytest-vcr, and on those that call vcrpy themselves."""

import pytest

import vcr_project
from fieldtape import cassettes

DIRECT = """
import os, pytest, requests, vcr, vcr.unittest

def ask(path="/echo"):
    query = {"api_key": "Zq8X" + "v2Lm9Pw4"}
    return requests.post(os.environ["URL"] + path, data=os.environ["PROMPT"], params=query)

strict = vcr.VCR(cassette_library_dir="tests/cassettes", match_on=["path", "body"])

@vcr.use_cassette("tests/cassettes/decorated.yaml")
def test_decorator(): assert ask().text == "hello"

def test_block():
    for plays in (None, 1):
        with strict.use_cassette("block.yaml") as cassette:
            assert ask().text == "hello"
        assert plays in (None, cassette.play_count)

def test_a_block_that_is_expected_to_raise():
    with pytest.raises(requests.HTTPError), vcr.use_cassette("tests/cassettes/raises.yaml"):
        ask("/status?code=404").raise_for_status()

class TestCase(vcr.unittest.VCRTestCase):
    def test_it(self): assert ask().text == "hello"
"""
OWN = ["TestCase.test_it", "block", "decorated", "raises"]


def test_a_pytest_vcr_suite_records_and_replays_without_that_plugin(project, audit, server):
    environment = vcr_project.lay_out_for_pytest_vcr(project, server)
    assert "5 passed" in project.pytest("--fieldtape-vcr", "--disable-vcr", "-m", "vcr", env=environment)
    assert project.stored() == []
    assert "3 failed" in project.pytest(
        "--fieldtape-vcr", "--vcr-record=none", "-k", "Ids", status=1, env=environment
    )
    assert "6 passed" in project.pytest("--fieldtape-vcr", env=environment)
    server.stop()
    assert "6 passed" in project.pytest("--fieldtape-vcr", "--vcr-record=none", env=environment)
    assert project.stored() == vcr_project.PYTEST_VCR_CASSETTES
    assert set(audit().statuses.values()) == {"fresh"}


@pytest.mark.parametrize("sign", ["flag", "requirements"])
def test_a_suite_with_only_markers_is_told_by_its_cassettes_or_what_it_asks_for(project, server, sign):
    project.write(
        "tests/test_a.py",
        f"""
        import pytest, requests
        @pytest.fixture
        def vcr_config(): return {{"filter_headers": ["colour"]}}
        @pytest.mark.vcr
        def test_it(): assert requests.get("{server.url}/numbers", headers={{"colour": "mauve"}}).ok
        """,
    )
    requirements = project.write("requirements.txt", "pytest-vcr" if sign == "requirements" else "")
    project.pytest("--fieldtape-vcr", *(["--vcr-record=once"] if sign == "flag" else []))
    assert "mauve" not in project.cassette("test_it").read_text()
    server.stop()
    requirements.unlink()
    project.pytest("--fieldtape-vcr")


@pytest.fixture
def run(project, server):
    project.write("tests/test_a.py", DIRECT)
    return lambda prompt, *options, status=0: project.pytest(
        *options, env={"URL": server.url, "PROMPT": prompt}, status=status
    )


def test_direct_uses_are_sealed_and_a_changed_prompt_names_the_cassette(project, audit, server, run):
    run("hello", "--fieldtape-vcr")
    assert audit().statuses == dict.fromkeys(OWN, "fresh")
    assert not any("v2Lm9Pw4" in project.cassette(name).read_text() for name in OWN)
    server.stop()
    assert "different body" not in run("hello", "--fieldtape-vcr")
    summary = run("goodbye", "--fieldtape-vcr", status=1).rpartition("= fieldtape =")[2]
    assert "a different body, in tests/cassettes/decorated.yaml" in summary
    assert "has no recording in tests/cassettes/block.yaml" in summary


def test_rewrite_replaces_direct_cassettes_but_not_those_of_failed_tests(project, audit, run):
    run("hello")
    run("goodbye", "--fieldtape-vcr", "--record-mode=rewrite", "-k", "not test_block", status=1)
    assert [name for name in OWN if cassettes.load(name).format == "fieldtape"] == ["raises"]
    run("hello", "--fieldtape-vcr", "--record-mode=rewrite")
    assert [len(cassettes.load(name).interactions) for name in OWN] == [1] * 4
    assert {audit().statuses[name] for name in OWN} == {"fresh"}


def test_a_temporary_cassette_stays_vcrpys_own(project, server):
    project.write(
        "tests/test_a.py",
        f"""
        import requests, vcr
        def test_it(tmp_path):
            with vcr.use_cassette(str(tmp_path / "a.json"), serializer="json"):
                requests.get("{server.url}/numbers")
            assert '"uri"' in (tmp_path / "a.json").read_text()
        """,
    )
    project.pytest("--fieldtape-vcr")
