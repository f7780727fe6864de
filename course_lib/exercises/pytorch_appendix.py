"""Solutions and checks for the appendix on PyTorch."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from course_lib.exercises.grading import Mistake, as_array, close, exercise, refuse_library


def gradient_of(result: Any, source: torch.Tensor) -> np.ndarray:
    """The gradient of the sum of ``result`` with respect to ``source``, or zeros if none arrives."""
    if not getattr(result, "requires_grad", False):
        return np.zeros(source.shape)
    return torch.autograd.grad(result.sum(), source, materialize_grads=True)[0].detach().numpy()


@exercise("P.1", -12)
def _check_gradient(answer: Any) -> None:
    slope = as_array(answer, ())
    if slope == 12:
        raise Mistake("Mind the sign. Would a slightly larger w raise the loss, or lower it?")
    if slope == -4:
        raise Mistake("That is the slope with respect to 3w. The chain rule has one more factor.")
    if slope != -12:
        raise Mistake("Differentiate the square first, then multiply by the slope of its inside.")


def mean_surprise(scores: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    log_chances = scores.log_softmax(dim=1)
    return -log_chances[torch.arange(len(y)), y].mean()


@exercise("P.2", mean_surprise)
def _check_surprise(answer: Callable[..., Any]) -> None:
    rng = np.random.default_rng(0)
    for rows, classes in [(4, 4), (5, 2), (1, 3)]:
        scores = torch.tensor(rng.normal(0, 2, (rows, classes))).float().requires_grad_()
        y = torch.tensor(rng.integers(classes, size=rows))
        result = answer(scores.clone(), y.clone())
        got, right = as_array(result, ()), mean_surprise(scores, y).item()
        if close(got, -right):
            raise Mistake(
                "The sign is wrong: a loss should be large when the right class is unlikely."
            )
        if rows > 1 and close(got, right * rows):
            raise Mistake("This is the sum over the examples. The loss is their mean.")
        if not close(got, right):
            raise Mistake(
                "Take the softmax along each row, then each row's entry for its own class."
            )
        expected = gradient_of(mean_surprise(scores, y), scores)
        if not close(gradient_of(result, scores), expected, 1e-4):
            raise Mistake(
                "The value is right, but it has no gradient. Stay with tensors throughout."
            )
    advice = "That is right, but PyTorch's cross_entropy did the work. Build it from a softmax."
    refuse_library(lambda: answer(scores, y), "torch.nn.functional.cross_entropy", advice)


def train(
    loss_of: Callable[[], torch.Tensor], optimiser: torch.optim.Optimizer, steps: int
) -> None:
    for _ in range(steps):
        optimiser.zero_grad()
        loss_of().backward()
        optimiser.step()


@exercise("P.3", train)
def _check_loop(answer: Callable[..., Any]) -> None:
    for start, steps in [(1.0, 3), (-2.0, 5), (4.0, 1)]:
        w = torch.tensor(start, requires_grad=True)
        answer(w.square, torch.optim.SGD([w], lr=0.1), steps)
        if close(w.item(), start * 0.8**steps):
            continue
        if w.item() == start:
            raise Mistake(
                "The weight never moves. Is the gradient still there when you take the step?"
            )
        if any(close(w.item(), start * 0.8**count) for count in range(1, 2 * steps + 2)):
            raise Mistake("Each step is right, but there are not exactly `steps` of them.")
        raise Mistake("The steps are the wrong size. Each must use its own gradient alone, once.")
