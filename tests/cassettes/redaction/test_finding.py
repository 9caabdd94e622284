"""Where secrets are found, and what is left alone."""

import base64
import json
import random
import re
import subprocess
from itertools import product
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

import httpx
import pytest

from fieldtape import capture, cassettes, replay
from fieldtape.cassettes.secrets import token_formats

SECRET = "Zq8Xv2LmT4nB7wKc9RdY"
TOKEN = "gldt" + "-" + SECRET


def echoed(project, text):
    with capture.record("found"):
        subprocess.run(["cat"], input=text.encode(), capture_output=True)
    return cassettes.load("found").interactions[0]


def assert_nothing_is_left_to_redact(project):
    assert "no secret found" in project.fieldtape("redact", "found").stderr


PLACES = [
    '<wsse:Password Type="urn:x#PasswordText">{}</wsse:Password>',
    "<a:SessionToken xmlns:a='urn:a'>\n  {}\n</a:SessionToken>",
    "<SecretAccessKey><![CDATA[{}]]></SecretAccessKey>",
    r'"<s:Password Type=\"t\">{}<\/s:Password>"',
    "&lt;Password&gt;{}&lt;/Password&gt;",
    r"\u003cns1:apiKey\u003e{}\u003c/ns1:apiKey\u003e",
    "<sessionId>{}</sessionId>",
    '<login user="me" ns:pwd="{}"/>',
    '<add key="ClearTextPassword" value="{}" />',
    '<entry key="db.password">{}</entry>',
    "<key>Password</key>\n<string>{}</string>",
    '[{{"name": "DB_PASSWORD", "value": "{}"}}]',
    "Server=db,1433;Uid=me;Pwd={};",
    "Endpoint=sb://x/;SharedAccessKeyName=root;SharedAccessKey={}=",
    "data:\n  anything: {}\nkind: Secret",
    "curl -H 'X-Service-Key: {}' localhost",
    "< openai-organization: org-{}",
    "machine example.org login me password {}",
    ':password => "{}"',
    "CREATE USER me IDENTIFIED BY '{}';",
    '{{"X-Api-Key": ["{}"]}}',
    "[(b'x-api-key', b'{}')]",
    '{{"db_pass": {{"value": "{}"}}}}',
    '{{"Type": "SecureString", "Value": "{}"}}',
    "password: >-\n  {}",
    "Key      Value\ntoken    {}",
    "Your API key is: {}.",
    "\x1b[1mpassword\x1b[0m: \x1b[32m{}\x1b[0m",
    "/cart;jsessionid={}",
]


def test_a_secret_in_markup_and_in_settings(project):
    for number, place in enumerate(PLACES):
        text = place.format(f"{number}{SECRET}")
        assert SECRET.encode() not in echoed(project, text).stdout, place


@pytest.mark.parametrize(
    "place",
    [
        "<wsse:Password>swordfish</wsse:Password>",
        "<user name='me' password='swordfish'/>",
        "Data Source=db;User ID=me;Password=sword fish;",
        "host=db user=me password=swordfish",
        "protocol=https\nhost=example.org\nusername=me\npassword=swordfish\n",
    ],
)
def test_a_plain_word_that_can_only_be_a_password(project, place):
    assert b"fish" not in echoed(project, place).stdout


def test_a_plain_password_in_a_graphql_query(project):
    assert b"fish" not in echoed(project, '{login(user: "me", password: "swordfish")}').stdin


def in_base64(text):
    return base64.b64encode(text.encode()).decode()


@pytest.mark.parametrize(
    "text",
    [
        "/login?next=" + quote(quote(f"/done?access_token={SECRET}", safe=""), safe=""),
        "state=" + in_base64(json.dumps({"user": "me", "key": TOKEN})),
        "blob/" + in_base64(in_base64(f"export A={TOKEN} B=1")),
        f"note: {TOKEN}".encode().hex(),
        in_base64(in_base64(in_base64(f"note: {TOKEN}"))),
    ],
    ids=["percent twice", "base64", "base64 twice", "hex", "base64 three times"],
)
def test_a_secret_that_is_only_seen_encoded(project, text):
    assert b"<secret:" in echoed(project, text).stdout
    assert_nothing_is_left_to_redact(project)


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        ("docker login -u me --password-stdin", "swordfish"),
        ("gh auth login --with-token", "swordfish\n"),
        ("sudo -k -S tee file", "swordfish\nkept\n"),
        ("chpasswd", "kept:swordfish\n"),
        ("passwd me", "swordfish\nswordfish\n"),
        ("gpg --batch --passphrase-fd 0 -c", "swordfish\nkept"),
        ("git credential approve", "username=kept\npassword=swordfish\n"),
        ("openssl enc -pass stdin", "swordfish\nkept"),
        ("restic --password-file /dev/stdin", "swordfish"),
    ],
)
def test_a_password_on_stdin(project, arguments, stdin):
    program, *rest = arguments.split()
    project.install(program, "cat >/dev/null")
    with capture.record("found"):
        subprocess.run([program, *rest], input=stdin.encode())
        subprocess.run(f"true && {arguments}", shell=True, input=stdin.encode())
    stored = project.cassette("found").read_text()
    assert ("swordfish" in stored, stored.count("kept")) == (False, 2 * stdin.count("kept"))
    with replay.use("found", unused="ignore"):
        subprocess.run([program, *rest], input=stdin.replace("swordfish", "another").encode())


