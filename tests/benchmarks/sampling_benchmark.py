"""What host samples and sensors add to a launch-bound PyTorch step, and to the trace. It needs a GPU.

Run the copy in lib/warpline/tests of a build. Processes differ by a few percent among themselves, so several of each
kind take turns at short batches. A recorder is stopped while it is not its turn, since reading the sensors could slow
down the others too.
"""

import argparse
import random
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
WARPLINE = HERE.parents[2] / "bin/warpline"
KINDS = {"neither": ["--no-host-samples", "--no-sensors"], "host samples": ["--no-sensors"], "both": []}


def start(trace, options):
    program = [sys.executable, HERE / "train_step.py"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    return subprocess.Popen([WARPLINE, "record", "--no-findings", "-o", trace, *options, "--", *program], **pipes)


def batch(recorder):
    print("step 10", file=recorder.stdin, flush=True)
    return float(recorder.stdout.readline().split()[1])


def measure_time(folder, processes, turns):
    recorders = {start(folder / f"{kind}{n}.wlt", KINDS[kind]): kind for n in range(processes) for kind in KINDS}
    times = {recorder: [] for recorder in recorders}
    try:
        for recorder in recorders:
            batch(recorder)
            recorder.send_signal(signal.SIGSTOP)
        for _ in range(turns):
            for recorder in random.sample(list(recorders), len(recorders)):
                recorder.send_signal(signal.SIGCONT)
                times[recorder].append(batch(recorder))
                recorder.send_signal(signal.SIGSTOP)
    finally:
        for recorder in recorders:
            recorder.send_signal(signal.SIGCONT)
            recorder.stdin.close()
        for recorder in recorders:
            recorder.wait()
    medians = {kind: sorted(statistics.median(times[r]) for r in recorders if recorders[r] == kind) for kind in KINDS}
    for kind, each in medians.items():
        added = statistics.mean(each) / statistics.mean(medians["neither"]) - 1
        print(f"{kind:14}{added:+6.1%}; each process's median step in us: {' '.join(f'{x:.0f}' for x in each)}")


def measure_size(folder, seconds):
    """Converts the samples' journal on its own after a warm-up, and again later."""
    recorder = start(folder / "size.wlt", [])
    batch(recorder)
    for name, length in ("early", 5), ("late", seconds):
        end = time.monotonic() + length
        while time.monotonic() < end:
            batch(recorder)
        (folder / name).mkdir()
        shutil.copy(folder / "size.wlt.parts/host.wlj", folder / name)
    recorder.communicate()
    for name in "early", "late":
        subprocess.run([WARPLINE, "convert", folder / name, "-o", folder / name / "host.wlt"], capture_output=True)
    for what, file in ("trace", "host.wlt"), ("journal", "host.wlj"):
        growth = (folder / "late" / file).stat().st_size - (folder / "early" / file).stat().st_size
        print(f"The {what} grows by {growth / seconds * 60 / 1000:.0f} kB of samples a minute.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processes", type=int, default=5, help="of each kind; 0 leaves the time out")
    parser.add_argument("--turns", type=int, default=20, help="of each process")
    parser.add_argument("--seconds", type=int, default=30, help="over which the size is measured; 0 leaves it out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.processes > 0:
            measure_time(Path(folder), options.processes, options.turns)
        if options.seconds > 0:
            measure_size(Path(folder), options.seconds)


main()
