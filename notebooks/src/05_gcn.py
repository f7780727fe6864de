# %% [markdown]
# # 05 · Graph convolutional networks
#
# [DeepWalk](04_deepwalk.ipynb) placed each paper of Cora by its citations, without reading a word
# of it. Its vectors were finished before the classifier saw its first label, and a paper that
# arrived later got no vector at all. All three faults have one cause: the embedding was a *table*,
# with a row for each node. In this lesson we learn a *function* instead, which computes a node's
# vector from its own features and those of the nodes around it.
#
# **You will be able to**
#
# - work out a graph convolution by hand, and write it as two matrix products;
# - build and train a graph convolutional network in PyTorch, and in PyTorch Geometric;
# - measure how much of its accuracy comes from the features, the edges and the learning;
# - explain why such networks are shallow, and what a hub costs them.
#
# **Time:** about 120 minutes, in two sittings. **You need:** $AX$ from lesson 01, the normalised
# matrix from lesson 02, and gradient descent from lesson 04. We introduce PyTorch as we go, and the
# [appendix](appendix_pytorch.ipynb) takes it more slowly.

# %%
import numpy as np
import pandas as pd
import torch
from scipy.ndimage import correlate
from torch.nn.functional import cross_entropy, logsigmoid

import course_lib as cl
from course_lib import datasets, plots

# %% [markdown]
# ## First sitting: the mechanism
#
# We could build that function by hand, from a paper's words, its degree, the mean of its neighbours'
# words, and so on. Each is a guess about what matters, and the next task needs new guesses. In
# **end-to-end learning**, the steps that make the features have weights of their own, and one loss
# trains them together with the classifier. The labels decide which features get made.
#
# ### What a convolution gives
#
# Images went this way first. A **convolution** slides a small table of weights, the **filter**,
# over a picture, and replaces each pixel by a weighted sum of the pixels around it. Here are two
# filters at work on a noisy disc.

# %% tags=["fold"]
# Draw a noisy disc through two filters
down, across = np.mgrid[-20:20, -20:20]
picture = (down**2 + across**2 < 150) + np.random.default_rng(0).normal(0, 0.3, (40, 40))
filters = {
    "The picture": [[1]],
    "Filter 1: the mean of nine pixels": np.ones((3, 3)) / 9,
    "Filter 2: right minus left": [[-1, 0, 1]] * 3,
}

fig, axes = plots.figure(3, size=(9, 3.4))
for ax, (title, weights) in zip(axes, filters.items(), strict=True):
    ax.imshow(correlate(picture, weights))
    ax.set(title=title, xlabel="column", ylabel="row", xticks=[], yticks=[])
plots.show(fig, "A noisy disc, a smoother copy of it, and a picture of its left and right rims.")

# %% [markdown]
# The first filter calms the noise, and the second finds the disc's rims. A convolutional network
# *learns* its filters, and owes its success to three things. Each output is **local**: it depends
# on a few nearby pixels. The weights are **shared**: the same nine numbers serve everywhere, so
# what is learnt in one corner holds in every other. And the filters are stacked in **layers**, each
# working on the output of the last, so that small views add up to a large one.
#
# All three ideas make sense on a graph. But "right minus left" does not, for no friend is "the left
# one". A filter on a graph must accept any number of neighbours in any order, as the mean does. So
# we fix the way in which *nodes* are mixed, and learn the way in which their *features* are mixed.
#
# ### Send, receive, transform
#
# Take four nodes with two features each. One layer has three steps.
#
# 1. **Send.** Every node sends its vector, as a **message**, to each of its neighbours.
# 2. **Receive.** Every node takes the mean of the messages and its own vector.
# 3. **Transform.** Every node multiplies that mean by one matrix of weights $W$, and replaces each
#    negative number by zero. That last function, $\max(0, x)$, is called **ReLU**.
#
# Any layer that follows this pattern is said to do **message passing**. We choose $W$ ourselves for
# now: its first column subtracts the second feature from the first, and its second column doubles
# the second feature.

# %%
toy = cl.Graph.from_edges([(0, 1), (0, 2), (1, 2), (2, 3)])
X = np.array([[6, 0], [4, 2], [2, 1], [0, 9]])
W = np.array([[1, 0], [-1, 2]])

# %% [markdown]
# Node 3 holds (0, 9), and its only neighbour, node 2, sends (2, 1). Their mean is (1, 5).
# Multiplying by $W$ gives (1 − 5, 2 × 5) = (−4, 10), which ReLU turns into (0, 10). Work out node 0
# before you run the next cell.

# %% tags=["nbval-check-output"]
inbox = {i: X[[i, *toy.neighbours(i)]] for i in toy.nodes}  # send
received = np.array([inbox[i].mean(axis=0) for i in toy.nodes])  # receive
H = np.maximum(0, received @ W)  # transform
for i in toy.nodes:
    print(f"node {i}: {X[i]} receives {received[i]} and becomes {H[i]}")

# %% [markdown]
# Now take the steps one at a time, and point at a node to follow it. As in lesson 01, a cell of the
# matrix or a pair of nodes adds or removes an edge, and the numbers follow, rounded to two decimal
# places. Before you cut node 3 off from the rest, predict what it will become.

# %% tags=["fold"]
# Step through the layer, on a graph that you can edit
places = {0: (0, 1), 1: (0, 0), 2: (1, 0.5), 3: (2, 0.5)}
alt = "Four nodes with their vectors, beside their matrix. Nodes 0 to 2 form a triangle."
plots.edit_graph(toy, alt, places, features=X, weights=W)

# %% [markdown]
# All the nodes take each step at the same moment, so every message holds a vector from *before* the
# layer. In our graph, nodes 0 and 1 began differently and end alike, because both average the same
# three vectors. Join every pair, and all four end alike. A layer makes neighbours more similar,
# which will turn out to be both its strength and its limit.
#
# ### The layer as matrices
#
# Lesson 01 showed that $AX$ sums over each node's neighbours. That sum leaves out the node itself,
# so we give every node a **self-loop**, an edge to itself: $\tilde A = A + I$. The degrees become
# $\tilde d_i = d_i + 1$, and we put them on the diagonal of $\tilde D$. Sending and receiving are
# then one product, $\tilde D^{-1} \tilde A X$.

# %% tags=["nbval-check-output"]
looped = toy.to_dense() + np.eye(4)
mean_matrix = looped / looped.sum(axis=1, keepdims=True)
print(np.maximum(0, mean_matrix @ X @ W).round(2))

