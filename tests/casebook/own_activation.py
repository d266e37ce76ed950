"""Runs a feed-forward network whose GELU is written out. Mended, it is PyTorch's single kernel."""

import math

import torch
from case import MENDED, run_steps
from torch import nn


class Gelu(nn.Module):
    def forward(self, x):
        return 0.5 * x * (1 + torch.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


def block():
    return nn.Sequential(nn.Linear(768, 3072), nn.GELU("tanh") if MENDED else Gelu(), nn.Linear(3072, 768))


torch.set_grad_enabled(False)
model = nn.Sequential(*(block() for _ in range(4))).to("cuda", torch.bfloat16)
tokens = torch.randn(32768, 768, device="cuda", dtype=torch.bfloat16)

run_steps(30, lambda: model(tokens), torch.cuda.synchronize)
assert model(tokens).isfinite().all()
