"""Sums each layer's outputs for the tokens that are not padding, picked by a mask. Mended, the mask multiplies them."""

import torch
from case import MENDED, run_steps
from torch import nn

torch.set_grad_enabled(False)
layers = nn.ModuleList(nn.Linear(4096, 4096) for _ in range(12)).to("cuda", torch.bfloat16)
tokens = torch.randn(4096, 4096, device="cuda", dtype=torch.bfloat16)
is_word = torch.rand(4096, device="cuda") < 0.9
scores = torch.zeros(len(layers), device="cuda")


def step():
    hidden = nn.functional.layer_norm(tokens, (4096,))
    for index, layer in enumerate(layers):
        hidden = layer(hidden)
        first = hidden[:, 0]
        scores[index] = (first * is_word if MENDED else first[is_word]).sum()


run_steps(40, step, torch.cuda.synchronize)
assert scores.isfinite().all()