# %% [markdown]
# These are the rows that we found one node at a time. The division matters: with plain sums, a node
# with a hundred neighbours would get numbers fifty times as large as a node with one, and each
# further layer would widen the gap.
#
# The mean divides a message by the degree of its *receiver*. But the sender's degree says something
# too: a link to a paper that everyone cites tells us less than a link to an obscure one. The
# **graph convolutional network** (GCN) of Kipf and Welling shares the division between the two
# ends, with the **symmetric normalisation** that gave us $S$ in lesson 02:
#
# $$\hat A = \tilde D^{-1/2} \tilde A \tilde D^{-1/2}, \qquad
# \hat A_{ij} = \frac{\tilde A_{ij}}{\sqrt{\tilde d_i \tilde d_j}}.$$
#
# ### Exercise 5.1: the normalised adjacency matrix
#
# Return $\hat A$, given the dense adjacency matrix of an undirected graph without self-loops. The
# edges may have weights, and a node may have no neighbours.


# %%
def normalise(matrix):
    raise NotImplementedError


cl.check("5.1", normalise)

# %% [markdown] tags=["hint"]
# Add the self-loops first, and sum the rows afterwards. `np.outer(v, v)` has $v_i v_j$ in row $i$
# and column $j$.

# %% [markdown] tags=["solution"]
# Multiplying by a diagonal matrix on the left scales the rows, and on the right the columns, so
# entry $(i, j)$ is divided by both roots. A lone node needs no special care this time: its
# self-loop gives it a degree of 1, and it keeps its own vector.

# %% [markdown]
# The helper `cl.gcn_matrix` builds $\hat A$ in sparse form. Predict the entry for nodes 2 and 3,
# whose degrees with self-loops are 4 and 2.

# %%
A_hat = cl.gcn_matrix(toy).matrix.toarray()

# %% tags=["fold"]
# Draw the three matrices, and check the claims
fig, axes = plots.figure(3, size=(9.5, 3.2))
titles = [r"Sum: $\tilde A$", r"Mean: $\tilde D^{-1} \tilde A$", r"GCN: $\hat A$"]
for ax, matrix, title in zip(axes, [looped, mean_matrix, A_hat], titles, strict=True):
    plots.draw_matrix(ax, matrix, toy.nodes, numbers=True, vmax=1)
    ax.set(title=title, xlabel="sender", ylabel="receiver")
plots.show(fig, "Three four-by-four matrices: the sum, the mean and the symmetric normalisation.")

cl.claim("the matrix form gives the same means", np.allclose(mean_matrix @ X, received))
cl.claim("node 2 counts for less with node 3 than under the mean", A_hat[3, 2] < mean_matrix[3, 2])
cl.claim("the eigenvalues lie between -1 and 1", abs(np.linalg.eigvalsh(A_hat)) < 1.00001)

# %% [markdown]
# Read row 3. Under the mean, node 3 listens to itself and to node 2 equally. Under $\hat A$, the
# well-connected node 2 counts for less. The rows no longer sum to exactly 1, but the matrix is
# symmetric and its eigenvalues lie between −1 and 1, so however often we multiply by it, the
# vectors cannot blow up.
#
# Add a learnt row $b$, the **bias**, which plays the part of an intercept, and we have the whole
# layer. We write $H^{(\ell)}$ for the nodes' vectors after $\ell$ layers, starting from
# $H^{(0)} = X$:
#
# $$H^{(\ell + 1)} = \mathrm{ReLU}\big(\hat A H^{(\ell)} W^{(\ell)} + b^{(\ell)}\big).$$
#
# $\hat A$ acts from the left and mixes rows, which are nodes. It is fixed by the graph. $W$ acts
# from the right and mixes columns, which are features. It is learnt, and *every node uses the same
# one*. Its shape is the number of features in by the number out, and $n$ appears nowhere in it.
# DeepWalk needed more weights for each new node, while a GCN needs none.
#
# ### Two layers make a tree
#
# To get its vector in layer 2, node 3 needs the layer-1 vectors of nodes 2 and 3. Each of those
# needs the features of its own neighbours. Unrolling the demands gives a **computation tree**.

# %% tags=["fold"]
# Draw the computation tree of node 3
fig, ax = plots.figure(size=(7.5, 3.4))
branches = [(j, k) for j in np.flatnonzero(looped[3]) for k in np.flatnonzero(looped[j])]
bubble = {"ha": "center", "va": "center", "bbox": {"boxstyle": "circle", "fc": "white"}}
for j in np.flatnonzero(looped[3]):
    leaves = [spot for spot, (parent, _) in enumerate(branches) if parent == j]
    ax.plot([np.mean(leaves), 3], [1, 2], color=plots.PALETTE[1])
    ax.text(np.mean(leaves), 1, j, **bubble)
    for spot in leaves:
        ax.plot([spot, np.mean(leaves)], [0, 1], color=plots.PALETTE[0])
        ax.text(spot, 0, branches[spot][1], **bubble)
ax.text(3, 2, 3, **bubble)
ax.text(-0.3, 0.5, "$W^{(0)}$", color=plots.PALETTE[0], size=13)
ax.text(1.3, 1.5, "$W^{(1)}$", color=plots.PALETTE[1], size=13)
ax.set_yticks([0, 1, 2], ["features $X$", "layer 1, $H^{(1)}$", "layer 2, $H^{(2)}$"])
ax.set(xticks=[], xlim=(-0.5, 5.5), ylim=(-0.25, 2.25), frame_on=False)
plots.show(fig, "A tree with node 3 at the root, nodes 2 and 3 below it, and six leaves.")

# %% [markdown]
# Messages climb from the leaves to the root, and all the lines of one colour use the same weights.
# Every node has a tree of its own shape, yet the matrix form computes them all at once, and works
# out each shared branch only once.
#
# Nodes 0 and 1 are not neighbours of node 3, but their features reach it. The nodes whose features
# can affect a node's output are its **receptive field**. After $\ell$ layers, it holds everything
# within $\ell$ steps. Watch it grow in the school of lesson 01. The bars show a row of
# $\hat A^\ell$, which says how loudly each pupil is heard.

# %% tags=["fold"]
# Draw a pupil's receptive field, and check the claims
school = datasets.school()
pupils, positions = school.graph.nodes, plots.layout(school.graph)
school_hat = cl.gcn_matrix(school.graph).matrix.toarray()


def draw_field(layers, pupil):
    heard = np.linalg.matrix_power(school_hat, layers)[pupils.get_loc(pupil)]
    fig, (left, right) = plots.figure(2, size=(10, 4), width_ratios=[3, 2])
    plots.draw_graph(left, school.graph, np.where(heard > 0, 1, np.nan), positions)
    left.set_title(f"{pupil}, layer {layers}: {np.sum(heard > 0)} of 18 pupils in the field (blue)")
    right.barh(pupils, heard)
    right.set(xlabel=r"entry of $\hat A^\ell$", ylim=(17.6, -0.6))
    return fig


