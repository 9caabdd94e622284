"""Public cassettes of other tools, read in place. Set FIELDTAPE_CORPUS to a folder with an INDEX.tsv."""

import csv
import os
from pathlib import Path

import pytest

from fieldtape import cassettes
from fieldtape.cassettes.foreign.exchange import parse_date

CORPUS = Path(os.environ.get("FIELDTAPE_CORPUS") or Path(__file__).parents[4] / "shared/corpus")
INDEX = CORPUS / "INDEX.tsv"
ROWS = list(csv.DictReader(INDEX.read_text().splitlines(), delimiter="\t")) if INDEX.exists() else []


@pytest.mark.parametrize("row", ROWS, ids=[row["file"] for row in ROWS])
def test_the_count_and_the_date_or_a_right_refusal(row):
    folder = row["file"].partition("/")[0]
    if folder == "lookalike":
        with pytest.raises(
            cassettes.Unreadable, match=r"(gRPC|WebSocket) messages that another tool recorded"
        ):
            cassettes.load(CORPUS / row["file"])
        return
    cassette = cassettes.load(CORPUS / row["file"])
    assert len(cassette.interactions) == int(row["interactions"])
    assert folder.startswith((cassette.format, "llm-"))
    assert not any(
        each.body.startswith((b"\x1f\x8b", b'["1f8b', b"89504e47")) for each in cassette.interactions
    )
    if row["first_date_header"]:
        assert parse_date(cassette.interactions[0].headers["date"]) == parse_date(row["first_date_header"])
    if date := row["first_recorded_at"] or row["first_date_header"]:
        assert abs(cassette.interactions[0].captured_at - parse_date(date)).total_seconds() < 1
    if folder.startswith("llm-") and "bedrock" not in row["file"]:
        assert cassette.interactions[-1].model.text
