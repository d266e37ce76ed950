#!/usr/bin/env python3
"""Times `warpline report kernels` on other tools' files. Each figure is the median of three runs.

Usage: import_benchmark.py WARPLINE nvprof FILE NVPROF     beside `nvprof -i FILE`, taking turns
       import_benchmark.py WARPLINE json FILE.gz MEGABYTES  on a PyTorch trace, its events repeated to that size
"""

import gzip
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 3
STAMP = re.compile(rb'("ts": *)(\d+)')
CORRELATION = re.compile(rb'("correlation": *)(\d+)')


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds and peak megabytes. GNU time is the parent, as a child's peak would start from that of Python."""
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        timed = ["time", "-f", "%M", "-o", peak.name, *command]
        subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start, int(peak.read()) * 1024 / 1e6


def medians(commands: list[list[str]]) -> list[tuple[float, ...]]:
    runs = [[measure(command) for command in commands] for _ in range(RUNS)]
    return [tuple(map(statistics.median, zip(*samples, strict=True))) for samples in zip(*runs, strict=True)]


def shifted(text: bytes, pattern: re.Pattern[bytes], by: int) -> bytes:
    return pattern.sub(lambda match: match[1] + b"%d" % (int(match[2]) + by), text)


def grow(source: str, megabytes: int, path: Path) -> None:
    """Repeats the text of the events as the profiler wrote it, each time later and with new correlation ids."""
    text = gzip.decompress(Path(source).read_bytes())
    start = text.index(b"[", text.index(b'"traceEvents"'))
    _, length = json.JSONDecoder().raw_decode(text[start:].decode("latin-1"))
    events = text[start + 1 : start + length - 1]
    stamps = [int(match[2]) for match in STAMP.finditer(events)]
    ids = max(int(match[2]) for match in CORRELATION.finditer(events))
    with path.open("wb") as out:
        out.write(text[: start + 1] + events)
        turn = 0
        while out.tell() < megabytes * 1e6:
            turn += 1
            later = shifted(events, STAMP, turn * (max(stamps) - min(stamps) + 1_000_000))
            out.write(b"," + shifted(later, CORRELATION, turn * ids))
        out.write(text[start + length - 1 :])
        os.fsync(out.fileno())


def main(warpline: str, kind: str, file: str, other: str) -> None:
    report = [warpline, "report", "kernels"]
    if kind == "nvprof":
        ours, theirs = medians([[*report, file], [other, "-i", file]])
        print(f"warpline {ours[0]:.2f} s, {ours[1]:.0f} MB; nvprof {theirs[0]:.2f} s, {theirs[1]:.0f} MB")
        print(f"warpline over nvprof: time {ours[0] / theirs[0]:.2f}, memory {ours[1] / theirs[1]:.2f}")
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "grown.json")
        grow(file, int(other), path)
        size = path.stat().st_size / 1e6
        seconds, peak = medians([[*report, str(path)]])[0]
        print(f"{size:.0f} MB in {seconds:.2f} s: {size / seconds:.0f} MB/s, in {peak:.0f} MB of memory")


if __name__ == "__main__":
    main(*sys.argv[1:])
