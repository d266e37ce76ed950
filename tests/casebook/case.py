"""What the casebook's Python programs share. Each takes `--mended`, and prints its own time for one step."""

import itertools
import statistics
import sys
import time

MENDED = "--mended" in sys.argv


def run_steps(steps, step, wait, warm_up=3):
    """As runSteps() of Case.h. `wait` returns when the GPU has finished."""
    for _ in range(warm_up):
        step()
    wait()
    times = [time.perf_counter_ns()]
    for _ in range(steps):
        step()
        times.append(time.perf_counter_ns())
    wait()
    whole = time.perf_counter_ns() - times[0]
    print("step_ns", whole // steps)
    if times[-1] - times[0] > 0.99 * whole:
        print("median_ns", statistics.median_high(b - a for a, b in itertools.pairwise(times)))
