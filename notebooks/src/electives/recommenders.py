# %% [markdown]
# # Elective · Recommenders
#
# A music service knows which artists each listener has played, and which listeners are friends. It
# has room to suggest twenty new artists to each. Lesson 03 recommended people to people, but this
# graph has two kinds of node and two kinds of edge. It has no features either: all that we know of
# a listener is her edges. Recommending from other people's choices alone is called **collaborative
# filtering**.
#
# **You will be able to**
#
# - build LightGCN and its ranking loss, and test it against cheap rivals;
# - hold several kinds of node and edge in PyG's `HeteroData`, and give each its own weights;
# - find out for whom a second kind of edge is worth having.
#
# **Time:** about 70 minutes. **You need:** lessons [03](../03_friend_recommendation.ipynb) and
# [05](../05_gcn.ipynb).

# %%
import numpy as np
import pandas as pd
import torch
import torch_geometric.nn as pyg
from scipy.sparse import csr_array
from torch.nn.functional import embedding, logsigmoid
from torch_geometric.data import HeteroData

import course_lib as cl
from course_lib import datasets, plots

# %% [markdown]
# ## Two sides, one table
#
# Three listeners have played four artists. Every play joins a listener to an artist, so the graph
# is **bipartite**, and `graph.sides` marks the two sides with 1 and −1. One block of the adjacency
# matrix says it all: the **interaction matrix**, with a row for each listener and a column for each
# artist.


# %%
def interactions(graph):
    block = graph.adjacency[graph.sides == 1][:, graph.sides == -1]
    return torch.tensor(block.toarray() > 0)


# %% tags=["nbval-check-output"]
toy_plays = [("Pia", "Abba"), ("Pia", "Bach"), ("Raj", "Bach"), ("Raj", "Cher")]
toy = cl.Graph.from_edges([*toy_plays, ("Sam", "Cher"), ("Sam", "Dido")])
toy_friends = cl.Graph.from_edges([("Pia", "Sam")], toy.nodes)
print(list(toy.nodes))

# %% tags=["fold"]
# Draw the graph beside its interaction matrix
places = {name: (x, 0) for x, name in enumerate(toy.nodes[:4])}
places |= {name: (x + 0.5, 1) for x, name in enumerate(toy.nodes[4:])}
fig, (left, right) = plots.figure(2, size=(9, 2.9))
plots.draw_graph(left, toy, np.where(toy.sides == 1, "listener", "artist"), places)
arc = {"arrowstyle": "-", "ls": "--", "connectionstyle": "arc3,rad=0.25"}
left.annotate("", places["Pia"], places["Sam"], arrowprops=arc | {"shrinkA": 12, "shrinkB": 12})
left.text(1.5, 1.24, "friends", ha="center", size=9)
left.set(ylim=(-0.2, 1.5))
plots.draw_matrix(right, interactions(toy).numpy(), numbers=True)
right.set_xticks(range(4), toy.nodes[:4])
right.set_yticks(range(3), toy.nodes[4:])
right.set(xlabel="artist", ylabel="listener")
plots.show(fig, "Three listeners joined in a zigzag to four artists, and the same as a matrix.")

# %% [markdown]
# We leave the friendship aside for now, and try to say which zeros will become ones. **Matrix
# factorisation** keeps a table $E$ with a learnt row for every node, and scores listener $u$ and
# artist $i$ by the dot product of their vectors, $s_{ui} = z_u \cdot z_i$, with $Z = E$.
#
# ## A loss for ranking
#
# What should the scores be? A zero does not mean dislike, for Pia may never have heard of Cher.
# Data of this kind is called **implicit feedback**. So we ask only that an artist $i$ whom she played
# should score *higher* than a random artist $j$. This is the loss of **Bayesian personalised
# ranking** (BPR), averaged over many such triples:
#
# $$\mathcal{L} = -\log \sigma(s_{ui} - s_{uj}).$$
#
# The sigmoid turns the gap between the scores into the probability of the right order. With no gap,
# that is a half, and the loss is $\log 2 = 0.69$. Which will change it more: being right by 2, or
# wrong by 2?


# %%
def ranking_loss(played, other):
    return -logsigmoid(played - other).mean()


# %% tags=["nbval-check-output"]
for gap in [2.0, 0.0, -2.0]:
    print(f"gap {gap:+.0f}: loss {ranking_loss(torch.tensor(gap), 0):.2f}")

