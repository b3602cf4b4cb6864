"""Start-up, and how a batch grows: `python benchmarks/command_line.py`."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

WILF = [sys.executable, "-m", "wilf"]


def measure(command: list[str]) -> tuple[float, int]:
    """Seconds, and the peak of the resident megabytes of the process and its children."""
    started, peak = time.perf_counter(), 0
    quiet = subprocess.DEVNULL
    with psutil.Popen(command, stdout=quiet, stderr=quiet) as process:
        while True:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with suppress(psutil.TimeoutExpired):
                assert process.wait(0.2) == 0
                return time.perf_counter() - started, peak >> 20


def fastest(command: list[str]) -> float:
    def once() -> float:
        started = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - started

    return 1000 * min(once() for _ in range(15))


def main() -> None:
    bare, wilf = fastest([sys.executable, "-c", "import click"]), fastest([*WILF, "--help"])
    print(f"wilf --help {wilf:.0f} ms, importing click {bare:.0f} ms")
    subprocess.run([*WILF, "doctor"], check=True, capture_output=True)
    with tempfile.TemporaryDirectory() as folder:
        for size in (1, 100, 1000):
            batch = Path(folder, f"{size}.jsonl")
            claims = (f"theorem t (a b : Nat) (h : a + {n} < b) : a < b + 1" for n in range(size))
            lines = ({"name": "t", "formal_statement": claim, "header": ""} for claim in claims)
            batch.write_text("\n".join(map(json.dumps, lines)))
            seconds, peak = measure([*WILF, "prove", "--json", str(batch)])
            print(f"{size} statements: {seconds:.1f} s, peak {peak} MB")


if __name__ == "__main__":
    main()