sizes = [np.count_nonzero(np.linalg.matrix_power(school_hat, layers)[0]) for layers in (2, 3, 5, 6)]
cl.claim("Ada hears her class, then two more, and all after six layers", sizes == [7, 9, 13, 18])

starts = ["Ada", "Ava", "Max", "Bea"]
alt = "The school with Ada's three-layer receptive field marked, and each pupil's weight in it."
plots.explore(draw_field, alt, school.name, layers=(range(8), 3), pupil=(starts, "Ada"))

# %% [markdown]
# Two layers show Ada her whole class, and the third brings in two of the band, faintly. It takes six
# to show her the whole school, and the far class is then barely audible. Start from Max, on the
# bridge, and the field fills sooner.
#
# ### Exercise 5.2: predict
#
# A hundred nodes stand in a ring, each linked to the one before and the one after. How many nodes
# are in the receptive field of one of them, after three GCN layers?

# %%
field_size = ...

cl.check("5.2", field_size)

# %% [markdown] tags=["hint"]
# Which nodes does it hear after one layer? Remember the self-loop.

# %% [markdown] tags=["solution"]
# Three nodes on each side, and the node itself. The computation tree has $3^3 = 27$ leaves, but
# they are copies of these seven. On a real graph the field grows much faster, as we shall see.

# %% [markdown]
# ### Why the ReLU is there
#
# Leave it out, along with the biases, and two layers collapse into one:
#
# $$\hat A \big(\hat A X W^{(0)}\big) W^{(1)} = \big(\hat A^2 X\big) \big(W^{(0)} W^{(1)}\big).$$
#
# The field still grows, but the two matrices of weights can do nothing that their product could
# not do alone. We would have a linear model on the **averaged features** $\hat A^2 X$.
#
# Here is a question that no such model can answer: is a node's neighbourhood *lopsided*? Suppose
# that three nodes receive (5, 1), (3, 3) and (1, 5). The balanced one is the midpoint of the other
# two, so any linear score puts it midway between them. Two columns and a ReLU set it apart.

# %% tags=["nbval-check-output"]
means = np.array([[5, 1], [3, 3], [1, 5]])
differences = means @ np.array([[1, -1], [-1, 1]])  # first minus second, second minus first
print("without ReLU:", differences.sum(axis=1))
print("with ReLU:   ", np.maximum(0, differences).sum(axis=1))

# %% [markdown]
# Each column now answers to one kind of imbalance and is silent otherwise, so the next layer can
# add them up without their cancelling.
#
# ### Just enough PyTorch
#
# In lesson 04 we worked out a gradient with pen and paper. For a stack of layers we hand that job
# to PyTorch. Its arrays are called **tensors**, and they behave much as NumPy's do, with `dim` in
# place of `axis`. If a tensor is marked `requires_grad`, PyTorch records every operation on it, and
# `backward()` runs the chain rule back through the record. This is **automatic differentiation**.
# The loss $(2w - 10)^2$ has the derivative $4(2w - 10)$, which is −16 at $w = 3$.

# %% tags=["nbval-check-output"]
w = torch.tensor(3.0, requires_grad=True)
loss = (2 * w - 10) ** 2
loss.backward()
print(w.grad.item())

# %% [markdown]
# ### Exercise 5.3: a GCN layer
#
# Write one layer, ReLU included, with tensors. `a_hat` is `(n, n)`, `h` is `(n, inputs)`, `weight`
# is `(inputs, outputs)` and `bias` is `(outputs,)`. Gradients must be able to reach `weight`. The
# graph may be directed: row $i$ of `a_hat` says whom node $i$ hears.


# %%
def gcn_layer(a_hat, h, weight, bias):
    raise NotImplementedError


cl.check("5.3", gcn_layer)

# %% [markdown] tags=["hint"]
# `@` and `+` work on tensors as they do on arrays, and `torch.relu` is the ReLU. A detour through
# NumPy would break the record of operations.

# %% [markdown] tags=["solution"]
# The bias comes after the product with $\hat A$, whose rows do not sum to 1 and would scale it
# differently for each node. The brackets do not change the result, but they change the cost: a
# layer usually has fewer outputs than inputs, so transforming first makes the messages shorter.

# %% [markdown]
# A **module** bundles such a function with its weights. Each tensor wrapped in `Parameter` is one
# that training will change, and calling the module runs its `forward` method. The weights start
# small and random, since columns that began equal would get equal gradients and stay equal. As is
# usual, we leave the ReLU outside, because a network's last layer does without it.


# %%
class GraphConvolution(torch.nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.empty(inputs, outputs))
        self.bias = torch.nn.Parameter(torch.zeros(outputs))
        torch.nn.init.xavier_uniform_(self.weight)  # random, at a scale that suits the shape

    def forward(self, h, a_hat):
        return a_hat @ (h @ self.weight) + self.bias


# %% [markdown]
# Is that really all? **PyTorch Geometric** (PyG) is the standard library of graph layers, and its
# `GCNConv` should agree with ours. It builds $\hat A$ for itself from an `edge_index`, which has a
# column for each message: the sender above the receiver.

# %% tags=["nbval-check-output"]
from torch_geometric.nn import GCNConv

toy_edges = toy.to_pyg().edge_index
print(toy_edges)

# %% [markdown]
# We copy our layer's weights into theirs, which stores $W$ transposed, and run both.

# %%
with cl.seeded_torch(0):  # the same random weights on every run
    ours, theirs = GraphConvolution(2, 3), GCNConv(2, 3)
    torch.nn.init.normal_(ours.bias)
theirs.load_state_dict({"lin.weight": ours.weight.T, "bias": ours.bias})

x_toy = torch.tensor(X, dtype=torch.float32)
our_output = ours(x_toy, torch.tensor(A_hat))
their_output = theirs(x_toy, toy_edges)
print("The outputs agree:", torch.allclose(our_output, their_output, atol=1e-5))

# %% tags=["fold"]
# Check the claims
our_gradient = torch.autograd.grad(our_output.square().sum(), ours.weight, retain_graph=True)
their_gradient = torch.autograd.grad(
    their_output.square().sum(), theirs.lin.weight, retain_graph=True
)
cl.claim("the outputs agree", torch.allclose(our_output, their_output, atol=1e-5))
cl.claim("the gradients agree", torch.allclose(our_gradient[0], their_gradient[0].T, atol=1e-3))

# %% [markdown]
# The gradients agree too. You have written the library's layer, and this is a good place for a break.
#
# ## Second sitting: does it work?
#
# If you have restarted the kernel, run the cells above first. We return to Cora, to name each paper's
# topic from 20 labelled papers a topic. This time we use the features too: a paper's row has a 1 for
# each word that occurs in it.

