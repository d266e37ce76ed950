"""Trains on signals that one worker is slow to augment, and logs the loss. Mended, there are twelve."""

import torch
from case import MENDED, run_steps
from torch import nn


def augment(signal):
    return [sorted(signal[start : start + 64])[32] for start in range(len(signal) - 64)]


class Signals(torch.utils.data.Dataset):
    def __len__(self):
        return 100_000

    def __getitem__(self, index):
        return torch.tensor(augment(torch.rand(256 + 64).tolist())), index % 10


model = nn.Sequential(nn.Linear(256, 1024), nn.ReLU(), nn.Linear(1024, 10)).cuda()
optimizer = torch.optim.SGD(model.parameters(), 0.001)
loader = torch.utils.data.DataLoader(Signals(), 32, num_workers=12 if MENDED else 1, multiprocessing_context="fork")
batches = iter(loader)


def step():
    signals, labels = next(batches)
    with torch.autocast("cuda", torch.bfloat16):
        loss = nn.functional.cross_entropy(model(signals.cuda()), labels.cuda())
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    assert loss.item() < 100


run_steps(60, step, torch.cuda.synchronize, warm_up=24)
batches = None  # That ends the workers.
