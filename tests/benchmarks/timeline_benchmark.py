#!/usr/bin/env python3
"""Measures building, reporting and the window on generated traces. It needs a display of 1920 × 1200 or more.

Usage: xvfb-run -s '-screen 0 1920x1200x24' timeline_benchmark.py BIN-FOLDER [MILLIONS-OF-EVENTS...]
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from import_benchmark import measure, medians


def evict(program: str, trace: Path) -> None:
    """Drops the trace, the program and its libraries from the page cache, but for pages that others have mapped."""
    libraries = re.findall(
        r"=> (/\S+)", subprocess.run(["ldd", program], capture_output=True, text=True, check=True).stdout
    )
    for path in [trace, program, *libraries]:
        with open(path, "rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def figures(programs: str, events: int, trace: Path) -> dict[str, object]:
    window = f"{programs}/window-benchmark"
    seconds, peak = measure([f"{programs}/store-benchmark", "build", str(events), str(trace)])
    found: dict[str, object] = {
        "million_events_per_s": round(events / seconds / 1e6, 2),
        "building_mb": round(peak),
        "bytes_per_event": round(trace.stat().st_size / events, 1),
    }
    evict(window, trace)
    found["cold_start_s"] = round(measure([window, "start", str(trace)])[0], 3)
    reports = [[f"{programs}/warpline", "report", table, str(trace)] for table in ("summary", "kernels")]
    warm = medians([[window, "start", str(trace)], *reports])
    found |= {key: round(run[0], 3) for key, run in zip(["start_s", "summary_s", "kernels_s"], warm, strict=True)}
    used = subprocess.run(["time", "-f", "%M", window, "use", str(trace)], capture_output=True, text=True, check=True)
    return found | json.loads(used.stdout) | {"viewer_mb": round(int(used.stderr.split()[-1]) * 1024 / 1e6)}


if __name__ == "__main__":
    for millions in sys.argv[2:] or ["1", "10", "100"]:
        with tempfile.TemporaryDirectory() as folder:
            print(
                millions,
                "million:",
                figures(sys.argv[1], int(float(millions) * 1e6), Path(folder, "run.wlt")),
                flush=True,
            )
