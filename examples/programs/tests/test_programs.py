import asyncio
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pexpect
import pytest
from mcp import Client, StdioServerParameters

CURL = shutil.which("curl")
SERVER = Path(__file__).parents[1] / "shop_server.py"


@pytest.fixture(autouse=True)
def programs_out_of_reach(request, monkeypatch):
    if request.config.getoption("fieldtape") == "replay":
        monkeypatch.setenv("PATH", os.devnull)


@pytest.mark.fieldtape
def test_the_mcp_client_asks_for_two_prices_at_once():
    async def prices():
        async with Client(StdioServerParameters(command="python", args=[str(SERVER)])) as shop:
            answers = await asyncio.gather(
                *(shop.call_tool("price", {"item": each}) for each in ("apple", "pear"))
            )
        return [answer.structured_content["result"] for answer in answers]

    assert asyncio.run(prices()) == [40, 55]


@pytest.mark.fieldtape
def test_ssh_keygen_asks_for_the_passphrase_twice(tmp_path):
    keygen = pexpect.spawn("ssh-keygen", ["-t", "ed25519", "-C", "demo", "-f", "key"], cwd=tmp_path)
    passphrase = os.urandom(9).hex()  # any one matches
    for prompt in ("Enter passphrase", "same passphrase again"):
        keygen.expect(f"{prompt}.*: ")
        keygen.sendline(passphrase)
    keygen.expect(r"SHA256:\S+ demo")
    keygen.read()
    assert keygen.wait() == 0


@pytest.mark.fieldtape
def test_git_stages_one_hunk_of_two(tmp_path):
    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=tmp_path, text=True)

    notes, middle = tmp_path / "notes", "the same\n" * 10
    notes.write_text(f"first\n{middle}last\n")
    git("init", "-q")
    git("add", "notes")
    notes.write_text(f"FIRST\n{middle}LAST\n")
    adding = pexpect.spawn("git add -p", cwd=tmp_path)
    for answer in "yn":
        adding.expect(r"Stage this hunk \[.*\]\? ")
        adding.sendline(answer)
    adding.read()
    assert adding.wait() == 0
    left = git("diff")
    assert ("+FIRST" in left, "+LAST" in left) == (False, True)


@pytest.mark.fieldtape("status", passthrough=["curl"])
def test_a_real_curl_is_served_over_https():
    answer = subprocess.check_output([CURL, "-s", "https://localhost:18443/status"])
    assert answer == b'{"status": "ok", "load": 1.10}\n'


@pytest.mark.fieldtape(watch=["tickets.db"])
def test_ticket_142_is_renamed_and_no_other_row_changes(tmp_path, tape):
    with closing(sqlite3.connect(tmp_path / "tickets.db")) as tickets:
        tickets.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE tickets (id INTEGER PRIMARY KEY, title TEXT);
            INSERT INTO tickets VALUES (141, 'Mail is slow'), (142, 'Printer');
        """)
        shell = pexpect.spawn("sqlite3 tickets.db", cwd=tmp_path)
        for line in ("UPDATE tickets SET title = 'Printer on fire' WHERE id = 142;", ".quit"):
            shell.expect("sqlite> ")
            shell.sendline(line)
        shell.read()
        assert shell.wait() == 0
        assert tickets.execute("SELECT title FROM tickets WHERE id = 142").fetchone() == ("Printer on fire",)
    assert tape.rows == [("tickets", 142, {"title": "Printer"}, {"title": "Printer on fire"})]
