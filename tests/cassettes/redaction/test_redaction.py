"""Secrets and machine paths never reach the disk, and ordinary output is left alone."""

import base64
import gzip
import json
import os
import re
import subprocess
from urllib.parse import quote

import pytest
import yaml

from fieldtape import capture, cassettes, replay
from fieldtape.cassettes.format import nodes

KEY = 'k3y/"with+odd=parts'
TAIL = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def through_cat(data):
    with capture.record("echoed"):
        assert subprocess.run(["cat"], input=data, capture_output=True).stdout == data
    return cassettes.load("echoed").interactions[0].stdout


def test_a_key_passed_in_env_and_printed_is_nowhere_in_the_file(project):
    with capture.record("env"):
        subprocess.run(["tool", "echo $SERVICE_TOKEN"], env={**os.environ, "SERVICE_TOKEN": TAIL})
    assert TAIL not in project.cassette("env").read_text()
    assert cassettes.load("env").interactions[0].stdout == b"<secret:SERVICE_TOKEN>\n"


def test_a_secret_that_straddles_chunks(project):
    script = f"printf {TAIL[:10]}; sleep 0.1; printf {TAIL[10:]}"
    project.install("slow", script)
    project.capture("slow", "slow", env={"API_KEY": TAIL})
    assert cassettes.load("slow").interactions[0].stdout == b"<secret:API_KEY>"


@pytest.mark.parametrize(
    "spelling",
    [KEY, quote(KEY, safe=""), json.dumps(KEY)[1:-1], base64.b64encode(f"user:{KEY}".encode()).decode()],
    ids=["plain", "url", "json", "basic-auth"],
)
def test_each_spelling_of_a_variables_value(project, monkeypatch, spelling):
    monkeypatch.setenv("MY_PASSWORD", KEY)
    stored = through_cat(f"before {spelling} after".encode()).decode()
    assert spelling[8:-4] not in stored
    assert "<secret:MY_PASSWORD>" in stored


def test_a_secret_inside_gzip(project, monkeypatch):
    monkeypatch.setenv("API_KEY", TAIL)
    stored = gzip.decompress(through_cat(gzip.compress(f"key {TAIL}".encode())))
    assert (TAIL.encode() in stored, len(stored)) == (False, len(f"key {TAIL}"))


@pytest.mark.parametrize(
    "form",
    [
        "sk-ant-{}",
        "sk-proj-{}",
        "ghp_{}",
        "xoxb-{}",
        "hf_{}",
        "eyJhbGciOiJIUzI1.eyJzdWIiOiIx.{}",
        "postgres://me:{}@db/app",
        "https://host/path?api_key={}&page=2",
        "Authorization: Bearer {}",
        '{{"client_secret": "{}"}}',
        "aws_secret_access_key     = {}",
        "DB_PASS={}",
        "PGPASSWORD=Zq8({}",
        "PASSWORD=Zq8Xv2L&{}",
        "< Set-Cookie: sid={}; Path=/",
        '{{"auth": "{}"}}',
        "AccountName=me;AccountKey={};",
        "https://host/file?X-Amz-Signature={}",
        "-----BEGIN OPENSSH PRIVATE KEY-----\n{}\n-----END OPENSSH PRIVATE KEY-----",
    ],
)
def test_well_known_forms(project, form):
    stored = through_cat(f"found {form.format(TAIL)} here".encode()).decode()
    assert TAIL not in stored
    assert stored.startswith("found ")
    assert stored.endswith(" here")


@pytest.mark.parametrize(
    "flags",
    [["--password", "hunter2x"], ["--token=hunter2x"], ["-u", "me:hunter2x"], ["ftp://me:hunter2x@host"]],
)
def test_credentials_in_flags_leave_the_request_the_recipe_and_the_output(project, flags):
    project.capture("login", "tool", 'echo "$@"', *flags)
    assert "hunter2x" not in project.cassette("login").read_text()