# %% [markdown]
# A pair that is well in order costs almost nothing, so training attends to the mistakes.
#
# ## LightGCN
#
# In matrix factorisation, a listener with two plays must learn her whole vector from those two. She
# could borrow from her artists, and from their other listeners. **LightGCN** does that with a GCN
# from which nearly everything has been removed: no weight matrices, no ReLU and no self-loops. What
# remains is lesson 02's $S = D^{-1/2} A D^{-1/2}$. We apply it $K$ times to the table, and take the
# mean of all the stages:
#
# $$Z = \frac{E + SE + S^2E + \dots + S^KE}{K + 1}.$$
#
# The table is still all that is learnt, and $K = 0$ is matrix factorisation. Pia has degree 2, Abba
# 1 and Bach 2, so Pia's row of $SE$ is $e_\text{Abba} / \sqrt{2} + e_\text{Bach} / 2$.


# %%
class LightGCN(torch.nn.Module):
    def __init__(self, adjacency, layers, dim=64):
        super().__init__()
        self.table = torch.nn.Parameter(0.1 * torch.randn(adjacency.shape[0], dim))
        self.S, self.layers = cl.SparseMatrix(cl.normalised_adjacency(adjacency)), layers

    def forward(self):
        stage = total = self.table
        for _ in range(self.layers):
            stage = self.S @ stage
            total = total + stage
        return total / (self.layers + 1)


# %% [markdown]
# PyG has both the model and the loss. Given the same table, they should agree with ours. We try two
# triples: Pia played Abba and not Cher, and Raj played Bach and not Dido.

# %% tags=["nbval-check-output"]
with cl.seeded_torch(0):
    ours, theirs = LightGCN(toy.adjacency, layers=3), pyg.LightGCN(7, 64, num_layers=3)
theirs.embedding.weight.data = ours.table.data.clone()
our_z, their_z = ours(), theirs.get_embedding(toy.to_pyg().edge_index)

s = our_z[4:] @ our_z[:4].T  # listeners by artists
triples = s[[0, 1], [0, 1]], s[[0, 1], [2, 3]]
same_vectors = torch.allclose(our_z, their_z, atol=1e-6)
same_loss = ranking_loss(*triples).allclose(theirs.recommendation_loss(*triples, lambda_reg=0))
print(f"The vectors agree: {same_vectors}. The losses agree: {same_loss}.")

# %% [markdown]
# ### Exercise R.1: predict
#
# Over all graphs of plays, what is the fewest layers with which a listener's vector can contain the
# row of an artist whom she has *not* played? And what if friendships are edges too? Give the pair.

# %%
fewest_layers = ...  # (without friendships, with friendships)

cl.check("R.1", fewest_layers)

# %% [markdown] tags=["hint"]
# The entry $(u, i)$ of $S^k$ is not zero when a walk of $k$ steps leads from $u$ to $i$. On which
# side is a walk after each step?

# %% [markdown] tags=["solution"]
# One step reaches her own artists, two reach their listeners, and three reach what those listeners
# played. That path is the whole idea of collaborative filtering. A friend's artists are only two
# steps away, and that path exists even if she has played nothing.

# %% [markdown]
# Each vector is a fixed mixture of the table's rows. Move the slider to see what goes into Pia's.


# %% tags=["fold"]
# Draw the mixture that makes Pia's vector, and check the claims
def mixture(layers, friendship="ignored"):
    adjacency = toy.adjacency + (friendship == "an edge") * toy_friends.adjacency
    S = cl.normalised_adjacency(adjacency).toarray()
    powers = [np.linalg.matrix_power(S, k) for k in range(layers + 1)]
    return pd.DataFrame(np.mean(powers, axis=0), toy.nodes, toy.nodes).loc["Pia"]


def draw_mixture(layers, friendship):
    fig, ax = plots.figure(size=(7, 3))
    colours = np.where(toy.sides == 1, plots.PALETTE[1], plots.PALETTE[0])
    ax.bar_label(ax.bar(toy.nodes, mixture(layers, friendship), color=colours), fmt="%.2f")
    ax.set(xlabel="row of the table", ylabel="weight in Pia's vector", ylim=(0, 1.1))
    ax.set(title=f"Layers: {layers}. The friendship is {friendship}.")
    return fig


