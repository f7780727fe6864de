"""Solutions and checks for the elective on recommenders."""

from typing import Any

import numpy as np
import torch
import torch_geometric.nn as pyg
from torch.nn.functional import logsigmoid
from torch_geometric.data import HeteroData
from torch_geometric.utils import scatter

from course_lib.exercises.grading import Mistake, as_array, close, exercise, require_score
from course_lib.exercises.training import as_tensor, trained


@exercise("R.1", (3, 2))
def _check_layers(answer: Any) -> None:
    if np.shape(answer) != (2,):
        raise Mistake("Give a pair of numbers: without friendships, and then with them.")
    plain, social = as_array(answer)
    if plain != 3:
        raise Mistake(
            "The first number is off. In the small graph, count the edges from Pia to the nearest "
            "artist whom she has not played."
        )
    if social != 2:
        raise Mistake("The first number is right. Now let the walk begin with a friendship.")


class TwoRelations(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.liked, self.skipped = pyg.SAGEConv((4, 2), 1), pyg.SAGEConv((4, 2), 1)

    def forward(self, hetero: HeteroData) -> torch.Tensor:
        both = hetero["artist"].x, hetero["listener"].x
        likes = hetero["artist", "liked_by", "listener"].edge_index
        skips = hetero["artist", "skipped_by", "listener"].edge_index
        return self.liked(both, likes) + self.skipped(both, skips)


def _likes_and_skips(listeners: int, artists: int) -> tuple[HeteroData, torch.Tensor]:
    """A random graph, and three columns that add up to the target: own, liked and skipped."""
    rng, hetero = np.random.default_rng(listeners), HeteroData()
    hetero["listener"].x = torch.tensor(rng.normal(size=(listeners, 2))).float()
    hetero["artist"].x = torch.tensor(rng.normal(size=(artists, 4))).float()
    appeal = hetero["artist"].x @ torch.tensor([1.0, -0.5, 0.5, 1])
    parts = [hetero["listener"].x @ torch.tensor([0.6, -0.6])]
    for verb, sign in [("liked_by", 1), ("skipped_by", -1)]:
        linked = rng.random((artists, listeners)) < 3 / artists
        linked[:, -1] = False
        senders, receivers = edges = torch.tensor(np.array(linked.nonzero()))
        hetero["artist", verb, "listener"].edge_index = edges
        parts.append(sign * scatter(appeal[senders], receivers, 0, listeners, "mean"))
    return hetero, torch.stack(parts, dim=1)


@exercise("R.2", TwoRelations)
def _check_relations(answer: Any) -> str:
    def predict(network: torch.nn.Module, hetero: HeteroData) -> torch.Tensor:
        count = len(hetero["listener"].x)
        return as_tensor(network(hetero.clone()), (count,), (count, 1))

    def loss(network: torch.nn.Module) -> torch.Tensor:
        return (predict(network, old) - old_parts.sum(dim=1)).square().mean()

    (old, old_parts), (new, parts) = _likes_and_skips(600, 200), _likes_and_skips(400, 150)
    got = as_array(predict(trained(answer, loss, steps=200, learning_rate=0.03), new))
    target = parts.sum(dim=1).numpy()
    own, liked, skipped = np.linalg.lstsq(parts.numpy(), got - got.mean(), rcond=None)[0]
    advice = "Take the mean over each relation, and let the output be any number."
    if min(liked, skipped) < 0.4:
        advice = "Likes and skips must both be heard, each through weights of its own."
    elif own < 0.4:
        advice = "The listener's own features count too."
    return require_score("R²", 1 - np.mean((got - target) ** 2) / target.var(), 0.95, advice)


class FromHistory(torch.nn.Module):
    def __init__(self, num_artists: int) -> None:
        super().__init__()
        self.table = torch.nn.Parameter(0.1 * torch.randn(num_artists, 16))

    def forward(self, played: torch.Tensor) -> torch.Tensor:
        count = played.sum(dim=1, keepdim=True).clamp(min=1)
        listeners = (played / count) @ self.table
        return listeners @ self.table.T


def _histories(listeners: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The visible and the hidden plays of listeners who each favour 20 of 120 artists."""
    rng = np.random.default_rng(listeners)
    favoured = rng.integers(6, size=(listeners, 1)) == np.arange(120) % 6
    played = rng.random(favoured.shape) < np.where(favoured, 0.4, 0.02)
    hidden = rng.random(favoured.shape) < 0.3
    hidden[0] = True  # a newcomer
    return torch.tensor(played & ~hidden).float(), torch.tensor(played & hidden).float()


@exercise("R.3", FromHistory)
def _check_history(answer: Any) -> str:
    def score(network: torch.nn.Module, played: torch.Tensor) -> torch.Tensor:
        return as_tensor(network(played.clone()), tuple(played.shape))

    def loss(network: torch.nn.Module) -> torch.Tensor:
        # The plays to rank are kept out of the input, so that copying it earns nothing.
        shown = (old + later) * (torch.rand(old.shape) < 0.7)
        shown[0] = 0
        scores, (who, what) = score(network, shown), (old + later - shown).nonzero().T
        others = torch.randint(old.shape[1], who.shape)
        return -logsigmoid(scores[who, what] - scores[who, others]).mean()

    (old, later), (new, hidden) = _histories(400), _histories(300)
    network = trained(lambda: answer(old.shape[1]), loss, steps=150, learning_rate=0.02)
    scores = as_array(score(network, new))
    if close(scores, np.broadcast_to(scores[0], scores.shape)):
        raise Mistake("Every listener gets the same scores. They should depend on her own plays.")
    best = np.argsort(np.where(new.numpy() > 0, np.inf, -scores), axis=1)[:, :20]
    found, wanted = np.take_along_axis(hidden.numpy(), best, 1).sum(1), hidden.numpy().sum(1)
    advice = "Let a play of one artist raise the scores of others, and start from small weights."
    return require_score("Recall@20", np.mean(found[wanted > 0] / wanted[wanted > 0]), 0.65, advice)
