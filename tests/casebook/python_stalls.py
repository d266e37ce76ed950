"""Relaxes a field with CuPy and reads one value back, which is cheap. Then it stalls in the way that its argument
names. Mended, it does not stall."""

import sys

import cupy
import stalling
from case import MENDED, run_steps

field = cupy.random.rand(1 << 22, dtype=cupy.float32)
relax = cupy.ElementwiseKernel("", "float32 x", "for (int r = 0; r < 4000; ++r) x = 0.5f * x + 0.25f", "relax")
relax(field)
stall = (lambda: None) if MENDED else stalling.plant(sys.argv[1])


def step():
    relax(field)
    assert 0 <= float(field[0]) <= 1
    stall()


run_steps(100, step, cupy.cuda.Device().synchronize)