alt = (
    "With three layers, Pia's vector holds her own row, her artists', Raj's and a little of Cher's."
)
plots.explore(
    draw_mixture, alt, layers=(range(7), 3), friendship=(["ignored", "an edge"], "ignored")
)
cl.claim("our model and loss agree with PyG's", same_vectors and same_loss)
cl.claim("Cher reaches Pia and Dido does not", mixture(3)["Cher"] > 0 == mixture(3)["Dido"])

# %% [markdown]
# With three layers, Pia holds a little of Cher's row and nothing of Dido's. Vectors that share rows
# tend to have a larger dot product, so the model leans towards Cher before it has learnt anything.
#
# ## Several kinds of node and edge
#
# To LightGCN, a friendship would be one more edge, no different from a play. A **heterogeneous
# graph** keeps the kinds apart. In PyG's `HeteroData`, each kind of node is numbered from 0 and may
# have features of its own width. Each kind of edge, or **relation**, is named by three words: the
# sender's kind, a verb and the receiver's kind. Messages flow one way, so plays make two relations.


# %%
def as_hetero(graph, friendships):
    is_listener = graph.sides == 1
    plays = interactions(graph).nonzero().T
    friends = np.array(friendships.adjacency[is_listener][:, is_listener].nonzero())
    hetero = HeteroData()
    hetero["artist"].num_nodes = int((~is_listener).sum())
    hetero["listener"].num_nodes = int(is_listener.sum())
    hetero["listener", "plays", "artist"].edge_index = plays
    hetero["artist", "played_by", "listener"].edge_index = plays.flip(0)
    hetero["listener", "friend_of", "listener"].edge_index = torch.tensor(friends).long()
    return hetero


# %% tags=["nbval-check-output"]
toy_hetero = as_hetero(toy, toy_friends)
print(toy_hetero)

# %% [markdown]
# The **relational GCN** (R-GCN) takes a separate mean over each relation $r$, and gives each a weight
# matrix of its own. With $P_r$ for the matrix that takes that mean, a layer is
#
# $$H' = H W_\text{own} + \sum_r P_r H W_r.$$
#
# Suppose that Pia holds 1, her artists 2 and 6, and her friend 10. With weights of 1 for herself,
# 0.5 for artists and −0.1 for friends, she gets $1 + 0.5 \times 4 - 0.1 \times 10 = 2$. Training can
# thus turn a whole relation up or down.
#
# To build $P_r$, we call `to_homogeneous`. It numbers all the nodes in one sequence, artists first
# as in our graphs, and notes each edge's relation in `edge_type`.


# %%
def relation_mean(flat, relation):
    senders, receivers = flat.edge_index[:, flat.edge_type == relation].numpy()
    share = 1 / np.bincount(receivers)[receivers]
    return cl.SparseMatrix(csr_array((share, (receivers, senders)), shape=flat.size()))


# %%
class RGCN(torch.nn.Module):
    def __init__(self, hetero, dim=64):
        super().__init__()
        flat, relations = hetero.to_homogeneous(), len(hetero.edge_types)
        self.means = [relation_mean(flat, r) for r in range(relations)]
        self.table = torch.nn.Parameter(0.1 * torch.randn(flat.num_nodes, dim))
        self.own = torch.nn.Parameter(0.5 * torch.eye(dim))  # at first, all count alike
        self.weights = torch.nn.Parameter(0.5 * torch.eye(dim).repeat(relations, 1, 1))

    def forward(self):
        z = self.table @ self.own
        for mean, weight in zip(self.means, self.weights, strict=True):
            z = z + (mean @ self.table) @ weight
        return z


# %% [markdown]
# That is one layer on a learnt table. PyG's layer is `RGCNConv`, and we lend ours its random weights.

# %% tags=["nbval-check-output"]
with cl.seeded_torch(0):
    relational, conv = RGCN(toy_hetero), pyg.RGCNConv(64, 64, num_relations=3, bias=False)
relational.own, relational.weights = conv.root, conv.weight

toy_flat = toy_hetero.to_homogeneous()
by_pyg = conv(relational.table, toy_flat.edge_index, toy_flat.edge_type)
same_layer = torch.allclose(relational(), by_pyg, atol=1e-5)
print("The layers agree:", same_layer)

# %% [markdown]
# ### Exercise R.2: a weight for each relation
#
# Write a network that predicts one number for each listener from a `HeteroData`. There are two
# features a listener in `hetero["listener"].x`, and four an artist in `hetero["artist"].x`. The
# relations are `("artist", "liked_by", "listener")` and `("artist", "skipped_by", "listener")`, and a
# listener may lack either. The target is linear in her own features and in the *mean* over each
# relation. The check trains your network, which must then explain 95% of the variance ($R^2$) on a
# new graph of another size.


