#!/usr/bin/env python3
"""Sets Warpline's analysis beside Nsight Compute's, as a Markdown table. It needs a GPU and `ncu`.

Usage: compare_ncu.py WARPLINE LIMITS     LIMITS is the program built from programs/limits.cu
"""

import csv
import json
import subprocess
import sys
import tempfile

METRICS = {
    "sm__throughput.avg.pct_of_peak_sustained_elapsed": ("Compute, %", 1),
    "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed": ("Memory, %", 1),
    "sm__warps_active.avg.pct_of_peak_sustained_active": ("Achieved occupancy, %", 1),
    "dram__bytes_read.sum": ("DRAM reads, MB", 1e6),
}


def output(*command: str) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def ours(warpline: str, program: str) -> dict[tuple[str, str], float]:
    with tempfile.TemporaryDirectory() as folder:
        output(warpline, "analyze", "--no-lines", "--no-blocks", "-o", f"{folder}/run.wlt", "--", program)
        rows = json.loads(output(warpline, "report", "metrics", f"{folder}/run.wlt", "--format", "json"))
    return {(row["name"].split("(")[0], row["metric"]): row["value"] for row in rows}


def theirs(program: str) -> dict[tuple[str, str], float]:
    options = ["--clock-control", "none", "--csv", "--print-units", "base", "--metrics", ",".join(METRICS)]
    rows = csv.DictReader(line for line in output("ncu", *options, program).splitlines() if line.startswith('"'))
    return {
        (row["Kernel Name"].split("(")[0], row["Metric Name"]): float(row["Metric Value"].replace(",", ""))
        for row in rows
    }


if __name__ == "__main__":
    warpline, program = sys.argv[1:]
    both = ours(warpline, program), theirs(program)
    print("| Kernel |", " | ".join(title for title, _ in METRICS.values()), "|")
    print("|---" * (len(METRICS) + 1) + "|")
    for kernel in dict.fromkeys(kernel for kernel, _ in both[1]):
        cells = [" / ".join(f"{side[kernel, name] / unit:.1f}" for side in both) for name, (_, unit) in METRICS.items()]
        print(f"| `{kernel}` |", " | ".join(cells), "|")
