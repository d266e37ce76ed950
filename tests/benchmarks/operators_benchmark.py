"""What --operators adds to a launch-bound PyTorch step, and to the trace, beside torch.profiler. It needs a GPU.

Run the copy in lib/warpline/tests of a build. Two processes of each kind take turns at short batches, and all do the
same steps.
"""

import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PEER = "torch.profiler with shapes and stacks"
TURNS = 10


def commands_for(stem):
    program = [sys.executable, HERE / "train_step.py"]
    record = [HERE.parents[2] / "bin/warpline", "record", "--no-findings", "-o"]
    return {
        "none": program,
        "warpline": [*record, f"{stem}-plain.wlt", "--", *program],
        "warpline --operators": [*record, f"{stem}.wlt", "--operators", "--", *program],
        PEER: [*program, f"{stem}.json"],
    }


def batch(process):
    print("step 5", file=process.stdin, flush=True)
    return float(process.stdout.readline().split()[1])


def main(folder):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    started = [each for stem in "ab" for each in commands_for(folder / stem).items()]
    processes = {subprocess.Popen(command, **pipes): kind for kind, command in started}
    times = {kind: [] for kind in processes.values()}
    for turn in range(TURNS + 1):
        for process in random.sample(list(processes), len(processes)):
            time = batch(process)
            times[processes[process]] += [time] if turn > 0 else []
    for process in processes:
        process.stdin.close()
    for process in processes:
        process.wait()
    added = {kind: statistics.median(each) - statistics.median(times["none"]) for kind, each in times.items()}
    for kind, each in times.items():
        low, median, high = statistics.quantiles(each)
        print(f"{kind:40}{median:8.0f} us ({low:.0f} to {high:.0f}); adds {added[kind] / added[PEER]:.2f} of the last")
    ours, theirs = ((folder / name).stat().st_size for name in ("a.wlt", "a.json"))
    print(f"The trace has {ours:,} bytes, and torch.profiler's {theirs:,}: {ours / theirs:.4f}")


with tempfile.TemporaryDirectory() as name:
    main(Path(name))