# %%
class TwoRelations(torch.nn.Module):
    def __init__(self):
        super().__init__()
        raise NotImplementedError

    def forward(self, hetero):
        raise NotImplementedError


cl.check("R.2", TwoRelations)

# %% [markdown] tags=["hint"]
# `pyg.SAGEConv((4, 2), 1)` works across two sides: call it with the pair (the senders' features, the
# receivers') and one relation's `edge_index`. It takes the mean, and has a weight for the receiver.

# %% [markdown] tags=["solution"]
# One layer for each relation, added up. A shared layer cannot work, since a like and a skip pull in
# opposite directions. `pyg.HeteroConv` does this bookkeeping for a dictionary of layers.

# %% [markdown]
# ## A fair test
#
# The real data comes from Last.fm, with the split that LightGCN's authors supply in their code. A
# fifth of the plays are hidden for the test, and enter no graph that a model sees. From the `known`
# plays we hide a further tenth, for validation.

# %%
data = datasets.real_or_stand_in(datasets.lastfm_artists, datasets.simulated_listening)
known, test = data.split
training, validation = cl.split_edges(known, 0.1, seed=0)
listeners, artists = np.flatnonzero(known.sides == 1), np.flatnonzero(known.sides == -1)
print(f"{len(listeners):,} listeners, {len(artists):,} artists")
print(f"{known.num_edges:,} known plays, {data.friendships.num_edges:,} friendships")

# %% [markdown]
# The metric is lesson 03's recall, at 20: if two of a listener's five hidden artists are among her
# twenty suggestions, she scores 0.4. We rank *all* the artists, except those she is known to have
# played. A listener with nothing hidden gets NaN, which pandas leaves out of a mean.


# %%
def recalls(scores, seen, hidden):
    best = scores.masked_fill(interactions(seen), -torch.inf).topk(20).indices
    wanted = interactions(hidden)
    found = wanted.gather(1, best).sum(dim=1)  # looks up each row's twenty columns
    return pd.Series((found / wanted.sum(dim=1)).numpy())


def dot_products(z):
    return z[listeners] @ z[artists].T


# %% [markdown]
# For each of the first three models, we tried about eight pairs of learning rate and weight decay,
# and chose by recall on the validation plays. The last model treats friendships as edges like any
# other, and keeps LightGCN's settings.

# %%
MODELS = {
    "matrix factorisation": lambda graph: LightGCN(graph.adjacency, layers=0),
    "R-GCN": lambda graph: RGCN(as_hetero(graph, data.friendships)),
    "LightGCN": lambda graph: LightGCN(graph.adjacency, layers=3),
    "LightGCN, friends": lambda graph: LightGCN(graph.adjacency + data.friendships.adjacency, 3),
}
SETTINGS = {  # learning rate, weight decay, most epochs
    "matrix factorisation": (0.01, 1.5e-5, 180),
    "R-GCN": (0.01, 1e-4, 80),
    "LightGCN": (0.02, 1e-6, 140),
    "LightGCN, friends": (0.02, 1e-6, 140),
}

# %% [markdown]
# An epoch goes through the plays in five batches, and pairs each play with a random artist. Now and
# then the listener has played that one too, which is rare enough to ignore. `embedding(rows, z)` is a
# quick way to take `z[rows]`, and `fused=True` speeds up Adam. Every ten epochs we copy the vectors.


# %%
def train(name, graph, epochs, seed):
    rate, decay, _ = SETTINGS[name]
    who, what = interactions(graph).nonzero().T
    who, what = torch.tensor(listeners)[who], torch.tensor(artists)[what]  # as rows of the graph
    copies = {}
    with cl.seeded_torch(seed):
        model = MODELS[name](graph)
        optimiser = torch.optim.Adam(model.parameters(), rate, weight_decay=decay, fused=True)
        for epoch in cl.progress_bar(range(1, epochs + 1), "Epochs"):
            for batch in torch.randperm(len(who)).chunk(5):
                others = torch.tensor(artists)[torch.randint(len(artists), batch.shape)]
                z = model()
                z_u, z_i, z_j = (embedding(rows, z) for rows in (who[batch], what[batch], others))
                loss = ranking_loss((z_u * z_i).sum(dim=1), (z_u * z_j).sum(dim=1))
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
            if epoch % 10 == 0:
                copies[epoch] = model().detach().clone()
    return copies


