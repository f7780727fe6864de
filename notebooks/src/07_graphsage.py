# %% [markdown]
# # 07 · GraphSAGE: sample, then aggregate
#
# Each training step of our GCN ran over a whole graph. [Lesson 06](06_bot_detection.ipynb) could
# afford that, because its traffic came in small graphs. A network of a billion users does not. We
# would like to learn from a few nodes at a time, but nodes come attached to their neighbours. This
# lesson cuts most of those attachments, at random, and finds that little is lost.
#
# **You will be able to**
#
# - sample a node's neighbourhood, and say what that saves and what it costs;
# - write a GraphSAGE layer, and train it a few nodes at a time, with labels or without;
# - classify nodes that arrive after training, and use features that sit on edges;
# - choose among SVD, DeepWalk, a GCN and GraphSAGE.
#
# **Time:** about 80 minutes. **You need:** [lesson 05](05_gcn.ipynb), and negative sampling from
# [lesson 04](04_deepwalk.ipynb).

# %%
from itertools import combinations, product

import numpy as np
import pandas as pd
import torch
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from torch.nn.functional import cross_entropy

import course_lib as cl
from course_lib import datasets, plots

# %% [markdown]
# ## The hub problem
#
# Our nodes are Facebook pages, linked when they like each other. A page's features are the words
# of its description, and its label is its type: company, government, politician or television show.
#
# Suppose that each step trains on a **mini-batch**, a small random set of labelled nodes. With two
# layers, a node's computation tree holds everything within two steps of it. How much of the graph
# does one batch need?

# %%
pages = datasets.real_or_stand_in(datasets.facebook_pages, datasets.simulated_pages)
graph, words, labels = pages.graph, pages.features, pages.labels
print(graph, f"with {words.shape[1]:,} words")
print(f"The median degree is {graph.degree.median():.0f}, and the largest {graph.degree.max()}.")

batch = reached = np.random.default_rng(0).choice(graph.num_nodes, 512, replace=False)
for steps in range(3):
    share = len(reached) / graph.num_nodes
    print(f"Within {steps} steps of the batch: {share:4.0%} of the pages")
    reached = np.union1d(reached, graph.adjacency[reached].indices)
assert share > 0.5

# %% [markdown]
# It needs most of the graph. Hubs are rare, but they are everybody's neighbours, and a tree that
# touches one takes in all of the hub's neighbours too.
#
# ## Sample
#
# A pollster does not ask every voter. Take a node whose four neighbours hold 1, 2, 3 and 10, with a
# mean of 4 and a maximum of 10, and ask only two of them. There are six ways to choose.

# %% tags=["nbval-check-output"]
polls = pd.DataFrame(
    {
        str(pair): {"mean": np.mean(pair), "max": max(pair)}
        for pair in combinations([1, 2, 3, 10], 2)
    }
)
print(polls.assign(average=polls.mean(axis=1)).round(2).to_string())

# %% [markdown]
# No poll gives a mean of 4, but the polls are right on average: the sampled mean is **unbiased**.
# The sampled maximum is biased, for it can only fall short.
#
# **GraphSAGE** (from *sample and aggregate*) polls at every level of the tree. Each node keeps at
# most $f$ of its neighbours, where $f$ is the **fan-out**, and draws afresh at each training step.
# Here is a node's tree as a list of branches, each holding the leaves of one neighbour. The cell
# after it only draws a tree in rings around its root, and you need not follow its geometry.


# %%
def sample(graph, node, fanout, rng):
    return rng.permutation(graph.neighbours(node))[:fanout]  # a fan-out of None keeps all


def tree(root, fanout):
    rng = np.random.default_rng(0)
    return [sample(graph, child, fanout, rng) for child in sample(graph, root, fanout, rng)]


