"""Trains the head of a language model with GPT-2's 50,257 tokens. Mended, they are padded to a multiple of 64."""

import torch
from case import MENDED, run_steps
from torch import nn

TOKENS = 50257
model = nn.Sequential(nn.LayerNorm(2048), nn.Linear(2048, 50304 if MENDED else TOKENS, bias=False))
model.to("cuda", torch.bfloat16)
optimizer = torch.optim.SGD(model.parameters(), 1e-2)
hidden = torch.randn(4096, 2048, device="cuda", dtype=torch.bfloat16)
targets = torch.randint(TOKENS, (4096,), device="cuda")


def step():
    loss = nn.functional.cross_entropy(model(hidden), targets)
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    return loss


run_steps(20, step, torch.cuda.synchronize)
assert step().isfinite()