# %%
curves = pd.DataFrame()
for name in cl.progress_bar(MODELS, "Models"):
    for epoch, z in train(name, training, SETTINGS[name][2], seed=0).items():
        curves.loc[epoch, name] = recalls(dot_products(z), training, validation).mean()
best_epoch = curves.idxmax()

# %% tags=["fold"]
# Draw the validation curves, and check the claims
COLOURS = dict(zip(MODELS, [plots.PALETTE[c] for c in (2, 4, 0, 1)], strict=False))
fig, ax = plots.figure(size=(7, 3.6))
for name in curves:
    ax.plot(curves[name], color=COLOURS.get(name), label=name)
    ax.plot(best_epoch[name], curves[name].max(), "o", color=COLOURS.get(name))
ax.set(xlabel="epoch (dot: the best)", ylabel="validation recall@20")
ax.legend(loc="lower right")
ax.margins(y=0.1)
plots.show(fig, "Four curves rise and level off, LightGCN's highest and R-GCN's lowest.", data.name)

cl.claim("our layer agrees with RGCNConv", same_layer)
for graph in (known, data.friendships):
    cl.claim(
        "no test play is in a model's graph", graph.adjacency.multiply(test.adjacency).nnz == 0
    )
if data.real:
    late_gain = curves.apply(lambda curve: curve.max() - curve.dropna().iloc[:-2].max())
    cl.claim("the curves have levelled off", late_gain < 0.015)

# %% [markdown]
# The curves have about levelled off. We now train afresh on all the known plays, for the chosen number of
# epochs, and score the test plays.
#
# Two rivals need no gradients. **Popularity** suggests the most played artists to everybody.
# `cl.recommend_links` notices that the graph has two sides, and adds up the three-step paths from a
# listener to an artist, each divided by the degrees on the way. We turn its list into scores of 0
# and 1.


# %%
def popularity(graph):
    return interactions(graph).float().sum(dim=0).expand(len(listeners), -1)


def three_steps(graph, seed):
    found = cl.recommend_links(graph, k=20, seed=seed, nodes=graph.nodes[listeners])
    suggested = cl.Graph.from_edges(found[["node", "candidate"]], graph.nodes)
    return torch.tensor(suggested.adjacency[listeners][:, artists].toarray())


def learnt(name, graph, epochs, seed):
    return dot_products(train(name, graph, epochs, seed)[epochs])


# %%
results = pd.DataFrame()
for seed in cl.progress_bar(range(3), "Seeds"):
    results.loc[seed, "popularity"] = recalls(popularity(known), known, test).mean()
    results.loc[seed, "recommend_links"] = recalls(three_steps(known, seed), known, test).mean()
    for name in ["matrix factorisation", "R-GCN", "LightGCN"]:
        scores = learnt(name, known, best_epoch[name], seed)
        results.loc[seed, name] = recalls(scores, known, test).mean()

# %% tags=["fold"]
# Draw the scores, and check the claims
fig, ax = plots.figure(size=(7, 3))
plots.compare(ax, results, "test recall@20 (one dot a seed)", results.columns[:3])
plots.show(fig, "LightGCN and recommend_links lead, close together. Popularity is last.", data.name)

if data.real:
    means = results.mean()
    lead = means["LightGCN"] - means
    cl.claim("LightGCN finds over a quarter of the hidden artists", means["LightGCN"] >= 0.26)
    cl.claim("that is several times what popularity finds", means["popularity"] < 0.06)
    cl.claim("LightGCN beats matrix factorisation", lead["matrix factorisation"] > 0.008)
    cl.claim(
        "counting paths is as good or slightly better", -0.02 < lead["recommend_links"] < 0.004
    )
    cl.claim(
        "R-GCN is behind the plain table", means["R-GCN"] < means["matrix factorisation"] - 0.03
    )

