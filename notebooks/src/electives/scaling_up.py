# %% [markdown]
# # Elective · Scaling up
#
# [Lesson 07](../07_graphsage.ipynb) promised that sampling puts a ceiling on the cost of a training
# step, but its graph was small enough to train on whole. Here we let a graph grow, and measure
# what each way of training costs. Then we share the work among several processes, and find the
# limit that neither sampling nor sharing removes.
#
# **You will be able to**
#
# - estimate the memory that a graph model needs, and measure it;
# - train GraphSAGE on a million nodes on a laptop, and know when a simpler model will do;
# - run data-parallel training with `torchrun`, and say what it does not solve.
#
# **Time:** about 60 minutes. **You need:** [lesson 07](../07_graphsage.ipynb). All the graphs here
# are simulated, so that we can choose their size.

# %%
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from IPython.display import Markdown
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from torch.nn.functional import cross_entropy

import course_lib as cl
from course_lib import datasets, plots

# %% [markdown]
# ## Where the memory goes
#
# Our graphs have hubs, eight communities to be recognised, about 20 neighbours a node and 32 very
# noisy features. Before building a large one, we work out what it will weigh.
#
# A sparse matrix spends 8 bytes on each stored value and 4 on its column number, and stores an
# undirected edge twice. Features and hidden layers are `float32`, at 4 bytes a number. Ten nodes
# with 20 neighbours each would need 10 × 20 × 12 = 2,400 bytes for edges, and 10 × 32 × 4 = 1,280
# for features. Now take a million, and a hidden layer of 128 columns. Each of the two GraphSAGE
# layers has two weight matrices.

# %%
n = 1_000_000
megabytes = {
    "edges": n * 20 * 12 / 1e6,
    "features": n * 32 * 4 / 1e6,
    "one hidden layer": n * 128 * 4 / 1e6,
    "the weights": 2 * (32 * 128 + 128 * 8) * 4 / 1e6,
}

# %% tags=["fold"]
# Draw the four sizes
fig, ax = plots.figure(size=(6.5, 2.4))
ax.bar_label(ax.barh(list(megabytes), list(megabytes.values())), fmt="{:.3g}", padding=3)
ax.set(xlabel="MB for a million nodes", xlim=(0, 1.12 * max(megabytes.values())))
ax.invert_yaxis()
plots.show(fig, "One hidden layer outweighs the edges and features. The weights are invisible.")

# %% [markdown]
# The model itself is tiny, and the graph is modest. The largest item is one of the **activations**,
# the intermediate results of the forward pass. Training must keep these until the backward pass
# has used them, and a network makes several for each layer. In **full-batch** training, where a
# step covers the whole graph, each has a row for every node.
#
# ### Exercise S.1: predict
#
# A social network has 50 million users, and our model's hidden layer has 256 columns. How many GB
# (thousands of millions of bytes) does that one activation take in full-batch training?

# %%
gigabytes = ...

cl.check("S.1", gigabytes)

# %% [markdown] tags=["hint"]
# One row of 256 numbers is about a thousand bytes.

# %% [markdown] tags=["solution"]
# 50 million × 256 × 4 bytes. The number of edges does not come into it, nor does the number of
# labels. The backward pass needs a gradient of the same size as well.

# %% [markdown]
# ## The cost of a step
#
# Both ways of training can use one network, and differ only in their blocks. Full-batch training
# gives each layer the whole graph as its block, and picks out the training rows at the end. Sampled
# training draws 512 of those rows, and samples their trees. Each function returns the scores, the
# rows that they belong to, and the number of edges read.


# %%
def simulate(nodes):
    data = datasets.simulated_communities(nodes, homophily=0.6, noise=8.0)
    x = torch.from_numpy(data.features / 8)  # a spread of about 1 suits the first weights
    return data.graph, x, torch.tensor(data.labels.to_numpy())


SOURCE = "simulated communities"

# %% tries={"FANOUT = 10": "FANOUT = 3"}
FANOUT = 10


def full_batch(network, graph, x, rows, rng):
    whole = cl.Block(np.arange(graph.num_nodes), graph.incoming)
    scores = network(x, [whole, whole])
    return scores[rows], rows, 2 * whole.neighbours.nnz


def sampled(network, graph, x, rows, rng):
    batch = rng.choice(rows, 512, replace=False)
    blocks = cl.sample_blocks(graph.incoming, batch, [FANOUT, FANOUT], rng)
    return network(x, blocks), batch, sum(block.neighbours.nnz for block in blocks)