# %%
def draw_tree(ax, branches, title):
    room = np.array([len(leaves) + 2 for leaves in branches])
    middle = np.cumsum(room) - room / 2
    spots = np.concatenate(
        [m + np.arange(r - 2) - (r - 3) / 2 for m, r in zip(middle, room, strict=True)]
    )
    inner = np.exp(2j * np.pi * middle / room.sum())  # points of the plane, as complex numbers
    outer = 2 * np.exp(2j * np.pi * spots / room.sum())
    starts = np.append(0 * inner, inner.repeat(room - 2))
    lines = np.column_stack([starts, np.append(inner, outer), starts * np.nan]).ravel()
    ax.plot(lines.real, lines.imag, color=plots.GREY, linewidth=0.4, zorder=0)
    for ring, size, colour in zip([0j, inner, outer], [90, 30, 8], plots.PALETTE, strict=False):
        ax.scatter(ring.real, ring.imag, size, colour)
    ax.set(
        title=f"{title}: {1 + len(inner) + len(outer):,} nodes", xlim=(-2.1, 2.1), ylim=(-2.1, 2.1)
    )
    ax.set_aspect("equal")
    ax.set_axis_off()


# %%
root = graph.degree[graph.neighbours(graph.degree.idxmax())].sub(12).abs().idxmin()
trees = {fanout: tree(root, fanout) for fanout in [1, 2, 3, 5, 10, 25, None]}


def draw_trees(fanout):
    fig, (left, right) = plots.figure(2, size=(9, 4.4))
    draw_tree(left, trees[None], "The full tree")
    draw_tree(right, trees[fanout], f"Fan-out {fanout}")
    return fig


alt = "Two trees drawn in rings. The full one has a solid outer ring, the sampled one a few dots."
plots.explore(draw_trees, alt, pages.name, fanout=(list(trees)[:-1], 5))

# %% [markdown]
# We chose an unlucky root (blue): it has only about a dozen neighbours (orange), but they are hubs.
# Their neighbours (green, with repeats) crowd into a solid ring. Move the slider: the fan-out caps
# the sampled tree's size, however large the hubs are.
#
# ### Exercise 7.1: predict
#
# Each level may have its own fan-out. A three-layer model uses 5 for the root, 3 for the root's
# neighbours and 2 for theirs. At most how many nodes does one tree hold, counting the root?

# %%
tree_size = ...

cl.check("7.1", tree_size)

# %% [markdown] tags=["hint"]
# How many nodes are one step from the root? How many does each of those bring?

# %% [markdown] tags=["solution"]
# Each level multiplies the one before by its fan-out: 1, 5, 15 and 30 nodes. Sampling removes the
# dependence on the degrees, but the tree still grows exponentially with depth.

# %% [markdown]
# ### Exercise 7.2: a neighbour sampler
#
# For each node in `batch`, draw `fanout` different neighbours with `rng`, or take all of them if
# it has no more. Return the sampled edges as `(neighbour, node)` pairs. `adjacency` is a
# `csr_array`: the neighbours of `i` are `adjacency.indices[start:stop]`, where `start` and `stop`
# are entries `i` and `i + 1` of `adjacency.indptr`.


# %%
def sample_edges(adjacency: csr_array, batch, fanout, rng):
    raise NotImplementedError


cl.check("7.2", sample_edges)

# %% [markdown] tags=["hint"]
# `rng.choice` draws with replacement unless you tell it not to, and then it refuses to draw more
# than there are.

# %% [markdown] tags=["solution"]
# Without replacement, a node with few neighbours keeps them all and its mean is exact, so only
# the crowded nodes pay in noise. Taking the *first* few neighbours would be quicker, but the model
# would never see the others, and its answers would depend on the order of the rows.

# %% [markdown]
# ## Aggregate
#
# An **aggregator** turns the rows $h_j$ of node $i$'s sampled neighbours, which we call $N_f(i)$,
# into one summary $a_i$, whatever their number and order. We build two. One takes the mean.
# **Max-pool** passes each neighbour through a small learned layer and keeps each column's largest
# value, so it can ask "is *any* neighbour like this?".
#
# $$a_i = \operatorname{mean}_{j \in N_f(i)} h_j \qquad \text{or} \qquad
# a_i = \max_{j \in N_f(i)} \operatorname{ReLU}(h_j W_\text{pool} + b_\text{pool})$$
#
# The layer then combines the summary with the node's own row to give its new row $h_i'$. A ReLU
# comes between layers, as before.
#
# $$h_i' = h_i W_\text{own} + a_i W_\text{neighbour} + b$$
#
# A GCN stirs a node in with its neighbours, under one matrix. Here the node has a matrix of its
# own, so "what I am" stays distinct from "what surrounds me".


