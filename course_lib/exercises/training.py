"""Train a learner's network, for the checks that judge one by what it learns."""

from collections.abc import Callable
from typing import Any

import torch

from course_lib.exercises.grading import Mistake
from course_lib.nn.stack import seeded_torch


def trained(
    build: Callable[[], Any],
    loss: Callable[[torch.nn.Module], torch.Tensor],
    steps: int,
    learning_rate: float = 0.01,
) -> torch.nn.Module:
    """Make a network with ``build()``, take ``steps`` of Adam on ``loss(network)``, and return it."""
    with seeded_torch(0):
        network = build()
        if not isinstance(network, torch.nn.Module):
            raise Mistake("The check needs a network: a subclass of torch.nn.Module.")
        if not (weights := list(network.parameters())):
            raise Mistake(
                "Your network has no weights to train. Make its layers in __init__ and keep them "
                "on self, with any list of layers in a torch.nn.ModuleList."
            )
        optimiser = torch.optim.Adam(weights, learning_rate)
        for _ in range(steps):
            optimiser.zero_grad()
            if not (value := loss(network)).requires_grad:
                raise Mistake(
                    "No gradient reaches the weights. Avoid .item(), .detach() and NumPy."
                )
            if not value.isfinite():
                raise Mistake("The loss became NaN or infinite. Do you divide by a count of zero?")
            value.backward()
            optimiser.step()
    return network.eval()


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