@pytest.mark.parametrize(
    "line",
    [
        "echo swordfish | docker login --password-stdin",
        r"printf '%s\n' 'swordfish' | sudo -S true",
        r'echo -e "me:swordfish\nyou:é-swordfish" | chpasswd',
        "gh auth login --with-token <<< swordfish",
        "chpasswd <<'END'\nme:swordfish\nEND",
        "openssl pkcs12 -passin pass:swordfish",
        "aws configure set aws_secret_access_key swordfish",
        "keytool -storepass swordfish",
    ],
)
def test_a_password_in_a_shell_line_leaves_the_recipe_too(project, line):
    project.capture("found", "bash", "-c", f"echo ok; exit; {line}")
    assert "swordfish" not in project.cassette("found").read_text()


def test_account_headers_are_not_stored_and_replay_with_another_value_or_none(project, server):
    answer = [("openai-organization", "acme-inc"), ("anthropic-organization-id", f"1{SECRET}")]
    server.routes["/v1"] = lambda handler: handler.reply(b"{}", *answer)
    with capture.record("found"):
        httpx.get(f"{server.url}/v1", headers={"OpenAI-Project": f"proj_{SECRET}"})
    assert [each for each in ("acme-inc", SECRET) if each in project.cassette("found").read_text()] == []
    for headers in ({}, {"OpenAI-Project": "other", "X-Goog-User-Project": "more"}):
        with replay.use("found"):
            httpx.get(f"{server.url}/v1", headers=headers)


def test_a_preference_cookie_is_stored_and_matched(project, server):
    with capture.record("found"):
        httpx.get(server.url, headers={"Cookie": "theme=dark; sid=swordfish"})
    stored = project.cassette("found").read_text()
    assert ("theme=dark" in stored, "swordfish" in stored) == (True, False)
    with pytest.raises(replay.Miss, match="light"), replay.use("found"):
        httpx.get(server.url, headers={"Cookie": "theme=light; sid=swordfish"})


def test_cursors_ids_signatures_and_code_are_left_alone(project):
    noise = base64.urlsafe_b64encode(random.Random(0).randbytes(600)).decode()
    fields = dict.fromkeys(["nextToken", "NextForwardToken", "cursor", "pagination_token", "id"], SECRET)
    fields |= dict.fromkeys(["signature", "thoughtSignature", "encrypted_content"], f"{noise}-sk-{noise}")
    lines = [
        json.dumps(fields),
        f"<NextContinuationToken>{SECRET}</NextContinuationToken><Key>photos/2024/a1.jpg</Key>",
        "<password>${env.PASSWORD}</password> <UsePassword>false</UsePassword> <token>word</token>",
        '<input type="password" name="password" value=""> --password <password> </dev/null',
        "Client(api_key=next_api_key, host=host, password=password)",
        f'Mend the token {SECRET}, ["id", "token", "{SECRET}"], {{"afterToken": "{SECRET}"}}',
        "DB_SECRET_ARN=arn:aws:secretsmanager:us-east-1:123456789012:secret:prod/db-AbCdEf",
        '{"forgot_password": "Forgot password?", "password": "[FILTERED]", "last_password": "2024-01-01"}',
    ]
    assert echoed(project, "\n".join(lines)).stdout.decode().split("\n") == lines


@pytest.mark.parametrize("prefix", ["gldt-", "xai-", "GOCSPX-", "sk-ant-api03-", "dckr_pat_"])
def test_a_token_is_found_whole_and_its_prefix_is_known(prefix):
    token = (prefix + SECRET * 2).encode()
    for before in (b"", b"a ", rb"a\n", b"a%20", b"\x1b[0;1m"):
        [span] = token_formats.in_data(before + token + b".")
        assert span[:2] == (len(before), len(before + token))
    assert (token_formats.prefix_length(token), token_formats.prefix_length(token[3:])) == (len(prefix), 0)


LAYERS = {
    "base64": (base64.b64encode, base64.b64decode),
    "base64url": (base64.urlsafe_b64encode, base64.urlsafe_b64decode),
    "hex": (lambda data: data.hex().encode(), lambda data: bytes.fromhex(data.decode())),
    "url": (lambda data: quote(data, safe="").encode(), unquote_to_bytes),
    "json": (lambda data: json.dumps(data.decode()).encode(), lambda data: json.loads(data).encode()),
}


def test_a_known_secret_under_any_three_encodings_is_gone_and_they_still_decode(project, monkeypatch):
    monkeypatch.setenv("SHOP_SECRET", secret := f"p@ss/+{SECRET}&=")
    chains = list(product(LAYERS, repeat=3))
    lines = []
    for number, chain in enumerate(chains):
        line = f"{'.' * (number % 3)}it is {secret}!".encode()
        for layer in chain:
            line = LAYERS[layer][0](line)
        lines.append(line)
    Path("data").write_bytes(b" \n".join(lines))
    for tape in (capture.record("found"), replay.use("found")):
        with tape:
            played = subprocess.check_output(["cat", "data"], env={}).split(b" \n")
    for chain, line in zip(chains, played, strict=True):
        for layer in reversed(chain):
            line = LAYERS[layer][1](line)
        assert re.fullmatch(rb"\.*it is \w@\w+AAAA&=!", line), chain


def test_a_known_secret_across_the_soft_breaks_of_a_mail(project, monkeypatch):
    monkeypatch.setenv("SHOP_SECRET", SECRET)
    mail = f"Content-Transfer-Encoding: quoted-printable\r\n\r\nIt is {SECRET[:9]}=\r\n{SECRET[9:]}."
    assert SECRET[9:].encode() not in echoed(project, mail).stdout
