"""Trains a model for a few steps: models.py transformer|convnet|compiled|greedy [PYTORCHS-FIGURES.json]

With the file, the measured steps run under torch.profiler and PyTorch's FLOP counter, and it gets what those say.
Without a GPU, STAND_IN and LAUNCHING name the libraries that take its place.
"""

import ctypes
import json
import os
import sys

import kineto_figures
import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

STEPS = 6
ON_GPU = "STAND_IN" not in os.environ
WIDTH = 1024 if ON_GPU else 32


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH)
        self.mlp = nn.Sequential(nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH))

    def forward(self, x):
        heads = self.qkv(self.norm(x)).unflatten(-1, (3, 8, -1))  # The line of qkv.
        mixed = nn.functional.scaled_dot_product_attention(*heads.permute(2, 0, 3, 1, 4))
        x = x + mixed.transpose(1, 2).flatten(2)
        return x + self.mlp(x)


class Transformer(nn.Module):
    def __init__(self):
        super().__init__()
        self.blocks = nn.ModuleList(Block() for _ in range(3))

    def forward(self, x):
        for block in self.blocks:
            x = block(x)
        return x


def convolutional_network():
    width = WIDTH // 8
    return nn.Sequential(
        nn.Conv2d(3, width, 7, stride=2, padding=3),
        nn.BatchNorm2d(width),
        nn.ReLU(),
        nn.Conv2d(width, 2 * width, (3, 5), padding=(2, 1), dilation=2),
        nn.ReLU(),
        nn.ConvTranspose2d(2 * width, width, 4, stride=2, padding=1),
    )


def start_stand_in(launches):
    cuda = ctypes.CDLL(os.environ["STAND_IN"], ctypes.RTLD_GLOBAL)
    cuda.cuInit(0)
    torch.set_num_threads(1)  # PyTorch's profiler does not see the operators of the others.
    if launches:
        ctypes.CDLL(os.environ["LAUNCHING"]).startLaunching()
    return cuda


def replaying(step, cuda):
    """What a CUDA graph is to the stand-in. Python launches a kernel of its own in it, as Triton does."""
    cuda.standInCapture(True)
    step()
    cuda.standInLaunch(b"fused_by_hand", 1, ctypes.c_ulong(2000))
    cuda.standInCapture(False)
    return cuda.standInReplay


def figures_of(step, synchronize, path):
    with torch.profiler.profile(record_shapes=True) as profile:
        for _ in range(STEPS):
            step()
        synchronize()
    profile.export_chrome_trace(path)
    with open(path) as file:
        return kineto_figures.figures_of(json.load(file)["traceEvents"])


def flops_of(step):
    with FlopCounterMode(display=False) as counter:
        step()
    return {str(name).replace(".", "::"): STEPS * flops for name, flops in counter.get_flop_counts()["Global"].items()}


def run_out_of_memory():
    kept = [torch.ones(1 << 20, device="cuda") + 1]
    while True:
        kept.append(torch.empty(1 << 33, dtype=torch.uint8, device="cuda"))  # The line that holds it all.


def main(name, figures=None):
    if name == "greedy":
        run_out_of_memory()
    cuda = None if ON_GPU else start_stand_in(not figures)
    synchronize = torch.cuda.synchronize if ON_GPU else cuda.standInSynchronize
    place = {"device": "cuda", "dtype": torch.bfloat16} if ON_GPU else {}
    eager = (convolutional_network() if name == "convnet" else Transformer()).to(**place)
    model = torch.compile(eager, mode="reduce-overhead") if name == "compiled" and ON_GPU else eager
    data = torch.randn(
        (WIDTH // 16, 3, WIDTH // 8 + 24, WIDTH // 8 + 24) if name == "convnet" else (8, WIDTH, WIDTH), **place
    )
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-4)

    def train(network=model):
        optimizer.zero_grad()
        network(data).float().square().mean().backward()
        optimizer.step()

    for _ in range(4):
        train()
    step = replaying(train, cuda) if name == "compiled" and not ON_GPU and not figures else train
    synchronize()
    if figures:
        found = figures_of(step, synchronize, figures) | {"flops": flops_of(lambda: train(eager))}
        with open(figures, "w") as file:
            json.dump(found, file)
        return
    with torch.profiler.record_function("measured"):
        for _ in range(STEPS):
            step()
        synchronize()


if __name__ == "__main__":
    main(*sys.argv[1:])
