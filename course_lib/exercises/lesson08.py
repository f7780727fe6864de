"""Solutions and checks for lesson 08, bitcoin wallets."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import torch
from sklearn.metrics import average_precision_score, roc_auc_score
from torch.nn.functional import binary_cross_entropy_with_logits
from torch_geometric.nn import SAGEConv

from course_lib.exercises.grading import Mistake, as_array, close, exercise, require_score
from course_lib.exercises.training import as_tensor, refuse_cache, trained


def _by_wallet(result: Any) -> pd.Series:
    if result is None:
        raise Mistake("Your function returned None. Is a `return` missing?")
    if not isinstance(result, pd.Series | dict):
        raise Mistake("Return a Series indexed by wallet id, or a dict.")
    series = pd.Series(result)
    if series.index.has_duplicates:
        raise Mistake("Some wallets are listed twice. Each should have one entry.")
    return series.sort_index()


def balances(pairs: pd.DataFrame) -> pd.Series:
    received = pairs.groupby("target")["total"].sum()
    sent = pairs.groupby("source")["total"].sum()
    return pd.concat([received, -sent]).groupby(level=0).sum()


@exercise("8.1", balances)
def _check_balances(answer: Callable[..., Any]) -> None:
    for rows in [
        [(4, 7, 30), (7, 4, 10), (7, 9, 5), (9, 4, 1)],
        [(0, 5, 5_000_000_000), (0, 2, 5_000_000_000), (5, 2, 1), (5, 8, 4_999_999_999)],
    ]:
        pairs = pd.DataFrame(rows, columns=["source", "target", "total"])
        got, expected = _by_wallet(answer(pairs.copy())), balances(pairs)
        if set(expected.index) - set(got.index) == set(expected.index[expected == 0]) != set():
            raise Mistake("A wallet that ends with nothing is missing. Its balance is 0.")
        if set(got.index) - set(expected.index):
            raise Mistake("Index the result by the ids in `source` and `target`, and no others.")
        if got.isna().any() or list(got.index) != list(expected.index):
            raise Mistake("A wallet that only pays, or is only paid, is missing or NaN.")
        if close(got, -expected):
            raise Mistake("The signs are reversed. Money flows from the source to the target.")
        both = expected.index.isin(pairs["source"]) & expected.index.isin(pairs["target"])
        if not both.all() and close(got, expected * both):
            raise Mistake("A wallet that only pays, or is only paid, gets 0. Fill the gaps sooner.")
        if not close(got, expected, tolerance=1e-14):
            raise Mistake("A balance is all that came in less all that went out, in satoshi.")


def deciles(values: np.ndarray) -> np.ndarray:
    cuts = np.quantile(values, np.arange(1, 10) / 10)
    return np.searchsorted(cuts, values)


@exercise("8.2", deciles)
def _check_deciles(answer: Callable[..., Any]) -> None:
    rng = np.random.default_rng(0)
    distinct = rng.lognormal(0, 2, 200)
    tied = np.concatenate([rng.normal(0, 30, 100), np.full(80, 0.05), np.full(20, -50.0)])
    for values in (distinct, rng.permutation(tied)):
        got = pd.Series(as_array(answer(values.copy()), values.shape))
        if got.groupby(values).nunique().max() > 1:
            raise Mistake("Wallets with equal values land in different classes.")
        if not got[np.argsort(values)].is_monotonic_increasing:
            raise Mistake("A larger value should never get a lower class.")
        sizes = got.value_counts()
        if values is distinct and (len(sizes) != 10 or not sizes.between(19, 21).all()):
            raise Mistake("Without ties there should be ten classes with equally many members.")
        if not got.isin(range(10)).all():
            raise Mistake("Number the classes with whole numbers from 0 to 9.")
        if not 4 <= len(sizes) <= 10 or not 19 <= sizes[got.max()] <= 21:
            raise Mistake("Away from the ties, a class should still hold a tenth of the values.")


@exercise("8.3", 0.45)
def _check_chance(answer: Any) -> None:
    value = as_array(answer, ())
    if close(value, 0.1):
        raise Mistake("That is chance for ten equal classes, and these are neither ten nor equal.")
    if close(value, 0.2):
        raise Mistake("That is what a guess at random gets. A constant guess can do better.")
    if close(value, 0.3, tolerance=0.004):
        raise Mistake("That is for guesses in proportion to the classes. One can do better.")
    if not close(value, 0.45):
        raise Mistake("Choose the best constant guess. What share, from 0 to 1, does it get right?")


def who_spends(transfers: pd.DataFrame, today: int) -> pd.Series:
    past = transfers[transfers["day"] < today]
    future = transfers[(transfers["day"] >= today) & (transfers["day"] < today + 30)]
    received = past.groupby("target")["amount"].sum()
    net = received.sub(past.groupby("source")["amount"].sum(), fill_value=0)
    holders = net.index[net > 0]
    return pd.Series(holders.isin(future["source"]), holders)


@exercise("8.4", who_spends)
def _check_spenders(answer: Callable[..., Any]) -> None:
    rows = [(0, 1, 9, 3), (0, 2, 9, 4), (0, 3, 9, 5), (3, 4, 4, 6), (0, 5, 2, 7), (5, 6, 2, 8)]
    rows += [(1, 7, 9, 10), (2, 8, 1, 39), (4, 9, 1, 40)]
    transfers = pd.DataFrame(rows, columns=["source", "target", "amount", "day"])
    for today in (10, 7, 40):
        got, expected = _by_wallet(answer(transfers.copy(), today)), who_spends(transfers, today)
        past = transfers[transfers["day"] < today].rename(columns={"amount": "total"})
        held = balances(past)
        if list(got.index) == list(held.index[held >= 0]) != list(expected.index):
            raise Mistake("A wallet that has sent all that it received is not a holder.")
        if set(got.index) == set(expected.index) & set(past["source"]) != set(expected.index):
            raise Mistake("The holders that had never paid anyone are missing. They have sent 0.")
        if list(got.index) != list(expected.index):
            raise Mistake(
                "These are not the wallets that held coins when today began. "
                "Could you have drawn up this list on that morning?"
            )
        if not close(as_array(got), as_array(expected)):
            raise Mistake(
                "The wallets are right, but not the labels: does each pay anyone in the next 30 "
                "days, of which today is the first?"
            )


def spending_scores(payments: pd.DataFrame) -> pd.Series:
    weights = 0.5 ** (payments["days ago"] / 20)
    return weights.groupby(payments["wallet"]).sum()


@exercise("8.5", spending_scores)
def _check_scores(answer: Callable[..., Any]) -> str:
    rng, n, days = np.random.default_rng(0), 4000, np.arange(-360, 30)
    pace = rng.lognormal(-3.6, 1.0, (n, 1))
    drift = rng.normal(0, 0.1, (n, len(days))).cumsum(axis=1)
    paid = rng.random(drift.shape) < pace * np.exp(drift - drift.mean(axis=1, keepdims=True))
    wallet, day = np.nonzero(paid[:, days < 0])
    got = _by_wallet(answer(pd.DataFrame({"wallet": wallet, "days ago": -days[day]})))
    if list(got.index) != list(np.unique(wallet)):
        raise Mistake("Give one score to each wallet in the table, indexed by its id.")
    score = roc_auc_score(paid[:, days >= 0].any(axis=1)[np.unique(wallet)], as_array(got))
    if score < 0.5:
        raise Mistake(f"The AUROC is {score:.3f}, below chance. Likely spenders should score high.")
    return require_score("The AUROC", score, 0.78, "Use every payment, and how old it is.")


class GoBetweens(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.from_payers, self.from_payees = SAGEConv(2, 16), SAGEConv(2, 16)
        self.output = torch.nn.Sequential(
            torch.nn.Linear(32, 16), torch.nn.ReLU(), torch.nn.Linear(16, 1)
        )

    def forward(self, x: torch.Tensor, edge_index: torch.Tensor) -> torch.Tensor:
        upstream = self.from_payers(x, edge_index).relu()
        downstream = self.from_payees(x, edge_index.flip(0)).relu()
        return self.output(torch.cat([upstream, downstream], dim=1)).squeeze(1)


def _marked_ledger(wallets: int, seed: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Marks for thieves and exchanges, random payments, and which wallets are go-betweens."""
    rng = np.random.default_rng(seed)
    thief, exchange = np.eye(4, dtype=bool)[:2, rng.integers(4, size=wallets)]
    payments = np.unique(rng.integers(wallets, size=(2, 3 * wallets // 2)), axis=1)
    payer, payee = payments = payments[:, payments[0] != payments[1]]
    found = np.zeros(wallets, np.float32)
    found[np.intersect1d(payee[thief[payer]], payer[exchange[payee]])] = 1
    x = torch.tensor(np.column_stack([thief, exchange]), dtype=torch.float32)
    return x, torch.tensor(payments), torch.tensor(found)


def _logits(network: torch.nn.Module, x: torch.Tensor, edge_index: torch.Tensor) -> torch.Tensor:
    return as_tensor(network(x.clone(), edge_index.clone()), (len(x),), (len(x), 1))


def _what_it_misses(network: torch.nn.Module) -> str:
    """Advice, from what wallet 0's logit answers to: first its payer's marks, then its payee's."""
    path, marks = torch.tensor([[1, 0], [0, 2]]), torch.eye(3)[:, 1:]
    logits = [
        float(_logits(network, x, path)[0])
        for x in (marks, marks * torch.tensor([0, 1]), marks * torch.tensor([1, 0]), marks.flip(1))
    ]
    deaf_to_payers, deaf_to_payees, symmetric = (close(logits[0], other) for other in logits[1:])
    if deaf_to_payers and deaf_to_payees:
        return "A wallet's logit does not depend on its neighbours."
    if deaf_to_payers or deaf_to_payees:
        return "A wallet hears from only one side: its payers or its payees."
    if symmetric:
        return "Your network cannot tell a wallet's payers from its payees."
    return "It hears both sides. Try more width or another ReLU layer."


@exercise("8.6", GoBetweens)
def _check_go_betweens(answer: Callable[..., Any]) -> str:
    x, edge_index, y = _marked_ledger(1500, seed=0)
    network = trained(
        answer,
        lambda net: binary_cross_entropy_with_logits(_logits(net, x, edge_index), y),
        steps=500,
        learning_rate=0.02,
    )
    refuse_cache(network)
    new_x, new_edges, new_y = _marked_ledger(2000, seed=1)
    with torch.no_grad():
        logits, advice = as_array(_logits(network, new_x, new_edges)), _what_it_misses(network)
    if logits.min() >= 0:
        advice = "No logit is negative. End with a linear layer, and no sigmoid or ReLU after it."
    score = average_precision_score(new_y, logits)
    return require_score("The average precision", score, 0.95, advice)
