#!/usr/bin/env python3
"""Works out operators' calls and GPU times from a trace of torch.profiler, with none of Warpline's code.

    kineto_figures.py WARPLINE FOLDER   compares `report operators` with that for each *.json.gz there

Warpline goes by the times of calls. This goes by the ids with which PyTorch joins work to operators, and by times only
in files whose work lacks them.
"""

import bisect
import collections
import gzip
import json
import subprocess
import sys
from pathlib import Path

SKIPPED = 77
WORK = {"kernel", "gpu_memcpy", "gpu_memset", "Kernel", "Memcpy", "Memset"}
CALLS = {"cuda_runtime", "cuda_driver", "Runtime"}
RANGES = ("ProfilerStep#", "Optimizer.", "enumerate(DataLoader)#")


def id_of(event):
    return event["args"].get("External id", event["args"].get("external id"))


def is_around(operator, call):
    slack = 1  # Times were rounded to microseconds.
    is_within = operator["ts"] - slack <= call["ts"] <= operator["ts"] + operator["dur"] + slack
    return str(operator["tid"]) == str(call["tid"]) and is_within


def innermost_around(operators, call):
    """`operators` are in order of start, and the longer first."""
    begun = bisect.bisect_right(operators, call["ts"], key=lambda each: each["ts"])
    earlier = (operators[index] for index in range(begun - 1, -1, -1))
    return next((each for each in earlier if each["ts"] + each["dur"] >= call["ts"] + call["dur"]), None)


def figures_of(events):
    spans = [event for event in events if event.get("ph") == "X"]
    operators = [
        each for each in spans if each["cat"] in ("cpu_op", "Operator") and not each["name"].startswith(RANGES)
    ]
    by_id = {id_of(operator): operator for operator in operators}
    by_thread = collections.defaultdict(list)
    for operator in sorted(operators, key=lambda each: (each["ts"], -each["dur"])):
        by_thread[str(operator["tid"])].append(operator)
    launches = {each["args"]["correlation"]: each for each in spans if each["cat"] in CALLS}
    calls, gpu = collections.Counter(), collections.Counter()
    for operator in operators:
        calls[f"{operator['name']} {json.dumps(operator['args'].get('Input Dims', []), separators=(',', ':'))}"] += 1
    for work in (each for each in spans if each["cat"] in WORK and each["args"]["correlation"] in launches):
        call = launches[work["args"]["correlation"]]
        launcher = by_id.get(id_of(work))
        if not launcher or not is_around(launcher, call):
            launcher = innermost_around(by_thread[str(call["tid"])], call)
        if launcher:
            gpu[launcher["name"]] += round(1000 * work["dur"])
    return {"calls": calls, "gpu_ns": gpu}


def agrees(warpline, path):
    with gzip.open(path) as file:
        theirs = +figures_of(json.load(file)["traceEvents"])["gpu_ns"]
    rows = json.loads(subprocess.check_output([warpline, "report", "operators", path, "--format=json"]))
    ours = {row["name"]: row["gpu_ns"] for row in rows if row["gpu_ns"] > 0 and row["name"] != "(no operator)"}
    differing = {name: (ours.get(name), theirs[name]) for name in {*ours, *theirs} if ours.get(name) != theirs[name]}
    print(f"{path.name}: {len(ours)} operators with {sum(ours.values())} ns; differing: {differing or 'none'}")
    return not differing


if __name__ == "__main__":
    results = [agrees(sys.argv[1], path) for path in sorted(Path(sys.argv[2]).glob("*.json.gz"))]
    sys.exit(int(not all(results)) if results else SKIPPED)
