"""How the cost of a command grows with one dimension of its input: growth_benchmark.py WARPLINE

The inputs are generated. Each figure is the least CPU time of seven runs, which take turns.
It fails if a cost grows more than it may.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path


def span(category, name, thread, start, length, **arguments):
    return {"ph": "X", "cat": category, "name": name, "tid": thread, "ts": start, "dur": length, "args": arguments}


def launches(names, threads=1, device=0):
    for index, name in enumerate(names):
        at = 1000 + 50 * index
        yield span("cuda_runtime", "cudaLaunchKernel", 100 + index % threads, at, 3, correlation=index + 1)
        yield span("kernel", name, 7, at + 5, 5, correlation=index + 1, device=device, stream=7, block=[128, 1, 1])


def save(path, events, **members):
    with path.open("w") as file:
        file.write(json.dumps(members | {"schemaVersion": 1}).removesuffix("}") + ', "traceEvents": [{"ph": "M"}')
        file.writelines(",\n" + json.dumps(event) for event in events)
        file.write("]}")
    return [path]


def long_names(folder, count):
    def tiles():
        return ", ".join(
            f"Tile<Stage<{stage}>, Shape<Rows_{random.choice((64, 128))}, Columns> >" for stage in range(100)
        )

    return save(folder / "long.json", launches(f"void gemm<{tiles()}, Id{each}>(Params)" for each in range(count)))


def table(folder, count):
    rows = (f"{size},{5 + size / 1000},{12 * size}\n" for size in range(1, count + 1))
    (folder / "sizes.csv").write_text("size,time (us),bytes\n" + "".join(rows))
    return [folder / "sizes.csv"]


def ranks(folder, count):
    names = [f"k{each % 20}" for each in range(500)]
    return [
        save(folder / f"{rank}.json", launches(names, device=rank % 8), host_name=f"node{rank // 8}")[0]
        for rank in range(count)
    ]


def threads(folder, count):
    return save(folder / "threads.json", launches((f"k{each % 20}" for each in range(50_000)), threads=count))


def ranges(folder, count):
    events = (span("user_annotation", f"request {each}", 1, 1000 + 50 * each, 10) for each in range(count))
    return save(folder / "ranges.json", events)


def cost(command):
    """CPU seconds and peak megabytes."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{command[:3]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(warpline):
    random.seed(1)
    holds = True
    for make, count, words, most in [
        (long_names, 100, "report summary", 15),
        (table, 10_000, "report sweep", 15),
        (ranks, 154, "report findings", 15),
        (threads, 1000, "convert", 2),
        (ranges, 100_000, "report nvtx --top 10", 15),
    ]:
        with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
            commands = []
            for folder, size in ((Path(first), count), (Path(second), 10 * count)):
                trace = folder / "converted.wlt"
                convert = [warpline, "convert", "-f", *make(folder, size), "-o", trace]
                subprocess.run(convert, check=True, capture_output=True)
                commands.append(convert if words == "convert" else [warpline, *words.split(), trace])
            rounds = [[cost(command) for command in commands] for _ in range(7)]
        (small, _), (large, megabytes) = map(min, zip(*rounds, strict=True))
        holds = holds and large <= most * small and megabytes < 300
        print(f"{make.__name__} {count} and ten times that, {words}: {small:.3f} s, {large:.3f} s", end="")
        print(f" ({large / small:.1f} times; at most {most}), {megabytes:.0f} MB", flush=True)
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
