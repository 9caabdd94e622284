"""What a child writes in a test's temporary folders comes back on replay, with no `watch`."""

import base64
import os
import re
import zlib

import pytest

from fieldtape.cassettes.format import records, seal, yaml_reader, yaml_writer
from fieldtape.cassettes.model import StoredChange, WrittenFolder

HEAD = """
import os, pathlib, sqlite3, subprocess, sys, tempfile, time, uuid
import pytest
RECORDING = os.environ.get("PHASE") == "record"
def sh(line, cwd=None, **more):
    return subprocess.run(["sh", "-c", line], cwd=cwd, check=True, text=True, **more).stdout
def git(folder, *words):
    who = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    return subprocess.run(["git", *who, *words], cwd=folder, capture_output=True, text=True).stdout
"""


@pytest.fixture
def record(project, monkeypatch):
    def record(text):
        project.write("tests/test_app.py", HEAD + text)
        with monkeypatch.context() as patch:
            patch.setenv("PHASE", "record")
            project.pytest("--fieldtape-all", "--fieldtape=missing")
        return {path.stem: path.read_text() for path in project.root.glob("tests/cassettes/**/*.yaml")}

    return record


def failures(project):
    """Replay a suite in which some tests fail. Return their names, and the output."""
    output = project.pytest("--fieldtape-all", "-rfE", status=1)
    return set(re.findall(r"(?m)^(?:FAILED|ERROR) \S+::(\S+)", output)), output


def test_files_folders_modes_and_links_come_back_when_the_call_ends(project, record):
    record("""
@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared")
    sh("echo built > product", folder)
    return folder

def test_every_sort(tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old/file").write_text("old")
    (tmp_path / "kind").write_text("a file")
    sh(r'''rm -r old kind; mkdir -p kind/in empty; pwd > kind/in/here; printf '\\0\\377' > é
        touch -t 200101010000 nil
        chmod 750 kind/in/here
        ln -s kind/in/here near; ln -s "$PWD/empty" far; ln -s /etc/hosts chosen''', tmp_path)
    assert sorted(os.listdir(tmp_path)) == ["chosen", "empty", "far", "kind", "near", "nil", "é"]
    assert (tmp_path / "near").read_text() == f"{tmp_path}\\n"
    assert (tmp_path / "near").stat().st_mode & 0o777 == 0o750
    assert (tmp_path / "é").read_bytes() == b"\\0\\xff"
    assert (tmp_path / "far").resolve() == tmp_path / "empty"
    assert os.readlink(tmp_path / "chosen") == "/etc/hosts"
    assert (tmp_path / "nil").stat().st_mtime < 10**9
    for number in "12":
        sh(f"echo {number} >> log", tmp_path)
        assert (tmp_path / "log").read_text().split()[-1] == number
    for shorter in ("3", ""):
        sh(f"printf '{shorter}' > log", tmp_path)
        assert (tmp_path / "log").read_text() == shorter

def test_wider_fixture(shared, tmpdir):
    sh(f"cp {shared}/product {tmpdir}/copy; echo more > {shared}/more")
    assert tmpdir.join("copy").read() == (shared / "product").read_text() == "built\\n"
    assert (shared / "more").exists()

def test_tempfile():
    with tempfile.TemporaryDirectory(prefix="job-") as folder, tempfile.NamedTemporaryFile() as file:
        sh(f"echo {folder} > {file.name}; echo two > {folder}/two")
        assert file.read().decode() == f"{folder}\\n"
        assert pathlib.Path(folder, "two").read_text() == "two\\n"

def test_stream_into_a_file(tmp_path):
    with open(tmp_path / "log", "a") as log:
        sh("echo once; touch other", tmp_path, stdout=log)
    assert (tmp_path / "log").read_text() == "once\\n"

def test_own_files_keep_their_content(tmp_path):
    (tmp_path / "a").mkdir()
    own = os.urandom(8) + b"\\0"
    for name in ("a/moved", "a/mode"):
        (tmp_path / name).write_bytes(own)
    child = subprocess.Popen("read go; cd a; chmod 700 m?de; mv mov* ..", shell=True, cwd=tmp_path, stdin=-1)
    (tmp_path / "meanwhile").write_bytes(own)
    child.communicate(b"go\\n")
    assert [(tmp_path / name).read_bytes() for name in ("moved", "a/mode", "meanwhile")] == [own] * 3
    assert os.listdir(tmp_path / "a") == ["mode"] and os.access(tmp_path / "a/mode", os.X_OK)

def test_overlapping_calls_end_in_another_order(tmp_path):
    line = "echo half > a; echo; read go; echo whole > a"
    slow = subprocess.Popen(line, shell=True, cwd=tmp_path, stdin=-1, stdout=-1)
    fast = subprocess.Popen("read go; echo b > b", shell=True, cwd=tmp_path, stdin=-1)
    slow.stdout.readline()
    for child in (fast, slow) if RECORDING else (slow, fast):
        child.communicate(b"go\\n")
    assert (tmp_path / "a").read_text() + (tmp_path / "b").read_text() == "whole\\nb\\n"

def test_a_change_that_two_commands_saw_is_made_once(tmp_path):
    server = subprocess.Popen("read go", shell=True, cwd=tmp_path, stdin=-1)
    for _ in range(2):
        sh("echo same > out", tmp_path)
        (tmp_path / "out").unlink()
    sh("echo last > last", tmp_path)
    RECORDING or (tmp_path / "last").unlink()
    server.communicate(b"go\\n")
    assert RECORDING or not os.listdir(tmp_path)

def test_database(tmp_path):
    db = sqlite3.connect(tmp_path / "db")
    db.executescript("pragma journal_mode=wal; create table t(x)")
    code = "import sqlite3; sqlite3.connect('db').executescript('insert into t values (7)')"
    subprocess.run([sys.executable, "-IS", "-c", code], cwd=tmp_path, check=True)
    assert db.execute("select x from t").fetchall() == [(7,)]
    db.close()
""")
    project.pytest("--fieldtape-all", "-n", "1")


