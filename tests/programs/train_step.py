"""A launch-bound training step, which answers as launches.cu does. With an argument, under torch.profiler.

If that is the name of a file, the profiler takes shapes and stacks, and writes its trace there. After the line
"block 1", both of its threads block SIGURG, so that the timers of host samples rest; "block 0" ends that.
"""

import contextlib
import os
import pathlib
import signal
import sys
import time

import torch
from torch import nn

network = nn.TransformerEncoder(nn.TransformerEncoderLayer(256, 4, 1024, batch_first=True), 4).cuda()
adam = torch.optim.Adam(network.parameters())
inputs = torch.randn(8, 64, 256)


def block_timers(blocks: bool) -> None:
    def change(_: object = None) -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK if blocks else signal.SIG_UNBLOCK, [signal.SIGURG])

    change()
    doubled = torch.ones(1, device="cuda", requires_grad=True) * 2
    doubled.register_hook(change)  # It runs in the thread of the backward pass.
    doubled.backward()


is_detailed = sys.argv[-1].endswith(".json")
profiler = contextlib.nullcontext()
if len(sys.argv) > 1:
    profiler = torch.profiler.profile(record_shapes=is_detailed, with_stack=is_detailed)

with profiler:
    for line in sys.stdin:
        steps = int(line.split()[1])
        if line.startswith("block"):
            block_timers(steps == 1)
            continue
        began = time.perf_counter()
        for _ in range(steps):
            adam.zero_grad()
            error = network(inputs.cuda()).square().mean()
            error.backward()
            adam.step()
            error.item()
        microseconds = (time.perf_counter() - began) / steps * 1e6
        pages = int(pathlib.Path("/proc/self/statm").read_text().split()[1])
        print("batch", microseconds, pages * os.sysconf("SC_PAGE_SIZE") // 1024, flush=True)
    if len(sys.argv) > 1 and not is_detailed:
        os._exit(0)  # Its summing up takes minutes, and is no part of what is measured.
if is_detailed:
    profiler.export_chrome_trace(sys.argv[1])
