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
from contextlib import contextmanager

import numpy as np
import pandas as pd
import torch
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
fig, ax = plots.figure(size=(6.5, 2.4))
ax.bar_label(ax.barh(list(megabytes), list(megabytes.values())), fmt="{:.3g}", padding=3)
ax.set(xlabel="MB for a million nodes", xlim=(0, 570))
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
# Both ways of training can use one network and one step function. They differ only in their
# blocks. Full-batch training passes the whole graph to each layer and picks out the training rows
# at the end. Sampled training draws 512 of those rows, with a fan-out of 10 at both levels.


# %%
def simulate(nodes):
    data = datasets.simulated_communities(nodes, homophily=0.6, noise=8.0)
    data.features[:] /= 8  # a spread of about 1 suits the first weights
    return data


def full_batch(network, graph, x, rows, rng):
    whole = cl.Block(np.arange(graph.num_nodes), graph.incoming)
    return network(x, [whole, whole])[rows], rows, 2 * whole.neighbours.nnz


def sampled(network, graph, x, rows, rng):
    batch = rng.choice(rows, 512, replace=False)
    blocks = cl.sample_blocks(graph.incoming, batch, [10, 10], rng)
    return network(x, blocks), batch, sum(block.neighbours.nnz for block in blocks)


ways = {"full-batch": full_batch, "sampled": sampled}

# %% [markdown]
# Each returns the scores, the rows that they belong to, and the number of edges read. The trainer
# learns from the first half of the nodes, which is a fair sample because the nodes are in random
# order. It is a Python *generator*: it pauses at `yield`, and each call of `next` on it takes one
# more step.


