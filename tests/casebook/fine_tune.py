"""Trains many weights on small batches, with the optimiser as it comes. Mended, that is fused."""

import torch
from case import MENDED, run_steps
from torch import nn

model = nn.Sequential(*(nn.Sequential(nn.Linear(8192, 8192), nn.GELU()) for _ in range(6))).cuda()
optimizer = torch.optim.AdamW(model.parameters(), 1e-5, fused=MENDED or None)
inputs = torch.randn(256, 8192, device="cuda")
losses = []


def step():
    with torch.autocast("cuda", torch.bfloat16):
        loss = nn.functional.mse_loss(model(inputs).float(), inputs)
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    losses.append(loss.detach())


run_steps(30, step, torch.cuda.synchronize)
assert losses[-1] < losses[0]