# %%
class OurSAGE(torch.nn.Module):
    def __init__(self, inputs, outputs, max_pool):
        super().__init__()
        self.own = torch.nn.Linear(inputs, outputs, bias=False)
        self.neighbour = torch.nn.Linear(inputs, outputs)
        self.pool = torch.nn.Linear(inputs, inputs) if max_pool else None

    def aggregate(self, rows):
        if len(rows) == 0:
            return torch.zeros(rows.shape[1])
        return rows.mean(dim=0) if self.pool is None else self.pool(rows).relu().amax(dim=0)

    def forward(self, h, samples):
        summaries = torch.stack([self.aggregate(h[picked]) for picked in samples])
        return self.own(h) + self.neighbour(summaries)


# %% [markdown]
# When nothing is dropped, this should equal PyG's `SAGEConv` on the same weights. We try both
# aggregators on lesson 01's school, with random features.

# %%
from torch_geometric.nn import SAGEConv

school, rng = datasets.school().graph, np.random.default_rng(0)
h = torch.tensor(rng.normal(size=(school.num_nodes, 3)), dtype=torch.float32)
everyone = [school.rows(sample(school, pupil, None, rng)) for pupil in school.nodes]

for name, max_pool in [("max", True), ("mean", False)]:
    with cl.seeded_torch(0):
        ours, theirs = OurSAGE(3, 2, max_pool), SAGEConv(3, 2, aggr=name, project=max_pool)
    theirs.lin_r, theirs.lin_l, theirs.lin = ours.own, ours.neighbour, ours.pool
    assert torch.allclose(ours(h, everyone), theirs(h, school.to_pyg().edge_index), atol=1e-5)
    print(f"{name}: equal to SAGEConv")

# %% [markdown]
# ## Mini-batches
#
# Our layer visits every node of the graph in a Python loop. The helpers compute only what a batch
# needs, and four ideas make them quick.
#
# *One layer at a time.* Trees overlap, and growing each separately would compute a popular node
# many times. `cl.sample_blocks` samples the neighbours of the whole batch, merges the repeats
# (`compact` does that), and treats the batch and its sample as the next batch. Each round leaves a
# **block**: a small matrix with a row for each node that a layer writes, and a column for each that
# it reads (the first layer has a column for every row of the features).
#
# In the code, `graph.incoming` is $A^\top$, which for an undirected graph is just $A$, and
# `sample_entries` does the job of exercise 7.2. A `Block` holds the matrix as `neighbours`, and as
# `own` the columns where the written nodes themselves are found. We try it on two pupils, with a
# fan-out of 2.

# %%
cl.show_source(cl.sample_blocks)

# %%
pair = school.rows(["Ada", "Bob"])
first, second = cl.sample_blocks(school.incoming, pair, [2, 2], np.random.default_rng(0))
middle = school.nodes[first.own]

fig, axes = plots.figure(2, size=(10, 3.3), width_ratios=[18, 7])
panels = [(first, middle, school.nodes), (second, school.nodes[pair], middle)]
for layer, (ax, (block, writes, reads)) in enumerate(zip(axes, panels, strict=True), start=1):
    plots.draw_matrix(ax, block.neighbours.toarray())
    ax.set_xticks(range(len(reads)), reads, size=8)
    ax.set_yticks(range(len(writes)), writes, size=8)
    ax.set(title=f"Layer {layer}", xlabel="reads", ylabel="writes")
plots.show(
    fig, "A wide block and a small one, with two dark cells in each row.", "an invented school"
)

# %% [markdown]
# A dark cell is a sampled edge. Read the figure from the right. To classify Ada and Bob, layer 2
# needs their own hidden rows and those of two friends each. Layer 1 writes just those rows, from
# the features. On blocks that drop nothing, the helper `cl.SAGELayer` is our mean layer again.

# %%
layer = cl.SAGELayer(3, 2)
layer.own_weight.data, layer.neighbour_weight.data = ours.own.weight.T, ours.neighbour.weight.T
layer.bias = ours.neighbour.bias
(block,) = cl.sample_blocks(school.incoming, pair, [None], rng)
assert torch.allclose(layer(h, block), ours(h, everyone)[pair], atol=1e-5)

