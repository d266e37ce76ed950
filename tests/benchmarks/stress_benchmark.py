#!/usr/bin/env python3
"""Runs the two stress programs many times under the host sampler, at its fastest. It needs no GPU.

Usage: stress_benchmark.py BUILD-FOLDER [RUNS]

The status is 1 if any run prints or returns something else than without the sampler, or does not end.
"""

import collections
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def outcome(build: Path, program: list[str], option: str) -> tuple[int, str]:
    stand_in = build / "lib/warpline/tests/standin"
    environment = os.environ | {"LD_LIBRARY_PATH": str(stand_in), "WARPLINE_CUPTI": str(stand_in / "libcuda.so.1")}
    with tempfile.TemporaryDirectory() as folder:
        command = [str(build / "bin/warpline"), "record", "--no-findings", "--time-limit=30", "-o", f"{folder}/run.wlt"]
        done = subprocess.run(
            [*command, option, "--", *program], cwd=stand_in, env=environment, capture_output=True, text=True
        )
    return done.returncode, done.stdout


def behaves_alike(build: Path, program: list[str], runs: int) -> bool:
    without = outcome(build, program, "--no-host-samples")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        seen = collections.Counter(pool.map(lambda _: outcome(build, program, "--host-interval=500us"), range(runs)))
    print(f"{' '.join(program)}: {seen.pop(without, 0)} of {runs} runs gave {without}", flush=True)
    for other, count in seen.items():
        print(f"  {count} gave {other}")
    return not seen


if __name__ == "__main__":
    programs = [["./stress"], [sys.executable, "-B", "stress.py", "./libcuda.so.1"]]
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 1000
    results = [behaves_alike(Path(sys.argv[1]).resolve(), program, count) for program in programs]
    sys.exit(0 if all(results) else 1)
