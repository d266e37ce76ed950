"""What recording adds to a program's time and memory, beside other profilers on the same GPU.

Run the copy in lib/warpline/tests of a build. For each workload, one process under each profiler stays alive, and they
take turns at short batches, so that all see the same machine. That is repeated with fresh processes.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
BATCHES = {"empty": 20_000, "threads": 20_000, "graph": 2_000, "long": 100, "step": 10}
SAME = "minimal, same records"


def prefixes(workload, options, folder):
    minimal = ["env", f"CUDA_INJECTION64_PATH={HERE}/libminimal-subscriber.so", f"WARPLINE_CUPTI={options.cupti}"]
    record = [
        HERE.parents[2] / "bin/warpline",
        "record",
        "--no-findings",
        "--no-host-samples",
        "--no-sensors",
        "-f",
        "-o",
    ]
    found = {
        "none": [],
        "minimal, work alone": [*minimal, "SUBSCRIBER_RECORDS=work"],
        SAME: minimal,
        "warpline": [*record, f"{folder}/run.wlt", "--"],
    }
    if options.nsys:
        flags = ["-t", "cuda,nvtx", "-s", "none", "--cpuctxsw=none", "-f", "true", "-o", f"{folder}/run"]
        nodes = ["--cuda-graph-trace=node"] if workload == "graph" else []  # Otherwise it records no kernels of graphs.
        found["nsys"] = [options.nsys, "profile", *flags, *nodes]
    for number, flag in enumerate(options.also):
        found[f"warpline {flag}"] = [*record, f"{folder}/also{number}.wlt", flag, "--"]
    return found


def batch(process, workload):
    print(workload, BATCHES[workload], file=process.stdin, flush=True)
    for line in process.stdout:
        if line.startswith("batch "):
            return [float(word) for word in line.split()[1:]]
    raise SystemExit(f"{process.args} ended early")


def measure_once(workload, options, times, memory):
    program = [sys.executable, HERE / "train_step.py"] if workload == "step" else [HERE / "launches"]
    with tempfile.TemporaryDirectory() as folder:
        commands = {name: [*prefix, *program] for name, prefix in prefixes(workload, options, folder).items()}
        if workload == "step":
            commands["torch.profiler"] = [*program, "profiled"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        processes = {name: subprocess.Popen(command, **pipes) for name, command in commands.items()}
        for process in processes.values():
            batch(process, workload)
        for _ in range(options.turns):
            for name in random.sample(list(processes), len(processes)):
                time, memory[name] = batch(processes[name], workload)
                times.setdefault(name, []).append(time)
        for process in processes.values():
            process.stdin.close()
        for process in processes.values():
            process.stdout.read()
            process.wait()


def report(workload, times, memory):
    added = {name: statistics.median(each) - statistics.median(times["none"]) for name, each in times.items()}
    print(f"\n{workload}: median and quartiles of {len(times['none'])} batches in us, time added, memory added")
    for name in sorted(times, key=added.get):
        low, median, high = statistics.quantiles(times[name])
        megabytes = (memory[name] - memory["none"]) / 1024
        print(f"  {name:28}{median:10.2f} ({low:.2f} to {high:.2f}){added[name]:+10.2f}{megabytes:+7.0f} MB")
    ratios = [f"{added['warpline'] / added[peer]:.2f} x {peer}" for peer in (SAME, "nsys") if added.get(peer)]
    print("  warpline adds " + "; ".join(ratios), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(BATCHES), help=", ".join(BATCHES))
    parser.add_argument("--nsys", default=shutil.which("nsys"))
    parser.add_argument("--cupti", default=os.environ.get("WARPLINE_CUPTI", "libcupti.so"))
    parser.add_argument("--also", action="append", default=[], help="another switch of record, as in --also=--queries")
    parser.add_argument("--sets", type=int, default=3, help="of fresh processes")
    parser.add_argument("--turns", type=int, default=10, help="of each process")
    options = parser.parse_args()
    for workload in options.workloads:
        times, memory = {}, {}
        for _ in range(options.sets):
            measure_once(workload, options, times, memory)
        report(workload, times, memory)


main()
