#!/usr/bin/env python3
"""Sets Warpline's analysis beside Nsight Compute's, as a Markdown table. It needs a GPU and `ncu`.

    compare_ncu.py counters WARPLINE PROGRAM...      the limiter's figures, of each kernel's second launch
    compare_ncu.py warm WARPLINE PROGRAM...          the same, with ncu leaving the caches as they are, as Warpline does
    compare_ncu.py instructions WARPLINE PROGRAM...  the counts of each instruction, of each kernel's first launch
    compare_ncu.py time WARPLINE PROGRAM...          both tools' time for the first two launches of each kernel

A program is built with -lineinfo, as programs/limits.cu and those of casebook/kernels are. It is quoted together
with its arguments.
"""

import csv
import json
import re
import shlex
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

METRICS = {
    "sm__throughput.avg.pct_of_peak_sustained_elapsed": ("Compute, %", 1),
    "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed": ("Memory, %", 1),
    "sm__warps_active.avg.pct_of_peak_sustained_active": ("Achieved occupancy, %", 1),
    "dram__bytes_read.sum": ("DRAM reads, MB", 1e6),
}
COUNTS = {
    "executed": "Instructions Executed",
    "threads": "Thread Instructions Executed",
    "shared_passes": "L1 Wavefronts Shared",
    "shared_passes_ideal": "L1 Wavefronts Shared Ideal",
    "sectors": "L2 Theoretical Sectors Global",
    "sectors_ideal": "L2 Theoretical Sectors Global Ideal",
    "local_sectors": "L2 Theoretical Sectors Local",
}


def output(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(*titles):
    print_row(*titles)
    print("|---" * len(titles) + "|")


def bare(name):
    return re.split(r"[<(]", name)[0].split()[-1]


def analyze(warpline, program, launches, options, *report):
    """Returns the report's rows."""
    with tempfile.TemporaryDirectory() as folder:
        trace = f"{folder}/run.wlt"
        output(warpline, "analyze", "--count", str(launches), *options, "-o", trace, "--", *shlex.split(program))
        return json.loads(output(warpline, "report", report[0], trace, *report[1:], "--format", "json"))


def ncu(program, launches, *options):
    """Returns the lines of its CSV."""
    chosen = ["--clock-control", "none", "--kernel-id", ":::" + "|".join(str(n + 1) for n in range(launches))]
    lines = output("ncu", *chosen, "--csv", *options, *shlex.split(program)).splitlines()
    return [line for line in lines if line.startswith('"')]


def counters(warpline, programs, caches="all"):
    print_head("Kernel", *(title for title, _ in METRICS.values()))
    for program in programs:
        rows = analyze(warpline, program, 2, ["--no-lines", "--no-blocks"], "metrics")
        ours = {(bare(row["name"]), row["metric"]): row["value"] for row in rows}
        rows = csv.DictReader(
            ncu(program, 2, "--cache-control", caches, "--print-units", "base", "--metrics", ",".join(METRICS))
        )
        theirs = {(bare(r["Kernel Name"]), r["Metric Name"]): float(r["Metric Value"].replace(",", "")) for r in rows}
        for kernel in dict.fromkeys(kernel for kernel, _ in theirs):
            pairs = [[side[kernel, name] / unit for side in (ours, theirs)] for name, (_, unit) in METRICS.items()]
            print_row(f"`{kernel}`", *("{:.1f} / {:.1f}".format(*pair) for pair in pairs))


def instructions(warpline, programs):
    print_head("Kernel", "Instructions", "Counts", "Unequal")
    for program in programs:
        rows = analyze(warpline, program, 1, ["--no-blocks"], "source", "--by", "instruction")
        page = "\n".join(ncu(program, 1, "--section", "SourceCounters", "--page", "source"))
        for part in page.split('"Kernel Name",')[1:]:
            name, *lines = part.splitlines()
            kernel, theirs = bare(name[1:]), list(csv.DictReader(lines))
            ours = {row["offset"]: row for row in rows if bare(row["name"]) == kernel}
            unequal = []
            for row in theirs:
                offset = int(row["Address"], 16) - int(theirs[0]["Address"], 16)
                for key, title in COUNTS.items():
                    if (own := ours.get(offset, {}).get(key) or 0) != int(row.get(title, 0)):
                        unequal.append(f"{key} at {offset:04x}: {own} / {row.get(title)}")
            print_row(
                f"`{kernel}`", len(theirs), len(theirs) * len(COUNTS), "; ".join([str(len(unequal)), *unequal[:3]])
            )


def both_times(warpline, programs):
    print_head("Program", "Launches", "Warpline, s", "`ncu --set full`, s", "Ratio")
    for program in programs:
        start = time.monotonic()
        launches = len(analyze(warpline, program, 2, [], "analysis"))
        middle = time.monotonic()
        measured = {row["ID"] for row in csv.DictReader(ncu(program, 2, "--set", "full"))}
        ours, theirs = middle - start, time.monotonic() - middle
        print_row(
            f"`{Path(program).stem}`",
            f"{launches} / {len(measured)}",
            f"{ours:.1f}",
            f"{theirs:.1f}",
            f"{ours / theirs:.2f}",
        )


if __name__ == "__main__":
    comparisons = {
        "counters": counters,
        "warm": partial(counters, caches="none"),
        "instructions": instructions,
        "time": both_times,
    }
    if len(sys.argv) < 4 or sys.argv[1] not in comparisons:
        sys.exit(__doc__)
    comparisons[sys.argv[1]](sys.argv[2], sys.argv[3:])
