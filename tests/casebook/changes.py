#!/usr/bin/env python3
"""Holds what `whatif` predicts and what `diff` judges against real changes to the casebook's programs. It needs a GPU.

    changes.py predict FOLDER WARPLINE [NAME...]   each change's predicted step beside the achieved one
    changes.py guard FOLDER WARPLINE               twenty pairs of equal runs, and twenty with a planted 6%

A prediction comes from a recording of the program as it is. It is compared with the mended program's own time for a
step, without the profiler. Where mending makes a kernel faster, `whatif` is told by how much, from a second recording.
The status is 1 if a prediction is over 10% off, or the guard is ever wrong.
"""

import json
import re
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from casebook import LAYERS, ROUNDS, build, command_of, output, step_of

# What `--mended` does, in the words of `whatif`. Anything else names the kernels that it makes faster.
CHANGES = {
    "two_chains-tracers": "moveTracers",  # Off the path.
    "two_chains-pressure": "solvePressure",  # The other chain takes over.
    "kmeans": "^sum",
    "markov": "gemm|nvjet",
    "string_wave": "--graphs",
    "decoding": "--graphs",
    "shallow_water": "--no-waits",
    "jacobi": "--no-waits --faster=DtoH=inf",
    "frames": "--pinned",
    "own_activation": "elementwise",
    "odd_vocabulary": "gemm|nvjet",
    "masked_tokens": "--no-waits",
    "stalls-running": "--faster=resample=inf",
    "stalls-sleeping": "--faster=pollForInput=inf",
    "python_stalls-running": "--faster=augment=inf",
}
PAIRS = 20


def recording(warpline, path, command):
    output(warpline, "record", "--no-findings", "-f", "-o", path, "--", *command)
    return path


def time_of_kernels(warpline, path, pattern):
    kernels = json.loads(output(warpline, "report", "kernels", path, "--format", "json"))
    return sum(each["total_ns"] for each in kernels if re.search(pattern, each["name"]))


def predict(name, folder, warpline):
    """Prints the change's row, and returns whether both predictions hold."""
    command, change = command_of(name, folder), CHANGES[name]
    before = recording(warpline, folder / f"{name}.wlt", command)
    if not change.startswith("--"):
        after = recording(warpline, folder / f"{name}-mended.wlt", [*command, "--mended"])
        factor = time_of_kernels(warpline, before, change) / time_of_kernels(warpline, after, change)
        change = f"--faster={change}={factor:.2f}"

    def predicted(*options):
        answer = output(warpline, "whatif", before, "--no-profiler", *options, "--format", "json")
        return json.loads(answer)["predicted_step_ns"] * LAYERS.get(name, 1)

    rounds = [(step_of(*command), step_of(*command, "--mended")) for _ in range(ROUNDS)]
    plain, mended = map(statistics.median, zip(*rounds, strict=True))
    errors = [predicted() / plain - 1, predicted(*change.split()) / mended - 1]
    shown = change.replace("|", r"\|")
    print(f"| {name} | {plain / 1e3:.1f} | {errors[0]:+.1%} | {shown} | {mended / 1e3:.1f} | {errors[1]:+.1%} |")
    return all(abs(error) <= 0.1 for error in errors)


def guard(folder, warpline):
    command = command_of("two_chains-slower", folder)
    false_alarms = caught = 0
    for _ in range(PAIRS):
        baseline = recording(warpline, folder / "baseline.wlt", command)
        for options in [[], ["--mended"]]:
            later = recording(warpline, folder / "later.wlt", [*command, *options])
            diff = [warpline, "diff", baseline, later, "--fail-above", "3"]
            verdict = subprocess.run(diff, capture_output=True, text=True, check=False)
            if options:
                caught += verdict.returncode == 3 and "largest part is solvePressure" in verdict.stderr
            else:
                false_alarms += verdict.returncode != 0
    print(f"Of {PAIRS} equal pairs, {false_alarms} failed. Of {PAIRS} with a planted 6%, {caught} failed and named it.")
    return false_alarms == 0 and caught == PAIRS


def main(action=None, folder=None, warpline=None, *names):
    if action not in ("predict", "guard") or not warpline or (action == "guard" and names):
        sys.exit(__doc__)
    if unknown := set(names) - set(CHANGES):
        sys.exit(f"there is no change called {', '.join(sorted(unknown))}")
    folder = Path(folder).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    names = names or list(CHANGES)
    programs = {name.split("-")[0] for name in names} if action == "predict" else {"two_chains"}
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: build(name, folder, ["-arch=native"]), programs))
    if action == "guard":
        return 0 if guard(folder, warpline) else 1
    print("| Program | Its step, µs | `--no-profiler` off by | Change | Achieved, µs | Prediction off by |")
    print("|---" * 6 + "|")
    verdicts = [predict(name, folder, warpline) for name in names]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
