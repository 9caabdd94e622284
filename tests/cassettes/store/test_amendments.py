"""Secrets found later, `redact`, `amend`, and signatures."""

import datetime as dt
import re
import subprocess

import pytest

from fieldtape import cassettes, replay

LEAK = "tenant-4f9a27c1"


@pytest.fixture
def leaky(project):
    project.capture(
        "leaky", "tool", f"echo {LEAK} $API_KEY; pwd", flags=["--note", LEAK], env={"API_KEY": "Zq8Xv2Lm9P"}
    )
    project.capture("leaky", "echo", "second", flags=["--add"])
    return cassettes.load("leaky")


@pytest.mark.parametrize("known_by", ["pattern", "environment"])
def test_a_secret_is_reported_unprinted_and_redact_removes_it(project, audit, leaky, monkeypatch, known_by):
    assert not audit().failed
    if known_by == "pattern":
        project.configure(r"secrets = ['tenant-\w+']")
    else:
        monkeypatch.setenv("TENANT_TOKEN", LEAK)
    for form in ("text", "json", "sarif", "html", "github"):
        report = project.fieldtape("audit", "--format", form, "--max-age", "0s", status=1).stdout
        assert ("1 cassette with a secret" if form == "html" else "holds a secret") in report
        assert LEAK not in report
    project.fieldtape("redact", "leaky")
    text = project.cassette("leaky").read_text()
    assert LEAK not in text
    assert "amendments:" in text
    assert (audit().failed, cassettes.load("leaky").captured_at) == (False, leaky.captured_at)
    with replay.use("leaky", unused="ignore"):
        output = subprocess.check_output(["tool", f"echo {LEAK} $API_KEY; pwd"], text=True)
    assert re.fullmatch(rf"{LEAK} [A-Za-z]{{10}}\n{re.escape(str(project.root))}\n", output)
    assert "no secret found" in project.fieldtape("redact", "leaky").stderr
    assert project.cassette("leaky").read_text() == text


@pytest.mark.parametrize(
    "command",
    [["redact", "--secret", r"tenant-\w+"], ["amend", "--note", "new"], ["sign", "--key", "fieldtape.toml"]],
)
def test_nothing_reseals_an_edited_file(project, audit, leaky, command):
    project.edit("leaky", "      second", "      ghp_" + "a1B2" * 9)
    before = project.cassette("leaky").read_text()
    assert "was edited" in project.fieldtape(*command, "leaky", status=2).stderr
    assert project.cassette("leaky").read_text() == before
    assert audit().of("secret")[0]["message"] == "holds a secret: github-token"


def test_amend_keeps_the_dates_and_notes_what_it_did(project, leaky):
    project.fieldtape("amend", "leaky", "--drop", "0", "--note", "", "--max-age", "7d", "--do-not-repeat")
    amended = cassettes.load("leaky")
    assert amended.interactions == leaky.interactions[1:]
    assert (amended.note, amended.max_age, amended.do_not_repeat, len(amended.recipe)) == (
        None,
        7 * 86400,
        True,
        1,
    )
    assert "dropped interaction 0" in project.cassette("leaky").read_text()
    assert LEAK not in project.cassette("leaky").read_text()
    for number, message in (("0", "would drop every interaction"), ("5", "There is no interaction 5")):
        assert message in project.fieldtape("amend", "leaky", "--drop", number, status=2).stderr


@pytest.fixture
def keys(project, tmp_path):
    for name in ("allowed", "stranger"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", tmp_path / name], check=True)
    keys = {name: (tmp_path / f"{name}.pub").read_text() for name in ("allowed", "stranger")}
    signers = "".join(f'commits@localhost namespaces="git" {key}' for key in keys.values())
    signers += f'dev@localhost namespaces="file,field*" {keys["allowed"]}'
    (project.root / "signers").write_bytes(signers.replace("\n", "\r\n").encode("utf-8-sig"))
    project.configure('allowed_signers = "signers"')
    return tmp_path


def test_only_an_allowed_signature_of_this_content_counts(project, audit, leaky, keys):
    def unsigned():
        return [each["message"] for each in audit().of("unsigned")]

    assert unsigned() == ["is not signed"]
    project.fieldtape("sign", "leaky", "--key", keys / "stranger")
    assert unsigned() == ["is signed, but by no allowed signer"]
    project.fieldtape("sign", "leaky", "--key", keys / "allowed")
    signed = project.cassette("leaky").read_text()
    project.cassette("leaky").write_bytes(signed.replace("\n", "\r\n").encode())
    assert (unsigned(), cassettes.load("leaky").seal) == ([], leaky.seal)

    assert "removed its signatures" in project.fieldtape("amend", "leaky", "--note", "changed").stderr
    project.edit(
        "leaky",
        "\ninteractions:",
        "\n" + signed[signed.index("signatures:") : signed.index("\ninteractions:")] + "\ninteractions:",
    )
    assert unsigned() == ["has a signature that does not fit its content"]


def test_a_claim_needs_a_signature_too_and_keeps_its_comments(project, audit, keys):
    text = f"# On purpose.\nfieldtape: 1\nclaim: {{source: man, date: {dt.date.today()}}}\ninteractions: []"
    path = project.write("tests/cassettes/typed.yaml", text)
    assert audit().of("unsigned")
    project.fieldtape("sign", "typed", "--key", keys / "allowed")
    assert (audit().failed, path.read_text().startswith("# On purpose.\n")) == (False, True)


def test_a_secret_in_a_comment_a_claim_or_a_pending_capture(project, audit):
    token = "ghp_" + "a1B2" * 9
    project.capture("commented", "true")
    project.edit("commented", "\norigin:", f"\n# Reviewed.\n# token: {token}\norigin:")
    project.write(
        "tests/cassettes/typed.yaml",
        f"fieldtape: 1\nclaim: {{source: see {token}, date: 2001-01-01}}\ninteractions: []",
    )
    project.capture("health", "true")
    project.capture("health", "tool", f"echo {LEAK}; exit 1", status=1)
    project.configure(r"secrets = ['tenant-\w+']")
    assert (len(audit().of("secret")), token in str(audit())) == (3, False)
    project.fieldtape("redact", "commented")
    assert "# Reviewed.\n# token: <secret:" in project.cassette("commented").read_text()