# %%
data = datasets.real_or_stand_in(datasets.cora, datasets.shipped_cora)
graph, words, split = data.graph, data.features, data.split
topics, topic_names = data.labels.factorize(sort=True)  # the topics, as numbers from 0 to 6

one_end, other_end = graph.edge_rows.T
agreeing = np.mean(topics[one_end] == topics[other_end])
print(graph, f"with {words.shape[1]:,} words")
print(f"{agreeing:.0%} of citations join two papers on the same topic")

# %% [markdown]
# The tendency of neighbours to share a label is called **homophily**. It is the reason to expect
# that averaging will help: one paper's few words are a noisy sign of its topic, and its neighbours
# offer more samples of the same thing.
#
# ### From scores to a loss
#
# Our network will have two layers. The first, the **hidden layer**, makes an embedding of 16
# numbers. The second turns that into seven scores, one for each topic. The **softmax** turns a
# node's scores $s$ into probabilities, and the **cross-entropy** loss punishes a low probability
# for the true class $y_i$. Here $s_{ic}$ is node $i$'s score for class $c$, and $T$ is the set of
# training nodes:
#
# $$p_{ic} = \frac{e^{s_{ic}}}{\sum_{c'} e^{s_{ic'}}}, \qquad
# \mathcal{L} = -\frac{1}{|T|} \sum_{i \in T} \log p_{i y_i}.$$
#
# The scores (2, 0, 0) give the first class $e^2 / (e^2 + 2) = 0.79$. If that class is right, the
# loss is $-\log 0.79 = 0.24$. PyTorch's `cross_entropy` takes the raw scores and does both steps.

# %% tags=["nbval-check-output"]
scores = torch.tensor([[2.0, 0.0, 0.0]])
print("probabilities:", scores.softmax(dim=1).numpy().round(2))
print(f"loss: {cross_entropy(scores, torch.tensor([0])):.2f}")

# %% [markdown]
# The loss runs over the training nodes alone. The other papers still take part, because their
# *words* flow along the edges, but their *labels* are never read. Learning from a few labelled
# examples among many unlabelled ones is called **semi-supervised**.
#
# ### Exercise 5.4: find the bug
#
# `scores` and `y` cover all the nodes, and `rows` lists the training nodes. This loss runs without
# complaint, and it has two bugs. Delete the `raise` line, then mend both. The result must be a
# tensor on which we can call `backward()`.


# %%
def training_loss(scores, y, rows):
    raise NotImplementedError
    return cross_entropy(scores.softmax(dim=1), y)


cl.check("5.4", training_loss)

# %% [markdown] tags=["hint"]
# Which argument is never used? And what does `cross_entropy` do first?

# %% [markdown] tags=["solution"]
# Without `rows`, the network trains on the test labels, and its fine test score means nothing. The
# second softmax is harder to notice. It treats probabilities as scores, and scores between 0 and 1
# can never express confidence: with seven classes, the loss cannot fall below 1.17.

# %% [markdown]
# ### Training
#
# The first layer alone has over twenty thousand weights, and there are 140 labels, so the network
# could simply memorise them. Two kinds of **regularisation** hold it back. **Weight decay** pulls
# every weight slightly towards zero. **Dropout** zeroes a random share of a layer's inputs at each
# step, and scales up the rest, so that no single word can be relied on. `cl.dropout` acts only when
# it is given a random generator, so we leave that out when we predict.


# %%
class GCN(torch.nn.Module):
    def __init__(self, inputs, hidden, outputs, seed):
        super().__init__()
        with cl.seeded_torch(seed):
            self.first = GraphConvolution(inputs, hidden)
            self.second = GraphConvolution(hidden, outputs)

    def embed(self, x, a_hat, rng=None):
        return self.first(cl.dropout(x, 0.5, rng), a_hat).relu()

    def forward(self, x, a_hat, rng=None):
        h = self.embed(x, a_hat, rng)
        return self.second(cl.dropout(h, 0.5, rng), a_hat)


# %% [markdown]
# We follow Kipf and Welling, and scale each row of words to sum to 1. Both $X$ and $\hat A$ are
# mostly zeros. A `cl.SparseMatrix` multiplies a tensor without visiting them, so a layer's cost
# follows the number of edges and not $n^2$.

# %%
from sklearn.preprocessing import normalize

shares = normalize(words, norm="l1")
x, a_hat, y = cl.SparseMatrix(shares), cl.gcn_matrix(graph), torch.tensor(topics)
train_rows = graph.rows(split.train.index)
validation_rows = graph.rows(split.validation.index)
test_rows = graph.rows(split.test.index)

# %% [markdown]
# The **optimiser** turns gradients into steps. Ours is **Adam**: gradient descent that adapts the
# size of the step to each weight. The four numbered lines train almost every neural network. Each
# step here uses all the training labels, so it is a whole epoch.

# %% tries={"EPOCHS = 200": "EPOCHS = 20"}
EPOCHS = 200

network = GCN(words.shape[1], 16, 7, seed=0)
optimiser = torch.optim.Adam(network.parameters(), lr=0.01, weight_decay=5e-4)
rng, history = np.random.default_rng(0), []
for _ in cl.progress_bar(range(EPOCHS), "Training"):
    optimiser.zero_grad()  # 1. forget the last gradient
    loss = cross_entropy(network(x, a_hat, rng)[train_rows], y[train_rows])  # 2. measure the error
    loss.backward()  # 3. find the gradient
    optimiser.step()  # 4. move the weights
    with torch.no_grad():  # only looking, so keep no record
        correct = (network(x, a_hat).argmax(dim=1) == y).numpy()
    history.append([loss.item(), correct[train_rows].mean(), correct[validation_rows].mean()])
print(f"Test accuracy: {correct[test_rows].mean():.3f}")

# %% tags=["fold"]
# Draw the learning curves, and check the claims
curves = pd.DataFrame(history, columns=["loss", "training", "validation"])
fig, (left, right) = plots.figure(2, size=(9, 3.3))
curves["loss"].plot(ax=left, xlabel="epoch", ylabel="training loss, with dropout")
curves[["training", "validation"]].plot(ax=right, xlabel="epoch", ylabel="accuracy")
plots.show(fig, "The loss falls. Training accuracy nears 1 and validation levels off.", data.name)

cl.claim("most citations stay within a topic", agreeing > 0.75)
cl.claim("the loss starts near log 7", abs(curves["loss"].iloc[0] - np.log(7)) < 0.05)
cl.claim("nearly all the training papers come out right", curves["training"].iloc[-1] > 0.95)
if data.real:
    cl.claim("about four in five of the others do", 0.75 < curves["validation"].iloc[-1] < 0.85)

