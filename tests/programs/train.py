"""Trains a small network for a few steps. With a file name, writes there what torch.profiler counts."""

import collections
import sys

import torch
from torch import nn


def train():
    torch.manual_seed(0)
    model = nn.Sequential(
        nn.Linear(64, 256),
        nn.GELU(),
        nn.TransformerEncoderLayer(256, 4, 512, batch_first=True),
        nn.Linear(256, 10),
    ).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    for _ in range(10):
        inputs = torch.randn(8, 32, 64).cuda()
        labels = torch.randint(10, (8,)).cuda()
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(inputs).mean(1), labels)
        loss.backward()
        optimizer.step()
        loss.item()
    torch.cuda.synchronize()


def count_kernels(path):
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
        train()
    names = [
        event.name()
        for event in profiler.profiler.kineto_results.events()
        if event.device_type() == torch.autograd.DeviceType.CUDA
        and not event.is_user_annotation()
        and not event.name().startswith(("Memcpy", "Memset"))
    ]
    with open(path, "w", encoding="utf-8") as out:
        out.writelines(f"{count} {name}\n" for name, count in collections.Counter(names).items())


if len(sys.argv) > 1:
    count_kernels(sys.argv[1])
else:
    train()
