import subprocess
from unittest import mock

import pytest

from triage import parse_naively, triage

OUTAGE = "The server is on fire!"


def test_a_typed_fake_lets_the_naive_parser_pass():
    imagined = subprocess.CompletedProcess([], 0, stdout='{"priority": "urgent"}')
    with mock.patch("subprocess.run", return_value=imagined):
        assert triage(OUTAGE, parse_naively) == "urgent"


@pytest.mark.fieldtape("outage")
def test_on_the_real_output_the_naive_parser_ignores_an_outage():
    assert triage(OUTAGE, parse_naively) == "ignore"


@pytest.mark.fieldtape("outage")
def test_the_mended_parser_finds_the_answer():
    assert triage(OUTAGE) == "urgent"