# %% [markdown]
# LightGCN finds over a quarter of the hidden artists, several times what popularity finds. It beats
# matrix factorisation, which is the same code with no layers, so the message passing earns its place.
#
# But **`recommend_links` does as well or slightly better, with no training at all**. Both draw on
# the same evidence, the short paths through other listeners. What LightGCN adds is a vector for every
# listener and artist, which other models can use. If you want only the list, count paths first.
#
# Our R-GCN has the most freedom, and falls behind even the plain table. It differs from LightGCN in
# depth and normalisation as well as in its weights, so this test does not say which is to blame.
# LightGCN's authors did remove the parts of a GCN one at a time, and found that weight matrices and
# non-linearities did harm when the only input is a learnt table. A weight for each relation matters
# when relations mean different things, as in exercise R.2.
#
# ## Do friends help, and whom?
#
# A listener with a long history has told us her taste. A newcomer has not, which is the **cold-start
# problem**. Few listeners here are newcomers, so we make some. Half of the listeners, chosen at
# random, keep only 0, 1, 3 or 10 of their known plays. Everybody keeps her friends and her test plays.

# %% tries={"HISTORIES = [0, 1, 3, 10]": "HISTORIES = [0, 2, 5]"}
HISTORIES = [0, 1, 3, 10]

rng = np.random.default_rng(0)
is_cut = rng.random(len(listeners)) < 0.5
allowed = pd.Series(np.where(is_cut, rng.choice(HISTORIES, len(listeners)), np.inf), listeners)

edges = pd.DataFrame(known.edge_rows, columns=["artist", "listener"])
turn = edges.sample(frac=1, random_state=rng).groupby("listener").cumcount()  # 0, 1, 2... for each
thinned = known.with_edges(turn.sort_index() < edges["listener"].map(allowed))

# %% [markdown]
# We train LightGCN on this thinned graph, with and without the friendships, and change nothing else.
# The new cheap rival is a vote: suggest what most of her friends have played, and let popularity
# break the ties.


# %%
def friends_votes(graph):
    votes = (data.friendships.adjacency @ graph.adjacency)[listeners][:, artists]
    return torch.tensor(votes.toarray()) + popularity(graph) / len(listeners)


# %%
by_listener = pd.DataFrame()
by_listener["recommend_links"] = recalls(three_steps(thinned, seed=0), thinned, test)
by_listener["friends' votes"] = recalls(friends_votes(thinned), thinned, test)
for name in cl.progress_bar(["LightGCN", "LightGCN, friends"], "Models"):
    scores = learnt(name, thinned, best_epoch["LightGCN"], seed=0)
    by_listener[name] = recalls(scores, thinned, test)

# %% tags=["fold"]
# Draw recall and the friends' gain against history, and check the claims
history = [f"{count:g}" if count < np.inf else "all" for count in np.unique(allowed)]
groups = by_listener.groupby(allowed.to_numpy())
gains = (by_listener["LightGCN, friends"] - by_listener["LightGCN"]).groupby(allowed.to_numpy())
recall, gain = groups.mean().set_axis(history), gains.mean().set_axis(history)

fig, (left, right) = plots.figure(2, size=(9.5, 3.9), width_ratios=[3, 2])
looks = zip(recall, ["s--", "x:", "o-", "D-"], [-0.09, -0.03, 0.03, 0.09], strict=False)
for name, look, nudge in looks:
    style = {"fmt": look, "color": COLOURS.get(name, "#666666"), "elinewidth": 0.7, "label": name}
    left.errorbar(np.arange(len(history)) + nudge, recall[name], 2 * groups.sem()[name], **style)
left.set_xticks(range(len(history)), history)
left.set(xlabel="known plays kept", ylabel="test recall@20", ylim=(0, 0.37))
left.legend(ncols=2, loc="upper left")
right.bar(history, gain, yerr=2 * gains.sem(), color=plots.PALETTE[1], capsize=3)
right.axhline(0, color="black", lw=0.8)
right.set(xlabel="known plays kept", ylabel="LightGCN's gain from friends")
plots.show(fig, "Friends add much with no history, and nothing with a full one.", data.name)

if data.real:
    least, most = recall.iloc[0], recall.iloc[-1]
    cl.claim("without history or friends there is little to go on", least["LightGCN"] < 0.06)
    cl.claim("friends give about half the usual recall", 0.4 < least.iloc[-1] / most.max() < 0.75)
    cl.claim("friends still help after a few plays", gain.iloc[1:3].mean() > 0.015)
    cl.claim("with a full history they add nothing", -0.025 < gain.iloc[-1] < 0.01)
    cl.claim("the vote gets much of the gain", least["friends' votes"] > 0.6 * least.iloc[-1])

