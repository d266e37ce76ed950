#!/usr/bin/env python3
"""Runs the casebook: programs with one known fault or none, against what Warpline says of them.

    casebook.py build FOLDER                     compiles the C++ programs; it needs only nvcc
    casebook.py record FOLDER WARPLINE [NAME...] also records and times the programs on a GPU, and then checks them
    casebook.py check FOLDER WARPLINE [NAME...]  judges the recordings in FOLDER, and prints the table

The status is 1 if a finding is wrong, a step is over 5% off, under 90% of the first findings are the known fault, or
under 95% of a program's gaps over 5 ms name the function and state that it plants.
"""

import json
import statistics
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
ANSWERS = tomllib.loads((HERE / "answers.toml").read_text())
PLANTED = ANSWERS.pop("planted")
LAYERS = ANSWERS.pop("layers")
ALWAYS_TRUE = {"profiler", "throttling"}  # These are not about the program.
WITH_OPERATORS = {"odd_vocabulary", "own_activation", "masked_tokens"}
ROUNDS = 3


def output(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def build(name, folder, architecture):
    source = HERE / f"{name}.cu"
    if source.exists():
        libraries = ["-lcublas"] if "cublas_v2.h" in source.read_text() else []
        options = ["-std=c++20", "-O2", "-g", "--Werror=all-warnings", *architecture]
        output("nvcc", *options, source, *libraries, "-o", folder / name)


def times_of(*command):
    return {key: int(value) for key, value in map(str.split, output(*command).splitlines())}


def step_of(*command):
    return times_of(*command)["step_ns"]


def command_of(name, folder):
    program, *arguments = name.split("-", 1)
    script = HERE / f"{program}.py"
    return [*([sys.executable, "-B", script] if script.exists() else [folder / program]), *arguments]


def record(name, folder, warpline):
    """Keeps the program's own times for a step, as it was recorded, beside the trace."""
    options = ["--no-findings", "-f", "-o", folder / f"{name}.wlt", *["--operators"] * (name in WITH_OPERATORS)]
    times = times_of(warpline, "record", *options, "--", *command_of(name, folder))
    (folder / f"{name}.json").write_text(json.dumps(times) + "\n")


def time_mending(name, folder):
    """Adds its times without the profiler, as it is and mended."""
    command, path = command_of(name, folder), folder / f"{name}.json"
    count = ROUNDS if (HERE / f"{name}.cu").exists() else 1
    rounds = [(step_of(*command), step_of(*command, "--mended")) for _ in range(count)]
    times = json.loads(path.read_text())
    times["plain_ns"], times["mended_ns"] = map(statistics.median, zip(*rounds, strict=True))
    path.write_text(json.dumps(times) + "\n")


def share_named(name, gaps):
    """Of the gaps, those that name the planted function and state. C++ names may have a class or namespace in front."""
    keys = ["host_function", "host_state", "awaited_function"]
    wanted = {key: word for key, word in zip(keys, PLANTED[name], strict=False) if word != "*"}
    named = [{key: (gap[key] or "").split("::")[-1] for key in wanted} for gap in gaps]
    return named.count(wanted) / max(len(named), 1)


def judge(name, folder, warpline):
    """Prints the case's row. Returns whether its first finding is right, and whether all else is."""

    def report(table, *options):
        return json.loads(output(warpline, "report", table, folder / f"{name}.wlt", "--format", "json", *options))

    times = json.loads((folder / f"{name}.json").read_text())
    findings = [each for each in report("findings") if each["phase"] == "steady" and each["kind"] not in ALWAYS_TRUE]
    kinds = [each["kind"] for each in findings]
    wrong = sorted(set(kinds) - set(ANSWERS[name]))
    step = (report("summary")["step_ns"] or 0) * LAYERS.get(name, 1)
    error, off_mean = step / times.get("median_ns", times["step_ns"]) - 1, step / times["step_ns"] - 1
    predicted = f"{findings[0]['step_pct'] or 0:.0f}%" if findings else ""
    achieved = f"{1 - times['mended_ns'] / times['plain_ns']:.0%}" if "plain_ns" in times else ""
    named = share_named(name, report("gaps", "--min-gap", "5ms", "--steps", "steady")) if name in PLANTED else None
    cells = [name, [*ANSWERS[name], "none"][0], [*kinds, "none"][0], f"{error:+.1%}", f"{off_mean:+.1%}"]
    cells += [predicted, achieved, "" if named is None else f"{named:.0%}", ", ".join(wrong)]
    print("|", " | ".join(cells), "|")
    return kinds[:1] == ANSWERS[name][:1], not wrong and abs(error) <= 0.05 and (named is None or named >= 0.95)


def main(action=None, folder=None, warpline=None, *names):
    if action not in ("build", "record", "check") or not (folder if action == "build" else warpline):
        sys.exit(__doc__)
    if unknown := set(names) - set(ANSWERS):
        sys.exit(f"answers.toml has no case called {', '.join(sorted(unknown))}")
    folder = Path(folder).resolve()
    names = names or list(ANSWERS)
    if action != "check":
        folder.mkdir(parents=True, exist_ok=True)
        programs = {name.split("-")[0] for name in names} | ({"two_chains"} if action == "build" else set())
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda name: build(name, folder, ["-arch=native"] if action == "record" else []), programs))
    if action == "build":
        return 0
    for name in names if action == "record" else []:
        record(name, folder, warpline)
        if ANSWERS[name]:
            time_mending(name, folder)
    print(
        "| Program | Fault | First finding | Step off by | Off the mean | Predicted | Achieved | Gaps named | Wrong |"
    )
    print("|---" * 9 + "|")
    firsts, others = zip(*(judge(name, folder, warpline) for name in names), strict=True)
    print(f"\nThe first finding is right in {sum(firsts)} of {len(names)} cases.")
    return 0 if all(others) and sum(firsts) >= 0.9 * len(names) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
