"""Reads a loss with .item() in each step, which empties the GPU's queue. Prints the line of that call."""

import inspect
import time

import torch

weights = torch.randn(4096, 4096, device="cuda")
for _ in range(20):
    loss = (weights @ weights).sum()
    value, line = loss.item(), inspect.currentframe().f_lineno
    time.sleep(0.001)
print(line)
