"""A whole replayed call through a shim, against the floor of starting Python and doing nothing."""

import os
import resource
import subprocess
import sys
import tempfile
import time

CALLS, ROUNDS = 30, 7


def cost(argv: list[str]) -> tuple[float, float]:
    """The wall time and the children's CPU time of one call."""
    start, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    for _ in range(CALLS):
        subprocess.run(argv, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
    return (time.perf_counter() - start) / CALLS, cpu / CALLS


def measure() -> None:
    rounds = [
        (cost([os.path.realpath(sys.executable), "-IS", "-c", "pass"]), cost(["uname"]))
        for _ in range(ROUNDS)
    ]
    for number, clock in enumerate(("wall", "CPU")):
        floor, shim = (min(each[side][number] for each in rounds) * 1000 for side in (0, 1))
        print(f"{clock}: python -IS {floor:.1f} ms, a shim {shim:.1f} ms, {shim / floor:.2f}x")


if __name__ == "__main__":
    if sys.argv[1:] == ["inside"]:
        measure()
    else:
        with tempfile.TemporaryDirectory() as folder:
            fieldtape = [sys.executable, "-m", "fieldtape.cli"]
            subprocess.run(
                [*fieldtape, "capture", "run", "u", "uname"], cwd=folder, check=True, capture_output=True
            )
            inside = [sys.executable, os.path.abspath(__file__), "inside"]
            subprocess.run(
                [*fieldtape, "replay", "run", "u", "--repeat", "--", *inside], cwd=folder, check=True
            )
