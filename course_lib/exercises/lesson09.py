"""Solutions and checks for lesson 09, when networks win."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from sklearn.metrics import r2_score
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, mse_loss
from torch_geometric.nn import GINEConv, MessagePassing, SAGEConv, global_add_pool
from torch_geometric.utils import scatter, to_undirected

from course_lib.exercises.grading import Mistake, as_array, close, exercise, require_score
from course_lib.exercises.training import as_tensor, trained


@exercise("9.1", 5)
def _check_layers(answer: Any) -> None:
    count = as_array(answer, ())
    if count in (1, 2):
        raise Mistake("The nearest clue leaves two candidates. Which clue settles the matter?")
    if count == 3:
        raise Mistake("There are three deductions, but a layer moves news along only one edge.")
    if count != 5:
        raise Mistake("Count the edges between square 5 and the furthest clue that it needs.")


class MyLayer(MessagePassing):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(aggr="mean")
        self.compare = nn.Sequential(nn.Linear(2 * inputs, 16), nn.ReLU(), nn.Linear(16, outputs))

    def forward(self, x: torch.Tensor, edge_index: torch.Tensor) -> torch.Tensor:
        return self.propagate(edge_index, x=x)

    def message(self, x_i: torch.Tensor, x_j: torch.Tensor) -> torch.Tensor:
        return self.compare(torch.cat([x_i, x_j], dim=1))


@exercise("9.2", MyLayer)
def _check_layer(answer: Callable[..., Any]) -> str:
    _require_class(answer)

    def outputs(layer: Any, seed: int) -> tuple[torch.Tensor, torch.Tensor]:
        x, edges = _numbers_on_a_graph(seed)
        distance = scatter((x[edges[0]] - x[edges[1]]).abs(), edges[1], reduce="mean")
        return as_tensor(layer(x, edges), (len(x), 1)), distance

    layer = trained(
        lambda: answer(1, 1), lambda each: mse_loss(*outputs(each, 0)), 500, 0.04, stuck_above=0.01
    )
    got, wanted = outputs(layer, 1)
    x, edges = _numbers_on_a_graph(1)
    up, down, level = (as_array(layer(scale * x, edges)) for scale in (100, -100, 0))
    if up.std() > 0 and close(up + down, 2 * level, 1e-3):
        advice = "Your layer is linear, and a distance needs a bend."
    elif getattr(layer, "aggr", "mean") != "mean":
        advice = "The target is a mean over the neighbours. Look at your aggregation."
    else:
        advice = "Does each message see both ends, and bend before the messages are averaged?"
    return require_score("R²", r2_score(wanted, as_array(got)), 0.95, advice)


class MyBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.conv = SAGEConv(width, width)

    def forward(self, h: torch.Tensor, edge_index: torch.Tensor) -> torch.Tensor:
        return h + self.conv(self.norm(h), edge_index).relu()


@exercise("9.3", MyBlock)
def _check_block(answer: Callable[..., Any]) -> str:
    _require_class(answer)
    tasks = map(_numbers_on_a_graph, range(1000))  # a new graph for every step

    def build() -> nn.Module:
        return nn.ModuleList([nn.Linear(1, 8), *(answer(8) for _ in range(24)), nn.Linear(8, 1)])

    def outputs(stack: Any, x: torch.Tensor, edges: torch.Tensor) -> tuple[Any, Any]:
        start, *blocks, end = stack
        h = start(x)
        for block in blocks:
            h = as_tensor(block(h.clone(), edges), (len(x), 8))
        return end(h), (x > scatter(x[edges[0]], edges[1], 0, len(x), "mean")).float()

    stack = trained(
        build, lambda each: binary_cross_entropy_with_logits(*outputs(each, *next(tasks))), 200
    )
    x, edges = next(tasks)
    got, wanted = outputs(stack, x, edges)
    hears = not close(as_array(got), as_array(outputs(stack, x, edges[:, :0])[0]))
    if got.std() > 0.1 and not hears and not any(getattr(m, "cached", 0) for m in stack.modules()):
        raise Mistake("The scores do not depend on the edges. The block needs a graph layer.")
    advice = "A node's own number must survive all the blocks, neither fading nor swelling."
    return require_score("The accuracy", ((got > 0) == wanted).float().mean().item(), 0.85, advice)


def hold_out(scaffolds: np.ndarray) -> np.ndarray:
    held = np.zeros(len(scaffolds), dtype=bool)
    for scaffold in np.random.default_rng(0).permutation(np.unique(scaffolds)):
        with_family = held | (scaffolds == scaffold)
        if with_family.mean() <= 0.2:
            held = with_family
    return held


@exercise("9.4", hold_out)
def _check_hold_out(answer: Callable[..., Any]) -> None:
    rng = np.random.default_rng(0)
    for large in [None, 0, 5, 30, 59]:
        sizes = rng.integers(1, 5, 60)
        if large is not None:
            sizes[large] = sizes.sum() // 2
        scaffolds = rng.permutation(np.repeat([f"C1{'C' * n}C1" for n in range(1, 61)], sizes))
        got = as_array(answer(scaffolds.copy()))
        if got.shape != scaffolds.shape or not np.isin(got, [0, 1]).all():
            raise Mistake("Return one True or False for each molecule, in the order given.")
        if shared := set(scaffolds[got == 1]) & set(scaffolds[got == 0]):
            raise Mistake(f"Some scaffolds ({len(shared)}) are on both sides. Move whole families.")
        if not 0.15 <= got.mean() <= 0.25:
            raise Mistake(
                f"You hold out {got.mean():.1%} of the molecules. Count molecules, not scaffolds, "
                "and pass over a family that is too large."
            )


class MyModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.start = nn.Linear(3, 32)
        update = nn.Sequential(nn.Linear(32, 32), nn.ReLU(), nn.Linear(32, 1))
        self.conv = GINEConv(update, edge_dim=2)

    def forward(
        self,
        x: torch.Tensor,
        edge_index: torch.Tensor,
        edge_attr: torch.Tensor,
        batch: torch.Tensor,
    ) -> torch.Tensor:
        each_atom = self.conv(self.start(x), edge_index, edge_attr)
        return global_add_pool(each_atom, batch).squeeze(1)


@exercise("9.5", MyModel)
def _check_model(answer: Callable[..., Any]) -> str:
    _require_class(answer)

    def predict(model: Any, *inputs: torch.Tensor) -> torch.Tensor:
        result, count = model(*(each.clone() for each in inputs)), int(inputs[-1].max()) + 1
        if as_array(result).shape not in [(count,), (count, 1)]:
            raise Mistake("Return one number for each molecule. Pool the atoms with `batch`.")
        return torch.as_tensor(result).flatten()

    (*known, counts), (x, edges, bonds, batch, wanted) = _molecules(0), _molecules(1)
    model = trained(
        answer, lambda each: mse_loss(predict(each, *known), counts), 600, 0.02, stuck_above=0.05
    )
    got = as_array(predict(model, x, edges, bonds, batch))
    doubled = x.repeat(2, 1), torch.cat([edges, edges + len(x)], 1), bonds.repeat(2, 1)
    if close(got, as_array(predict(model, x, edges, 1 - bonds, batch))):
        advice = "Your predictions do not depend on the bonds' features."
    elif close(got, as_array(predict(model, *doubled, batch.repeat(2))), 1e-3):
        advice = "A molecule twice the size gets the same prediction. Look at your pooling."
    else:
        advice = "Give the layer 16 columns or more, and a ReLU both in the message and after it."
    return require_score("R²", r2_score(wanted, got), 0.9, advice)


def _require_class(answer: Any) -> None:
    if isinstance(answer, nn.Module):
        raise Mistake("Give the check the class itself, without brackets. It builds the network.")


def _numbers_on_a_graph(seed: int, n: int = 300) -> tuple[torch.Tensor, torch.Tensor]:
    """A ring with random chords, so that degrees vary and none is zero."""
    rng, nodes = np.random.default_rng(seed), np.arange(n)
    pairs = np.hstack(
        [[nodes, np.roll(nodes, 1)], rng.permutation(2 * n).reshape(2, n)[:, ::3] % n]
    )
    return torch.tensor(rng.normal(size=(n, 1))).float(), to_undirected(torch.tensor(pairs))


def _molecules(seed: int, count: int = 120) -> tuple[torch.Tensor, ...]:
    """Random trees as one batch: atoms, edges, bonds, each atom's tree, and the targets."""
    rng = np.random.default_rng(seed)
    batch = np.repeat(np.arange(count), rng.integers(3, 22, count))
    first = np.searchsorted(batch, batch)
    child = np.flatnonzero(np.arange(len(batch)) > first)
    parent = rng.integers(np.maximum(first[child], child - 2), child)
    element, double = rng.choice(3, len(batch), p=[0.4, 0.4, 0.2]), rng.integers(2, size=len(child))
    counts = np.bincount(batch[child], double * (element[child] + element[parent] == 1), count)
    edges = np.hstack([[child, parent], [parent, child]])
    x, bonds = torch.eye(3)[element], torch.eye(2)[np.tile(double, 2)]
    return x, torch.tensor(edges), bonds, torch.tensor(batch), torch.tensor(counts).float()