# %%
def trainer(data, way, seed=0):
    x, y = torch.from_numpy(data.features), torch.tensor(data.labels.to_numpy())
    rng, rows = np.random.default_rng(seed), np.arange(len(x) // 2)
    network = cl.Stack(cl.SAGELayer, [32, 64, 8], seed=rng)
    adam = torch.optim.Adam(network.parameters(), lr=0.01)
    while True:
        scores, batch, edges = way(network, data.graph, x, rows, rng)
        adam.zero_grad()
        cross_entropy(scores, y[batch]).backward()
        adam.step()
        yield network, edges


# %% [markdown]
# Operating systems disagree about how much memory a process uses, so we count it ourselves.
# PyTorch can call a function of ours on each tensor that it saves for the backward pass, and we
# add up their sizes. Python's `tracemalloc` reports the peak of NumPy's arrays, which hold the
# blocks. Neither sees PyTorch's short-lived tensors, so the true peak is somewhat higher. We time
# separate steps, because watching memory slows things down.


# %%
def measure(steps):
    saved = {}

    def note(tensor):
        saved[tensor.data_ptr()] = tensor.nbytes  # a tensor that is saved twice counts once
        return tensor.detach()

    next(steps)  # the first step also sets things up
    tracemalloc.start()
    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        _, edges = next(steps)
    megabytes = (sum(saved.values()) + tracemalloc.get_traced_memory()[1]) / 1e6
    tracemalloc.stop()
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        next(steps)
        seconds.append(time.perf_counter() - start)
    return {"edges read": edges, "MB": megabytes, "seconds": min(seconds)}


# %% [markdown]
# We can work out the ceiling in advance. The last layer reads at most 512 × 10 edges. The first
# writes a row for at most 512 × 11 nodes (each node of the batch and its 10 neighbours), and reads
# at most 10 edges for each.

# %%
ceiling, sizes, costs = 512 * 10 + 512 * 11 * 10, [2_000, 8_000, 32_000, 128_000], {}
for nodes in cl.progress_bar(sizes, "Sizes"):
    data = simulate(nodes)
    for name, way in ways.items():
        costs[name, nodes] = measure(trainer(data, way))
costs = pd.DataFrame(costs).T

growth = costs.xs(sizes[-1], level=1) / costs.xs(sizes[-2], level=1)
assert costs.loc["sampled", "edges read"].max() <= ceiling
assert growth["MB"]["sampled"] < 1.5 < 3 < growth["MB"]["full-batch"]

# %%
fig, axes = plots.figure(3, size=(10, 3.3))
for ax, cost in zip(axes, costs, strict=True):
    for name in ways:
        ax.loglog(costs.loc[name, cost], "o-", label=name)
    ax.set(xlabel="nodes", ylabel=f"{cost}, one step")
axes[0].axhline(ceiling, color=plots.GREY, linestyle=":", label="the ceiling")
axes[0].legend()
plots.show(fig, "Full-batch costs rise with the graph, and sampled costs level off.", data.name)

# %% [markdown]
# Both axes are logarithmic. A full-batch step's edges and memory grow in proportion to the graph.
# The costs of a sampled step grow at first, because its trees overlap less in a larger graph, and
# then level off under the ceiling.
#
# The first two panels are counts. The third depends on your computer and on whatever else it is
# doing, so see for yourself how closely time follows edges. (Our layer rebuilds its matrix of
# means at each step. Code written for full batches alone would keep it, and save some time.)
#
# ## The cost of learning
#
# A cheap step is no bargain if we need many more of them. So we plot the accuracy on the other half
# of the nodes against the edges read so far, over three seeds. We give each way a fixed number of
# steps, and choose nothing from these curves.

# %%
data = simulate(16_000)
graph, x, y = data.graph, torch.from_numpy(data.features), data.labels.to_numpy()
train_rows, test_rows = np.array_split(np.arange(graph.num_nodes), 2)


def learning_curve(way, seed, steps):
    curve, read = {}, 0
    for step, (network, edges) in zip(range(1, steps + 1), trainer(data, way, seed), strict=False):
        read += edges
        if step in (1, 2, 4, 8, 16, 32, 64, 128, steps):
            with torch.no_grad():
                scores, *_ = full_batch(network, graph, x, test_rows, None)
            curve[read] = np.mean(scores.argmax(dim=1).numpy() == y[test_rows])
    return pd.Series(curve)


lengths = {"full-batch": 64, "sampled": 256}
runs = cl.progress_bar([(name, seed) for name in ways for seed in range(3)], "Runs")
curves = {(name, seed): learning_curve(ways[name], seed, lengths[name]) for name, seed in runs}

# %% [markdown]
# We need baselines too. One ignores the edges. The other does all its graph work in advance: it
# sets each node's features beside their mean over its neighbours, and the mean of those means. That
# reads the edges twice, once and for all, and leaves a plain table for a logistic regression.

# %%
once = cl.mean_over_neighbours(graph.incoming, data.features)
twice = cl.mean_over_neighbours(graph.incoming, once)
tables = {"features alone": data.features, "means in advance": np.hstack([x, once, twice])}

scores = pd.DataFrame({name: [curves[name, seed].iloc[-1] for seed in range(3)] for name in ways})
for name, table in tables.items():
    model = LogisticRegression(max_iter=1000).fit(table[train_rows], y[train_rows])
    scores[name] = model.score(table[test_rows], y[test_rows])

# %%
fig, (left, right) = plots.figure(2, size=(10, 3.4), width_ratios=[5, 4])
for (name, seed), curve in curves.items():
    colour = plots.PALETTE[list(ways).index(name)]
    left.semilogx(curve, color=colour, label=name if seed == 0 else None)
left.plot(2 * graph.adjacency.nnz, scores["means in advance"][0], "k*", label="means in advance")
left.set(xlabel="edges read so far", ylabel="test accuracy (one line a seed)")
left.legend()
plots.compare(right, scores, "final test accuracy", baselines=tables)
plots.show(fig, "Sampling learns from far fewer edges. Means in advance do as well.", data.name)

mean = scores.mean()
assert mean[list(ways)].min() > mean["features alone"] + 0.4
assert mean["means in advance"] > mean[list(ways)].max() - 0.015
reached = {run: curve.index[curve > 0.8][0] for run, curve in curves.items()}
assert all(reached["full-batch", seed] > 3 * reached["sampled", seed] for seed in range(3))

# %% [markdown]
# The curves have nearly the same shape, about a factor of ten apart: a noisy gradient from a few
# trees teaches almost as much as an exact one from the whole graph. At the end, though, the sampled
# runs level off, while the full-batch runs are still climbing when we stop them. So sampling
# reaches a good accuracy with far less work, but it need not reach the best.
#
# And the baseline keeps up. Means computed in advance (the star) do about as well as either network,
# for a small part of the work. That is no accident: a simulated node is its community's centre plus
# noise, and averaging is just the cure for that. A network earns its cost when it must learn *what*
# to pass along the edges. You cannot know that beforehand, so on a large graph try the means first.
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
# and returns its own output for the nodes in `rows`, ReLU included. Return the last layer's output
# for all nodes. Ask for at most `chunk` rows at once, and for no row twice in a layer.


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
# Nothing in the code depends on the size. The next cells train `cl.GraphSAGEClassifier` for one
# epoch, on a graph of 100,000 nodes. Set `MILLION` to `True` for ten times as many. Allow a minute
# or two for that, and about 4 GB of free memory, because building the graph and predicting need far
# more than a training step does.


# %%
@contextmanager
def stopwatch(task):
    print(task, end=": ", flush=True)
    start = time.perf_counter()
    yield
    print(f"{time.perf_counter() - start:.1f} s")


# %%
MILLION = False

with stopwatch("Simulate"):
    large = simulate(1_000_000 if MILLION else 100_000)
with stopwatch("Train"):
    model = cl.GraphSAGEClassifier(hidden=(64,), fanouts=(10, 10), epochs=1)
    model.fit(large.graph, large.features, large.labels.iloc[0::2])
with stopwatch("Predict"):
    accuracy = model.score(large.graph, large.features, large.labels.iloc[1::2])

# %%
matrix = large.graph.adjacency
held = sum(part.nbytes for part in [matrix.data, matrix.indices, matrix.indptr, large.features])
step_mb = measure(trainer(large, sampled))["MB"]
print(f"{large.graph}: test accuracy {accuracy:.3f}")
print(f"The graph and its features hold {held / 1e6:,.0f} MB, and a step adds {step_mb:,.0f} MB.")
assert accuracy > scores["features alone"].mean() + 0.3
assert step_mb < held / 1e6

# %% [markdown]
# The step is now the small part, and it will stay about that size. What still grows is the length
# of an epoch, and the graph itself. We take them in that order.
#
# ## Sharing the work
#
# In **data-parallel** training, several processes, the **workers**, each hold a copy of the model
# and take a share of each batch. A worker's number $r$, counted from 0, is its **rank** (no
# relation to the rank of a matrix). The batch's loss is a mean over its nodes, so with $K$ equal
# shares its gradient, written $\nabla \mathcal{L}$, is the mean of the workers' gradients:
#
# $$\nabla \mathcal{L} = \frac{1}{K} \sum_{r=0}^{K-1} \nabla \mathcal{L}_r.$$
#
# Suppose that four nodes give one weight the gradients 1, 3, 2 and 6. A worker with the first two
# nodes finds a mean of 2, and a worker with the last two finds 4. The mean of those is 3, as it is
# for all four. Let us act out two workers on our network, dropping no neighbours so that the
# comparison is exact.

# %%
network, rng = cl.Stack(cl.SAGELayer, [32, 64, 8]), np.random.default_rng(0)


def gradient(rows):
    blocks = cl.sample_blocks(graph.incoming, rows, [None, None], rng)
    loss = cross_entropy(network(x, blocks), torch.tensor(y[rows]))
    return torch.cat([part.ravel() for part in torch.autograd.grad(loss, network.parameters())])


batch = train_rows[:128]
whole, first, second = gradient(batch), gradient(batch[0::2]), gradient(batch[1::2])
assert torch.allclose((first + second) / 2, whole, atol=1e-4)

# %%
fig, axes = plots.figure(3, size=(9, 3.1), sharex=True, sharey=True)
found = {"Worker 0": first, "Worker 1": second, "Their mean": (first + second) / 2}
for ax, (title, entries) in zip(axes, found.items(), strict=True):
    ax.scatter(whole, entries, s=3, linewidths=0)
    ax.set(title=title, xlabel="the whole batch's gradient")
axes[0].set_ylabel("gradient (one dot a weight)")
plots.show(fig, "Two clouds of points about a diagonal, and a perfect diagonal line.", data.name)

# %% [markdown]
# Each worker alone is off the mark, and their mean is exact. So if the workers start from the same
# weights and average their gradients before each step, their copies stay identical without a
# weight ever being sent again. That averaging, after which everyone holds the result, is called an
# **all-reduce**. It moves one number for each weight, and we saw how few those are.
#
# ### Exercise S.3: find the bug
#
# Each worker calls this to get its share of the training rows for an epoch. Between them they
# should cover each row once, in a new order in each epoch. Training works, but it learns less in an
# epoch than one process does. Delete the `raise` line, then mend it.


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

# %%
from pathlib import Path

from IPython.display import Markdown

Markdown(f"```python\n{Path('train_distributed.py').read_text(encoding='utf-8')}```")

# %% [markdown]
# `torchrun`, which comes with PyTorch, starts the workers and gives each its rank. Open a terminal
# in this folder, with the course's environment active, and run:
#
# ```bash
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
machines, ends = [1, 2, 4, 8], graph.edge_rows
luck = np.random.default_rng(0).integers(8, size=graph.num_nodes)
homes = {"at random": luck, "by community": y}
cut = pd.DataFrame(
    {
        name: [np.mean(np.diff(home[ends] % k) != 0) for k in machines]
        for name, home in homes.items()
    },
    index=machines,
)
assert np.allclose(cut["at random"], 1 - 1 / cut.index, atol=0.02)
assert cut["by community"][8] < cut["at random"][8] / 2

# %%
fig, ax = plots.figure(size=(6, 3.2))
ax.plot(cut, "o-", label=list(cut))
ax.set(xlabel="machines", ylabel="share of the edges cut", xticks=machines, ylim=(0, 1))
ax.legend()
plots.show(fig, "Random placement cuts most edges, and communities under half as many.", data.name)

# %% [markdown]
# With $K$ machines, a random neighbour is at home only one time in $K$, so with many machines
# nearly every sampled row must be fetched. Communities more than halve the traffic, but we were
# handed them. A real system has to find them first.
#
# ### Exercise S.4: challenge
#
# `graph` is a `cl.Graph` with hidden communities. Return an array that gives each node a machine,
# from 0 to `machines - 1`. The check uses 4 machines, and none may hold more than 30% of the nodes.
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
# Usually not. At our fan-outs, each training node brings up to 120 edges of its own, where a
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