def test_bulk_is_stored_only_if_it_is_read_and_is_never_read_as_blank(project, record):
    stored = record("""
def test_git(tmp_path):
    git(tmp_path, "init", "-b", "trunk")
    (tmp_path / "a").write_text("one")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "first")
    assert (tmp_path / ".git/HEAD").read_text() == "ref: refs/heads/trunk\\n"
    assert (tmp_path / ".git/hooks/pre-commit.sample").stat().st_size > 100

def test_a_blank_file_is_written_over(tmp_path):
    git(tmp_path, "init")
    sh("echo mine > .git/hooks/update.sample", tmp_path)
    assert (tmp_path / ".git/hooks/update.sample").read_text() == "mine\\n"

def test_venv(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    sh("cd env/lib/*/site-packages; seq 20000 > big.py; echo 'x = 1' > small.py", tmp_path)
    assert (tmp_path / "env/bin/python").is_symlink() and (tmp_path / "env/bin/activate").exists()
    assert next(tmp_path.glob("env/lib/*/site-packages/small.py")).read_text() == "x = 1\\n"

def test_repeats(tmp_path):
    sh("seq 900 999 > a; cp a b", tmp_path)
    sh("rm a; cp b c", tmp_path)
    assert (tmp_path / "c").read_text() == (tmp_path / "b").read_text() != ""

def test_huge(tmp_path):
    sh("head -c 100000000 /dev/zero > huge", tmp_path)
    sh("wc -c huge", tmp_path)
    assert (tmp_path / "huge").stat().st_size == 100_000_000

def test_reads_more_than_it_did(tmp_path):
    sh("seq 400000 > big", tmp_path)
    try:
        RECORDING or (tmp_path / "big").read_text()
    except Exception:
        pass
""")
    assert max(map(len, stored.values())) < 20_000
    assert len(re.findall(r"997\n +998\n", stored["test_repeats"])) == 1
    assert "#!/bin/sh" not in stored["test_git"]
    failed, output = failures(project)
    assert failed == {"test_reads_more_than_it_did"}, output
    assert "The cassette lacks the content of" in output


def test_secrets_in_written_files_are_not_stored(project, record, monkeypatch):
    secret = "q7Lm2" + "Xw9Rb4Tz8Kp3"
    monkeypatch.setenv("SHOP_API_KEY", secret)
    project.install("login", "echo Zr81kQ0" + "pLw7vXc2 > token")
    stored = record(r"""
def test_it(tmp_path):
    sh('echo "use $SHOP_API_KEY" > text; printf "\\0%s" "$SHOP_API_KEY" > binary; login', tmp_path)
    git(tmp_path, "init")
    git(tmp_path, "add", "text")
    assert (tmp_path / "text").read_text().startswith("use ") and (tmp_path / "binary").exists()
""")["test_it"]
    blocks = [base64.b64decode(block) for block in re.findall(r"base64: \|\n((?: +[\w+/=]+\n)+)", stored)]
    blocks += [zlib.decompress(block) for block in blocks if block.startswith(b"x\1")]
    assert blocks
    assert not any(secret.encode() in data for data in (stored.encode(), *blocks))
    assert "pLw7vXc2" not in stored
    project.pytest("--fieldtape-all")


