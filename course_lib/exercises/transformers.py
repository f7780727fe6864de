"""Solutions and checks for the elective on graph transformers."""

from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy, mse_loss, one_hot

from course_lib.exercises.grading import Mistake, as_array, close, exercise, require_score
from course_lib.exercises.training import as_tensor, trained
from course_lib.nn.stack import seeded_torch


def _made(answer: Any, *sizes: int) -> nn.Module:
    """The learner's layer, with random weights in place of any that start at zero."""
    with seeded_torch(0), torch.no_grad():
        layer = answer(*sizes)
        if not isinstance(layer, nn.Module):
            raise Mistake("The check needs a layer: a subclass of torch.nn.Module.")
        for weight in layer.parameters():
            if not weight.any():
                weight.normal_(0, 0.3)
    return layer.eval()


class BatchAttention(nn.Module):
    def __init__(self, width: int):
        super().__init__()
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)

    def forward(self, h: torch.Tensor, batch: torch.Tensor) -> torch.Tensor:
        scores = self.query(h) @ self.key(h).T / h.shape[1] ** 0.5
        strangers = batch[:, None] != batch[None, :]
        return scores.masked_fill(strangers, -torch.inf).softmax(dim=1) @ self.value(h)


class _Lookup(nn.Module):
    """A learner's attention layer at work on puzzles of one root and four leaves."""

    def __init__(self, layer: nn.Module):
        super().__init__()
        self.first, self.layer, self.last = nn.Linear(8, 16), layer, nn.Linear(16, 4)

    def forward(self, count: int) -> tuple[torch.Tensor, torch.Tensor]:
        colours, asked = torch.randint(4, (count, 4)), torch.randint(4, (count,))
        x = torch.zeros(count, 5, 8)
        x[:, 0, :4] = one_hot(asked, 4)
        x[:, 1:, :4], x[:, 1:, 4:] = torch.eye(4), one_hot(colours, 4)
        h = self.layer(self.first(x.flatten(0, 1)), torch.arange(count).repeat_interleave(5))
        return self.last(h[::5]), colours[torch.arange(count), asked]


@exercise("T.1", BatchAttention)
def _check_attention(answer: Any) -> str:
    layer, batch = _made(answer, 16), torch.tensor([0, 0, 0, 1, 2, 2, 2, 2])
    h = torch.tensor(np.random.default_rng(0).normal(size=(8, 16))).float()
    outputs = [as_tensor(layer(h[:n].clone(), batch[:n]), (n, 16)) for n in (8, 3)]
    if any(output.isnan().any() for output in outputs):
        raise Mistake(
            "Some node is left with nobody to hear, which gives NaN. The mask should hide the "
            "other graphs' nodes, and neither a node's own graph nor the node itself."
        )
    whole, alone = map(as_array, outputs)
    if not close(whole[:3], alone, 1e-4):
        raise Mistake(
            "A graph's output depends on the other graphs in the batch. Their nodes must get a "
            "weight of exactly 0, and the remaining weights must still sum to 1."
        )
    if not close(as_array(layer(h[[2, 0, 1]], batch[:3])), alone[[2, 0, 1]], 1e-4):
        raise Mistake("Reordering a graph's nodes should only reorder the rows of the output.")
    if close(as_array(layer(h[[0, 4, 5]], batch[:3]))[0], alone[0]):
        raise Mistake("A node's output ignores the other nodes of its own graph.")
    twice = as_array(layer(h[:3].repeat(2, 1), torch.zeros(6, dtype=torch.long)))
    if not close(twice[:3], alone, 1e-4):
        raise Mistake(
            "Listing every node twice changes the output, so this is no weighted mean of the whole "
            "graph, the node itself included."
        )
    singly = as_array(layer(h[:3].clone(), torch.arange(3)))
    if close(alone.mean(axis=0), singly.mean(axis=0)) and not close(alone[0], alone[1]):
        raise Mistake(
            "Each sender's weights sum to 1, not each receiver's. Check the softmax's axis."
        )
    network = trained(lambda: _Lookup(answer(16)), lambda net: cross_entropy(*net(32)), 300)
    with seeded_torch(1):
        scores, truth = network(200)
    advice = "The weights should depend on both nodes, and each receiver's should sum to 1."
    accuracy = (scores.argmax(dim=1) == truth).float().mean().item()
    return require_score("The accuracy", accuracy, 0.95, advice)


@exercise("T.2", 6)
def _check_rings(answer: Any) -> None:
    steps = as_array(answer, ())
    if steps in (3, 4):
        raise Mistake("By then the walker can reach the far side. But it has to get home too.")
    if steps % 2 == 1:
        raise Mistake("On both rings, a walker is never home after an odd number of steps.")
    if steps > 6:
        raise Mistake("They differ sooner. Which walk home exists on only one of the rings?")
    if steps != 6:
        raise Mistake("So short a walk cannot tell either ring from an endless path.")


class Chebyshev(nn.Module):
    def __init__(self, inputs: int, outputs: int, degree: int):
        super().__init__()
        self.linear = nn.Linear((degree + 1) * inputs, outputs)  # every W_k, stacked
        self.degree = degree

    def forward(self, x: torch.Tensor, S: torch.Tensor) -> torch.Tensor:
        terms = [x, S @ x]
        while len(terms) <= self.degree:
            terms.append(2 * (S @ terms[-1]) - terms[-2])
        return self.linear(torch.cat(terms, dim=1))


@exercise("T.3", Chebyshev)
def _check_chebyshev(answer: Any) -> str:
    ring = torch.eye(40).roll(1, 0)
    S = (ring + ring.T) / 2
    x = torch.tensor(np.random.default_rng(0).normal(size=(40, 2))).float()
    for degree in (1, 3, 4):
        layer, nudged = _made(answer, 2, 3, degree), x.clone()
        nudged[0] += 100
        before, after = (as_array(layer(each.clone(), S), (40, 3)) for each in (x, nudged))
        moved = np.flatnonzero(abs(after - before).max(axis=1) > 1e-4)
        reach = np.minimum(moved, 40 - moved).max(initial=0)
        if reach != degree:
            raise Mistake(
                f"With degree {degree}, a node's features reach a distance of {reach}. The terms run from "
                "T_0 to T_degree, and each takes one more matrix product with S."
            )
    first, second = x.T
    target = torch.stack([first - 2 * S @ S @ second, S @ first, 2 * S @ S @ S @ second - first], 1)
    network = trained(lambda: answer(2, 3, 3), lambda net: mse_loss(net(x, S), target), 400, 0.05)
    explained = 1 - mse_loss(network(x, S), target) / target.var()
    advice = "Give every term, T_0 included, weights of its own, and leave out the ReLU."
    remark = require_score("The share of variance explained", explained.item(), 0.99, advice)
    _require_chebyshev(_made(answer, 1, 1, 3), S)
    return remark


def _require_chebyshev(layer: nn.Module, ring: torch.Tensor) -> None:
    """On a ring, T_j sends half of a spike j steps each way, so equal weights spread it evenly."""
    for weight in layer.parameters():
        nn.init.ones_(weight)
    spike = torch.eye(len(ring))[:, :1]
    spread = abs(as_array(layer(spike.clone(), ring) - layer(0 * spike, ring)))[:4, 0]
    if not close(2 * spread[1:], np.repeat(spread[0], 3)):
        raise Mistake(
            "Your terms span the right filters, but they are not Chebyshev's polynomials. Compare "
            "your step from two terms to the next with the formula."
        )