# %% [markdown]
# *Floyd's algorithm.* Our `sample` shuffles all of a hub's neighbours to keep a few.
# `cl.sample_entries` needs only $f$ draws. To choose 3 of 700, draw from 1 to 698, then from 1 to
# 699, then from 1 to 700. If a draw repeats an earlier pick, take the top of the current range,
# which cannot have been picked yet. Every set of three comes out equally likely, and as there are
# no retries, NumPy can take each step for the whole batch at once.
#
# *`embedding_bag`.* The obvious way to average copies a neighbour's row for every edge and then
# adds up the copies. `cl.SAGELayer` hands the block to PyTorch's `embedding_bag`, a routine made
# for summing the word vectors of a sentence, which adds each row straight into its total. No array
# with a row for each edge is ever built, and the gradient is the same sum over the transposed block.
#
# *The cheaper order.* The mean of the rows $h_j W$ equals the mean of the $h_j$, times $W$, so a
# layer may multiply before it averages or after. The first layer reads few of the graph's rows, and
# does best to average first. The last may turn 128 columns into 4, and by multiplying first it has
# only 4 to average. `cl.SAGELayer` estimates both costs, and takes the lower.
#
# ### Training
#
# First we split the pages, once for all the tests to come. A fifth are **new**: they and their
# edges are removed, as if they had not yet joined. The old pages are for training, for validation
# (which guided this lesson's settings) and for testing.

# %%
shares = {"train": 0.6, "validation": 0.1, "old test": 0.1, "new": 0.2}
part = np.random.default_rng(0).choice(list(shares), graph.num_nodes, p=list(shares.values()))
old = part != "new"
old_graph, old_words, train = graph.subgraph(graph.nodes[old]), words[old], labels[part == "train"]
print("Before the new pages join:", old_graph)

# %% [markdown]
# The loop is lesson 05's, with one more line to sample, and an epoch now takes many steps.
# `cl.Stack` chains layers with a ReLU between them. Validation uses all neighbours. We also count
# the edges that each step reads.

# %%
x, y = cl.SparseMatrix(old_words), torch.tensor(pd.factorize(labels[old])[0])
train_rows, held_rows = (np.flatnonzero(part[old] == name) for name in ["train", "validation"])


