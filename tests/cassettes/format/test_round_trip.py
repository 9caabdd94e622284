"""Any bytes and any text come back from a cassette exactly, and the seal ignores only layout."""

import datetime as dt
import subprocess
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from fieldtape import capture, cassettes
from fieldtape.cassettes.format import line_reader, yaml_reader, yaml_writer
from fieldtape.cassettes.model import ProcessOutcome, ProcessRequest, Step
from fieldtape.cassettes.redaction.redactor import Redactor
from fieldtape.cassettes.settings import load_settings
from fieldtape.cassettes.store import writing

ROOT = Path(__file__).parents[3]
REAL = sorted([*ROOT.glob("tests/cassettes/**/*.yaml"), *ROOT.glob("examples/*/tests/**/*.yaml")])
TRICKY = [
    *" \t\n\n\r#:-|>'\"\\%&*!{[,\0\x1b\x7f\x85\xa0\u2028\ufeffé😀a0",
    "no",
    "0755",
    "---",
    "<path:home>",
]
texts = st.lists(st.sampled_from(TRICKY), max_size=12).map("".join) | st.text()
blobs = texts.map(str.encode) | st.binary(max_size=400)
events = st.builds(
    cassettes.Event, st.just(0.0), st.sampled_from(["stdin", "stdout", "stderr"]), blobs.filter(bool)
)
trees = st.recursive(texts, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=8)


@settings(max_examples=150)
@given(events=st.lists(events, max_size=5), arguments=st.lists(texts.filter(lambda text: "\0" not in text)))
def test_any_bytes_come_back_in_their_chunks(project, events, arguments):
    project.cassette("any").unlink(missing_ok=True)
    argv, found = ["program", *arguments], load_settings()
    stored = cassettes.Interaction(
        "process",
        ProcessRequest(tuple(argv)),
        tuple(events),
        ProcessOutcome(0),
        dt.datetime.now(dt.UTC),
        cassettes.Source(),
    )
    writing.save(project.cassette("any"), [stored], Step(), Redactor(found), found)
    [loaded] = cassettes.load("any").interactions
    assert (loaded.argv, loaded.events) == (argv, stored.events)


@settings(max_examples=150)
@given(document=st.dictionaries(texts, trees, min_size=1, max_size=3))
def test_other_yaml_parsers_read_what_the_writer_wrote(document):
    written = "".join(yaml_writer.dump(document))
    assert yaml_reader.parse(written.encode(), 100) == document
    assert yaml.load(written, yaml.SafeLoader) == document


@pytest.mark.parametrize("file", REAL, ids=lambda file: file.stem)
def test_the_shortcut_reads_real_cassettes_as_the_parser_does(file):
    assert line_reader.read(file.read_bytes(), 32) == yaml_reader.parse(file.read_bytes(), 32)


@pytest.mark.parametrize("sample", ["a line\n", "\x1b[1m✓\x07 é\r\n", "😀 x", "\udcff\0"], ids=ascii)
def test_a_large_stream_is_stored_in_pieces_and_comes_back(project, sample):
    data = b"x" * 70_001 + sample.encode(errors="surrogateescape") * 40_000 + b"y" * 950_000
    (project.root / "large").write_bytes(data)
    project.capture("large", "cat", "large", text=False)
    saved = project.cassette("large").read_bytes()
    assert max(map(len, saved.decode().split("\n"))) <= 1000
    assert line_reader.read(saved, 32) == yaml_reader.parse(saved, 32)
    assert cassettes.load("large").interactions[0].stdout == data


def test_a_file_that_would_not_read_back_is_not_stored(project, monkeypatch):
    project.capture("c", "echo", "old")
    old, dump = project.cassette("c").read_bytes(), yaml_writer.dump
    monkeypatch.setattr(
        yaml_writer, "dump", lambda document: (each.replace("new", "old") for each in dump(document))
    )
    with pytest.raises(cassettes.FieldtapeError, match="would not read back"), capture.record("c"):
        subprocess.check_output(["echo", "new"])
    assert (project.stored(), project.cassette("c").read_bytes()) == (["c.yaml"], old)


def test_changing_a_loaded_cassette_changes_no_other_readers(project):
    project.capture("c", "echo", "a")
    [loaded] = cassettes.load("c").interactions
    loaded.argv.append("b")
    with pytest.raises(AttributeError):
        loaded.request.argv = ("echo", "b")
    assert cassettes.load("c").interactions[0].argv == ["echo", "a"]


def test_output_that_looks_like_a_placeholder_stays_as_it_is(project):
    text = "<secret:KEY> <path:home> <literal:>"
    project.capture("odd", "echo", text)
    assert cassettes.load("odd").interactions[0].stdout == text.encode() + b"\n"


def test_the_date_and_source_are_at_the_top_and_text_is_a_block(project):
    project.capture("lines", "seq", "3")
    text = project.cassette("lines").read_text()
    assert [line.split(":")[0] for line in text.splitlines()[1:4]] == ["fieldtape", "captured_at", "sources"]
    assert "    stdout: |\n      1\n      2\n      3\n" in text


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"# reviewed\n---\n{text}\n\n# end".encode(),
        lambda text: "\n".join(line.rstrip() for line in text.split("\n")).encode(),
        lambda text: yaml.safe_dump(yaml.safe_load(text), width=30).encode(),
    ],
    ids=["crlf", "bom", "utf-16", "comments", "trailing-space", "reformatted"],
)
def test_layout_does_not_break_the_seal(project, resave):
    project.capture("saved", "tool", r"printf ' M a \r\n\tb\n'; printf 'c\nd\n' >&2")
    path = project.cassette("saved")
    path.write_bytes(resave(path.read_text()))
    [loaded] = cassettes.load("saved").interactions
    assert (loaded.stdout, loaded.stderr) == (b" M a \r\n\tb\n", b"c\nd\n")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("      2\n", "      9\n"),
        ("exit_code: 0", "exit_code: 1"),
        ('\ncaptured_at: "2', '\ncaptured_at: "3'),
        ("; at 2", "; at 3"),
        ("name: seq", "name: other"),
        ("capture: run", "capture: run\n    via: ssh elsewhere"),
        ("origin: captured", "origin: captured\nmax_age: 900d"),
        ("origin: captured", "origin: captured\nunknown_key: 1"),
    ],
)
def test_any_change_of_content_breaks_the_seal(project, old, new):
    project.capture("lines", "seq", "3")
    project.edit("lines", old, new)
    with pytest.raises(cassettes.Untrusted, match=r"tests/cassettes/lines\.yaml was edited"):
        cassettes.load("lines")
