# %% [markdown]
# # 01 · Graphs and adjacency matrices
#
# A classifier wants a table: one row for each example, the same columns in every row. Much of the
# world's data is a web of connections instead. This course asks one question: **how do we turn a
# node of such a web into a vector that ordinary machine learning can use?** Here is the first
# answer, and what is wrong with it.
#
# **You will be able to**
#
# - write a graph as a matrix, whether its edges have directions, weights or repeats;
# - read friends, mutual friends and averages over friends off matrix products;
# - explain why a matrix's rows are a poor description of its nodes.
#
# **Time:** about 50 minutes. **You need:** NumPy, matrix multiplication and
# [Start here](00_start_here.ipynb).

# %%
import networkx as nx
import numpy as np
import pandas as pd

import course_lib as cl
from course_lib import datasets, plots

# %% [markdown]
# ## Graphs in the wild
#
# A **graph** is a set of things, its **nodes**, and a set of connections between pairs of them,
# its **edges**. Two nodes that share an edge are **neighbours**. Graphs turn up everywhere.
#
# | Setting | Nodes | Edges |
# |---|---|---|
# | A social network | users, posts | follows, wrote, liked |
# | A shop | users, orders, products, addresses, IP addresses | placed, contains, ships to, came from |
# | Science | papers | cites |
# | A protein | amino acids | lies close to |
# | Payments | accounts | paid |
#
# Sound and images are graphs too, but very tame ones. Compare them with a few friendships.

# %% tags=["fold"]
# Draw a sound, an image and some friends as graphs
sound = cl.Graph.from_edges([(i, i + 1) for i in range(4)])
across = [(i, i + 1) for i in range(16) if i % 4 < 3]
image = cl.Graph.from_edges(across + [(i, i + 4) for i in range(12)])
friends = cl.Graph.from_edges([(0, 1), (0, 2), (0, 3), (0, 4), (0, 5), (1, 2), (5, 6), (6, 7)])