def train_sampled(fanout, seed, epochs=2):
    rng, edges = np.random.default_rng(seed), []
    network = cl.Stack(cl.SAGELayer, [x.shape[1], 16, labels.nunique()], seed=rng)
    adam = torch.optim.Adam(network.parameters(), lr=0.01)
    for _ in range(epochs):
        for batch in np.array_split(rng.permutation(train_rows), len(train_rows) // 512):
            blocks = cl.sample_blocks(old_graph.incoming, batch, [fanout, fanout], rng)
            loss = cross_entropy(network(x, blocks), y[batch])
            adam.zero_grad()
            loss.backward()
            adam.step()
            edges.append(sum(block.neighbours.nnz for block in blocks))
    scores = network(x, cl.sample_blocks(old_graph.incoming, held_rows, [None, None], rng))
    return np.mean(edges), (scores.argmax(dim=1) == y[held_rows]).float().mean().item()


# %% [markdown]
# The loss covers `y[batch]` and nothing else. The sampled neighbours lend their features, never
# their labels.
#
# ### Exercise 7.3: find the bug
#
# Some libraries return a row of `scores` for every node in the sample: row `k` belongs to
# `nodes[k]`, and the nodes of `batch` are somewhere among them. `labels` covers the whole graph.
# This loss trains a model whose test accuracy is too good. Delete the `raise` line, then mend it.


# %%
def batch_loss(scores, nodes, batch, labels):
    raise NotImplementedError
    return cross_entropy(scores, labels[nodes])


cl.check("7.3", batch_loss)

# %% [markdown] tags=["hint"]
# A training node's neighbour may be a test node. `np.isin` finds the rows that should count.

# %% [markdown] tags=["solution"]
# The faulty loss reads the label of every sampled neighbour, test nodes included, so the test
# leaks into training. Even if all were training nodes it would be wrong: the outer nodes' trees
# are cut short, and hubs, which turn up in most samples, would count far too often.

# %% [markdown]
# ### What the fan-out buys
#
# Predict how much accuracy we lose by keeping a single neighbour.

# %%
fanouts, seeds = {"1": 1, "3": 3, "10": 10, "all": None}, range(3)
runs = cl.progress_bar(list(product(fanouts, seeds)), "Fan-outs")
sweep = pd.DataFrame(
    [(name, *train_sampled(fanouts[name], seed)) for name, seed in runs],
    columns=["fan-out", "edges", "accuracy"],
)
means = sweep.groupby("fan-out", sort=False).mean()

# %%
fig, (left, right) = plots.figure(2, size=(9, 3.3))
left.bar_label(left.bar(means.index, means["edges"]), fmt="{:,.0f}")
left.set(xlabel="fan-out", ylabel="edges read in one step")
right.plot(means["accuracy"])
right.plot(sweep["fan-out"], sweep["accuracy"], ".", color="black")
right.set(xlabel="fan-out", ylabel="validation accuracy (one dot a seed)")
plots.show(fig, "Cost climbs steeply with the fan-out, while accuracy barely moves.", pages.name)

if pages.real:
    assert means["edges"]["all"] > 10 * means["edges"]["3"]
    assert np.ptp(means["accuracy"]) < 0.015

# %% [markdown]
# The cost climbs steeply. The accuracy seems to move too, but look at its scale: the fan-out
# matters about as little as the seed. Three neighbours do the job with under a tenth of the edges,
# and even one does well. Linked pages tend to share a type, so most polls agree, and what one step
# misses a later step sees.
#
# ### Exercise 7.4: challenge
#
# Pollsters do better than a uniform sample. You get `kinds`, which gives each of a hub's
# neighbours a kind from 0 to 3, and neighbours of one kind have similar features. Return the
# positions in `kinds` of exactly `fanout` different neighbours. The mean of their features is an
# estimate of the mean over all the neighbours. Make its error less than half that of a uniform
# sample, such as the one in exercise 7.2.


# %%
def better_sample(kinds, fanout, rng):
    raise NotImplementedError


cl.check("7.4", better_sample)

# %% [markdown] tags=["hint"]
# If 30% of the neighbours are of one kind, how many of your ten should be?

# %% [markdown] tags=["solution"]
# Line the neighbours up by kind, and take evenly spaced ones from a random start. Each kind gets
# its share of the sample, to within one place, which is called *stratified* sampling. Every
# neighbour keeps the same chance, so the mean stays unbiased. The price is that we must look at
# every neighbour's kind, unless the lists are stored in that order.

# %% [markdown]
# ## Pages that the model has never seen
#
# SVD and DeepWalk are transductive: they learn a table with a row for each node present in
# training. GraphSAGE is **inductive**: it learns a function of a node's features and surroundings,
# which applies to any node. So we train on the old graph, let the new pages join with their edges,
# and classify them without another training step.
#
# `cl.GraphSAGEClassifier` wraps our loop. A GCN's weights belong to no node either, so it takes the
# same test. One baseline is a logistic regression that sees only the words. (Its setting `C`
# restrains the weights, the more so the smaller it is.) The other lets a page's labelled neighbours
# vote. The `record` functions keep every score for the comparison at the end.

# %%
results = []


def record(method, before, after):
    """Score predictions made before the new pages joined, and after."""
    for group, predicted in [("old test", before), ("new", after)]:
        truth = labels[part == group]
        results.append((method, group, (predicted[truth.index] == truth).mean()))


def scores_on(group):
    table = pd.DataFrame(results, columns=["method", "group", "accuracy"])
    runs = table[table["group"] == group].groupby("method", sort=False)["accuracy"]
    return pd.DataFrame({method: each.reset_index(drop=True) for method, each in runs})


# %%
def record_vectors(method, before, after, c=10):
    """Fit a logistic regression on the training pages' vectors, and score it."""
    model = LogisticRegression(C=c, max_iter=500, tol=1e-3).fit(before[train_rows], train)
    before, after = model.predict(before), model.predict(after)
    record(method, pd.Series(before, old_graph.nodes), pd.Series(after, graph.nodes))


def vote(graph):
    ballots = pd.get_dummies(train, dtype=float).reindex(graph.nodes, fill_value=0)
    counts = (
        graph.adjacency @ ballots.to_numpy() + ballots.mean().to_numpy()
    )  # ties: commonest type
    return pd.Series(ballots.columns[counts.argmax(axis=1)], graph.nodes)


record_vectors("words alone", old_words, words, c=1)  # long rows need more restraint
record("neighbours' vote", vote(old_graph), vote(graph))

# %%
for seed in cl.progress_bar(seeds, "Seeds"):
    models = {
        "GCN": cl.GCNClassifier(
            hidden=(64,), epochs=80, learning_rate=0.02, dropout=0.5, seed=seed
        ),
        "GraphSAGE": cl.GraphSAGEClassifier(hidden=(64,), fanouts=(25, 10), epochs=2, seed=seed),
    }
    for method, model in models.items():
        model.fit(old_graph, old_words, train)
        record(method, model.predict(old_graph, old_words), model.predict(graph, words))

# %%
baselines = ["words alone", "neighbours' vote"]
fig, ax = plots.figure(size=(6.5, 2.6))
plots.compare(ax, scores_on("new"), "accuracy on the new pages (one dot a seed)", baselines)
plots.show(fig, "The GCN and GraphSAGE are level, and ahead of both baselines.", pages.name)

new = scores_on("new").mean()
if pages.real:
    assert new[["GCN", "GraphSAGE"]].min() > new[baselines].max() + 0.015
    assert abs(new["GCN"] - new["GraphSAGE"]) < 0.02

# %% [markdown]
# Words and edges each go a long way, and together they go further. You will often read that a GCN
# cannot handle unseen nodes, but here it does as well as GraphSAGE. What GraphSAGE adds is a
# training step whose cost has a ceiling, however large the graph grows.
#
# ## Learning without labels
#
# Without labels, we borrow DeepWalk's aim: nearby nodes should get similar vectors, and random
# ones should not. For an edge $(i, j)$ and random nodes $r$, the loss is
#
# $$\mathcal{L} = -\log \sigma(s\, z_i \cdot z_j) - \operatorname{mean}_r \log \sigma(-s\, z_i \cdot z_r).$$
#
# The difference is that $z_i$ now comes out of the network, not out of a table. The original paper
# takes its pairs from short walks, and we take edges. Our vectors have length 1, so their dot
# products are cosines, which $s = 5$ stretches to a range where the sigmoid can be sure. The first
# term pulls neighbours together, and the second pushes strangers apart. Here are both terms for
# three pairs of cosines, one to a neighbour and one to a stranger.

# %% tags=["nbval-check-output"]
for case, to_neighbour, to_stranger in [
    ("all alike", 1, 1),
    ("unrelated", 0, 0),
    ("good", 1, -0.3),
]:
    pull, push = -torch.sigmoid(5.0 * torch.tensor([to_neighbour, -to_stranger])).log()
    print(f"{case:10} {pull:.2f} + {push:.2f} = {pull + push:.2f}")

# %% [markdown]
# Making all vectors alike satisfies the first term, but the second makes it the worst case of the
# three. The random nodes, or negatives, are what stop the network from taking that way out.
#
# *A shared pool of negatives.* In skip-gram a random node cost one look-up. Here it costs a whole
# tree, and five for each of 1,024 edges would be 5,120 more trees a step. `cl.GraphSAGEEmbedding`
# draws one pool of 128 for the batch, and matrix products compare every edge with all of them.
#
# Averaging alone makes neighbours alike, even with random weights. So the baseline to beat is the
# same network untrained.

# %%
embeddings = {}
for epochs, seed in cl.progress_bar(list(product([0, 1], seeds)), "Embeddings"):
    method = "GraphSAGE, no labels" if epochs else "GraphSAGE, untrained"
    model = cl.GraphSAGEEmbedding(fanouts=(5, 3), epochs=epochs, learning_rate=0.01, seed=seed)
    model.fit(old_graph, old_words)
    embeddings[method] = model.transform(graph, words).to_numpy()
    record_vectors(method, model.transform(old_graph, old_words).to_numpy(), embeddings[method])

# %%
i, j = graph.edge_rows[~old[graph.edge_rows].all(axis=1)].T  # edges that training never saw
strangers = np.random.default_rng(0).integers(graph.num_nodes, size=len(i))
new, bins = scores_on("new").mean(), np.linspace(-1, 1, 61)

fig, axes = plots.figure(2, size=(9, 3.2), sharey=True)
for ax, (method, z) in zip(axes, embeddings.items(), strict=True):
    for name, others in [("linked pages", j), ("random pairs", strangers)]:
        ax.hist((z[i] * z[others]).sum(axis=1), bins, alpha=0.7, label=name)
    ax.set(title=f"{method}: accuracy {new[method]:.3f}", xlabel="cosine", ylabel="pairs")
axes[0].legend()
plots.show(fig, "Two overlapping heaps of cosines, which training pulls apart.", pages.name)

if pages.real:
    assert new["GraphSAGE, untrained"] + 0.1 < new["GraphSAGE, no labels"] < new["words alone"]

# %% [markdown]
# Training pulls linked and random pairs apart, on edges that it never saw. The titles give the
# accuracy on new pages of a logistic regression fitted to the vectors. Training helps a great deal,
# yet the words alone did better in the previous figure: 64 numbers chosen to predict links need not
# keep all that a label depends on.
#
# ## Features on edges
#
# A payment's amount belongs to neither account, but to the edge, and our layer reads only nodes.
# The simplest cure is one more round of sample and aggregate, before the first layer: each node
# **pools** the features of its own edges. In these invented payments, the shop's edges carry 4, 6
# and 20, so it should get a mean of 10 and a maximum of 20.

# %% tags=["nbval-check-output"]
paid = [("Ada", "shop", 4), ("Ben", "shop", 6), ("Max", "shop", 20), ("Max", "bank", 500)]
table = pd.DataFrame(paid, columns=["source", "target", "amount"])
payments = cl.Graph.from_edges(table, edge_features=["amount"])
pooled = cl.pool_edge_features(payments, how=["mean", "max"], fanout=10)
print(pooled.to_string())
assert pooled.loc["shop"].tolist() == [10, 20]

# %% [markdown]
# This table is an ordinary set of node features, and one layer on top of it tells the shop that a
# customer handles large sums. What is lost is which amount went with which neighbour.
#
# ### Exercise 7.5: pool the edges
#
# `pairs` is an `(m, 2)` array of undirected edges, and `values` has one number for each, perhaps
# negative. Return an `(n, 2)` array with the mean and the maximum over each node's edges, and
# zeros for a node that has none.


# %%
def pool_edges(pairs, values, n):
    raise NotImplementedError


cl.check("7.5", pool_edges)

# %% [markdown] tags=["hint"]
# A node may stand in either column of `pairs`. Make a mask of the edges that touch it.

# %% [markdown] tags=["solution"]
# Each edge counts for both of its ends. Beware of a running maximum that starts at 0, which is
# wrong for a node whose values are all negative. This loop scans all the edges for each node,
# whereas the helper groups them by node once.

# %% [markdown]
# ## Four methods side by side
#
# | | SVD | DeepWalk | GCN | GraphSAGE |
# |---|---|---|---|---|
# | Node features | no | no | yes | yes |
# | Edge features | one weight | one weight | one weight, or pooled first | one weight, or pooled first |
# | Unseen nodes | no row | no row | yes | yes |
# | Scale: a step reads | the whole graph | a batch of pairs | the whole graph | one sampled batch |
# | Scale: the model holds | a row a node | two rows a node | a few matrices | a few matrices |
# | Labels needed to embed | no | no | usual, but optional | optional |
#
# Let us add the two table methods to our test, with 64 columns like the rest and rows of length 1.
# They have no row for a new page, so we give it the mean of its old neighbours' rows. To keep the
# wait short, DeepWalk gets 3 walks of 20 nodes from each page and a higher learning rate. That is
# under a tenth of its default training. If you can spare a minute, remove those settings and see
# how much of the gap to the baselines the default closes.

# %%
from sklearn.preprocessing import normalize

for seed in cl.progress_bar(seeds, "Seeds"):
    tables = {
        "SVD": cl.svd_embedding(old_graph, 64, seed=seed),
        "DeepWalk": cl.deepwalk(old_graph, 64, 3, length=20, learning_rate=0.1, seed=seed),
    }
    for method, z in tables.items():
        z = normalize(z.to_numpy())
        record_vectors(method, z, normalize(graph.adjacency[:, old] @ z))

# %%
order = [*baselines, "SVD", "DeepWalk", *embeddings, "GCN", "GraphSAGE"]
fig, axes = plots.figure(2, size=(10, 3.8))
for ax, group in zip(axes, ["old test", "new"], strict=True):
    grey = [*baselines, "GraphSAGE, untrained"]
    plots.compare(ax, scores_on(group)[order], f"accuracy on the {group} pages", grey)
    mean = scores_on(group).mean()
    if pages.real:
        assert mean[["SVD", "DeepWalk", *embeddings]].max() < mean[baselines].min() - 0.02
        assert mean["words alone"] < mean[["GCN", "GraphSAGE"]].min() - 0.015
axes[1].set_yticks([])
plots.show(fig, "Eight scores on old and new pages. The GCN and GraphSAGE lead both.", pages.name)

# %% [markdown]
# The methods that combine words, edges and labels win on both sets of pages. All the embeddings
# made without labels lose to both cheap baselines. Labels are plentiful here, and the baselines use
# them on the words or the edges directly, with no summary in between. With borrowed rows, SVD and
# DeepWalk do about as well on new pages as on old ones, so "no row" is a nuisance, not a disaster.
# This is one split of one graph: read nothing into a gap of a point.
#
# ## What GraphSAGE cannot do
#
# It needs features: if all nodes look alike, so do all their means. A sample can miss the one
# neighbour that matters, such as a single fraudster among a thousand customers. And the sampler
# still holds the whole graph in memory, as the [elective on scale](electives/scaling_up.ipynb)
# shows. [Lesson 08](08_bitcoin_wallets.ipynb) takes it to a graph whose features are all on its edges.
#
# ## Take-aways
#
# - A fan-out caps the size of a computation tree, and a small one often costs little accuracy.
# - A layer transforms a node's own row and a summary of its neighbours' with separate weights.
# - The loss covers the batch's own nodes. Their neighbours only lend features.
# - GraphSAGE and the GCN both carry over to unseen nodes. Sampling is what brings scale.
# - Edges can stand in for labels, and pooled edge features for node features.
#
# ## Questions
#
# **1.** The sampled mean is unbiased. Is the output of a two-layer network unbiased too?

# %% [markdown] tags=["answer"]
# No. A ReLU comes between the layers, and the average of a ReLU is not the ReLU of the average:
# polls of −1 and 1 average to 0, but their ReLUs average to 0.5. The bias shrinks as the fan-out
# grows, and vanishes once nothing is dropped.

# %% [markdown]
# **2.** We train on samples but predict with all neighbours. Why can we afford to?

# %% [markdown] tags=["answer"]
# Prediction happens once, and keeps nothing for gradients. It can compute layer 1 for all nodes and
# then layer 2, reading each edge once a layer. It also gives the same answer every time.

# %% [markdown]
# **3.** One node has two neighbours and another has two hundred, all with the same features. Can
# either aggregator tell them apart?

# %% [markdown] tags=["answer"]
# No, for the means are equal and so are the maxima. If the number of neighbours matters, add the
# degree (or its logarithm) as a feature, or use a sum, scaled up for the neighbours left out.

# %% [markdown]
# **4.** Why did we remove the new pages from the graph, and not merely hide their labels?

# %% [markdown] tags=["answer"]
# Their words would have reached the training pages along the edges, and shaped the weights. That is
# what happened to the old test pages, and it is fair for them. It would not show that the model
# copes with pages that did not exist when it was trained.

# %%
cl.progress(7)

# %% [markdown]
# ## Further reading
#
# - Hamilton, Ying and Leskovec,
#   [Inductive Representation Learning on Large Graphs](https://arxiv.org/abs/1706.02216) (2017):
#   GraphSAGE. Its layers also scale each row to length 1.
# - Ying and others, *Graph Convolutional Neural Networks for Web-Scale Recommender Systems* (2018):
#   these ideas at Pinterest, on three billion nodes.
# - Bentley and Floyd, *A Sample of Brilliance* (1987): Floyd's algorithm.
# - Rozemberczki, Allen and Sarkar,
#   [Multi-scale Attributed Node Embedding](https://arxiv.org/abs/1909.13021) (2021): the source of
#   the pages.
