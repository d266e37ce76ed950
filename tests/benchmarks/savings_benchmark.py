#!/usr/bin/env python3
"""Sets what three findings predict beside what their remedies achieve. It needs a GPU.

Usage: savings_benchmark.py WARPLINE REMEDIES     REMEDIES is the program built from programs/remedies.cu

The prediction comes from a recording of the faulty loop. The saving is the difference between the faulty and the fixed
loop's own times, without the profiler. All take turns, and each figure is the median of seven.
"""

import json
import statistics
import subprocess
import sys
import tempfile


def output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def predicted(warpline: str, program: str, fault: str, kind: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        output(warpline, "record", "-o", f"{folder}/run.wlt", "--", program, fault)
        findings = json.loads(output(warpline, "report", "findings", f"{folder}/run.wlt", "--format", "json"))
    return sum(each["saving_ns"] for each in findings if each["kind"] == kind)


if __name__ == "__main__":
    warpline, program = sys.argv[1:]
    for fault, kind in {
        "blocking": "blocking-copy",
        "pageable": "pageable-copies",
        "allocation": "allocation-in-loop",
    }.items():
        rounds = [
            (
                predicted(warpline, program, fault, kind),
                int(output(program, fault)) - int(output(program, fault, "fixed")),
            )
            for _ in range(7)
        ]
        for name, values in zip(["predicted", "achieved"], zip(*rounds, strict=True), strict=True):
            spread = f"{min(values) / 1e6:.1f} to {max(values) / 1e6:.1f}"
            print(f"{kind} {name}: {statistics.median(values) / 1e6:.1f} ms ({spread})")
