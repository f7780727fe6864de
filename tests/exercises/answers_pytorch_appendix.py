"""Plausible answers to the appendix's exercises."""

import torch
from torch.nn.functional import cross_entropy, one_hot


def piles_up(loss_of, optimiser, steps):
    for _ in range(steps):
        loss_of().backward()
        optimiser.step()


def clears_too_soon(loss_of, optimiser, steps):
    for _ in range(steps):
        loss_of().backward()
        optimiser.zero_grad()
        optimiser.step()


def clears_last(loss_of, optimiser, steps):
    for _ in range(steps):
        loss_of().backward()
        optimiser.step()
        optimiser.zero_grad()


def one_too_many(loss_of, optimiser, steps):
    clears_last(loss_of, optimiser, steps + 1)


WRONG = [
    ("P.2", cross_entropy, "did the work"),
    ("P.2", lambda s, y: torch.nn.CrossEntropyLoss()(s, y), "did the work"),
    ("P.2", lambda s, y: cross_entropy(s, y).detach().requires_grad_(), "no gradient"),
    ("P.2", lambda s, y: -s.log_softmax(dim=0)[range(len(y)), y].mean(), "along each row"),
    ("P.3", one_too_many, "not exactly"),
    ("P.1", 12, "sign"),
    ("P.1", -4, "chain rule"),
    ("P.2", lambda s, y: -cross_entropy(s, y), "sign"),
    ("P.2", lambda s, y: cross_entropy(s, y, reduction="sum"), "the sum"),
    ("P.2", lambda s, y: cross_entropy(s, y).item(), "no gradient"),
    ("P.3", piles_up, "wrong size"),
    ("P.3", clears_too_soon, "never moves"),
]
ALSO_RIGHT = [
    ("P.1", torch.tensor(-12.0)),
    ("P.2", lambda s, y: -(one_hot(y, s.shape[1]) * s.softmax(dim=1).log()).sum() / len(y)),
    ("P.2", lambda s, y: (s.logsumexp(dim=1) - s.gather(1, y[:, None])[:, 0]).mean()),
    ("P.3", clears_last),
]