# %% [markdown]
# The loss starts near $\log 7 = 1.95$, the price of a blind guess among seven topics, and dropout
# makes it jitter on the way down. The network gets nearly all its training papers right, and about
# four in five of the others. To see what it has learnt, we map the hidden layer of the test papers
# with t-SNE, before and after training.

# %% tags=["fold"]
# Draw the hidden layer before and after training
fig, axes = plots.figure(2, size=(10, 4))
stages = {"Before training": GCN(words.shape[1], 16, 7, seed=0), "After training": network}
for ax, (title, stage) in zip(axes, stages.items(), strict=True):
    embedded = normalize(stage.embed(x, a_hat).detach().numpy()[test_rows])
    points = plots.tsne(pd.DataFrame(embedded, split.test.index), steps=250)
    plots.scatter(ax, points, split.test, size=10, legend=ax is axes[1])
    ax.set_title(title)
plots.show(fig, "Two maps of papers: topics are mixed before training and apart after.", data.name)

# %% [markdown]
# Random weights leave the topics jumbled. After training, each topic has a region of its own,
# although the network never saw the label of any paper in this picture.
#
# **Try it.** Set `EPOCHS = 20`, and run the training cell and the two figures again. How far has the
# loss fallen, and how much of the accuracy has arrived? Then put it back.
#
# ### The same model in plain PyG
#
# Here is the network as you will meet it outside this course. PyTorch's own dropout is switched on
# by a module's `train()` and off by its `eval()`. We spare the words from it, since they are now a
# dense tensor, and most of the work would go into dropping zeros.


# %%
class PyGNetwork(torch.nn.Module):
    def __init__(self, inputs, hidden, outputs):
        super().__init__()
        self.first = GCNConv(inputs, hidden)
        self.dropout = torch.nn.Dropout(0.5)
        self.second = GCNConv(hidden, outputs)

    def forward(self, x, edge_index):
        h = self.first(x, edge_index).relu()
        return self.second(self.dropout(h), edge_index)


# %%
dense_x = torch.tensor(shares.toarray(), dtype=torch.float32)
edge_index = graph.to_pyg().edge_index

with cl.seeded_torch(0):  # outside the course: torch.manual_seed(0)
    pyg_network = PyGNetwork(words.shape[1], 16, 7).train()
    optimiser = torch.optim.Adam(pyg_network.parameters(), lr=0.01, weight_decay=5e-4)
    for _ in cl.progress_bar(range(EPOCHS), "Training"):
        optimiser.zero_grad()
        loss = cross_entropy(pyg_network(dense_x, edge_index)[train_rows], y[train_rows])
        loss.backward()
        optimiser.step()

pyg_correct = (pyg_network.eval()(dense_x, edge_index).argmax(dim=1) == y).numpy()
print(f"Test accuracy: {pyg_correct[test_rows].mean():.3f}")

# %% [markdown]
# It scores about the same. To try another kind of layer, replace `GCNConv`.
#
# ### The helper, and the published figures
#
# `cl.GCNClassifier` wraps all this in scikit-learn's `fit` and `predict`. Its layer, `cl.GCNLayer`,
# is our `GraphConvolution`, and its `fit` ends in the four numbered lines: run
# `cl.show_source(cl.GCNClassifier.fit)` in a new cell to see them. Given validation labels, `fit`
# keeps the epoch with the lowest loss on them, which is called **early stopping**.
#
# One run proves little, so we repeat the published experiment with several seeds.

# %%
runs = []
for seed in cl.progress_bar(range(4), "Seeds"):
    model = cl.GCNClassifier(hidden=16, dropout=0.5, weight_decay=5e-4, scale=False, seed=seed)
    model.fit(graph, shares, split.train, split.validation)
    runs.append(model.score(graph, shares, split.test))
print(f"Test accuracy: mean {np.mean(runs):.3f}, from {min(runs):.3f} to {max(runs):.3f}")

# %% tags=["fold"]
# Check the claims
gap = pyg_correct[test_rows].mean() - correct[test_rows].mean()
cl.claim("the network in plain PyG scores about the same as ours", abs(gap) < 0.035)
if data.real:
    cl.claim("the helper comes close to the published 81.5%", abs(np.mean(runs) - 0.815) < 0.02)

# %% [markdown]
# That is close to the 81.5% that Kipf and Welling report on this, the Planetoid split. They also
# report 70.3% on CiteSeer, a second citation graph, and 80.1% on random splits of Cora.
#
# ### A fair test
#
# The GCN uses words, edges and learnt layers. Which of them earns the score? For the words alone, we
# fit a logistic regression. For the edges alone, we have label propagation and DeepWalk. The rival
# to watch has both and no learnt layers: it is $\hat A^2 X$, which was left when we took out the
# ReLU. `cl.averaged_features` computes it for any number of rounds. We scale every row to length 1.


# %%
def unit_rows(vectors):
    return pd.DataFrame(normalize(vectors), graph.nodes)


unit_words = normalize(words)
averaged = {
    rounds: unit_rows(cl.averaged_features(graph, unit_words, rounds)) for rounds in [0, 2, 4]
}
walked = unit_rows(cl.deepwalk(graph, seed=0))

# %% [markdown]
# We put the averaged words under a linear model and under trees, here a random forest, in case the
# GCN's advantage is merely that it can bend. A smaller `C` regularises the first more strongly, and
# a larger `leaf` the second. Each function returns a topic for every paper.

# %%
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

_ = threadpool_limits(1, "blas")  # on tables this small, more threads only slow each other down


def linear(vectors, train, C):
    model = LogisticRegression(C=C, max_iter=500).fit(vectors.loc[train.index], train)
    return pd.Series(model.predict(vectors), graph.nodes)


def trees(vectors, train, leaf):
    model = RandomForestClassifier(200, min_samples_leaf=leaf, random_state=0)
    return pd.Series(model.fit(vectors.loc[train.index], train).predict(vectors), graph.nodes)


def gcn(hidden, train, validation, dropout):
    model = cl.GCNClassifier(hidden=hidden, dropout=dropout, epochs=300)
    return model.fit(graph, words, train, validation).predict(graph, words)


# %% [markdown]
# Each method gets the same care: four settings. For the last three, these are two sizes of receptive
# field with two strengths of regularisation.


# %%
def candidates(train, validation):
    fields, widths = [averaged[2], averaged[4]], [[64], [64, 64]]
    return {
        "words alone": [linear(averaged[0], train, C) for C in [0.1, 1, 10, 100]],
        "label propagation": [cl.label_propagation(graph, train, r) for r in [5, 10, 20, 50]],
        "DeepWalk": [linear(walked, train, C) for C in [0.1, 1, 10, 100]],
        "averaged words, trees": [trees(f, train, leaf) for f in fields for leaf in [1, 3]],
        "averaged words, linear": [linear(f, train, C) for f in fields for C in [1, 10]],
        "GCN": [gcn(w, train, validation, dropout) for w in widths for dropout in [0.5, 0.8]],
    }


