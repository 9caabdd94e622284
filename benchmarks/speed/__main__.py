"""fieldtape beside the floor and its peers: python benchmarks/speed [WORK...]

A run of all the works in works.py writes the table and the chart of docs/internals/speed.md.
Others only print.
"""

import contextlib
import re
import sys
import tempfile
from pathlib import Path

import report
import works

DOCS = Path(__file__).resolve().parents[2] / "docs/internals"
by_name = {work.__name__: work for work in works.EVERY}
if unknown := [name for name in sys.argv[1:] if name not in by_name]:
    sys.exit(f"There is no work {unknown[0]}. Choose from: {', '.join(by_name)}.")

rows = []
print(report.HEAD)
for name in sys.argv[1:] or by_name:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("fieldtape.toml").touch()
        for row in by_name[name]():
            rows.append(row)
            print(report.line(row), flush=True)

if not sys.argv[1:]:
    table = "\n".join([report.HEAD, *map(report.line, rows), ""])
    page = DOCS / "speed.md"
    page.write_text(re.sub(r"(?m)^\| Work \|.*\n(?:\|.*\n)*", lambda _: table, page.read_text()))
    (DOCS / "speed.svg").write_text(report.chart(rows))
