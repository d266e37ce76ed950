"""What recording adds to a program's time and memory, beside other profilers on the same GPU.

Run the copy in lib/warpline/tests of a build. One process under each profiler stays alive, and they take turns at short
batches on one core, since the cores of a shared machine change their speed. That is repeated with fresh processes.
What a profiler adds is the median, over all turns, of its batch's time less that of the batch without one.
"""

import argparse
import contextlib
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
WARPLINE = HERE.parents[2] / "bin/warpline"
PROGRAMS = {
    "launches": ([HERE / "launches"], {"empty": 2_000, "threads": 8_000, "graph": 300}),
    "pytorch": ([sys.executable, HERE / "train_step.py"], {"step": 2, "decoding": 10, "compiled": 100}),
}
# Warpline's choices, one at a time. The words are MinimalSubscriber.cpp's.
LADDER = ["work", "runtime-callbacks,driver-callbacks", "overhead,allocations,nvtx,names,graph-callbacks"]
LADDER += ["small-buffers", "flushing,decoding"]
TRIGGERED = "armed, after triggers"


def prefixes(options, folder):
    def minimal(choices):
        variables = {"CUDA_INJECTION64_PATH": HERE / "libminimal-subscriber.so", "SUBSCRIBER_CHOICES": choices}
        return ["env", f"WARPLINE_CUPTI={options.cupti}", *(f"{name}={value}" for name, value in variables.items())]

    def record(*flags):
        return [WARPLINE, "record", "--no-findings", "-o", f"{tempfile.mkdtemp(dir=folder)}/run.wlt", *flags, "--"]

    def nsys(*flags):
        return [options.nsys, "profile", "-t", "cuda,nvtx", "-o", f"{tempfile.mkdtemp(dir=folder)}/run", *flags]

    unsampled = ["--no-host-samples", "--no-sensors"]
    found = {
        "none": [],
        "floor": minimal(",".join(LADDER[:3])),
        "warpline": record(*unsampled),
    }
    if "ladder" in options.also:
        found |= {"+ " + step: minimal(",".join(LADDER[: count + 1])) for count, step in enumerate(LADDER)}
        found.pop("+ " + LADDER[2])
        found["floor with peer copies"] = minimal(",".join([*LADDER[:3], "peer-copies"]))
        found["work and CUPTI's records of calls"] = minimal("work,call-records")
    if "graphs" in options.also:
        found["warpline --whole-graphs"] = record(*unsampled, "--whole-graphs")
    if "sampling" in options.also:
        found["warpline, sampling"] = record()
    if "armed" in options.also:
        found |= {"idle subscriber": minimal(""), "idle after tracing": minimal("triggered")}
        found |= {"armed": record("--armed"), TRIGGERED: record("--armed")}
    if options.nsys:
        found["nsys"] = nsys("-s", "none", "--cpuctxsw=none", "--cuda-graph-trace=node")
        if "sampling" in options.also:
            found["nsys, sampling"] = nsys("-s", "process-tree", "--cuda-graph-trace=node")
    return found


def ask(process, workload, count):
    print(workload, count, file=process.stdin, flush=True)


def answer(process):
    for line in process.stdout:
        if line.startswith("batch "):
            return [float(word) for word in line.split()[1:]]
    raise SystemExit(f"{process.args} ended early")


def trigger(process, batches, count):
    for _ in range(count):
        command = [WARPLINE, "trigger", str(process.pid), "--duration", "0.5"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as waiting:
            while waiting.poll() is None:
                ask(process, *random.choice(list(batches.items())))
                answer(process)
        if waiting.returncode != 0:
            raise SystemExit("a trigger gave no trace")


@contextlib.contextmanager
def measured(program, batches, options, times, memory):
    """Leaving it waits for the profilers to write their files, which can take minutes."""
    with tempfile.TemporaryDirectory() as folder:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        processes = {
            name: subprocess.Popen([*prefix, *program], **pipes) for name, prefix in prefixes(options, folder).items()
        }
        for workload, count in [*batches.items(), *batches.items(), ("pin", max(os.sched_getaffinity(0)))]:
            for process in processes.values():
                ask(process, workload, count)
            for process in processes.values():
                answer(process)
        if TRIGGERED in processes:
            trigger(processes[TRIGGERED], batches, options.triggers)
        for _ in range(options.turns):
            for workload, count in batches.items():
                for name in random.sample(list(processes), len(processes)):
                    ask(processes[name], workload, count)
                    time, memory[name] = answer(processes[name])
                    times.setdefault(workload, {}).setdefault(name, []).append(time)
        yield
        for process in processes.values():
            process.stdin.close()
        for process in processes.values():
            process.stdout.read()
            process.wait()


def report(workload, times, memory):
    plain = times.pop("none")
    more = {name: sorted(a - b for a, b in zip(each, plain, strict=True)) for name, each in times.items()}
    added = {name: statistics.median(each) for name, each in more.items()}
    print(f"\n{workload}: {statistics.median(plain):.2f} us; added in {len(plain)} turns, its 95% interval, and memory")
    for name in sorted(added, key=added.get):
        low, high = (more[name][round((len(plain) - 1) / 2 + side * len(plain) ** 0.5)] for side in (-1, 1))
        megabytes = (memory[name] - memory["none"]) / 1024
        print(f"  {name:36}{added[name]:+10.2f} ({low:.2f} to {high:.2f}){megabytes:+7.0f} MB")
    ratios = [f"{added['warpline'] / added[peer]:.2f} x {peer}" for peer in ("floor", "nsys") if added.get(peer)]
    print("  warpline adds " + "; ".join(ratios), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", default=list(PROGRAMS), help=", ".join(PROGRAMS))
    parser.add_argument("--nsys", default=shutil.which("nsys"))
    parser.add_argument("--cupti", default=os.environ.get("WARPLINE_CUPTI", "libcupti.so"))
    parser.add_argument("--also", action="append", default=[], choices=["ladder", "graphs", "sampling", "armed"])
    parser.add_argument("--sets", type=int, default=3, help="of fresh processes")
    parser.add_argument("--turns", type=int, default=40, choices=range(10, 1000), metavar="N", help="of each process")
    parser.add_argument("--triggers", type=int, default=20)
    options = parser.parse_args()
    for name in options.programs:
        times, memory = {}, {}
        for left in reversed(range(options.sets)):
            with measured(*PROGRAMS[name], options, times, memory):
                for workload, each in times.items() if left == 0 else []:
                    report(workload, each, memory)


main()