# %% [markdown]
# On each of five random splits, the validation labels choose one setting of each method, and only
# that one meets the test labels.


# %%
def accuracy(predicted, labels):
    return np.mean(predicted.loc[labels.index] == labels)


results = pd.DataFrame()
for seed in cl.progress_bar(range(5), "Splits"):
    train, validation, test = cl.split_labels(data.labels, seed=seed)
    for name, predictions in candidates(train, validation).items():
        best = np.argmax([accuracy(predicted, validation) for predicted in predictions])
        results.loc[seed, name] = accuracy(predictions[best], test)

# %% tags=["fold"]
# Draw the scores, and check the claims
fig, ax = plots.figure(size=(8, 3.4))
plots.compare(ax, results, "test accuracy (one dot a split)", results.columns.drop("GCN"))
plots.show(fig, "Six methods. The GCN and a linear model on averaged words lead.", data.name)

lead = results["GCN"] - results["averaged words, linear"]
print("The GCN minus the linear model on averaged words, by split:", lead.round(3).tolist())
if data.real:
    mean = results.mean()
    edges_alone = mean[["DeepWalk", "label propagation"]]
    cl.claim("the edges alone beat the words alone", edges_alone > mean["words alone"] + 0.05)
    cl.claim("the GCN beats the edges alone by a wide margin", mean["GCN"] > edges_alone + 0.05)
    cl.claim("a linear model on averaged words is about level with it", abs(lead.mean()) < 0.025)
    cl.claim(
        "the trees do worse than the linear model",
        mean["averaged words, trees"] < mean["averaged words, linear"] - 0.01,
    )

# %% [markdown]
# The words alone are the weakest evidence, and the edges alone do much better. The GCN, with both,
# beats either by a wide margin. But a linear model on averaged words is about level with it, closer
# than a lucky split is to an unlucky one. The trees do worse. **On Cora, most of the gain comes from
# averaging over neighbours, and little from the learnt hidden layer.** With 140 labels there is not
# much to learn a hidden layer from. Try this baseline first on any graph of your own.
#
# ### Without labels
#
# A network that turns nodes into vectors is called an **encoder**, and any loss on those vectors
# can train it. With no labels, we can borrow the loss of lesson 04: linked pairs $(i, j)$ should
# have large dot products, and random pairs $(u, v)$ small ones. Averaging over the pairs,
#
# $$\mathcal{L} = -\mathrm{mean}\, \log \sigma(z_i \cdot z_j)
# - \mathrm{mean}\, \log \sigma(-z_u \cdot z_v).$$


# %%
def link_loss(z, links, rng):
    i, j = links.T
    u, v = rng.integers(len(z), size=(2, len(links)))
    linked = (z[i] * z[j]).sum(dim=1)
    random = (z[u] * z[v]).sum(dim=1)
    return -logsigmoid(linked).mean() - logsigmoid(-random).mean()


# %% [markdown]
# This is a **graph auto-encoder**. Ours is the `GCN` class again, made wider, and its outputs are
# now the vectors $z_i$. We keep a copy of them every twenty epochs, beginning before any training.


# %%
def encode(visible, seed):
    features, matrix = cl.SparseMatrix(unit_words), cl.gcn_matrix(visible)
    encoder = GCN(words.shape[1], 64, 32, seed)
    optimiser = torch.optim.Adam(encoder.parameters(), lr=0.01)
    rng, copies = np.random.default_rng(seed), []
    for epoch in range(161):
        if epoch % 20 == 0:
            copies.append(encoder(features, matrix).detach().numpy())  # detach: drop the record
        optimiser.zero_grad()
        link_loss(encoder(features, matrix, rng), visible.edge_rows, rng).backward()
        optimiser.step()
    return copies


# %% [markdown]
# We test it as in lesson 03, on hidden citations. They must vanish from $\hat A$ as well as from the
# loss, or the messages would carry the answers. A pair's score is the cosine of its two vectors, and
# we report the AUROC of hidden citations against random pairs that are not linked.

# %%
from sklearn.metrics import roc_auc_score


def link_auroc(vectors, hidden):
    pairs = np.random.default_rng(100).integers(graph.num_nodes, size=(2000, 2))
    u, v = pairs.T
    unlinked = pairs[(graph.adjacency[u, v] == 0) & (u != v)]
    i, j = np.vstack([hidden.edge_rows, unlinked]).T
    cosines = (normalize(vectors[i]) * normalize(vectors[j])).sum(axis=1)
    is_hidden = np.arange(len(cosines)) < hidden.num_edges
    return roc_auc_score(is_hidden, cosines)


# %% [markdown]
# The baselines use the same cosine, on the rows of $A$ ("shared neighbours"), of $X$ ("shared
# words") and of the averaged words. A second set of hidden citations serves for validation, and
# chooses the encoder's epoch and the rounds of averaging.

# %%
aurocs = pd.DataFrame()
for seed in cl.progress_bar(range(3), "Splits"):
    rest, test_links = cl.split_edges(graph, 0.1, seed=seed)
    visible, validation_links = cl.split_edges(rest, 0.05, seed=seed)
    copies = encode(visible, seed)
    choices = {
        "shared neighbours": [visible.to_dense()],
        "shared words": [averaged[0].to_numpy()],
        "averaged words": [cl.averaged_features(visible, unit_words, r).values for r in [1, 2, 4]],
        "encoder, untrained": copies[:1],
        "encoder, trained": copies[1:],
    }
    for name, options in choices.items():
        best = np.argmax([link_auroc(vectors, validation_links) for vectors in options])
        aurocs.loc[seed, name] = link_auroc(options[best], test_links)

# %% tags=["fold"]
# Draw the scores, and check the claims
fig, ax = plots.figure(size=(7.5, 2.9))
plots.compare(ax, aurocs, "AUROC on hidden citations (one dot a split)", aurocs.columns[:-1])
plots.show(fig, "Five ways to score links. The trained encoder and averaged words lead.", data.name)

if data.real:
    behind = aurocs["encoder, trained"].mean() - aurocs.mean()
    cl.claim("shared neighbours do worst", behind.idxmax() == "shared neighbours")
    cl.claim("training lifts the encoder well above its start", behind["encoder, untrained"] > 0.05)
    cl.claim("the averaged words are about as good", abs(behind["averaged words"]) < 0.025)

