"""Format 2 has short lines and stores each fact once, and still gives back every byte."""

import datetime as dt
import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from fieldtape import capture, cassettes
from fieldtape.cassettes.format import decoding, encoding, line_reader, yaml_reader, yaml_writer
from fieldtape.cassettes.format.seal import seal_of
from fieldtape.cassettes.model import HttpOutcome, HttpRequest, Metadata, Step
from fieldtape.cassettes.redaction.machine_paths import MachinePaths

RELEASED = sorted((Path(__file__).parents[1] / "format-1").glob("*.yaml"))
NOW = dt.datetime(2020, 1, 1, tzinfo=dt.UTC)
PARTS = [
    *(
        b'{"a":',
        b'{ "b" :\t',
        b'[{"',
        b'},{"',
        b'}],"',
        b',"key":',
        b"1.10",
        b"1e3",
        b"\\n",
        b"\\\\n",
        b"\\u00e9",
    ),
    *(
        b'"',
        b"'",
        b"\\",
        b" ",
        b"\n",
        b"\r\n",
        b"\xff",
        b"\0",
        "é\u2028😀\x85".encode(),
        b"&a=%0A",
        b"<length>",
    ),
    *(b"Some words. ", b"word " * 100, b"x" * 1200, b"'" * 600, b"\x1b" * 500, b"a rather long line\\n" * 20),
]
bodies = st.lists(st.sampled_from(PARTS), max_size=12).map(b"".join)


@settings(max_examples=150)
@given(shared=bodies, own=st.lists(st.tuples(bodies, bodies), min_size=1, max_size=3))
def test_any_bytes_come_back_from_short_lines(shared, own):
    calls = []
    for before, after in own:
        sent, text = before + shared + after, after.decode(errors="surrogateescape")
        request = HttpRequest("POST", f"http://h/{text}", f"Content-Length: {len(sent)}\nX: {text}\n")
        chunks = [("sent", sent), ("body", before), ("body", after)]
        events = tuple(cassettes.Event(0, channel, data) for channel, data in chunks if data)
        calls.append(
            cassettes.Interaction("http", request, events, HttpOutcome(200), NOW, cassettes.Source())
        )
    stored = encoding.sealed(encoding.encode(calls, Step(), Metadata(), NOW, 1))
    written = "".join(yaml_writer.dump(stored)).encode()
    assert max(map(len, written.decode().split("\n"))) <= 1000
    assert yaml.load(written, yaml.BaseLoader) == yaml_reader.parse(written, 32) == stored
    loaded = decoding.decode(line_reader.read(written, 32), "", Path(), MachinePaths(Path()))
    assert (loaded.trust, list(loaded.interactions)) == ("sealed", calls)


def test_long_arguments_and_many_variables_fit_in_short_lines(project):
    argv = ["echo", "word " * 1000, "first line \nsecond line\n" * 9]
    script = f"""
        import subprocess
        from fieldtape import capture

        with capture.record("c"):
            subprocess.check_output({argv})
            subprocess.check_output({argv}, env={{"SETTING_1": "on"}})
        """
    project.python(project.write("record.py", script), env={f"SETTING_{n}": "on" for n in range(400)})
    lines = project.cassette("c").read_text().splitlines()
    assert (max(map(len, lines)) <= 1000, r"second line\n" + "\\" in map(str.strip, lines)) == (True, True)
    inheriting, bare = cassettes.load("c").interactions
    assert (inheriting.argv, len(inheriting.request.env_digest) > 1500) == (argv, True)
    assert len(bare.request.env_digest or "") <= 4


@pytest.mark.parametrize("file", RELEASED, ids=lambda file: file.stem)
def test_a_cassette_of_format_1_is_amended_into_format_2_with_the_same_calls(project, file):
    copy = Path(shutil.copy(file, project.root))
    project.fieldtape("amend", copy, "--note", "new")
    assert "\nfieldtape: 2\n" in copy.read_text()
    old, new = cassettes.load(file), cassettes.load(copy)
    assert replace(new, name=old.name, path=file, note=old.note, seal=old.seal, digest=old.digest) == old


def doubling(document):
    [first] = document["interactions"]
    first["stdin"] = {"wrapped": "a line\n"}
    more = ({**first, "stdin": [{"same": f"lines 1-{2**n} of 1 call back"}] * 2} for n in range(29))
    document["interactions"] += json.loads(json.dumps(list(more)))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            lambda document: document.update(runs=["calls 0-999999999; at 2020-01-01; seconds 0*999999999"]),
            "runs",
        ),
        (lambda document: document.update(runs=["calls 0; at 2020-01-01; seconds " + "9" * 30]), "runs"),
        (lambda document: document.update(runs=["calls 0"]), "runs"),
        (
            lambda document: document["interactions"][0].update(stdin=[{"same": "lines 1-2 of 1 call back"}]),
            "same",
        ),
        (lambda document: document["interactions"][0].update(stdout={"wrapped": []}), "stdout"),
        (doubling, "repeat more than"),
    ],
)
def test_a_sealed_file_that_makes_no_sense_is_refused(project, change, cause):
    with capture.record("c"):
        subprocess.check_output(["true"])
    document = yaml_reader.parse(project.cassette("c").read_bytes(), 32)
    change(document)
    project.cassette("c").write_text("".join(yaml_writer.dump(document | {"seal": seal_of(document)})))
    with pytest.raises(cassettes.Unreadable, match=cause):
        cassettes.load("c")
