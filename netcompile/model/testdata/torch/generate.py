"""Writes one perceptron, |x1 - 2*x2| + 1/2 with ReLU, in the forms that torch.save can give it."""
import argparse

import torch


class Trap:
    """Unpickling this in Python creates a file."""

    def __reduce__(self):
        return open, ("sprung", "w")


def state():
    return {
        "hidden.weight": torch.tensor([[1.0, -2.0], [-1.0, 2.0]]),
        "output.weight": torch.tensor([[1.0, 1.0]]),
        "output.bias": torch.tensor([0.5]),
    }


flat = torch.tensor([9.0, 1.0, -1.0, -2.0, 2.0, 0.5])
views = {"hidden.weight": flat[1:5].view(2, 2).t(), "output.weight": flat[1].expand(1, 2), "output.bias": flat[5:]}

torch.save(state(), "legacy.pt", _use_new_zipfile_serialization=False)
torch.save(views, "views.pt")
torch.save({name: torch.nn.Parameter(t.half()) for name, t in state().items()}, "parameters.pt")
torch.save({"state_dict": state(), "args": argparse.Namespace(rate=0.1), "hook": Trap()}, "trap.ckpt")
