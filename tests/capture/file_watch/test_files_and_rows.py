"""`watch`: files and rows."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from fieldtape import capture, cassettes, replay

EDIT = "cd out; echo new >a; rm b; mkdir -p d/e; printf '\\0\\377' >d/bin; chmod 755 d/bin; ln -s a link"
RENAME = "UPDATE tickets SET title = 'Printer on fire' WHERE id = 142"
RENAMED = [("tickets", 142, {"title": "Printer"}, {"title": "Printer on fire"})]


def state(folder):
    files = sorted(Path(folder).rglob("*"))
    return [(str(each), each.lstat().st_mode, each.is_file() and each.read_bytes()) for each in files]


def start(project):
    shutil.rmtree("out", ignore_errors=True)
    for name in "abc":
        project.write(f"out/{name}", name)


def database(path, mode="delete", rows=((141, "Mail"), (142, "Printer"))):
    for each in Path(path).parent.glob(f"{Path(path).name}*"):
        each.unlink()
    connection = sqlite3.connect(path)
    connection.executescript(
        f"PRAGMA journal_mode = {mode}; CREATE TABLE tickets (id INTEGER PRIMARY KEY, title)"
    )
    connection.executemany("INSERT INTO tickets VALUES (?, ?)", rows)
    connection.commit()
    return closing(connection)


@pytest.fixture
def sql(project):
    """A program that leaves without closing, so that a write-ahead log stays behind."""
    code = "import os, sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2]); os._exit(0)"
    project.install("sql", f'exec {sys.executable} -c "{code}" "$@"')


@pytest.mark.parametrize("via", [(), ("--via", "env")])
def test_files_are_created_changed_and_removed(project, via):
    start(project)
    assert (
        "6 watched files changed" in project.capture("c", "tool", EDIT, flags=["--watch", "out", *via]).stderr
    )
    real = state("out")
    project.uninstall()
    start(project)
    untouched = state("out")
    with replay.use("c"):
        subprocess.run(["tool", EDIT])
    assert state("out") == untouched
    with replay.use("c", watch=["out/b"]):
        subprocess.run(["tool", EDIT])
    assert state("out") == [untouched[0], untouched[2]]
    start(project)
    with replay.use("c", watch=[Path("out")]) as tape:
        subprocess.run(["tool", EDIT])
        assert state("out") == real
    assert tape.files[:2] == [("out/a", "changed", b"new\n", []), ("out/b", "removed", None, [])]
    start(project)
    project.fieldtape("replay", "run", "c", "--watch", "out", "--", "sh", "-c", f'tool "{EDIT}"')
    assert state("out") == real


def test_another_starting_state_is_a_miss(project):
    start(project)
    project.capture("c", "tool", EDIT, flags=["--watch", "out"])
    start(project)
    project.write("out/c", "other")
    with pytest.raises(replay.Miss, match="out/c has other content"), replay.use("c", watch=["out"]):
        subprocess.run(["tool", EDIT])
    with pytest.warns(replay.UnusedWarning, match="else is watched"), replay.use("c", watch=["else"]):
        subprocess.run(["tool", EDIT])


@pytest.mark.parametrize("mode", ["delete", "wal"])
def test_rows_reach_a_connection_that_is_open(project, sql, mode):
    def scenario(tape, rows):
        with database("t.db", mode, rows) as connection, tape as tape:
            subprocess.run(["sql", "t.db", RENAME], check=True)
            return tape.rows, connection.execute("SELECT title FROM tickets").fetchall()

    rows = [(141, "Mail"), (142, "Printer")]
    expected = RENAMED, [("Mail",), ("Printer on fire",)]
    assert scenario(capture.record("c", watch=["t.db"]), rows) == expected
    project.uninstall()
    assert scenario(replay.use("c", watch=["t.db"]), rows[::-1]) == expected
    assert "tickets 142: title 'Printer' -> 'Printer on fire'" in project.fieldtape("show", "c").stdout
    with pytest.raises(replay.Miss, match=r"t\.db has other rows in tickets"):
        scenario(replay.use("c", watch=["t.db"]), rows[1:])


@pytest.mark.parametrize("via", [[], ["--via", "env"]])
def test_a_transaction_that_a_crash_left_half_written_is_no_change(project, sql, via):
    database("t.db", rows=[(141, "Mail" * 20_000), (142, "Printer")]).thing.close()
    crash = f"{RENAME}; PRAGMA cache_size = 1; BEGIN; UPDATE tickets SET title = upper(title)"
    project.capture("c", "sql", "t.db", crash, flags=["--watch", "t.db", *via])
    assert Path("t.db-journal").exists()
    assert cassettes.load("c").interactions[0].rows == RENAMED


def test_a_log_in_a_target(project, sql):
    database("t.db", "wal").thing.close()
    project.capture("c", "sql", "t.db", RENAME, flags=["--watch", "t.db", "--via", "env"])
    assert cassettes.load("c").interactions[0].rows == RENAMED


def test_under_tmp_path_in_two_runs(project, sql):
    project.write(
        "tests/test_it.py",
        """
        import subprocess, pytest

        @pytest.mark.fieldtape(watch=["."])
        def test_it(tmp_path, tape):
            subprocess.run(["tool", "pwd >where"], cwd=tmp_path)
            subprocess.run(["tool", "echo again >>where"], cwd=tmp_path)
            assert (tmp_path / "where").read_text() == f"{tmp_path}\\nagain\\n"
        """,
    )
    project.pytest("--fieldtape=missing")
    project.uninstall()
    project.pytest()


def test_secrets_in_watched_files(project, sql, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", token := "tok-91827364550aBc")
    script = (
        "echo $SHOP_TOKEN >out/text; sql out/db \"CREATE TABLE t (a); INSERT INTO t VALUES ('$SHOP_TOKEN')\""
    )
    start(project)
    project.capture("c", "tool", script, flags=["--watch", "out"])
    database_file, text = cassettes.load("c").interactions[0].files
    assert (token.encode() in database_file.content, text.content) == (False, b"<secret:SHOP_TOKEN>\n")
    assert database_file.rows == [("t", 1, None, {"a": "<secret:SHOP_TOKEN>"})]
    refused = project.capture("d", "tool", "printf '\\0%s' $SHOP_TOKEN >f", flags=["--watch", "f"], status=2)
    assert "f holds a secret (SHOP_TOKEN)" in refused.stderr


def test_the_size_limit(project):
    project.configure('max_watch = "1KiB"')
    said = project.capture("c", "tool", "seq 1000 >f", flags=["--watch", "f"], status=2).stderr
    assert ("limit of 1 KiB" in said, project.stored()) == (True, [])


@pytest.mark.parametrize(
    "changes",
    [
        [{"path": "../escaped", "type": "file"}],
        [{"path": "ABSOLUTE", "type": "file"}],
        [{"path": "up/escaped", "type": "file"}],
        [{"path": "new", "type": "link", "content": ".."}, {"path": "new/escaped", "type": "file"}],
        [{"path": "../fieldtape.toml", "change": "removed"}],
    ],
)
def test_a_cassette_cannot_write_outside_the_watched_path(project, changes):
    start(project)
    Path("out/up").symlink_to("..")
    project.capture("c", "tool", "true", flags=["--watch", "out"])
    document = yaml.safe_load(project.cassette("c").read_text())
    document["interactions"][0]["outcome"]["watched"][0]["changes"] = changes
    document |= {"seal": "", "claim": {"source": "a test", "date": document["captured_at"][:10]}}
    project.cassette("c").write_text(yaml.safe_dump(document).replace("ABSOLUTE", f"{project.root}/escaped"))
    with pytest.raises(replay.Miss, match="leads out of"), replay.use("c", watch=["out"]):
        subprocess.run(["tool", "true"])
    assert (Path("escaped").exists(), Path("fieldtape.toml").exists()) == (False, True)


def test_a_path_outside_the_project_is_refused(project):
    project.capture("c", "tool", "echo a >../f", flags=["--watch", "../f"])
    Path("../f").unlink()
    done = project.fieldtape(
        "replay", "run", "c", "--watch", "../f", "--", "sh", "-c", "tool 'echo a >../f'", status=1
    )
    assert ("outside the project" in done.stderr, Path("../f").exists()) == (True, False)