# %% [markdown]
# Shared neighbours, so strong among Facebook friends, do worst on a graph this sparse, where many
# linked papers have none. Training lifts the encoder well above its random start, and once again
# the averaged words are about as good. What the encoder adds is brevity: 32 numbers a paper, in
# place of one for every word.
#
# ## What a GCN cannot do
#
# ### Go deep
#
# Are twenty layers better than two? Write a column of $X$ as a sum of eigenvectors of
# $\hat A$. Each multiplication by $\hat A$ scales every part by its eigenvalue, so all the parts fade
# but the one whose eigenvalue is 1. In a connected graph that eigenvector has the entries
# $\sqrt{\tilde d_i}$, so every column ends as a multiple of it, and all the nodes' vectors point the
# same way. This is **over-smoothing**. We can watch it with no network at all, by averaging the words
# again and again (compressed by an SVD, for speed).

# %%
from sklearn.decomposition import TruncatedSVD

short_words = TruncatedSVD(64, random_state=0).fit_transform(unit_words)
u, v = np.random.default_rng(0).integers(graph.num_nodes, size=(2, 2000))
smoothing = pd.DataFrame()
for rounds in [0, 1, 2, 4, 8, 16, 32, 64, 128, 256, 512]:
    smooth = unit_rows(cl.averaged_features(graph, short_words, rounds))
    predicted = linear(smooth, split.train, C=10)
    cosines = (smooth.values[u] * smooth.values[v]).sum(axis=1)
    smoothing.loc[rounds, "validation accuracy"] = accuracy(predicted, split.validation)
    smoothing.loc[rounds, "median cosine of two papers"] = np.median(cosines)

# %% [markdown]
# Beside that, we train real GCNs of growing depth. We are choosing a setting here, so we leave the
# test labels alone.


# %%
def try_depth(layers, seed, **settings):
    model = cl.GCNClassifier(hidden=[16] * (layers - 1), seed=seed, **settings)
    predicted = model.fit(graph, words, split.train).predict(graph, words)
    training, held_out = accuracy(predicted, split.train), accuracy(predicted, split.validation)
    return {"layers": layers, "training": training, "validation": held_out}


depths = []
for layers in cl.progress_bar([1, 2, 3, 4, 8], "Depths"):
    depths += [try_depth(layers, seed, dropout=0.5) for seed in range(2)]

# %% tags=["fold"]
# Draw accuracy against rounds and against layers, and check the claims
each_run = pd.DataFrame(depths).set_index("layers")
by_depth = each_run.groupby("layers").mean()
fig, (left, right) = plots.figure(2, size=(10, 3.6), sharey=True)
ticks = range(len(smoothing))
smoothing.set_axis(smoothing.index.astype(str)).plot(ax=left, marker="o", xticks=ticks)
left.set(title="Averaging alone", xlabel="rounds of averaging", ylabel="accuracy, or cosine")
for part, colour in [("validation", plots.PALETTE[0]), ("training", plots.PALETTE[2])]:
    right.plot(by_depth[part], color=colour, label=f"{part} accuracy")
    right.plot(each_run[part], ".", color=colour)
right.set(title="Trained GCNs (one dot a seed)", xlabel="layers", ylim=(0, 1.05))
right.legend()
alt = "Accuracy rises and then falls, with rounds of averaging and with depth."
plots.show(fig, alt, data.name)

by_rounds, cosine = smoothing.T.to_numpy()
shallow, deepest = by_depth["validation"].loc[:3].max(), by_depth.iloc[-1]
cl.claim("averaging first helps and then harms", by_rounds.max() > by_rounds[[0, -1]] + 0.1)
cl.claim("the cosine approaches 1", cosine[-1] > 0.99)
cl.claim("nothing is gained beyond three layers", by_depth["validation"] < shallow + 0.02)
cl.claim(
    "eight rounds of averaging work well", by_rounds[smoothing.index <= 8][-1] > shallow - 0.05
)
cl.claim("eight layers fail even on the training labels", deepest["training"] < 0.8)

# %% [markdown]
# On the left, the first few rounds remove noise and the accuracy climbs. Later rounds remove the
# signal, as the cosine of two random papers approaches 1.
#
# On the right, nothing is gained beyond two or three layers, and then the accuracy collapses. It is
# tempting to blame over-smoothing for that too, but eight rounds of averaging work well, while
# eight layers fail even on the *training* labels. The signal has to pass through eight small
# matrices, with dropout before each and weight decay shrinking them all. Take the regularisation
# away, and see.

# %%
unrestrained = pd.DataFrame([try_depth(8, seed, dropout=0, weight_decay=0) for seed in range(2)])
unrestrained.round(3)

# %% tags=["fold"]
# Check the claims
cl.claim("without regularisation it fits its training labels", unrestrained["training"] > 0.9)
cl.claim("it is still worse than a shallow network", unrestrained["validation"] < shallow - 0.03)

# %% [markdown]
# Now the deep network fits its training labels, and it is still worse than a shallow one on the rest.
# So plain deep stacks are hard to train well, long before over-smoothing sets in. The usual remedies
# are **skip connections**, which add a layer's input to its output; **normalisation**, which rescales
# the hidden vectors at each layer; and a **separate weight matrix for the node itself**, so that its
# own vector is not averaged away. [Lesson 06](06_bot_detection.ipynb) ends by using all three on real
# accounts, and [lesson 09](09_when_networks_win.ipynb) measures what each is worth, in a network of
# fifteen layers.
#
# ### Exercise 5.5: challenge
#
# The right amount of smoothing depends on the graph. A simulated town is a grid of 576 street
# corners in four large districts, and each corner has four very noisy features. Given the dense
# adjacency matrix `matrix` and the features `x`, return new features, one row a node. The check
# fits a logistic regression to 40 labelled corners. It scores about 0.3 on the raw features and 0.6
# after two rounds of averaging. Reach 0.85.


# %%
def better_features(matrix, x):
    raise NotImplementedError


cl.check("5.5", better_features)

# %% [markdown] tags=["hint"]
# A district is twelve steps wide, and a grid has no hubs to serve as short cuts. How many rounds
# does a value need to get across? Is there such a thing as too many?

# %% [markdown] tags=["solution"]
# On a grid, $t$ rounds of averaging spread a value over only about $\sqrt t$ steps, so it takes ten
# rounds or more to pool a good part of a district, and a few dozen do better still. Thousands would
# pool the whole town.

# %% [markdown]
# ### Stay small near a hub
#
# Even two layers can be costly. Take two papers that each have a single citation link: a typical
# one, and one whose link leads to the best-connected paper in Cora. We draw their two-layer
# receptive fields, with the paper itself in orange, and count the leaves of their trees.

