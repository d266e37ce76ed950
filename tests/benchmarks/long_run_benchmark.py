"""Records MILLIONS of empty launches to TRACE. Prints memory on the way, the wait at the end, and what was kept.

Run the copy in lib/warpline/tests of a build: long_run_benchmark.py MILLIONS TRACE
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
WARPLINE = HERE.parents[2] / "bin/warpline"
millions, trace = int(sys.argv[1]), sys.argv[2]

began = time.time()
command = [WARPLINE, "record", "--no-findings", "-f", "-o", trace, "--", HERE / "launches"]
with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as recorder:
    target, own = [], []
    for _ in range(millions):
        print("empty", 1_000_000, file=recorder.stdin, flush=True)
        target.append(int(recorder.stdout.readline().split()[2]) >> 10)
        own.append(int(Path(f"/proc/{recorder.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20)
    ended = time.time()
print(f"the run took {ended - began:.0f} s, and from its last launch to a finished trace {time.time() - ended:.2f} s")
print("MB of the program after each million:", *target)
print("MB of warpline:", *own)
summary = json.loads(subprocess.check_output([WARPLINE, "report", "summary", "--format", "json", trace]))
print({key: summary[key] for key in ("kernels", "lost", "complete")}, Path(trace).stat().st_size, "bytes")