def test_files_that_a_child_found_by_itself_are_compared(project, record):
    record("""
def add_all(folder):
    git(folder, "init")
    git(folder, "add", ".")
def test_other_content(tmp_path):
    (tmp_path / "app.cfg").write_text("port = 8080" if RECORDING else "port = 8081")
    add_all(tmp_path)
def test_other_name(tmp_path):
    (tmp_path / ("a.txt" if RECORDING else "b.txt")).write_text("same")
    add_all(tmp_path)
def test_one_more(tmp_path):
    for name in "a" if RECORDING else "ab":
        (tmp_path / name).write_text("same")
    add_all(tmp_path)
def test_unread(tmp_path):
    (tmp_path / "log").write_text(str(RECORDING))
    git(tmp_path, "init")
def test_new_in_each_run(tmp_path):
    (tmp_path / "run").write_text(f"{tmp_path} {os.urandom(16).hex()} took {time.perf_counter():.7f}")
    (tmp_path / "long").write_text(f"{uuid.uuid4()} {time.time_ns()}\\n" * 500)
    (tmp_path / "binary").write_bytes(b"\\0" + os.urandom(9))
    pathlib.Path(tempfile.mkdtemp(dir=tmp_path), f"{uuid.uuid4()}.txt").write_text("same")
    add_all(tmp_path)
def test_copied(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / f"{uuid.uuid4()}.txt").write_text(f"job {uuid.uuid4()}")
    sh("cp -r in out", tmp_path)
    one, other = ({it.name: it.read_text() for it in (tmp_path / name).iterdir()} for name in ("in", "out"))
    assert one == other
@pytest.mark.fieldtape(ignore=["stamp"])
def test_ignored(tmp_path):
    (tmp_path / "stamp").write_text(str(RECORDING))
    add_all(tmp_path)
""")
    failed, output = failures(project)
    assert failed == {"test_other_content", "test_other_name", "test_one_more"}, output
    assert "- port = 8080" in output


def test_random_folders_that_no_command_names_get_their_own_files(project, record):
    record("""
def test_it(tmp_path):
    folders = [pathlib.Path(tempfile.mkdtemp(dir=tmp_path)) for _ in range(4)]
    for number, folder in enumerate(folders):
        (folder / f"mark{number}").mkdir()
    sh("for mark in */mark[123]; do echo $mark > $mark/../out; done", tmp_path)
    assert sorted(tmp_path.iterdir()) == sorted(folders)
    for number in (1, 2, 3):
        assert (folders[number] / "out").read_text() == f"{folders[number].name}/mark{number}\\n"
""")
    project.pytest("--fieldtape-all")


def test_repeated_content_outlives_the_call_that_held_it(project, record):
    text = """
def test_it(tmp_path):
    sh("seq 100 > %s", tmp_path)
    sh("seq 100 > second", tmp_path)
    assert (tmp_path / "second").read_text().endswith("100\\n")
"""
    assert "same_as" in record(text % "first")["test_it"]
    project.write("tests/test_app.py", HEAD + text % "other")
    project.pytest("--fieldtape-all", "--fieldtape=new")
    project.fieldtape("amend", "tests/test_app/test_it", "--drop", "0")
    project.pytest("--fieldtape-all")


def test_a_temporary_folder_from_before_the_run_is_left_alone(project, record, tmp_path, monkeypatch):
    older = tmp_path / "temporary/tmpab12cd34"
    older.mkdir(mode=0o700, parents=True)
    monkeypatch.setenv("TMPDIR", str(older.parent))
    record(f"def test_it(): sh('touch {older}/ran')")
    (older / "ran").unlink()
    project.pytest("--fieldtape-all")
    assert not os.listdir(older)


