"""The comparison on real output: false alarms where nothing changed, and misses where something did.

It needs the real parts (`make parts`), curl, git, node and sqlite3. Usage: drift_accuracy.py [RUNS]
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

from fieldtape import capture, cassettes
from fieldtape.cassettes.settings import load_settings
from fieldtape.replay.drift.comparison import compare

ROOT = Path(__file__).parents[1]
PARTS = Path(os.environ.get("FIELDTAPE_PARTS", Path.home() / ".cache/fieldtape"))
MODEL, FILES = "http://127.0.0.1:18081", "http://127.0.0.1:18082"
PYTHON = shlex.quote(sys.executable)
GIT = f"git -C {shlex.quote(str(ROOT))}"
SCHEMA = {"type": "object", "properties": {"priority": {"enum": ["low", "high"]}}, "required": ["priority"]}
LLAMA = (
    f"{PARTS}/llama/bin/llama-cli -m {PARTS}/smol.gguf -t 1 -st -n 40 -p 'server on fire' -j "
    f"'{json.dumps(SCHEMA)}'"
)
ROWS = (
    '"select abs(random() % 999) as id, hex(randomblob(4)) as name, datetime() as at '
    'from pragma_function_list limit 2 + abs(random() % 5)"'
)
TOOL = {
    "name": "weather",
    "parameters": {
        "type": "object",
        "properties": {"city": {"enum": ["Oslo", "Rome"]}},
        "required": ["city"],
    },
}


def ask(path: str = "/v1/chat/completions", **more: object) -> tuple[str, dict]:
    messages = [{"role": "user", "content": "Tell me about the weather in Oslo."}]
    return MODEL + path, {"model": "smol", "messages": messages, "max_tokens": 30, "temperature": 1, **more}


def with_schema(schema: dict, **more: object) -> tuple[str, dict]:
    return ask(
        response_format={"type": "json_schema", "json_schema": {"schema": schema}}, max_tokens=100, **more
    )


# Each real thing, followed by changes to it that a parser could notice.
CASES = [
    ("date", "date -I", "date +%s", "date -R"),
    ("date -u +%FT%TZ", "date '+%F %T'", "date -Iseconds"),
    ("cat /proc/sys/kernel/random/uuid", "date +%N%s"),
    ("df -k / /dev /proc", "df -T / /dev /proc", "df -i / /dev /proc"),
    ("ps -eo pid,user,comm", "ps -eo pid,comm", "ps -eo pid,user,comm --no-headers"),
    ("ls -l /proc/self/", "ls /proc/self/", "ls -l --color=always /proc/self/", "ls -li /proc/self/"),
    ("head -n 20 /proc/meminfo", "head -n 10 /proc/meminfo", "free"),
    ("uptime", "uptime >&2", "uptime; false"),
    ("stat /proc/self/status",),
    ("mktemp -u",),
    (f"{GIT} log --oneline -n $(shuf -i 3-9 -n 1)", f"{GIT} log --oneline -n 3 --color=always"),
    (f"{GIT} count-objects -v", f"{GIT} count-objects"),
    (
        f"{PYTHON} -m pip list --format json 2>/dev/null",
        f"{PYTHON} -m pip list -v --format json 2>/dev/null",
        f"{PYTHON} -m pip list 2>/dev/null",
    ),
    (f"{PYTHON} -m timeit -n 100 pass 2>&1 | head -n 1",),
    (
        "node -p 'JSON.stringify(process.memoryUsage())'",
        "node -p 'process.memoryUsage()'",
        "node -p 'JSON.stringify([process.memoryUsage()])'",
    ),
    ("npm version --json", "npm version"),
    (
        f"sqlite3 -json :memory: {ROWS}",
        f"sqlite3 -csv :memory: {ROWS}",
        f"sqlite3 -json :memory: {ROWS.replace('datetime', 'date')}",
    ),
    (
        f"sqlite3 -csv -header :memory: {ROWS}",
        f"sqlite3 -csv :memory: {ROWS}",
        f"sqlite3 -header :memory: {ROWS}",
    ),
    (
        f"sqlite3 -markdown :memory: {ROWS}",
        f"sqlite3 -markdown :memory: {ROWS.replace('as name', 'as title')}",
    ),
    (f"curl -s -o /dev/null -w '%{{json}}' {FILES}/README.md", f"curl -s -w '%{{json}}' {FILES}/Makefile"),
    (LLAMA, f"{LLAMA} --no-show-timings", f"{LLAMA} --color on", LLAMA.replace("priority", "level")),
    ((f"{FILES}/docs/", None), (f"{FILES}/README.md", None), (f"{FILES}/absent", None)),
    ((f"{MODEL}/v1/models", None), (f"{MODEL}/health", None)),
    ((f"{MODEL}/slots", None),),
    (ask(), ask(stream=True), with_schema(SCHEMA), ask(logprobs=True)),
    (
        ask(stream=True),
        ask(stream=True, stream_options={"include_usage": True}),
        ask("/v1/messages", stream=True),
    ),
    (with_schema(SCHEMA), with_schema(json.loads(json.dumps(SCHEMA).replace("priority", "level")))),
    (with_schema(SCHEMA, stream=True), ask(stream=True)),
    (ask("/v1/messages"), ask()),
    (ask("/v1/messages", stream=True),),
]


def recorded(thing: object, name: str) -> tuple:
    with capture.record(name):
        if isinstance(thing, str):
            subprocess.run(["sh", "-c", f"{thing}\n"], stdin=subprocess.DEVNULL, capture_output=True)
        else:
            url, body = thing
            with suppress(urllib.error.HTTPError):
                urllib.request.urlopen(url, body and json.dumps(body).encode()).read()
    return cassettes.load(name).interactions


def measure(runs: int) -> None:
    alarms = misses = changes = 0
    for number, (thing, *changed) in enumerate(CASES):
        first = recorded(thing, f"{number}")
        for run, other in enumerate([*[thing] * runs, *changed]):
            verdict, found = compare(
                first, recorded(other, f"{number}-{run}"), load_settings(), count_is_shape=True
            )
            changes += run >= runs
            if verdict not in (("shape", "additive") if run >= runs else ("same", "wording", "additive")):
                alarms, misses = alarms + (run < runs), misses + (run >= runs)
                print("false alarm:" if run < runs else "miss:", str(other)[-110:], found[:2] * (run < runs))
    print(
        f"{len(CASES)} real things: {alarms} false alarms in {len(CASES) * runs} runs, "
        f"{misses} misses in {changes} changes"
    )


if __name__ == "__main__":
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    servers = [
        subprocess.Popen(["sh", ROOT / "scripts/model_server.sh", "18081"], **quiet),
        subprocess.Popen(
            [sys.executable, "-m", "http.server", "-b", "127.0.0.1", "18082"], cwd=ROOT, **quiet
        ),
    ]
    try:
        for _ in range(100):
            with suppress(OSError), urllib.request.urlopen(f"{MODEL}/health"):
                break
            time.sleep(0.3)
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            measure(int(sys.argv[1]) if sys.argv[1:] else 10)
    finally:
        for server in servers:
            server.terminate()