fig, axes = plots.figure(3, size=(9, 3))
plots.draw_graph(axes[0], sound, positions={i: (i, 0) for i in range(5)})
plots.draw_graph(axes[1], image, positions={i: (i % 4, -(i // 4)) for i in range(16)})
plots.draw_graph(axes[2], friends)
for ax, title in zip(axes, ["Samples of sound", "Pixels", "Friends"], strict=True):
    ax.set_title(title)
plots.show(fig, "A chain of five nodes, a four-by-four grid, and an irregular graph with one hub.")

# %% [markdown]
# Away from the border, every pixel has four neighbours: above, below, left, right. So "the pixel
# to my left" can be a column in a table. Among the friends, node 0 has five neighbours and node 7
# has one, and none is "the left one". **No fixed size and no natural order**: those two facts are
# the whole difficulty of graphs, which papers call **non-Euclidean data**.
#
# ## Two kinds of information
#
# Why not ignore the edges? Suppose that a shop is looking for fraud among these invented orders.

# %%
orders = pd.DataFrame(
    {
        "amount": [40, 2900, 35, 60, 55, 45],
        "address": ["Elm St", "Oak St", "Dock 9", "Dock 9", "Dock 9", "Dock 9"],
        "card": ["visa 1", "visa 2", "visa 3", "visa 4", "visa 5", "visa 6"],
    },
    index=["a", "b", "c", "d", "e", "f"],
)
orders["too large"] = orders["amount"] > 1000
cards_at = orders.groupby("address")["card"].nunique()
orders["crowded address"] = orders["address"].map(cards_at) > 3
orders

# %% [markdown]
# The first rule reads an order's own **features**, and catches order b. Orders c to f look harmless
# one at a time. The second rule catches them by their place in the **structure**: four cards lead
# to one address. Lessons 01 to 04 use structure alone, and from lesson 05 on we combine the two.
#
# Nearly every question about a graph is one of four tasks.
#
# | Task | The question | Where |
# |---|---|---|
# | **Embedding** | Which vector describes this node? | lessons 02, 04 and 07 |
# | **Link prediction** | Which edge is missing, or will appear next? | lessons 03 and 05 |
# | **Node classification** | What kind of node is this? | lessons 04 to 09 |
# | **Graph classification** | What kind of graph? | 09, [elective](electives/graph_classification.ipynb) |
#
# ## A graph as a matrix
#
# A pupil has built a social network for her school, and wants a "people you may know" box. All
# she has is a list of who is friends with whom. Lessons 01 to 03 take this story from the Russian
# blog post *Часть 1. Разложение матрицы смежности* (Part 1: decomposing the adjacency matrix).
#
# We write $n$ for the number of nodes and $m$ for the number of edges. Number the nodes from 0.
# The **adjacency matrix** $A$ has $n$ rows and $n$ columns, and its entry $A_{ij}$ describes the
# edge from node $i$ to node $j$, with 0 for none. Here are five pupils, with a 1 for each
# friendship. Point at a node to light its row and its column. The sum of its row counts its
# neighbours, and is called its **degree**.
#
# The graph is yours to change. Predict each answer, and then try it.
#
# 1. Make nodes 0 and 4 friends. How many entries change?
# 2. Drag node 2 to a corner. What happens to the matrix?
# 3. Can you make the degrees add up to an odd number?

# %% tags=["fold"]
# Draw a graph that you can edit, beside its matrix
five = cl.Graph.from_edges([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4)])
plots.edit_graph(five, "A triangle with a tail of two nodes, beside its five-by-five matrix.")

# %% [markdown]
# A friendship fills two entries, one in each friend's row, so the degrees always add up to $2m$,
# which is even. Dragging changes nothing: a graph says who is joined to whom, and not where they are.
#
# Not every edge is a friendship. The same list of edges can be read in four ways.

# %%
edges = pd.DataFrame({"source": [0, 0, 1, 2], "target": [1, 2, 2, 3], "hours": [5, 1, 2, 4]})
with_repeats = pd.concat([edges, edges.tail(1), edges.tail(1)])
kinds = {
    "undirected": cl.Graph.from_edges(edges),
    "directed": cl.Graph.from_edges(edges, directed=True),
    "weighted": cl.Graph.from_edges(edges, weight="hours"),
    "multigraph": cl.Graph.from_edges(with_repeats, count_repeats=True),
}

# %% tags=["fold"]
# Draw each graph above its matrix
places = {0: (0, 1), 1: (0, 0), 2: (1, 0.5), 3: (2, 0.5)}
fig, axes = plots.figure(4, 2, size=(10, 4.6), height_ratios=[2, 3])
for (kind, example), (top, bottom) in zip(kinds.items(), axes.T, strict=True):
    plots.draw_graph(top, example, positions=places)
    plots.draw_matrix(bottom, example.to_dense(), example.nodes, numbers=True, vmax=5)
    top.set_title(kind)
for i, j, hours in edges.to_numpy():
    middle = np.mean([places[i], places[j]], axis=0)
    axes[0, 2].text(
        *middle, hours, ha="center", va="center", weight="bold", backgroundcolor="white"
    )
axes[0, 3].text(1.5, 0.55, "× 3", ha="center", weight="bold")
plots.show(
    fig, "A four-node graph as undirected, directed, weighted and multigraph, over its matrix."
)

# %% [markdown]
# - Friendship is mutual, or **undirected**, so $A$ is symmetric.
# - Following someone is **directed**. Row $i$ lists whom $i$ follows, and column $j$ who follows $j$.
# - A **weighted** edge carries a strength, here the hours that two pupils spend together.
# - A **multigraph** allows several edges between one pair, such as three messages from node 2 to
#   node 3. An entry then counts the edges.
#
# ### Exercise 1.1: build the matrix
#
# Return the `n` by `n` adjacency matrix of an undirected graph, given its edges as pairs of node
# numbers. The list may name a friendship more than once, in either order. Some nodes may be in no
# pair, and the list may even be empty.


# %%
def adjacency_matrix(pairs, n):
    raise NotImplementedError


cl.check("1.1", adjacency_matrix)

# %% [markdown] tags=["hint"]
# Start from `np.zeros((n, n))`. How many entries does one friendship fill?

# %% [markdown] tags=["solution"]
# Each pair sets two mirrored entries. Assigning 1, rather than adding it, makes a repeat harmless.

# %% [markdown]
# ## The school
#
# Our invented school has two classes. Four more pupils spend their breaks in the band, and know a
# few people in each class.

# %%
school = datasets.school()
pupils, A = school.graph.nodes, school.graph.to_dense()

# %% tags=["fold"]
# Draw the school beside its matrix
positions = plots.layout(school.graph)
fig, (left, right) = plots.figure(2, size=(10, 4.4), width_ratios=[5, 4])
plots.draw_graph(left, school.graph, school.labels, positions)
plots.draw_matrix(right, A, pupils)
plots.show(fig, "The school's friendships, and their matrix with three dark blocks.", school.name)

# %% [markdown]
# Each group is a dark block, because most friendships stay inside a group. The few cells outside
# the blocks are the band's bridges to the classes. The pale cells *inside* a block, apart from the
# diagonal, are the pairs that our pupil would like to suggest.
#
# Has the matrix found the groups for us? No: we listed the pupils group by group, and a real
# database would not. Move the slider to swap pupils' places in the list.

# %% tags=["fold"]
# Shuffle the pupils with a slider
swaps = np.random.default_rng(0).permuted(np.tile(np.arange(18), (30, 1)), axis=1)[:, :2]


def draw_shuffled(number_of_swaps):
    order = np.arange(18)
    for i, j in swaps[:number_of_swaps]:
        order[[i, j]] = order[[j, i]]
    shuffled = school.graph.subgraph(pupils[order])
    fig, (left, right) = plots.figure(2, size=(9, 4))
    plots.draw_graph(left, shuffled, school.labels, positions, legend=False)
    plots.draw_matrix(right, shuffled.to_dense(), shuffled.nodes)
    right.set_title(f"After {number_of_swaps} swaps")
    return fig


alt = "The same drawing of the school, beside a shuffled matrix in which no blocks can be seen."
plots.explore(draw_shuffled, alt, school.name, number_of_swaps=(range(0, 31, 2), 30))

# %% [markdown]
# The blocks dissolve, and the drawing does not move, because not one friendship has changed. No
# conclusion may depend on the order. A result about the whole graph, such as its number of edges,
# must stay the same: it is **permutation invariant**. A result with one row for each node must be
# shuffled along with the nodes: it is **permutation equivariant**.
#
# ### Exercise 1.2: find the bug
#
# This should reorder a graph, directed or not, so that the new node `k` is the old node `order[k]`.
# It returns a different graph. Delete the `raise` line, then mend it.


# %%
def reorder(matrix, order):
    raise NotImplementedError
    return matrix[order]


cl.check("1.2", reorder)

# %% [markdown] tags=["hint"]
# A node appears in the matrix twice: once as a row, and once as a column.

# %% [markdown] tags=["solution"]
# Rows and columns must move together. With only the rows moved, row 0 describes one pupil and
# column 0 another.

# %% [markdown]
# ## Rows as a first embedding
#
# An **embedding** gives each node a vector, so that similar nodes get similar vectors. We already
# have one: the node's row of $A$.

# %% tags=["nbval-check-output"]
rows = pd.DataFrame(A.astype(int), pupils, pupils)
print(rows.loc[["Ada", "Ari", "Bea"]].to_string())

# %% [markdown]
# Summing a row gives the node's degree, $d_i = \sum_j A_{ij}$.
# The dot product of two rows counts the columns in which both have a 1: their mutual friends.
# Before you run the next cell, count the mutual friends of Ada and Ari in the rows above.

# %% tags=["nbval-check-output"]
print("Ada's degree:", rows.loc["Ada"].sum())
print("Ada and Ari: ", rows.loc["Ada"] @ rows.loc["Ari"])
print("Ada and Bea: ", rows.loc["Ada"] @ rows.loc["Bea"])

# %% [markdown]
# Ada and Ari are not friends, yet they share most of their friends. The rows do capture something
# about who belongs together.
#
# ## Powers count walks
#
# A **walk** is a sequence of steps along edges, which may visit a node more than once. One matrix
# product takes all the dot products at once:
#
# $$(A^2)_{ij} = \sum_k A_{ik} A_{kj}.$$
#
# The term for $k$ is 1 exactly when $i \to k \to j$ is a walk, so $A^2$ counts the walks of two
# steps. Multiplying by $A$ again extends each walk by one step, so $A^t$ counts those of $t$ steps.
#
# ### Exercise 1.3: predict
#
# Ali has five friends. Without computing it, what is the entry of $A^2$ in Ali's row *and* Ali's
# column? Replace the dots with a number.

# %%
entry = ...

cl.check("1.3", entry)

# %% [markdown] tags=["hint"]
# List the ways in which Ali can take two steps and be back where he began.

# %% [markdown] tags=["solution"]
# The only such walks go to a friend and straight back, one for each friend. In an undirected graph
# without weights, the diagonal of $A^2$ holds the degrees.

# %% tags=["fold"]
# Draw the powers of the matrix
fig, axes = plots.figure(3, size=(10, 3.4))
for ax, steps in zip(axes, [2, 3, 4], strict=True):
    cells = plots.draw_matrix(ax, np.linalg.matrix_power(A, steps), pupils)
    fig.colorbar(cells, label="walks", shrink=0.7)
    ax.set_title(f"$A^{steps}$")
plots.show(fig, "The second to fourth powers of the matrix. The blocks fill in.", school.name)

# %% [markdown]
# The holes have filled in: classmates who are not friends are still joined by many short walks.
# For a first "people you may know" box, rank the pairs of strangers by $A^2$.

# %% tags=["nbval-check-output"]
first, second = np.nonzero(np.triu(A == 0, k=1))  # each pair of strangers, once
strangers = pd.DataFrame({"pupil": pupils[first], "may know": pupils[second]})
strangers["mutual friends"] = (A @ A)[first, second].astype(int)
best = strangers.sort_values("mutual friends", ascending=False, kind="stable").head(8)
print(best.to_string(index=False))

# %% [markdown]
# The method never saw the groups, so we can use them as a rough test. A score means little without
# a **baseline**, a cheap method that it ought to beat: here, suggesting a stranger at random.

# %% tags=["nbval-check-output"]
group = school.labels
same_group = strangers["pupil"].map(group) == strangers["may know"].map(group)
ours, at_random = same_group[best.index].mean(), same_group.mean()
print(f"In the same group: {ours:.0%} of our suggestions, {at_random:.0%} of random ones")

# %% tags=["fold"]
# Check the claim
cl.claim("mutual friends do far better than chance", ours > 5 * at_random)

# %% [markdown]
# That is far better than chance, but we invented this school. Lesson 03 tests real friendships.
#
# ## Multiplying by $A$ sums over neighbours
#
# Now give each node some features, as the rows of a matrix $X$. Row $i$ of the product is
#
# $$(AX)_i = \sum_j A_{ij} X_j,$$
#
# the sum of the features of $i$'s neighbours. Take a chain of three nodes with the values 1, 9
# and 5. The middle node has two neighbours, so it should receive 1 + 5 = 6. Predict what the ends
# receive.

# %% tags=["nbval-check-output"]
chain = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
X = np.array([[1], [9], [5]])
print(chain @ X)

# %% [markdown]
# A sum accepts any number of neighbours, in any order, so it overcomes both our difficulties. This
# product is the engine of almost every method in the course. (In a directed graph, values travel
# *along* the arrows, so a node gathers from its column: $A^\top X$.)
#
# ### Exercise 1.4: the mean over neighbours
#
# A sum favours nodes with many friends. Return the *mean* of each node's neighbours' rows instead.
# The graph is undirected, and `x` has a row for each node and one or more columns. A node without
# neighbours should get zeros.


# %%
def neighbour_mean(matrix, x):
    raise NotImplementedError


cl.check("1.4", neighbour_mean)

# %% [markdown] tags=["hint"]
# `matrix.sum(axis=1, keepdims=True)` is a column of degrees. What should you divide by where the
# degree is 0?

# %% [markdown] tags=["solution"]
# Divide row $i$ of the sum by $d_i$. A lone node's sum is already zero, so any divisor but 0 will do.

# %% [markdown]
# The helper `cl.mean_over_neighbours` computes that mean, written $D^{-1} A X$, where $D$ is the
# diagonal matrix of degrees. Watch what repeating it does. Ada starts with the value 1, and
# everyone else with 0.

# %% tries={"ROUNDS = 12": "ROUNDS = 100"}
ROUNDS = 12

values = np.zeros((18, 1))
values[pupils == "Ada"] = 1
rounds = {}
for step in range(1, ROUNDS + 1):
    values = cl.mean_over_neighbours(school.graph.adjacency, values)
    rounds[step] = values[:, 0]
history = pd.DataFrame(rounds, pupils)

# %% tags=["fold"]
# Draw each pupil's value, round by round
fig, ax = plots.figure(size=(6.5, 3.6))
for (name, members), colour in zip(history.groupby(group), plots.PALETTE, strict=False):
    ax.plot(members.T, color=colour)[0].set_label(name)
ax.set(xlabel="rounds of averaging", ylabel="value (one line a pupil)")
ax.legend()
plots.show(fig, "Eighteen lines that gather into three bundles, one for each group.", school.name)

last = history[ROUNDS].groupby(group)
cl.claim(
    "one number tells the groups apart",
    [last.min()["class A"] > last.max()["band"], last.min()["band"] > last.max()["class B"]],
)

# %% [markdown]
# Values mix quickly inside a group and seep slowly over the bridges. Soon a single number for each
# pupil tells the three groups apart, with the band between the classes. Lesson 02 turns this
# picture into a method. **Try** `ROUNDS = 100`: do the gaps last?
#
# ### Exercise 1.5: challenge
#
# Undo a shuffle. You get the matrix of 60 pupils in four circles of friends, in random order.
# Return an order of the rows that puts friends near each other. In a random order, two friends sit
# about 20 places apart. Get the average below 8.


# %%
def circle_order(matrix):
    raise NotImplementedError


cl.check("1.5", circle_order)

# %% [markdown] tags=["hint"]
# Give every pupil a random number, average over neighbours many times, and sort by the result.
# The differences shrink with each round, so stretch them out again as you go.

# %% [markdown] tags=["solution"]
# Averaging wipes out the differences inside a circle first, so sorting by what survives keeps each
# circle together. Keeping half of the old value stops values from flipping back and forth.

# %% [markdown]
# ## Hand-made features
#
# The classic way to get short vectors is to design each column by hand. Degree is one. Two more:
#
# - The **clustering coefficient** is the share of a node's pairs of friends who are friends
#   themselves. Each such pair makes a triangle, which $(A^3)_{ii}$ counts twice, once each way round.
# - **PageRank** measures importance. Again and again, each node shares 85% of its rank among its
#   neighbours, and the rest among everyone.

# %% tags=["nbval-check-output"]
degree = A.sum(axis=1)
triangles = np.diag(A @ A @ A) / 2
clustering = triangles / (degree * (degree - 1) / 2)

rank = np.full(18, 1 / 18)
for _ in range(100):
    rank = 0.85 * A @ (rank / degree) + 0.15 / 18

hand_made = pd.DataFrame({"degree": degree, "clustering": clustering, "PageRank": rank}, pupils)
print(hand_made.loc[["Ada", "Ava", "Abe", "Bex"]].round(3))

# %% tags=["fold"]
# Check the claims, and our formulas against networkx
network = school.graph.to_networkx()
cl.claim(
    "these are the clustering coefficient and PageRank",
    np.allclose(clustering, pd.Series(nx.clustering(network)))
    and np.allclose(rank, pd.Series(nx.pagerank(network)), atol=1e-4),
)
cl.claim("Abe and Bex look alike", np.allclose(hand_made.loc["Abe"], hand_made.loc["Bex"], 0.05))

# %% [markdown]
# These describe a node's *role*: Ada sits inside a tight circle, and Ava bridges two. But Abe and
# Bex, from different classes, look alike, so such columns cannot say who belongs with whom.
#
# ## What rows cannot do
#
# Here are real friendships, which McAuley and Leskovec collected from the Facebook friend lists of
# ten volunteers.

# %%
facebook = datasets.real_or_stand_in(datasets.facebook, datasets.simulated_friendships)
graph = facebook.graph
print(graph)
print(f"{graph.adjacency.nnz / graph.num_nodes**2:.1%} of the matrix's entries are not zero")

# %% tags=["fold"]
# Draw the matrix and the degrees
fig, (left, right) = plots.figure(2, size=(9, 4))
left.spy(graph.adjacency, markersize=0.05)
left.set(xlabel="column", ylabel="row")
left.xaxis.tick_bottom()
right.hist(graph.degree, bins=60, log=True)
right.set(xlabel="degree", ylabel="users (log scale)")
plots.show(fig, "A mostly empty matrix with blocks, and degrees with a long tail.", facebook.name)

if facebook.real:
    cl.claim("a few hubs have far more neighbours", graph.degree.max() > 30 * graph.degree.median())

# %% [markdown]
# Two things here are typical. A few **hubs** have far more neighbours than the usual node, and the
# matrix is **sparse**: nearly all zeros. (The blocks look solid only because each dot is drawn far
# larger than its cell.)
#
# A dense array spends 8 bytes on each of the $n^2$ entries. `graph.adjacency` is a SciPy
# `csr_array`, which keeps only the non-zero values and their places, and still multiplies with `@`.
# Compare the two, and scale up to a million users with as many friends each.

# %%
sparse = graph.adjacency
dense_mb = 8 * graph.num_nodes**2 / 1e6
sparse_mb = (sparse.data.nbytes + sparse.indices.nbytes + sparse.indptr.nbytes) / 1e6
for users in [graph.num_nodes, 1_000_000]:
    growth = users / graph.num_nodes
    dense_size, sparse_size = dense_mb * growth**2, sparse_mb * growth
    print(f"{users:9,} users: dense {dense_size:9,.0f} MB, sparse {sparse_size:5.1f} MB")

# %% [markdown]
# The dense matrix would fill terabytes, and the sparse one fits on a laptop. That cures the memory,
# but not the embedding. How often do two random users' rows have anything in common?

# %%
one, other = np.random.default_rng(0).integers(graph.num_nodes, size=(2, 20_000))
mutual = (sparse[one] * sparse[other]).sum(axis=1)
print(f"{np.mean(mutual == 0):.0%} of pairs have rows with a dot product of exactly 0")

# %% tags=["fold"]
# Check the claims
cl.claim("the dense matrix would fill terabytes", dense_size > 2e6)
cl.claim("the sparse one fits on a laptop", sparse_size < 4000)
if facebook.real:
    cl.claim("most pairs of rows have nothing in common", np.mean(mutual == 0) > 0.75)

# %% [markdown]
# For most pairs of real users the rows say only "nothing in common", whether the two are three
# steps apart or eight. A classifier would also have a weight to learn for every user. We want
# *short* vectors, in which nearness is a matter of more or less. They should exist: the school's 18
# rows are noisy copies of only three patterns. [Lesson 02](02_svd_embeddings.ipynb) finds them.
#
# ## Take-aways
#
# - A node has features of its own and a place in the structure.
# - $A_{ij}$ is the edge from $i$ to $j$. The order of the nodes is arbitrary.
# - Row sums are degrees, $A^t$ counts walks, and $AX$ sums over neighbours.
# - Real graphs are sparse and have hubs. Their rows are too long and too empty to be good vectors.
#
# ## Questions
#
# **1.** In a directed graph of who follows whom, what do the row sums and the column sums count?

# %% [markdown] tags=["answer"]
# Row $i$ sums to the number of accounts that $i$ follows, its *out-degree*. Column $j$ sums to the
# number of $j$'s followers, its *in-degree*.

# %% [markdown]
# **2.** Why not flatten the adjacency matrix into one long vector, and hand that to a classifier
# of whole graphs?

# %% [markdown] tags=["answer"]
# That vector is not permutation invariant: one graph has up to $n!$ of them. Graphs of different
# sizes would also give vectors of different lengths.

# %% [markdown]
# **3.** $A$ is sparse. Must $A^2$ be sparse too?

# %% [markdown] tags=["answer"]
# No. Any two friends of a hub are joined by a walk through it, so one node of degree $d$ fills
# $d^2$ entries. To get $A^2 X$, compute $A(AX)$, which never forms $A^2$.

# %%
cl.progress(1)

# %% [markdown]
# ## Further reading
#
# - Hamilton, *Graph Representation Learning* (2020), chapters 1 and 2: the tasks and the classical
#   measures of nodes and pairs.
# - Sanchez-Lengeling, Reif, Pearce and Wiltschko,
#   [A Gentle Introduction to Graph Neural Networks](https://distill.pub/2021/gnn-intro/) (2021):
#   images, text and molecules as graphs.
# - McAuley and Leskovec, *Learning to Discover Social Circles in Ego Networks* (2012): the source
#   of the Facebook data.