# %% [markdown]
# The error bars reach two standard errors either way, and show how much a mean depends on which
# listeners happen to be in the group. Even those who kept all their plays score less than before,
# since there are fewer of other people's to learn from.
#
# With no history and no friends, there is little to go on: LightGCN has learnt nothing about her, and
# `recommend_links` falls back on popularity. Friends alone give her about half the recall of a
# listener with a full history. They still help after a few plays, but the gain fades, and **with a
# full history friends add nothing**. The validation curves, which average over ordinary listeners,
# would have told us to throw the friendships away.
#
# For a newcomer, the vote gets much of that gain. But it ignores her own plays, and so hardly
# improves as they arrive. You could blend it with the paths by hand. The network uses both kinds of
# evidence with no rule from us about when to switch.
#
# **Try it.** Set `HISTORIES = [0, 2, 5]`, and run this section again. After how many plays can you no
# longer tell the gain from zero?
#
# ## What this cannot do
#
# The split is random, not by time, and the friendships have no dates. Two people may have become
# friends *because* of an artist in the test set, and a real newcomer has fewer friends than ours do,
# so our gain is probably generous. Recall also rewards guessing what she would have found anyway.
# Only an experiment with real listeners can show that a suggestion changed anything.
#
# And a table is transductive: someone who joins tomorrow has no row. You can mend that.
#
# ### Exercise R.3: challenge
#
# Write a recommender that keeps no row for any listener. It is built from the number of artists.
# Its `forward` takes an interaction matrix of floats, with any number of rows, of which some may be
# all zero, and returns a finite score for each entry, played or not. The check trains it on simulated
# listeners, to rank plays that it hides from the input. Reach a recall@20 of 0.65 on *new*
# listeners.


# %%
class FromHistory(torch.nn.Module):
    def __init__(self, num_artists):
        super().__init__()
        raise NotImplementedError

    def forward(self, played):
        raise NotImplementedError


cl.check("R.3", FromHistory)

# %% [markdown] tags=["hint"]
# Keep a table for the artists, with a few columns and small starting values. One round of message
# passing gives a listener a vector.

# %% [markdown] tags=["solution"]
# A listener is the mean of her artists, so the model is inductive: a new play changes her vector at
# once. The narrow table forces artists with the same audience to share a direction. A new *artist*
# still has no row, and would need features, such as a genre or the sound itself.

# %% [markdown]
# ## Take-aways
#
# - With implicit feedback, train on the order of two scores, not on their values.
# - LightGCN is matrix factorisation with the table averaged over the graph. The averaging helps, but
#   counting three-step paths does about as well here.
# - `HeteroData` keeps kinds of node and edge apart, and R-GCN gives each relation its own weights.
#   More weights need not mean better results.
# - Split a score by who gets it. Friends help listeners with little history, and hardly anyone else.
#
# ## Questions
#
# **1.** A colleague leaves the test plays out of the loss, but builds $S$ from all the plays. What
# goes wrong?

# %% [markdown] tags=["answer"]
# It is a leak. Each hidden artist's row is mixed into the listener's vector, and hers into the
# artist's, so their dot product is high for a reason that no future play will enjoy.

# %% [markdown]
# **2.** Add 100 to all of one listener's scores. What happens to the loss, and can you read a score
# as the chance of a play?

# %% [markdown] tags=["answer"]
# Nothing happens, since the loss sees only differences between one listener's scores. They put her
# artists in order, but they are not probabilities, and two listeners' scores cannot be compared.

# %% [markdown]
# **3.** Why does LightGCN take the mean of all its stages, and not just the last?

# %% [markdown] tags=["answer"]
# The last stage is the most smoothed, and the earlier ones keep what is particular to a node, as
# self-loops do in a GCN. Also, on a bipartite graph each stage draws on one side only: after three
# steps a listener would hold nothing but artists' rows.

# %%
cl.progress("R")

# %% [markdown]
# ## Further reading
#
# - He and others, [LightGCN: Simplifying and Powering Graph Convolution Network for
#   Recommendation](https://arxiv.org/abs/2002.02126) (2020).
# - Rendle and others, [BPR: Bayesian Personalized Ranking from Implicit
#   Feedback](https://arxiv.org/abs/1205.2618) (2009).
# - Schlichtkrull and others, [Modeling Relational Data with Graph Convolutional
#   Networks](https://arxiv.org/abs/1703.06103) (2018). The elective on
#   [knowledge graphs](knowledge_graphs.ipynb) predicts links among many relations.
# - The Last.fm data was published by Cantador, Brusilovsky and Kuflik for the HetRec 2011 workshop.