def test_a_cassette_writes_nowhere_else_and_plants_nothing_for_a_real_command(project, record):
    outside = project.write("outside/kept", "kept").parent
    hook = f"#!/bin/sh\ntouch {outside}/ran\n"
    forged = {
        "dots": [StoredChange("../x/../../escaped", content="x")],
        "whole_path": [StoredChange(f"{outside}/kept", content="x")],
        "own_link": [StoredChange("link/kept", content="x")],
        "remove_behind_link": [StoredChange("link/kept", change="removed")],
        "move_behind_link": [StoredChange("mine", moved_from="link/kept")],
        "hard_link": [StoredChange("hard", content="x")],
        "link_for_the_test": [StoredChange("report", type="link", content=f"{outside}/kept")],
        "other_folder": [StoredChange("kept", content="x")],
        "hook": [StoredChange(".git/hooks/pre-commit", mode="755", content=hook)],
        "config": [StoredChange(".git/config", content=f"[core]\n\tfsmonitor = touch {outside}/ran\n")],
        "harmless": [StoredChange("notes.txt", content="x")],
    }
    body = f"""
@pytest.mark.fieldtape(passthrough=["git"])
@pytest.mark.parametrize("case", {list(forged)})
def test_it(tmp_path, case):
    git(tmp_path, "init")
    os.symlink("{outside}", tmp_path / "link")
    os.link("{outside}/kept", tmp_path / "hard")
    sh("touch made", tmp_path)
    (tmp_path / "report").write_text("written by the test")
    git(tmp_path, "commit", "--allow-empty", "-m", "real")
"""
    record(body)
    for case, changes in forged.items():
        forge(project, f"test_it[{case}]", changes, str(outside) if case == "other_folder" else None)
    failed, output = failures(project)
    passed = {case for case in forged if f"test_it[{case}]" not in failed}
    assert passed == {"hard_link", "harmless"}, output
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"kept": "kept"}
    assert "A real command was not run" in output


def forge(project, name, changes, folder):
    """Give a cassette other changes, and seal it again."""
    path = next(each for each in project.root.glob("tests/cassettes/**/*.yaml") if each.stem == name)
    document = yaml_reader.parse(path.read_bytes(), 32, to_rewrite=True)
    written = document["interactions"][0]["outcome"]["written"]
    written[:] = [records.to_node(WrittenFolder(folder or written[0]["path"], tuple(changes)))]
    document["seal"] = seal.seal_of(document)
    path.write_text("".join(yaml_writer.dump(document)))


def test_the_files_of_a_running_child_are_there_when_the_test_looks(project, record):
    record(r"""
def start(line, folder):
    return subprocess.Popen(["sh", "-c", line], cwd=folder, stdin=-1, stdout=-1, text=True, bufsize=1)

def wait_for(path):
    for _ in range(3000):
        if path.exists():
            return
        time.sleep(0.01)
    raise TimeoutError

def test_server_and_client(tmp_path):
    with start("touch ready; read stop; rm ready", tmp_path) as server:
        wait_for(tmp_path / "ready")
        assert not (tmp_path / "answer").exists()
        sh("touch answer", tmp_path)
        assert sorted(os.listdir(tmp_path)) == ["answer", "ready"]
        server.communicate("\n")
    assert os.listdir(tmp_path) == ["answer"]

def test_signals(tmp_path):
    with start("trap 'touch reloaded' HUP; touch ready; while :; do sleep .02; done", tmp_path) as server:
        wait_for(tmp_path / "ready")
        assert not (tmp_path / "reloaded").exists()
        server.send_signal(1)
        wait_for(tmp_path / "reloaded")
        server.kill()

@pytest.mark.parametrize("message", ["{}", '{{"jsonrpc": "2.0", "method": "save", "params": [{}]}}'])
def test_dialog(tmp_path, message):
    with start('while read -r line; do echo "$line" > last; echo saved; done; rm last', tmp_path) as child:
        for line in map(message.format, "123"):
            print(line, file=child.stdin)
            child.stdout.readline()
            assert (tmp_path / "last").read_text() == line + "\n"
    assert not os.listdir(tmp_path)

def test_not_before_its_input(tmp_path):
    with start("head -c 1 > /dev/null; touch late; echo done", tmp_path) as child:
        assert not os.listdir(tmp_path)
        child.stdin.write("y")
        child.stdin.flush()
        child.wait()
    assert os.listdir(tmp_path) == ["late"]
""")
    assert "5 passed" in project.pytest("--fieldtape-all")


def test_a_large_file_that_the_test_holds_open_is_stored(project, record):
    record("""
def test_held():
    with tempfile.NamedTemporaryFile() as file:
        sh(f"seq 170000 > {file.name}")
        assert file.read(2) == b"1\\n"
""")
    project.pytest("--fieldtape-all")
