"""Trains on images that the main process augments. Mended, workers do."""

import torch
from case import MENDED, run_steps
from torch import nn


class Images(torch.utils.data.Dataset):
    def __len__(self):
        return 100_000

    def __getitem__(self, index):
        image = torch.rand(1, 3, 160, 160)
        image = nn.functional.interpolate(image, size=64, mode="bicubic", antialias=True)[0]
        return (image.flip(-1) if index % 2 else image), index % 10


torch.set_num_threads(1)
workers = {"num_workers": 8, "multiprocessing_context": "fork"} if MENDED else {}
batches = iter(torch.utils.data.DataLoader(Images(), 64, pin_memory=True, **workers))
model = nn.Sequential(nn.Flatten(), nn.Linear(3 * 64 * 64, 1024), nn.ReLU(), nn.Linear(1024, 10)).cuda()
optimizer = torch.optim.SGD(model.parameters(), 0.01)


def step():
    images, labels = (each.cuda(non_blocking=True) for each in next(batches))
    with torch.autocast("cuda", torch.bfloat16):
        loss = nn.functional.cross_entropy(model(images), labels)
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()


run_steps(60, step, torch.cuda.synchronize, warm_up=20)
batches = None  # That ends the workers.
assert model[1].weight.isfinite().all()