# %% tags=["fold"]
# Draw two receptive fields and the growth of their trees, and check the claim
hub, loners = graph.degree.idxmax(), graph.nodes[graph.degree == 1]
reach = (a_hat.matrix > 0).astype(float)  # A + I
leaves = [np.ones(graph.num_nodes)]
for _ in range(4):
    leaves.append(reach @ leaves[-1])  # a tree's leaves are those of its branches, added up
leaves = pd.DataFrame(np.column_stack(leaves), graph.nodes)
typical = leaves.loc[loners, 2].sort_values(kind="stable").index[len(loners) // 2]
chosen = {"typical": typical, "beside the hub": loners.intersection(graph.neighbours(hub))[0]}

fig, (*drawings, ax) = plots.figure(3, size=(10, 3.5))
for drawing, (name, node) in zip(drawings, chosen.items(), strict=True):
    field = graph.subgraph(graph.nodes[(reach[graph.rows([node])] @ reach).indices])
    plots.draw_graph(drawing, field, field.nodes == node, legend=False)
    drawing.set_title(f"{name}: {field.num_nodes} papers")
    ax.semilogy(leaves.loc[node], marker="o", label=name)
ax.set(xlabel="layers", ylabel="leaves of the tree (log scale)", xticks=range(5))
ax.legend()
plots.show(fig, "A tiny receptive field, a huge one, and the growth of their trees.", data.name)

ratio = leaves.loc[chosen["beside the hub"], 2] / leaves.loc[typical, 2]
cl.claim("one hub makes the tree many times larger", ratio > 10)

# %% [markdown]
# One hub makes the second tree many times larger, and *every* neighbour of the hub has that branch
# in its tree. On Cora this does not matter, since we compute all the nodes at once and share the
# branches. On a social network we would rather train on a few nodes at a time, and there a single
# celebrity pulls millions of followers into the tree. [Lesson 07](07_graphsage.ipynb) prunes it.
#
# ## A network of your own
#
# ### Exercise 5.6: challenge
#
# Here is a task that needs both the edges and a ReLU. A simulated graph has four communities, whose
# nodes' two features are very noisy copies of (1, −1), (−1, 1), (1, 1) and (−1, −1). The first two
# communities form one class, and the last two the other.
#
# Write a network with any layers you like. `x` is `(n, inputs)`, `edge_index` lists each edge both
# ways, and `forward` returns raw scores of shape `(n, classes)`. The check trains it for 150 epochs
# on a quarter of the nodes. Reach an accuracy of 0.9 on the rest.


# %%
class MyNetwork(torch.nn.Module):
    def __init__(self, inputs, classes):
        super().__init__()
        raise NotImplementedError

    def forward(self, x, edge_index):
        raise NotImplementedError


cl.check("5.6", MyNetwork)

# %% [markdown] tags=["hint"]
# Something must calm the noise, and something must bend: sketch the four centres, and try to part
# the classes with one straight line. `PyGNetwork` shows the form.

# %% [markdown] tags=["solution"]
# The first layer averages away much of the noise, and its ReLU gives each community columns that
# answer to it. The second adds those columns up by class, and averages again. Without the edges the
# noise wins, and without the ReLU the border is a straight line.

# %% [markdown]
# ## Take-aways
#
# - A GCN layer is $\mathrm{ReLU}(\hat A H W + b)$. The fixed $\hat A$ mixes nodes, and the learnt
#   $W$, shared by all nodes, mixes features.
# - Self-loops keep a node's own features, and normalisation keeps hubs from swamping the rest.
# - Each layer widens the receptive field by one step. Without ReLU, the weights collapse into one
#   matrix.
# - One encoder can be trained on labels or on links.
# - On Cora, averaging does most of the work. Averaged features, under a linear model and under
#   trees, are the baseline to beat.
# - Plain deep GCNs are hard to train and over-smooth, and hubs make even shallow trees large.
#
# ## Questions
#
# **1.** A GCN has 100 input features, 16 hidden columns and 3 classes. How many numbers does it
# learn on a graph of a thousand nodes, and how many on a graph of a million?

# %% [markdown] tags=["answer"]
# The same on both: $100 \times 16 + 16$ in the first layer and $16 \times 3 + 3$ in the second, or
# 1,667 in all. So a trained GCN can embed a node that arrives later, with the same weights.

# %% [markdown]
# **2.** The test papers' words are used in training. Is that a leak?

# %% [markdown] tags=["answer"]
# Not if the task is to label the remaining nodes of a graph that we already hold, since their words
# and links really are at hand. Only their labels must stay hidden. It would be a leak if we claimed
# to have measured accuracy on *future* papers. For that, the test nodes must be removed from the
# graph during training, as in lesson 07.

# %% [markdown]
# **3.** Nodes 0 and 1 of our four-node graph have different features. Could any GCN, of any depth,
# give them different labels?

# %% [markdown] tags=["answer"]
# No. With self-loops they have the same neighbours, so their rows of $\hat A$ are equal, and so are
# their outputs from every layer. A GCN cannot tell a node's own features from its neighbours'.
# GraphSAGE, in lesson 07, gives the node's own vector a separate matrix of weights.

# %% [markdown]
# **4.** Suppose that the edges were drawn at random, with no regard to the labels. Would a GCN do
# as well as a network that is given no edges, by learning to ignore them?

# %% [markdown] tags=["answer"]
# It would do worse. $\hat A$ is fixed, so the network cannot choose to ignore the edges, and every
# node's features are diluted with those of strangers. The elective on
# [attention](electives/attention.ipynb) measures this.

# %% [markdown]
# **5.** You shuffle the order of the nodes, in $A$ and $X$ alike. What happens to the output?

# %% [markdown] tags=["answer"]
# Its rows are shuffled in the same way, and nothing else changes. Each node sums the same messages,
# and a sum ignores their order. This is called **permutation equivariance**.

# %%
cl.progress(5)

# %% [markdown]
# ## Further reading
#
# - Kipf and Welling,
#   [Semi-Supervised Classification with Graph Convolutional Networks](https://arxiv.org/abs/1609.02907)
#   (2017): the GCN, and the published figures in its table 2.
# - Kipf and Welling, [Variational Graph Auto-Encoders](https://arxiv.org/abs/1611.07308) (2016): the
#   encoder trained on links.
# - Wu and others, [Simplifying Graph Convolutional Networks](https://arxiv.org/abs/1902.07153)
#   (2019): the linear model on averaged features.
# - Li, Han and Wu,
#   [Deeper Insights into Graph Convolutional Networks](https://arxiv.org/abs/1801.07606) (2018): the
#   layer as smoothing, and over-smoothing.
# - Shchur and others, [Pitfalls of Graph Neural Network Evaluation](https://arxiv.org/abs/1811.05868)
#   (2018).