ways = {"full-batch": full_batch, "sampled": sampled}

# %% [markdown]
# A `Trainer` holds a network, and takes one step whenever we ask. It learns from the first half of
# the nodes, which is a fair sample because they are in random order.


# %%
class Trainer:
    def __init__(self, graph, x, y, way, seed=0):
        self.graph, self.x, self.y, self.way = graph, x, y, way
        self.rng = np.random.default_rng(seed)
        self.network = cl.Stack(cl.SAGELayer, [32, 64, 8], seed=seed)
        self.optimiser = torch.optim.Adam(self.network.parameters(), lr=0.01)

    def step(self):
        first_half = np.arange(self.graph.num_nodes // 2)
        scores, rows, edges = self.way(self.network, self.graph, self.x, first_half, self.rng)
        self.optimiser.zero_grad()
        cross_entropy(scores, self.y[rows]).backward()
        self.optimiser.step()
        return edges


# %% [markdown]
# The folded function `measure` reports a step's edges, its time and its memory. For memory, it adds
# the tensors that PyTorch saves for the backward pass to the peak of NumPy's arrays. It misses
# short-lived tensors, so the true peak is somewhat higher.


# %% tags=["fold"]
# Measure the edges, memory and time of one step
def measure(trainer):
    saved = {}

    def note(tensor):
        saved[tensor.data_ptr()] = tensor.nbytes  # a tensor that is saved twice counts once
        return tensor.detach()

    trainer.step()  # the first step also sets things up
    tracemalloc.start()
    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        edges = trainer.step()
    used = sum(saved.values()) + tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    seconds = []
    for _ in range(3):  # other steps, because watching memory slows things down
        start = time.perf_counter()
        trainer.step()
        seconds.append(time.perf_counter() - start)
    return {"edges read": edges, "MB": used / 1e6, "seconds": min(seconds)}


# %% [markdown]
# We can work out the ceiling in advance. With a fan-out of 10, the last layer reads at most 512 × 10
# edges. The first writes a row for at most 512 × 11 nodes (each node of the batch and its 10
# neighbours), and reads at most 10 edges for each.

# %%
ceiling = 512 * FANOUT + 512 * (FANOUT + 1) * FANOUT

costs = {name: {} for name in ways}
for nodes in cl.progress_bar([2_000, 8_000, 32_000, 128_000], "Sizes"):
    data = simulate(nodes)
    for name, way in ways.items():
        costs[name][nodes] = measure(Trainer(*data, way))

# %% tags=["fold"]
# Draw the costs against the graph's size, and check the claims
cost = {name: pd.DataFrame(by_size).T for name, by_size in costs.items()}
fig, axes = plots.figure(3, size=(10, 3.3))
for ax, column in zip(axes, cost["sampled"], strict=True):
    for name in ways:
        ax.loglog(cost[name][column], "o-", label=name)
    ax.set(xlabel="nodes", ylabel=f"{column}, one step")
axes[0].axhline(ceiling, color=plots.GREY, linestyle=":", label="the ceiling")
axes[0].legend()
plots.show(fig, "Full-batch costs rise with the graph, and sampled costs level off.", SOURCE)

growth = {name: each["MB"].iloc[-1] / each["MB"].iloc[-2] for name, each in cost.items()}
cl.claim("a sampled step stays under the ceiling", cost["sampled"]["edges read"] <= ceiling)
cl.claim("a sampled step's memory levels off", growth["sampled"] < 1.5)
cl.claim("a full-batch step's memory grows with the graph", growth["full-batch"] > 3)

# %% [markdown]
# Both axes are logarithmic. A full-batch step's edges and memory grow in proportion to the graph. A
# sampled step's grow at first, because its trees overlap less in a larger graph, and then level off.
# The third panel depends on your computer, so see for yourself how closely time follows edges.
#
# ## The cost of learning
#
# A cheap step is no bargain if we need many more of them. So we follow the accuracy as the edges
# read add up. A quarter of the nodes are for validation and a quarter for testing.

# %%
graph, x, y = simulate(12_000)
train_rows, held_rows = np.array_split(np.arange(graph.num_nodes), 2)
validation_rows, test_rows = np.array_split(held_rows, 2)


def accuracy(network, rows):
    with torch.no_grad():
        scores, _, _ = full_batch(network, graph, x, rows, None)
    return (scores.argmax(dim=1) == y[rows]).float().mean().item()


# %% [markdown]
# Each run goes on until its validation accuracy has levelled off, and we report its test accuracy at
# the check where validation was best.


# %%
def learning_curve(way, steps, seed):
    trainer, read, checks = Trainer(graph, x, y, way, seed), 0, []
    for step in range(1, steps + 1):
        read += trainer.step()
        if step in (1, 2, 4, 8, 16) or step % 32 == 0:
            network = trainer.network
            checks.append([read, accuracy(network, validation_rows), accuracy(network, test_rows)])
    return pd.DataFrame(checks, columns=["edges", "validation", "test"])


# %%
SEEDS = [0, 1, 2]
STEPS = {"full-batch": 128, "sampled": 256}

curves, network_scores = {}, {}
for name, way in ways.items():
    curves[name] = [learning_curve(way, STEPS[name], seed) for seed in cl.progress_bar(SEEDS, name)]
    network_scores[name] = [run["test"][run["validation"].idxmax()] for run in curves[name]]

# %% [markdown]
# We need baselines too. One ignores the edges. The others do all their graph work in advance: they
# read the edges twice, once and for all, and leave a plain table. One table is lesson 05's averaged
# features. The other is closer to what GraphSAGE sees: each node's features, beside their mean over
# its neighbours and the mean of those means.

# %%
features = x.numpy()
averaged = cl.averaged_features(graph, features).to_numpy()
once = cl.mean_over_neighbours(graph.incoming, features)
twice = cl.mean_over_neighbours(graph.incoming, once)
means = np.hstack([features, once, twice])

# %%
rivals = {
    "features alone": (features, LogisticRegression(max_iter=1000)),
    "averaged features": (averaged, LogisticRegression(max_iter=1000)),
    "means, trees": (means, HistGradientBoostingClassifier(max_depth=3, max_bins=32)),
    "means, linear": (means, LogisticRegression(max_iter=1000)),
}
baseline_scores = {}
for name, (table, model) in rivals.items():
    model.fit(table[train_rows], y[train_rows])
    baseline_scores[name] = model.score(table[test_rows], y[test_rows])

# %% tags=["fold"]
# Draw the learning curves and the test scores, and check the claims
final = pd.DataFrame(network_scores | baseline_scores)
fig, (left, right) = plots.figure(2, size=(10, 3.4), width_ratios=[5, 4])
for (name, runs), colour in zip(curves.items(), plots.PALETTE, strict=False):
    lines = [left.semilogx(run["edges"], run["validation"], color=colour) for run in runs]
    lines[0][0].set_label(name)
table, model = rivals["means, linear"]
star = model.score(table[validation_rows], y[validation_rows])
left.plot(2 * graph.adjacency.nnz, star, "k*", label="means, linear")
left.set(xlabel="edges read so far", ylabel="validation accuracy\n(one line a seed)")
left.legend(loc="lower right")
plots.compare(right, final, "test accuracy", baselines=baseline_scores)
plots.show(fig, "Sampling learns from far fewer edges. Means in advance do as well.", SOURCE)

mean = final.mean()
needed = {n: [r["edges"][r["validation"] > 0.8].min() for r in runs] for n, runs in curves.items()}
cl.claim("the edges matter", mean[list(ways)] > mean["features alone"] + 0.4)
cl.claim("sampling needs far less work", min(needed["full-batch"]) > 3 * np.max(needed["sampled"]))
cl.claim("both ways end about level", np.ptp(mean[list(ways)]) < 0.02)
cl.claim("the linear model keeps up", mean["means, linear"] > mean[list(ways)].max() - 0.02)

# %% [markdown]
# The curves have much the same shape, but the sampled ones lie far to the left: a noisy gradient from
# a few trees teaches almost as much as an exact one from the whole graph. Both ways end about level.
# To see whether the fan-out matters here, set `FANOUT = 3` above and run the cells again.
#
# And the best baseline keeps up. A linear model on the means (the star) does about as well as either
# network, for a small part of the work. That is no accident: a simulated node is its community's
# centre plus noise, and averaging is just the cure for that. A network earns its cost when it must
# learn *what* to pass along the edges. You cannot know that beforehand, so try the means first.
#
# ## Predicting for every node
#
# Sampling has tamed training, but we predicted with one full-batch pass. That keeps no activations
# for gradients, yet it makes several large temporary arrays at once. Going through the nodes batch
# by batch, with full trees, would compute each hub's hidden row again and again. The cure is to
# swap the loops: finish layer 1 for all nodes, a chunk at a time, and only then start layer 2.
#
# ### Exercise S.2: one layer at a time
#
# Each of `layers` is a function: `layer(h, rows)` takes the previous layer's array for *all* nodes,
# and returns its own output for the nodes in `rows`, ready to use: add no ReLU. Return the last
# layer's output for all nodes. Ask for at most `chunk` rows at once, and for no row twice in a layer.
# The layers' widths may differ, and `chunk` need not divide the number of nodes, and may exceed it.


# %%
def predict_in_chunks(layers, x, chunk):
    raise NotImplementedError


cl.check("S.2", predict_in_chunks)

# %% [markdown] tags=["hint"]
# The outer loop is over the layers. Collect a layer's chunks in a new array, and leave its input
# alone until all are done.

# %% [markdown] tags=["solution"]
# Each edge is read once a layer, as in a full-batch pass, and the result is exactly the same. Only
# two layers' outputs are alive at a time, and they could be files on disk. Writing a chunk back
# into `x` would be a bug: later chunks would read a mixture of two layers.

# %% [markdown]
# ## A million nodes
#
# Nothing in the code depends on the size. The next cell trains `cl.GraphSAGEClassifier`, which
# predicts in chunks, for one epoch on 100,000 nodes. Set `NODES` to `1_000_000` for the full million.
# Allow a minute or two for that, and about 4 GB of free memory, because building the graph and
# predicting need far more than a training step does.

# %% tries={"NODES = 100_000": "NODES = 1_000_000"}
NODES = 100_000

large_graph, large_x, large_y = simulate(NODES)
large_labels = pd.Series(large_y.numpy())
classifier = cl.GraphSAGEClassifier(hidden=64, fanouts=(FANOUT, FANOUT), epochs=1)
classifier.fit(large_graph, large_x.numpy(), large_labels[: NODES // 2])
large_score = classifier.score(large_graph, large_x.numpy(), large_labels[NODES // 2 :])
print(f"{large_graph}: test accuracy {large_score:.3f}")

# %%
matrix = large_graph.adjacency
held_mb = (matrix.data.nbytes + matrix.indices.nbytes + large_x.nbytes) / 1e6
step_mb = measure(Trainer(large_graph, large_x, large_y, sampled))["MB"]
print(f"The graph and its features hold {held_mb:,.0f} MB, and a step adds {step_mb:,.0f} MB.")

# %% tags=["fold"]
# Check the claims
cl.claim("one epoch learns the large graph", large_score > baseline_scores["features alone"] + 0.3)
cl.claim("the step is now the small part", step_mb < held_mb)

# %% [markdown]
# The step is now the small part, and it will stay about that size. What still grows is the length
# of an epoch, and the graph itself. We take them in that order.
#
# ## Sharing the work
#
# In **data-parallel** training, several processes, the **workers**, each hold a copy of the model
# and take a share of each batch. A worker's number $r$, counted from 0, is its **rank** (no
# relation to the rank of a matrix). The batch's loss is a mean over its nodes, so with $K$ equal
# shares its gradient $\nabla \mathcal{L}$ (its slope with respect to each weight) is the mean of
# the workers' gradients:
#
# $$\nabla \mathcal{L} = \frac{1}{K} \sum_{r=0}^{K-1} \nabla \mathcal{L}_r.$$
#
# Suppose that four nodes give one weight the gradients 1, 3, 2 and 6. A worker with the first two
# nodes finds a mean of 2, and a worker with the last two finds 4. The mean of those is 3, as it is
# for all four. Let us act out two workers on our network, dropping no neighbours so that the
# comparison is exact.


# %%
def gradient(rows):
    network = cl.Stack(cl.SAGELayer, [32, 64, 8], seed=0)  # every worker starts alike
    blocks = cl.sample_blocks(graph.incoming, rows, [None, None], np.random.default_rng(0))
    cross_entropy(network(x, blocks), y[rows]).backward()
    return torch.cat([weight.grad.ravel() for weight in network.parameters()])


whole = gradient(train_rows[:128])
first, second = gradient(train_rows[:64]), gradient(train_rows[64:128])

# %% tags=["fold"]
# Draw each gradient against the whole batch's, and check the claim
fig, axes = plots.figure(3, size=(9, 3.1), sharex=True, sharey=True)
found = {"Worker 0": first, "Worker 1": second, "Their mean": (first + second) / 2}
for ax, (title, entries) in zip(axes, found.items(), strict=True):
    ax.scatter(whole, entries, s=3, linewidths=0)
    ax.set(title=title, xlabel="the whole batch's gradient")
axes[0].locator_params(nbins=4)
axes[0].set_ylabel("gradient (one dot a weight)")
plots.show(fig, "Two clouds of points about a diagonal, and a perfect diagonal line.", SOURCE)

cl.claim("the workers' mean is exact", torch.allclose(found["Their mean"], whole, atol=1e-4))

# %% [markdown]
# Each worker alone is off the mark, and their mean is exact. So if the workers start from the same
# weights and average their gradients before each step, their copies stay identical without a
# weight ever being sent again. That averaging, after which everyone holds the result, is called an
# **all-reduce**. It moves one number for each weight, and we saw how few those are.
#
# ### Exercise S.3: find the bug
#
# Each of one or more workers calls this to get its share of the array `rows` for an epoch. Between
# them they should cover each row once, in a new order in each epoch, with shares that differ in
# length by one at most. Training works, but it learns less in an epoch than one process does. Delete
# the `raise` line, then mend it.


# %%
def my_share(rows, rank, workers, epoch):
    raise NotImplementedError
    order = np.random.default_rng([epoch, rank]).permutation(rows)
    return order[rank::workers]


cl.check("S.3", my_share)

# %% [markdown] tags=["hint"]
# Two players each take every other card. What if each deals from a pack of their own?

# %% [markdown] tags=["solution"]
# All workers must shuffle alike, so the seed may depend on the epoch but not on the rank. With a
# shuffle each, two workers miss a quarter of the rows and take another quarter twice. Choosing
# *neighbours* is different: there each worker can have random numbers of its own.

# %% [markdown]
# ### The real thing
#
# Workers are separate programs, so this part is a script, `train_distributed.py`, in the same
# folder as this notebook. Little is new in it. `init_process_group` connects the workers through
# **gloo**, PyTorch's library for exchanging tensors between CPUs. `DistributedDataParallel` wraps
# the network, and runs the all-reduce during `backward`. The loss is scaled so that the average is
# right even when the shares are unequal.

# %% tags=["fold"]
# Show the script
Markdown(f"```python\n{Path('train_distributed.py').read_text(encoding='utf-8')}```")

# %% [markdown]
# `torchrun`, which comes with PyTorch, starts the workers and gives each its rank. In JupyterLab,
# choose *File > New > Terminal*, which opens in your course folder, and run:
#
# ```bash
# cd electives
# export GLOO_SOCKET_IFNAME=lo   # the workers talk inside this computer; on macOS, lo0
# torchrun --nproc-per-node=2 --master-addr=127.0.0.1 --master-port=29500 train_distributed.py
# ```
#
# On Windows, use the Windows Subsystem for Linux (WSL). While it runs, `torchrun` listens on that
# port without a password, on all of the computer's addresses, so use it behind a firewall or on a
# network that you trust.
#
# Both workers print the same accuracy. The course's tests run this script with two workers, and
# check that their weights end up identical and that they match the accuracy of one process. Do not
# expect twice the speed on a laptop, where one process already uses several cores for its matrix
# products. The gain comes with several GPUs or machines.
#
# ## What this does not solve
#
# Look at the line that builds `data`: **every worker holds the whole graph and all the features**.
# Two workers on one computer need twice the memory, and a graph too large for one machine is too
# large for a hundred of them.
#
# Beyond that point the graph must be **partitioned**, with each node living on one machine. An edge
# whose ends live apart is **cut**, and following it means a request over the network. We compare
# dealing the nodes out at random with keeping the planted communities together.


# %%
def share_cut(home):
    one_end, other_end = graph.edge_rows.T
    return np.mean(home[one_end] != home[other_end])


# %%
cut = pd.DataFrame(columns=["at random", "by community"], dtype=float)
for machines in [1, 2, 4, 8]:
    at_random = np.random.default_rng(0).integers(machines, size=graph.num_nodes)
    by_community = y.numpy() % machines
    cut.loc[machines] = share_cut(at_random), share_cut(by_community)

# %% tags=["fold"]
# Draw the share of edges cut, and check the claims
fig, ax = plots.figure(size=(6, 3.2))
ax.plot(cut, "o-", label=list(cut))
ax.set(xlabel="machines", ylabel="share of the edges cut", xticks=cut.index, ylim=(0, 1))
ax.legend()
plots.show(fig, "Random placement cuts most edges, and communities under half as many.", SOURCE)

at_home = 1 - cut["at random"]
cl.claim("a neighbour is at home one time in K", np.allclose(at_home, 1 / cut.index, atol=0.02))
cl.claim("communities more than halve the traffic", cut["by community"] <= cut["at random"] / 2)

# %% [markdown]
# With $K$ machines, a random neighbour is at home only one time in $K$, so with many machines
# nearly every sampled row must be fetched. Communities more than halve the traffic, but we were
# handed them. A real system has to find them first.
#
# ### Exercise S.4: challenge
#
# `graph` is a `cl.Graph` with hidden communities. Return an array that gives each node, in row
# order, a machine from 0 to `machines - 1`.
# The check uses 4 machines, and none may hold more than 30% of the nodes.
# Chance cuts 75% of the edges. Cut fewer than 30%.


# %%
def partition(graph, machines):
    raise NotImplementedError


cl.check("S.4", partition)

# %% [markdown] tags=["hint"]
# The first column of lesson 02's spectral embedding puts linked nodes near each other on a line.
# Ask for `unit_rows=False`, or a single column keeps only its signs. Cut the line so that half the
# nodes lie on each side, and repeat on each half's `graph.subgraph`.

# %% [markdown] tags=["solution"]
# This is *recursive spectral bisection*. Cutting at the median keeps the machines level when their
# number is a power of two, at the price of sometimes splitting a community. Finding communities
# first and packing them onto machines can cut fewer edges, but makes balance harder.

# %% [markdown]
# You need not write a system for training on a partitioned graph, because several exist. The Deep
# Graph Library's **DistDGL** partitions a graph with the METIS algorithm, then samples and fetches
# features across machines. **GraphStorm** builds ready-made training pipelines on that library.
# NVIDIA's **cuGraph-PyG** and **WholeGraph** spread the graph and features over GPUs for PyG
# models. (PyG's own `torch_geometric.distributed` is deprecated.) Before any of them, do the sums
# at the top of this notebook: one machine with a lot of memory goes a long way.
#
# ## Take-aways
#
# - In full-batch training the activations grow with the graph. Sampling caps them.
# - Compare methods by the work needed to reach an accuracy, and try means computed in advance.
# - Predict one layer at a time, in chunks.
# - Data parallelism averages gradients. It divides the work, and multiplies the memory.
#
# ## Questions
#
# **1.** A sampled step has a ceiling. Is a sampled *epoch* cheaper than a full-batch step?

# %% [markdown] tags=["answer"]
# Usually not. At a fan-out of 10, each training node brings up to 120 edges of its own, where a
# full-batch step reads about 40 a node and shares them among all the trees. Sampling wins because
# it updates the weights many times in an epoch, and because each step fits in memory.

# %% [markdown]
# **2.** One worker's share makes 10 batches, and another's makes 11. What happens?

# %% [markdown] tags=["answer"]
# The second worker starts an eleventh all-reduce that the first never joins, and it waits until it
# fails. All workers must take the same number of steps. Our script ensures that by dividing each
# batch, and not the training set.

# %% [markdown]
# **3.** Why would data-parallel DeepWalk be harder than data-parallel GraphSAGE?

# %% [markdown] tags=["answer"]
# DeepWalk's weights are a table with rows for every node, so the model grows with the graph, and a
# plain all-reduce would send all of it at each step. Such systems partition the table, and send only
# the rows that a step touched.

# %%
cl.progress("S")

# %% [markdown]
# ## Further reading
#
# - Frasca and others, [SIGN: Scalable Inception Graph Neural Networks](https://arxiv.org/abs/2004.11198)
#   (2020): graph work done in advance, with a neural network on top.
# - Li and others, [PyTorch Distributed](https://arxiv.org/abs/2006.15704) (2020): how
#   `DistributedDataParallel` works.
# - Zheng and others, [DistDGL](https://arxiv.org/abs/2010.05337) (2020): training on a partitioned
#   graph.
