"""Launches a known number of kernels in the way that its argument names."""

import multiprocessing
import os
import sys


def with_jax():
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax
    import numpy

    values = jax.device_put(numpy.ones(1024, "float32"))
    sine = jax.jit(jax.numpy.sin)
    for _ in range(23):
        values = sine(values)
    values.block_until_ready()


def with_cupy():
    import cupy

    kernel = cupy.RawKernel('extern "C" __global__ void from_cupy() {}', "from_cupy")
    for _ in range(29):
        kernel((1,), (1,), ())
    cupy.cuda.Device().synchronize()


def with_triton():
    import torch
    import triton
    import triton.language as tl

    globals()["tl"] = tl  # Its compiler looks there.

    @triton.jit
    def from_triton(place):
        tl.store(place, 1.0)

    place = torch.empty(1, device="cuda")
    for _ in range(31):
        from_triton[(1,)](place)
    torch.cuda.synchronize()


def with_torch(count=5):
    import torch

    values = torch.zeros(8).cuda()
    for _ in range(count):
        values.exp_()
    return values


def in_worker(count):
    return with_torch(count).numel()


def with_pools():
    """A pool's workers end by _exit(), or by SIGTERM."""
    worker = multiprocessing.get_context("fork").Process(target=in_worker, args=(7,))
    worker.start()
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.map(in_worker, [11])
    worker.join()


def with_profiler():
    import torch

    with_torch(1)
    with torch.profiler.profile():
        print(with_torch(1).sum().item())
    with_torch(1)


if __name__ == "__main__":
    globals()["with_" + sys.argv[1]]()
