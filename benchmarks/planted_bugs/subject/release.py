"""A small release tool that uses git, sh and an issue tracker. Every sort of bug can be planted in it."""

import json
import os
import subprocess
import tempfile
import urllib.request
from pathlib import Path

import httpx

TRACKER = "http://127.0.0.1:18471"


def git(folder, arguments, env=None):
    return subprocess.check_output(["git", *arguments], cwd=folder, env=env, text=True).strip()


def commit(folder, message, author):
    env = {**os.environ, "GIT_AUTHOR_NAME": author}
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(message)
        file.flush()
        git(folder, ["commit", "--allow-empty", "-F", file.name], env=env)


def last_commit(folder):
    return git(folder, ["log", "-1", "--format=%an: %s"])


def sort_versions(versions):
    return subprocess.check_output(["sort", "-V"], input="\n".join(versions), text=True).split()


def count_lines(folder, notes):
    Path(folder, "notes.txt").write_text(notes)
    return int(subprocess.check_output("wc -l < notes.txt", shell=True, cwd=folder))


def count_words(folder, notes):
    Path(folder, "notes.txt").write_text(notes)
    with open(Path(folder, "notes.txt")) as file:
        return int(subprocess.check_output(["wc", "-w"], stdin=file))


def run_hook(script, stage):
    os.environ["STAGE"] = stage
    try:
        return subprocess.check_output(["sh", "-c", script], text=True).strip()
    finally:
        os.environ.pop("STAGE", None)


def list_issues(project, token):
    headers = {"Authorization": f"Bearer {token}", "X-Project": project, "Accept": "text/csv"}
    params = {"state": "open", "sort": ["priority", "title"]}
    return httpx.get(f"{TRACKER}/issues", headers=headers, params=params).raise_for_status().text


def announce(project, token, version):
    body = {"version": version, "channel": "stable"}
    request = urllib.request.Request(f"{TRACKER}/releases", data=json.dumps(body).encode())
    request.add_header("Authorization", f"Bearer {token}")
    request.add_header("X-Project", project)
    with urllib.request.urlopen(request) as response:
        return response.read().decode()
