#!/usr/bin/env python3
"""Compares `warpline nvprof -i` with the real nvprof, line by line, in every mode, unit and layout.

Usage: compare_nvprof.py WARPLINE NVPROF FILE...

The differences that docs/nvprof.md lists are taken out first. Names are compared mangled, in a copy of the file where
none is long enough for nvprof to cut it. The notes under a GPU trace are compared by their labels. In text, a number
with an exponent may differ in its last digit, or be written out by Warpline.
"""

import itertools
import math
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

MODES = [
    [],
    ["--print-gpu-summary"],
    ["--print-api-summary"],
    ["--print-summary-per-gpu"],
    ["--print-gpu-trace"],
    ["--print-api-trace"],
    ["--print-gpu-trace", "--print-api-trace"],
]
UNITS = ["auto", "col", "s", "ms", "us", "ns"]
NOTE = re.compile(r"^(Regs|SSMem|DSMem|SrcMemType|DstMemType): .*")

LONGEST_NAME = 200
NUMBER = re.compile(r"([\d.]+(?:e[-+]\d+)?)(GB/s)?")


def with_short_names(file: str, folder: str) -> str:
    copy = shutil.copyfile(file, Path(folder, Path(file).name))
    with sqlite3.connect(copy) as database:
        shorten = "UPDATE StringTable SET value = substr(value, 1, :most) || _id_ WHERE length(value) > :most"
        database.execute(shorten, {"most": LONGEST_NAME})
    return str(copy)


def same_word(theirs: str, ours: str) -> bool:
    exact, other = NUMBER.fullmatch(theirs), NUMBER.fullmatch(ours)
    if theirs == ours or not exact or not other or "e" not in theirs:
        return theirs == ours
    return math.isclose(float(exact[1]), float(other[1]), rel_tol=0.5 if exact[2] else 0.01)


def same_line(theirs: str, ours: str) -> bool:
    words = itertools.zip_longest(theirs.split(), ours.split(), fillvalue="")
    return len(theirs) == len(ours) and all(same_word(*pair) for pair in words)


def lines_of(command: list[str]) -> list[str]:
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return [NOTE.sub(r"\1", line) for line in printed.splitlines() if not line.startswith("======== Warning")]


def compare(warpline: str, nvprof: str, files: list[str]) -> int:
    compared = differing = 0
    for file, mode, unit, layout in itertools.product(files, MODES, UNITS, [[], ["--csv"]]):
        flags = ["-i", file, "--demangling", "off", "-u", unit, *mode, *layout]
        printed = lines_of([nvprof, *flags]), lines_of([warpline, "nvprof", *flags])
        pairs = list(itertools.zip_longest(*printed, fillvalue="(none)"))
        different = [(theirs, ours) for theirs, ours in pairs if theirs != ours and not same_line(theirs, ours)]
        compared += len(pairs)
        differing += len(different)
        if different:
            print(f"{' '.join(flags)}: {len(different)} of {len(pairs)} lines differ")
            print(f"  nvprof:   {different[0][0]}\n  warpline: {different[0][1]}")
    print(f"{differing} of {compared} lines differ")
    return 1 if differing else 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(compare(sys.argv[1], sys.argv[2], [with_short_names(file, scratch) for file in sys.argv[3:]]))
