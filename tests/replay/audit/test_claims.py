"""Claims, in comments and in typed cassettes."""

import datetime as dt
import subprocess

import httpx
import pytest

from fieldtape import cassettes, replay

CLAIM = '# fieldtape: claim source="gh 2.62 manual" date=2026-08-25'
TEST = """\
from unittest import mock
import pytest
{0}
@pytest.mark.slow
def test_outage():
    {1}
    with mock.patch("subprocess.run") as run:
        {2}
        run.side_effect = OSError  {3}
"""


@pytest.mark.parametrize("place", range(4), ids=["test", "patch", "above", "on"])
def test_a_claim_counts_and_goes_stale(project, audit, place):
    comments = [CLAIM if slot == place else "" for slot in range(4)]
    project.write("tests/test_a.py", TEST.format(*comments))
    young = audit("--as-of", "2026-09-01")
    assert (young.failed, young["fixtures"][0]["date_source"]) == (False, "claim")
    assert (young.statuses, young["fixtures"][0]["captured_at"]) == (
        {"test_outage": "claimed"},
        "2026-08-25T00:00:00Z",
    )
    assert (
        "claimed 2026-08-25 from gh 2.62 manual" in audit("--as-of", "2027-01-01").of("stale")[0]["message"]
    )


def test_a_claim_covers_only_its_own_double(project, audit):
    project.write(
        "tests/test_a.py",
        f"""
        def test_two(fp):
            fp.register(["a"], stdout="1")  {CLAIM}
            fp.register(["b"], stdout='''
            {CLAIM}
            ''')
        """,
    )
    assert [item["line"] for item in audit("--as-of", "2026-09-01").of("typed")] == [3]


@pytest.mark.parametrize(
    "spelling",
    [
        "#Fieldtape: Claim date=2026/8/25, source='gh manual'",
        "# fieldtape: claim source=“gh” date=25 Aug 2026  # noqa",
    ],
)
def test_a_claim_as_people_write_it(project, audit, spelling):
    path = project.write("tests/test_a.py", TEST.format(spelling, "", "", ""))
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert audit("--as-of", "2026-09-01")["fixtures"][0]["captured_at"] == "2026-08-25T00:00:00Z"


@pytest.mark.parametrize(
    ("pairs", "why"),
    [
        ("date=2026-08-25", "it names no source"),
        ('source="" date=2026-08-25', "it names no source"),
        ('source="gh"', "it has no date"),
        ('source="gh" date=last-week', "'last-week', cannot be read"),
        ('source="gh" date=2026-09-03', "is in the future"),
    ],
)
def test_what_is_no_claim_says_why(project, audit, pairs, why):
    project.write("tests/test_a.py", TEST.format(f"# fieldtape: claim {pairs}", "", "", ""))
    assert why in audit("--as-of", "2026-09-01").of("typed")[0]["message"]


def typed_cassette(project, date):
    return project.write(
        "tests/cassettes/outage.yaml",
        f"""
        fieldtape: 1
        claim: {{source: the status page, date: {date}}}
        interactions:
          - request: {{argv: [gh, status]}}
            outcome: {{exit_code: 1}}
            stderr: "unavailable\\n"
          - request: {{url: "http://127.0.0.1:9/health"}}
            outcome: {{status: 503, headers: {{Retry-After: 5}}}}
            body: down
        """,
    )


def test_a_claimed_cassette_backs_a_test(project, audit):
    typed_cassette(project, dt.date.today())
    with replay.use("outage"):
        assert subprocess.run(["gh", "status"], capture_output=True).stderr == b"unavailable\n"
        response = httpx.get("http://127.0.0.1:9/health")
    assert (response.status_code, response.headers["retry-after"], response.text) == (503, "5", "down")
    assert (audit().statuses, audit()["fixtures"][0]["replaces"]) == (
        {"outage": "claimed"},
        "the status page",
    )
    assert "was typed" in project.capture("outage", "true", flags=["--add"], status=2).stderr


def test_a_cassettes_claim_must_be_neither_old_nor_in_the_future(project):
    typed_cassette(project, "2001-01-01")
    with (
        pytest.warns(cassettes.StaleWarning, match="claimed 2001-01-01"),
        replay.use("outage", unused="ignore"),
    ):
        pass
    typed_cassette(project, "9001-01-01")
    with pytest.raises(cassettes.Untrusted, match="is in the future"):
        cassettes.load("outage")


def test_a_claim_does_not_excuse_an_edit(project, audit):
    project.capture("real", "true")
    project.edit("real", "origin:", f"claim: {{source: me, date: {dt.date.today()}}}\norigin:")
    assert audit().statuses == {"real": "edited"}