@pytest.mark.parametrize(
    "text",
    [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "id 123e4567-e89b-12d3-a456-426614174000",
        '{"max_tokens": 1024, "next_page_token": "Cg4aDGFiY2RlZjEyMzQ1", "token": "hello"}',
        "  --password PASSWORD   the password to use",
        "task-1234567890123456789012345 is false for postgres",
        "password = get_password()",
        '{"jsonwebtoken": "^9.0.2", "token": "GPT-4o", "password": "must be at least 8 characters"}',
        "time_to_first_token: 123.45ms, secret: my-app-tls-cert, --api-key=YOUR-KEY",
        "src/secret:12:import os; docker://nginx:1.25@sha256:0a1b; API_KEY=os.environ[NAME]",
    ],
)
def test_ordinary_output_is_left_alone(project, monkeypatch, text):
    monkeypatch.setenv("TOKENIZERS_PARALLELISM", "false")
    monkeypatch.setenv("POSTGRES_PASSWORD", "postgres")
    assert through_cat(text.encode()) == text.encode()


@pytest.mark.parametrize(
    "line",
    [
        "mysql -uroot -pZq8Xv2Lm db",
        "cd / && sshpass -p 'Zq8Xv2Lm' true",
        "login --password correcthorse --token Zq8Xv2Lm",
        "curl --user=admin:correcthorse",
        "curl -uadmin:correcthorse",
        "run -e DB_PASS=Zq8Xv2Lm --pass Zq8Xv2Lm",
    ],
)
def test_credentials_in_a_shell_line(project, line):
    with capture.record("line"):
        subprocess.run(f"exit; {line}", shell=True)
    assert not re.search("Zq8Xv2Lm|correcthorse", project.cassette("line").read_text())
    with replay.use("line"):
        subprocess.run(f"exit; {line}", shell=True)


@pytest.mark.parametrize("argument", ["+%H:%M", "app:staff", "1000:1000", "redis://localhost:6379"])
def test_not_every_colon_after_dash_u_is_a_password(project, argument):
    project.capture("plain", "true", "-u", argument)
    assert cassettes.load("plain").interactions[0].argv == ["true", "-u", argument]


def test_the_flag_and_the_settings_name_more(project):
    project.configure(r"secrets = ['TENANT_*', 'acct-\d+']")
    project.install("whoami", "echo $ROOM $TENANT_ID acct-42")
    done = project.capture(
        "named", "whoami", flags=["--secret", "ROOM"], env={"ROOM": "attic", "TENANT_ID": "acme"}
    )
    assert "3 secrets redacted" in done.stderr
    assert (
        cassettes.load("named").interactions[0].stdout
        == b"<secret:ROOM> <secret:TENANT_ID> <secret:pattern>\n"
    )


@pytest.mark.parametrize("key_in_ci", ["another-key-0123456789", ""])
def test_replay_works_with_another_key_or_none(project, monkeypatch, key_in_ci):
    def call():
        return subprocess.check_output(["tool", "echo ok", f"--auth-with={os.environ['API_KEY']}", "last"])

    monkeypatch.setenv("API_KEY", TAIL)
    with capture.record("keyed"):
        call()
    monkeypatch.setenv("API_KEY", key_in_ci)
    with replay.use("keyed"):
        assert call() == b"ok\n"


def test_a_secrets_place_does_not_hide_other_changes(project):
    project.capture("keyed", "echo", f"key {TAIL} for alice", env={"API_KEY": TAIL})
    with pytest.raises(replay.Miss) as caught, replay.use("keyed"):
        subprocess.run(["echo", f"key ghp_{TAIL} for bob"])
    assert TAIL not in str(caught.value)


def test_paths_come_back_as_the_replaying_machines(project, tmp_path):
    project.capture("where", "tool", "pwd; echo $HOME/x ${HOME}ly", env={"HOME": "/home/first"})
    assert str(tmp_path) not in project.cassette("where").read_text()
    moved = project.root.rename(tmp_path / "moved")
    shown = project.fieldtape("show", "where", "--raw", "stdout", cwd=moved, env={"HOME": "/home/second"})
    assert shown.stdout == f"{moved}\n/home/second/x /home/firstly\n"


@pytest.mark.parametrize("frame", [b"\xff %s", b"Content-Length: 99\r\n\r\n%s"], ids=["binary", "framed"])
def test_paths_stay_where_a_length_depends_on_them(project, frame):
    through_cat(frame % bytes(project.root))
    stored = yaml.load(project.cassette("echoed").read_text(), yaml.BaseLoader)["interactions"][0]
    assert nodes.read_data(stored["stdout"]) == frame % bytes(project.root)
