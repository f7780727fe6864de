"""Train a learner's network, for the checks that judge one by what it learns."""

from collections.abc import Callable
from math import inf
from typing import Any

import torch

from course_lib.exercises.grading import Mistake
from course_lib.nn.stack import seeded_torch


def trained(
    build: Callable[[], Any],
    loss: Callable[[torch.nn.Module], torch.Tensor],
    steps: int,
    learning_rate: float = 0.01,
    stuck_above: float = inf,
) -> torch.nn.Module:
    """Make a network with ``build()``, take ``steps`` of Adam on ``loss(network)``, and return it.

    A right design can start unluckily, or be too wide to settle. So if its last loss is
    ``stuck_above`` a bound, it starts afresh at a gentler rate, up to twice, and the best run counts.
    """
    runs = []
    for seed in range(3):
        with seeded_torch(seed):
            network = build()
            runs.append((_descend(network, loss, steps, learning_rate / 2**seed), network))
        if runs[-1][0] <= stuck_above:
            break
    return min(runs, key=lambda run: run[0])[1].eval()


def _descend(network: Any, loss: Callable[[Any], torch.Tensor], steps: int, rate: float) -> float:
    """Train the network, and return its last loss."""
    if not isinstance(network, torch.nn.Module):
        raise Mistake("The check needs a network: a subclass of torch.nn.Module.")
    if not (weights := list(network.parameters())):
        raise Mistake(
            "Your network has no weights to train. Make its layers in __init__ and keep them "
            "on self, with any list of layers in a torch.nn.ModuleList."
        )
    optimiser = torch.optim.Adam(weights, rate)
    for _ in range(steps):
        optimiser.zero_grad()
        if not (value := loss(network)).requires_grad:
            raise Mistake("No gradient reaches the weights. Avoid .item(), .detach() and NumPy.")
        if not value.isfinite():
            raise Mistake("The loss became NaN or infinite. Do you divide by a count of zero?")
        _backward(value)
        optimiser.step()
    return value.item()


def _backward(loss: torch.Tensor) -> None:
    try:
        loss.backward()
    except RuntimeError as error:
        if "inplace" not in str(error):
            raise
        raise Mistake(
            "A tensor that the gradient needs was changed in place. Write h = h + ..., not h += ..."
        ) from error


def as_tensor(result: Any, *shapes: tuple[int, ...]) -> torch.Tensor:
    """What a learner's ``forward`` returned, if it has one of the shapes, in the first of them."""
    if not isinstance(result, torch.Tensor):
        raise Mistake(f"`forward` should return a tensor, not {type(result).__name__}.")
    if result.shape not in shapes:
        raise Mistake(f"The result has shape {tuple(result.shape)}, and should have {shapes[0]}.")
    return result.reshape(shapes[0])


def refuse_cache(network: torch.nn.Module) -> None:
    """For a check that tests on a second graph, where a cached layer would use the first's edges."""
    if any(getattr(layer, "cached", False) is True for layer in network.modules()):
        raise Mistake("With cached=True a layer keeps its first graph, and the test is on another.")
