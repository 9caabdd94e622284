"""Ask a local model how urgent a message is."""

import json
import re
import subprocess
from collections.abc import Callable

PRIORITIES = ["ignore", "attention", "urgent"]
SCHEMA = {"type": "object", "properties": {"priority": {"enum": PRIORITIES}}, "required": ["priority"]}


def command(message: str) -> list[str]:
    model = ["-m", "/models/smol.gguf", "-t", "1", "--temp", "0", "--single-turn"]
    return ["llama-cli", *model, "-j", json.dumps(SCHEMA), "-p", f"How urgent is this? {message}"]


def parse_naively(output: str) -> dict:
    """The first parser. It works on what its author imagined llama-cli prints."""
    return json.loads(output)


def parse(output: str) -> dict:
    """The mended parser: the answer is the last object that starts a line, between banner and footer."""
    start = max((found.end() - 1 for found in re.finditer(r"(?m)(?:^|\x08)\{", output)), default=0)
    return json.JSONDecoder().raw_decode(output, start)[0]


def triage(message: str, parser: Callable[[str], dict] = parse) -> str:
    """A priority. It fails closed, and so a broken parser looks like a quiet day."""
    try:
        done = subprocess.run(command(message), stdin=subprocess.DEVNULL, capture_output=True, text=True)
        return parser(done.stdout)["priority"]
    except Exception:
        return "ignore"
