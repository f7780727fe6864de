# %% [markdown]
# # 04 · DeepWalk: learning from random walks
#
# The SVD gives the best summary of a matrix, but it does not let us say what the vectors are *for*.
# In this lesson we state a wish, that nodes a few steps apart should have similar vectors, measure
# how badly it is met, and improve the vectors a little at a time. Every later method learns in this
# way.
#
# **You will be able to**
#
# - turn a graph into sentences, and train vectors on them by gradient descent;
# - classify nodes from their vectors, and judge the result by accuracy and F1;
# - steer a walk with node2vec's $p$ and $q$;
# - name the matrix that DeepWalk factorises.
#
# **Time:** about 75 minutes. **You need:** lessons [02](02_svd_embeddings.ipynb) and
# [03](03_friend_recommendation.ipynb), and the idea of a derivative.

# %%
from time import perf_counter

import networkx as nx
import numpy as np
import pandas as pd

import course_lib as cl
from course_lib import datasets, plots

# %% [markdown]
# ## Word2Vec in brief
#
# "She poured the *oolong* into a cup." You can guess what oolong is from its **context**, the words
# around it. **Word2Vec** gives each word a vector, and trains the vectors on one of two guessing
# games. **CBOW** (continuous bag of words) guesses the **centre** word from the average of its
# context. **Skip-gram** guesses each context word from the centre.

# %%
fig, axes = plots.figure(3, size=(10, 2.6))
context = {"poured": (0, 1), "the": (1, 1), "into": (2, 1), "a": (3, 1)}
places = context | {"oolong": (1.5, 0)}
places |= {"man": (0, 0), "woman": (1, 1), "king": (2, 0), "queen": (3, 1)}
sketches = {
    "CBOW": [(word, "oolong") for word in context],
    "Skip-gram": [("oolong", word) for word in context],
    "An analogy (a sketch)": [("man", "woman"), ("king", "queen")],
}
for ax, (title, arrows) in zip(axes, sketches.items(), strict=True):
    for start, end in arrows:
        arrow = {"arrowstyle": "-|>", "shrinkA": 14, "shrinkB": 14, "color": plots.PALETTE[0]}
        ax.annotate("", places[end], places[start], arrowprops=arrow)
    for word in np.unique(arrows):
        ax.text(*places[word], word, ha="center", va="center")
    ax.set(title=title, xlim=(-0.7, 3.7), ylim=(-0.2, 1.2))
    ax.set_axis_off()
plots.show(fig, "Arrows into a centre word, arrows out of it, and two parallel arrows.")

# %% [markdown]
# Words with similar contexts, such as "oolong" and "tea", must make similar guesses, so they end
# with similar vectors. Even directions gain meaning: king − man + woman lands near queen. Nothing
# in the game needs the words to be words, and **DeepWalk** plays skip-gram with nodes.
#
# ## Walks as sentences
#
# A **random walk** moves, again and again, to a neighbour chosen at random. The nodes that it
# visits are our sentence. We start with Zachary's karate club, whose 34 members split into two
# clubs after a quarrel between the instructor (node 0) and the chief officer (node 33).

# %%
karate = nx.karate_club_graph()
club = cl.Graph.from_networkx(karate)
side = pd.Series(dict(karate.nodes(data="club"))).replace("Mr. Hi", "Instructor")
n, degree = club.num_nodes, club.degree.to_numpy()

# %% [markdown]
# Moving one walker at a time through a Python loop is slow, so **all the walkers step at once**. A
# sparse matrix keeps all the lists of neighbours end to end in one array, `indices`, and node $i$'s
# list begins at position `indptr[i]`. Adding a random whole number below $d_i$ to that position
# picks one neighbour, and NumPy does that for a whole array of walkers in one line. Only the loop
# over steps remains.

# %%
rng = np.random.default_rng(0)
here = np.repeat(np.arange(n), 20)  # twenty walkers on each node
steps = [here]
for _ in range(9):
    here = club.adjacency.indices[club.adjacency.indptr[here] + rng.integers(degree[here])]
    steps.append(here)
walks = np.column_stack(steps)
print(walks[[0, 320, 660]])

# %% [markdown]
# Each row is a sentence of ten nodes. `cl.random_walks` works in the same way, and also handles
# weights and directions. Its walkers should visit each node about as often as ours do.

# %%
ours, helpers = (np.bincount(np.ravel(each)) for each in (walks, cl.random_walks(club, 20, 10)))
assert np.corrcoef(ours, helpers)[0, 1] > 0.97

# %% [markdown]
# ### Exercise 4.1: find the bug
#
# This function walks on a *directed* graph, given as a NumPy adjacency matrix, where a node may
# have no edge out. It should visit `length` nodes if it can, and every step must follow an edge.
# Delete the `raise` line and mend it.


# %%
def walk_from(matrix, start, length, rng):
    raise NotImplementedError
    walk, here = [start], start
    for _ in range(length - 1):
        options = np.flatnonzero(matrix[here])
        if len(options) > 0:
            here = rng.choice(options)
        walk.append(here)
    return walk


cl.check("4.1", walk_from)

# %% [markdown] tags=["hint"]
# Follow a walk of length 5 by hand on the graph 0 → 1.

# %% [markdown] tags=["solution"]
# A walk must end at a dead end. Padding it, with the last node or with a 0, invents steps that the
# graph does not have, and skip-gram would learn from them as readily as from real ones.

# %% [markdown]
# A node's context is whatever lies within a **window** of a few steps on either side. Each centre
# makes one training pair with each node of its context. Take one walk of five nodes and a window
# of 2. Which pairs have node 2 as their centre?


# %% tags=["nbval-check-output"]
def window_pairs(walks, window):
    gaps = range(1, window + 1)
    ahead = np.array(
        [(w[t], w[t + gap]) for w in walks for gap in gaps for t in range(len(w) - gap)]
    )
    return np.vstack([ahead, ahead[:, ::-1]])


walk = [4, 0, 2, 27, 23]
few = window_pairs([walk], window=2)
for centre in walk:
    print(f"centre {centre:2}: context {few[few[:, 0] == centre, 1].tolist()}")

# %%
positions = plots.layout(club)
fig, (left, right) = plots.figure(2, size=(10.5, 5), width_ratios=[5, 2])
plots.draw_graph(left, club, side, positions)
left.plot(*positions.loc[walk].to_numpy().T, color=plots.PALETTE[3], lw=4, zorder=1.5)
paired = [[[i, j] in few.tolist() for j in walk] for i in walk]
plots.draw_matrix(right, paired, walk, numbers=True)
right.set(xlabel="context", ylabel="centre", title="The walk's pairs")
plots.show(fig, "A five-node walk across the club, and its pairs as a band.", "karate club")

# %% [markdown]
# Nodes 4 and 2 form a pair although they are not friends: the window reaches beyond single edges.
# Over many walks, nodes that are joined by many short routes are paired often.
#
# ### Exercise 4.2: predict
#
# That walk gave 14 pairs. How many does a walk of 10 nodes give with a window of 3?

# %%
number_of_pairs = ...

cl.check("4.2", number_of_pairs)

# %% [markdown] tags=["hint"]
# How many places in the walk are exactly one step apart? Two? Three?

# %% [markdown] tags=["solution"]
# There are 9, 8 and 7 pairs of places at one, two and three steps, and each counts in both orders.
# The work grows with the number of walks, times their length, times the window.

# %% [markdown]
# ## Skip-gram with negative sampling
#
# Each node gets two vectors of $k$ numbers: $z_i$, a row of $Z$, for its turns as a centre, and
# $c_i$, a row of $C$, for its turns as a context. A pair's score is $s = z_i \cdot c_j$.
#
# Guessing the context among all $n$ nodes would take $n$ scores a pair. **Negative sampling** asks
# a cheaper question: did this pair come from a walk? A real pair has the label $y = 1$. For each we
# make $b$ **negatives**, with $y = 0$, by keeping the centre and borrowing the context from a pair
# drawn at random. As in logistic regression, the **sigmoid** $\sigma(s) = 1 / (1 + e^{-s})$ turns
# the score into a probability of being real. A **loss** is a number that says how wrong we are, and
# ours is minus the logarithm of the probability given to the right answer:
#
# $$\mathcal{L} = -y \log \sigma(s) - (1 - y) \log\big(1 - \sigma(s)\big).$$


# %%
def sigmoid(s):
    return 1 / (1 + np.exp(-s))


s = np.linspace(-5, 5, 101)
fig, (left, right) = plots.figure(2, size=(8.5, 2.9))
left.plot(s, sigmoid(s))
left.set(xlabel="score $s$", ylabel=r"probability $\sigma(s)$")
right.plot(s, -np.log([sigmoid(s), 1 - sigmoid(s)]).T, label=["a real pair", "a negative"])
right.set(xlabel="score $s$", ylabel="loss")
right.legend()
plots.show(fig, "The S-shaped sigmoid, and a loss that falls for real pairs and rises for others.")

# %% [markdown]
# A confident mistake costs much, and a confident right answer almost nothing.
#
# ### Exercise 4.3: the loss
#
# Return the summed loss of one real pair and its negatives. `centre` and `context` are vectors,
# and `negatives` holds one context vector in each row.


# %%
def pair_loss(centre, context, negatives):
    raise NotImplementedError


cl.check("4.3", pair_loss)

# %% [markdown] tags=["hint"]
# With $y = 1$ only the first term of $\mathcal{L}$ is left, and with $y = 0$ only the second.
# `negatives @ centre` gives all the negatives' scores.

# %% [markdown] tags=["solution"]
# Since $1 - \sigma(s) = \sigma(-s)$, a negative is a real pair with the sign of its score flipped.
# Writing out `-np.log(sigmoid(s))` is right too, until a very low score overflows.

# %% [markdown]
# The **gradient** of the loss is the list of its slopes, one for each number that we may change.
# It points uphill, so **gradient descent** takes a small step the other way, scaled by a **learning
# rate** $\eta$. Both loss curves above have the slope $\sigma(s) - y$, which is the prediction's
# error. The slope of $s$ with respect to $z_i$ is $c_j$, and with respect to $c_j$ it is $z_i$, so
# the chain rule gives
#
# $$z_i \leftarrow z_i - \eta\,\big(\sigma(s) - y\big)\,c_j, \qquad
# c_j \leftarrow c_j - \eta\,\big(\sigma(s) - y\big)\,z_i.$$
#
# Real pairs pull together, and negatives push apart. Two nodes with the same contexts are pulled
# towards the same rows of $C$, which is why their rows of $Z$ end up alike.
#
# Try a real pair with $z = (1, 0)$, $c = (0, 1)$ and $\eta = 1$. The score is 0 and the error is
# $-0.5$, so $z$ should gain half of $c$.


# %% tags=["nbval-check-output"]
def descend(Z, C, i, j, y, rate):
    z, c = Z[i], C[j]
    error = sigmoid((z * c).sum(axis=1)) - y
    np.subtract.at(Z, i, rate * error[:, None] * c)  # unlike -=, this counts every repeat in i
    np.subtract.at(C, j, rate * error[:, None] * z)
    return -np.log(1 - abs(error)).mean()  # the loss before the step


Z, C = np.array([[1.0, 0.0]]), np.array([[0.0, 1.0]])
for _ in range(2):
    loss = descend(Z, C, [0], [0], y=1, rate=1)
    print(f"loss {loss:.2f}, then z = {Z[0].round(2)} and c = {C[0].round(2)}")

# %% [markdown]
# The loss falls. Training repeats this step from random vectors, on one small **batch** of pairs at
# a time. A pass through all the pairs is an **epoch**. We lower the rate as we go, to let the
# vectors settle.


# %%
def skip_gram(pairs, k, epochs, b=2, seed=0):
    rng = np.random.default_rng(seed)
    Z, C = rng.normal(0, 0.1, (2, pairs.max() + 1, k))
    losses = []
    for rate in np.linspace(0.02, 0.002, epochs):
        for batch in np.array_split(rng.permutation(pairs), len(pairs) // 128):
            i = np.tile(batch[:, 0], 1 + b)
            j = np.concatenate([batch[:, 1], rng.choice(pairs[:, 1], b * len(batch))])
            y = np.arange(len(i)) < len(batch)  # the real pairs come first
            losses.append(descend(Z, C, i, j, y, rate))
    return Z, C, losses


pairs = window_pairs(walks, window=2)
Z, C, losses = skip_gram(pairs, k=2, epochs=3)

# %%
fig, (left, right) = plots.figure(2, size=(10, 3.8), width_ratios=[2, 3])
left.plot(losses, lw=0.8)
left.set(xlabel="batch", ylabel="mean loss")
for name, members in side.groupby(side):
    right.scatter(*Z[members.index].T, label=name)
for leader in (0, 33):
    right.annotate(
        f"node {leader}",
        Z[leader],
        (25, 30),
        textcoords="offset points",
        arrowprops={"arrowstyle": "-"},
    )
right.set(xlabel="first column of $Z$", ylabel="second column of $Z$")
right.legend()
plots.show(fig, "A falling loss, and vectors that separate the club's two sides.", "karate club")

# %%
nearer_instructor = np.linalg.norm(Z - Z[0], axis=1) < np.linalg.norm(Z - Z[33], axis=1)
agree = nearer_instructor == (side == "Instructor")
print(f"{agree.sum()} of {n} members lie nearer the leader whom they followed")
assert agree.sum() >= 30

# %% [markdown]
# The two sides have drawn apart, though training never saw who joined which. The loss stays well
# above zero, as it must: the same two nodes can turn up as a real pair and as a negative.
#
# ## DeepWalk on Cora
#
# Cora holds machine-learning papers, linked by citations, each with one of seven topics. Its
# standard **Planetoid split** gives us 20 labelled papers a topic for training, 500 for
# **validation** (choosing settings) and 1,000 for the final test.

# %%
cora = datasets.real_or_stand_in(datasets.cora, datasets.shipped_cora)
graph = cora.graph
train, validation, test = cora.split
print(graph)

# %% [markdown]
# The library gensim runs our loop in compiled code, with refinements that favour close contexts
# and thin out very frequent nodes. `sg=1` chooses skip-gram, `negative` is $b$ and `alpha` is the
# starting value of $\eta$. gensim sorts its rows by frequency, so we look them up by id.
#
# **Give gensim its words as text.** It accepts integers without complaint, but mistakes them for
# row numbers when it sets each word's chance of being drawn as a negative. The chances end up with
# the wrong nodes, and on a graph with hubs the vectors are worse for it.

# %%
from gensim.models import Word2Vec


def word2vec(walks):
    sentences = [walk.astype(str).tolist() for walk in walks]
    model = Word2Vec(
        vector_size=128, window=4, sg=1, negative=2, alpha=0.05, min_count=1, workers=1
    )
    model.build_vocab(sentences)
    model.train(sentences, total_examples=len(sentences), epochs=1)
    return model.wv[graph.nodes.astype(str)]


vectors = word2vec(cl.random_walks(graph, walks_per_node=10, length=40))

# %%
from sklearn.preprocessing import normalize

shown = cora.labels.drop(test.index).sample(1000, random_state=0)
points = plots.tsne(normalize(vectors[graph.rows(shown.index)]))
fig, ax = plots.figure(size=(7.5, 4.6))
plots.scatter(ax, points, shown.to_numpy(), size=12)
plots.show(fig, "A t-SNE map of 1,000 papers, in patches that mostly hold one topic.", cora.name)

# %% [markdown]
# Topics form patches, because papers mostly cite their own topic. A classifier should be able to
# use that, but first we need a way to score it.
#
# ### Accuracy, precision, recall and F1
#
# Suppose that four of ten papers are about theory. A classifier names three papers as theory, and
# two of those are right.
#
# - **Accuracy** is the share of right answers. One false alarm and two misses leave 7/10.
# - **Precision** is the share of the named papers that are theory: 2/3.
# - **Recall** is the share of the theory papers that were named: 2/4.
# - **F1** is their harmonic mean, high only if both are:
#   $2 \cdot \frac23 \cdot \frac12 \,/\, (\frac23 + \frac12) = 4/7$.
#
# **Macro-F1** averages the classes' F1 scores, so a rare class counts as much as a common one.
# **Micro-F1** pools all the classes' counts first. With one label a node, it equals accuracy.

# %% tags=["nbval-check-output"]
from sklearn.metrics import accuracy_score, f1_score, precision_score, recall_score

truth, named = [1, 1, 1, 1, 0, 0, 0, 0, 0, 0], [1, 1, 0, 0, 1, 0, 0, 0, 0, 0]
for metric in (accuracy_score, precision_score, recall_score, f1_score):
    print(f"{metric.__name__:16}{metric(truth, named):.3f}")
print(f"{'Macro-F1':16}{f1_score(truth, named, average='macro'):.3f}, the mean of 4/7 and 10/13")

# %% [markdown]
# Now the embedding is an ordinary table of features. We scale its rows to length 1, and fit a
# logistic regression to the training papers.

# %%
from sklearn.linear_model import LogisticRegression


def classify(vectors):
    x = normalize(vectors)
    model = LogisticRegression().fit(x[graph.rows(train.index)], train)
    return pd.Series(model.predict(x), graph.nodes)


def accuracy(vectors, labels):
    return accuracy_score(labels, classify(vectors).loc[labels.index])


print(f"Validation accuracy: {accuracy(vectors, validation):.3f}")
assert accuracy(vectors, validation) > 0.6

# %% [markdown]
# That is learnt from 140 labels, without reading a word of any paper.
#
# `cl.deepwalk` wraps these steps, with twice the walks and one change. Most programs keep $Z$ and
# discard $C$, but both describe the node, and the accidents of training differ between them. The
# helper **sums the two tables**, which cancels some of that noise at no cost, so fewer walks will
# do. (On Cora it makes little difference, and on the denser BlogCatalog, which we meet below, it
# adds nearly a percentage point of Micro-F1.) The helper then subtracts the mean row and scales
# each row to length 1.
#
# ## Steering the walk: node2vec
#
# The walk decides what "near" means. **node2vec** gives the walker a memory of one step, and
# multiplies each edge's weight by a **bias**:
#
# | The next node is | Bias |
# |---|---|
# | the one that the walker has just left | $1/p$ |
# | a neighbour of that one | $1$ |
# | any other, and so further away | $1/q$ |
#
# We call $p$ the **return parameter** and $q$ the **in-out parameter**. With $p = q = 1$ this is
# DeepWalk. With $p = 4$ and $q = 1/4$, the four choices on the left below weigh $1/4$, 1, 4 and 4,
# so a return has a chance of 1 in 37. Move the sliders, and watch three walkers on a mesh of
# triangles.

# %%
fork = cl.Graph.from_edges([("back", "a"), *[("here", to) for to in ["back", "a", "b", "c"]]])
spots = {"back": (0, 0), "here": (1, 0), "a": (0.5, 1), "b": (2, 0.7), "c": (2, -0.7)}
lattice = nx.convert_node_labels_to_integers(nx.triangular_lattice_graph(24, 42))
mesh, xy = cl.Graph.from_networkx(lattice), np.array([at for _, at in lattice.nodes(data="pos")])
middle = np.linalg.norm(xy - xy.mean(axis=0), axis=1).argmin()


def roam(p, q):
    walks = np.array(cl.random_walks(mesh, walks_per_node=3, length=30, p=p, q=q))
    distance = np.linalg.norm(xy[walks] - xy[walks[:, :1]], axis=2).mean(axis=0)
    return walks[walks[:, 0] == middle], distance


plain = roam(1, 1)[1]
assert roam(4, 0.25)[1][-1] > plain[-1] > roam(0.25, 4)[1][-1]


# %%
def draw_walks(p, q):
    fig, (left, centre, right) = plots.figure(3, size=(10.5, 3.6))
    plots.draw_graph(left, fork, positions=spots)
    bias = pd.Series({"back": 1 / p, "a": 1, "b": 1 / q, "c": 1 / q})
    for node, chance in (bias / bias.sum()).items():
        left.text(spots[node][0], spots[node][1] + 0.2, f"{chance:.0%}", ha="center", weight="bold")
    left.set(title="From back to here, and then?", ylim=(-1, 1.4))
    three, distance = roam(p, q)
    centre.scatter(*xy.T, s=3, color=plots.GREY)
    centre.plot(xy[three.T, 0], xy[three.T, 1], lw=2, alpha=0.8)
    centre.plot(*xy[middle], "ko")
    centre.set(title="Three walks from the black dot", aspect="equal")
    centre.set_axis_off()
    right.plot(distance, label=f"p = {p:g}, q = {q:g}")
    right.plot(plain, "--", color=plots.GREY, label="p = q = 1")
    right.set(xlabel="step", ylabel="mean distance from the start", ylim=(0, 8))
    right.legend(loc="upper left")
    return fig


values = [0.125, 0.25, 0.5, 1, 2, 4, 8]
alt = "With a large p and a small q, walkers seldom turn back, and travel further than plain ones."
plots.explore(draw_walks, alt, p=(values, 4), q=(values, 0.25))

# %% [markdown]
# A small $q$ drives the walker outwards. A large $q$ keeps it circling among mutual neighbours, and
# a small $p$ makes it pace to and fro.
#
# ### Exercise 4.4: a biased step
#
# A walker has just moved from `back` to `here`, in an undirected graph that may have weights.
# Return an array with the probability that each of the $n$ nodes comes next.


# %%
def step_chances(matrix, back, here, p, q):
    raise NotImplementedError


cl.check("4.4", step_chances)

# %% [markdown] tags=["hint"]
# Row `back` of the matrix tells you each node's bias, with one exception. Row `here` tells you where
# the walker can go.

# %% [markdown] tags=["solution"]
# The exception is `back` itself, which is not its own neighbour and would get $1/q$. To take the
# step, call `rng.choice(len(matrix), p=chances)`.

# %% [markdown]
# Node $i$ has $d_i$ ways in and $d_i$ ways out, so storing these probabilities takes $d_i^2$
# numbers, or 400 million for one hub with 20,000 neighbours. `cl.random_walks` stores none, and
# uses **rejection sampling**. Each walker proposes a plain step, and accepts it with a probability
# equal to its bias divided by the largest bias. Those who refuse propose again. The accepted steps
# have exactly the right proportions, and a proposal costs at most one edge look-up. (A strongly
# favoured return gets a draw of its own, so that it does not make every other proposal fail.)
#
# Does steering help on Cora? That is a choice of settings, so we ask the validation papers.

# %%
steered = {1: accuracy(vectors, validation)}
for q in cl.progress_bar([0.25, 4], "node2vec"):
    steered[q] = accuracy(word2vec(cl.random_walks(graph, 10, 40, q=q)), validation)
print(pd.Series(steered).sort_index().rename_axis("q").to_string())
if cora.real:
    assert max(steered.values()) - steered[1] < 0.04

# %% [markdown]
# Neither direction brings a clear gain. With 500 papers, chance alone moves an accuracy by about
# two points, so we keep the plain walk.
#
# ## DeepWalk factorises a matrix too
#
# What are the scores heading for? Suppose that $k$ is so large that each can take any value. If the
# pair $(i, j)$ turns up $R_{ij}$ times as real and $F_{ij}$ times as a negative, its total slope is
# $R_{ij}(\sigma(s) - 1) + F_{ij}\,\sigma(s)$. Descent stops where that is zero, which is where
# $\sigma(s) = R_{ij} / (R_{ij} + F_{ij})$. Undoing the sigmoid gives
#
# $$z_i \cdot c_j = \log \frac{R_{ij}}{F_{ij}}.$$
#
# We can work out both counts without walking. $P = D^{-1}A$ holds the probabilities of one step,
# and $P^t$ those of $t$ steps. With a window of $T$, a real context of $i$ is $j$ with probability
# $\frac1T (P + \dots + P^T)_{ij}$. A long walk visits nodes in proportion to their degrees, so each
# of the $b$ negatives is $j$ with probability $d_j / 2m$, where $m$ counts the edges. Dividing the
# first probability by $b$ times the second gives $R_{ij} / F_{ij}$, and so
#
# $$Z C^\top \approx \log M, \qquad M = \frac{2m}{bT}\,\big(P + P^2 + \dots + P^T\big)\,D^{-1},$$
#
# with the logarithm taken entry by entry. Where $M$ is 0, the pair is never real, and its score
# just keeps falling. Let us test the formula on the club, with a roomier $k$.

# %%
from scipy.sparse import diags_array
from scipy.sparse.linalg import matrix_power


def walk_matrix(graph, window, b=2):
    inverse_degree = diags_array(1 / graph.degree.to_numpy())
    P = inverse_degree @ graph.adjacency
    powers = sum(matrix_power(P, t) for t in range(1, window + 1))
    return 2 * graph.num_edges / (b * window) * powers @ inverse_degree


M = walk_matrix(club, window=2).toarray()
Z, C, _ = skip_gram(window_pairs(cl.random_walks(club, 20, 20), window=2), k=16, epochs=8)
predicted, learnt = np.log(M[M > 0]), (Z @ C.T)[M > 0]
assert np.corrcoef(predicted, learnt)[0, 1] > 0.9

# %%
fig, axes = plots.figure(3, size=(10.5, 3.4))
order = np.ix_(*[np.argsort(side.to_numpy(), kind="stable")] * 2)
for ax, title, cells in zip(
    axes, [r"$\log M$", r"$ZC^\top$"], [np.log(M + 1e-9), Z @ C.T], strict=False
):
    image = plots.draw_matrix(ax, cells[order], vmin=-4, vmax=2)
    ax.set_title(title)
fig.colorbar(image, label="score", shrink=0.8, extend="min")
axes[2].scatter(predicted, learnt, s=5)
axes[2].axline((0, 0), slope=1, color=plots.GREY)
axes[2].set(xlabel=r"entry of $\log M$, where $M > 0$", ylabel="learnt score")
plots.show(fig, "Two nearly equal matrices, and their entries along a diagonal.", "karate club")

# %% [markdown]
# Gradient descent has rebuilt a matrix that it was never shown. (Rows and columns are sorted by the
# side that each member took.) So DeepWalk, like lesson 02, fits a matrix with two thin factors. The
# kinship is closer still. With that lesson's $S = D^{-1/2} A D^{-1/2}$, we have
# $P^t D^{-1} = D^{-1/2} S^t D^{-1/2}$, and all powers of $S$ share its eigenvectors. The leading
# ones are what the spectral embedding is made of.
#
# Why not hand $\log M$ to the SVD? That method is called **NetMF**. It raises entries of $M$ below 1
# to 1, so that their logarithms are 0 and the matrix stays sparse.

# %%
from sklearn.utils.extmath import randomized_svd


def netmf(graph, dim, seed=0):
    target = walk_matrix(graph, window=4)
    target.data = np.log(target.data.clip(min=1))
    target.eliminate_zeros()
    U, strengths, _ = randomized_svd(target, dim, random_state=seed)
    return U * np.sqrt(strengths)


# %% [markdown]
# ## A fair test
#
# DeepWalk's defaults were chosen on validation data, so each matrix method may choose its $k$ there
# too.

# %%
methods = {"SVD": cl.svd_embedding, "spectral": cl.spectral_embedding, "NetMF": netmf}
tried = pd.DataFrame(index=pd.Index([16, 32, 64, 128], name="k"))
for name, method in methods.items():
    tried[name] = [accuracy(method(graph, k), validation) for k in tried.index]
best_k = tried.idxmax().to_dict() | {"DeepWalk": 128}
tried

# %% [markdown]
# Now every method meets the same classifier and the same test papers, with three seeds. The
# baselines are lesson 01's rows of $A$, and the papers' own words without the graph:
# `cora.features` has a column for each word, which marks the papers that use it.

# %%
methods["DeepWalk"] = cl.deepwalk
embeddings = {("rows of A", 0): graph.adjacency, ("words", 0): cora.features}
seconds = {}
for name, seed in cl.progress_bar([(name, seed) for name in methods for seed in range(3)], "Runs"):
    start = perf_counter()
    embeddings[name, seed] = methods[name](graph, dim=best_k[name], seed=seed)
    seconds[name, seed] = perf_counter() - start

# %%
guesses = {run: classify(each).loc[test.index] for run, each in embeddings.items()}
results = {
    "test accuracy": {run: accuracy_score(test, guess) for run, guess in guesses.items()},
    "test Macro-F1": {
        run: f1_score(test, guess, average="macro") for run, guess in guesses.items()
    },
    "seconds to embed": seconds,
}
fig, axes = plots.figure(3, size=(10.5, 3.2))
names = ["rows of A", "words", *methods]
for ax, (metric, runs) in zip(axes, results.items(), strict=True):
    table = pd.Series(runs).unstack(level=0).filter(names)
    plots.compare(ax, table, metric, baselines=names[:2])
    ax.set_xlim(0, 1.3 * table.max().max())
plots.show(fig, "DeepWalk and spectral score highest, and DeepWalk takes the longest.", cora.name)

# %%
mean = pd.Series(results["test accuracy"]).groupby(level=0).mean()
if cora.real:
    assert mean["DeepWalk"] > 0.672
    assert mean["DeepWalk"] > mean[["rows of A", "words", "SVD"]].max() + 0.05
    assert abs(mean["DeepWalk"] - mean["spectral"]) < 0.025
    assert 0.01 < mean["DeepWalk"] - mean["NetMF"] < 0.07
    assert mean["SVD"] < mean["words"] + 0.01
assert abs(accuracy(embeddings["DeepWalk", 0], validation) - accuracy(vectors, validation)) < 0.06

# %% [markdown]
# DeepWalk beats both baselines, and the raw SVD does no better than the words alone. But **the
# spectral embedding draws level with DeepWalk** in a small fraction of the time, so try it first.
# NetMF is quick too, and a few points behind. Walks have a further advantage over NetMF on large
# graphs with hubs, where the powers of $P$ fill up and $M$ no longer fits in memory.
#
# The published accuracies of DeepWalk on the Planetoid splits are 67.2% for Cora and 43.2% for
# CiteSeer, a sparser citation graph. On BlogCatalog, where each of 10,312 bloggers may have several
# of 39 interests, its authors report a Micro-F1 of 41.5% and a Macro-F1 of 27.7%, with half the
# nodes labelled and 80 walks a node. That graph is too slow for a lesson. `make test-published`
# runs all three with our defaults, which beat the figures for Cora and CiteSeer. On BlogCatalog we
# train far less than the authors did, and fall short by about one point of Micro-F1 and four of
# Macro-F1.
#
# ## What DeepWalk cannot do
#
# **It cannot use features.** The words scored well with no graph at all, and DeepWalk never reads
# them. Even the crudest remedy, setting the two tables side by side, shows how much that wastes.

# %%
words = normalize(cora.features).toarray()
both = np.mean([accuracy(np.hstack([embeddings["DeepWalk", i], words]), test) for i in range(3)])
print(f"DeepWalk {mean['DeepWalk']:.3f}, words {mean['words']:.3f}, side by side {both:.3f}")
if cora.real:
    assert both > mean["DeepWalk"] + 0.01

# %% [markdown]
# **It has no vector for a node that arrives later.** $Z$ is a look-up table, with one row for each
# node that was there in training. Such a method is called **transductive**. We could train again
# from the start, but see what happens to a classifier that was fitted to the old table.

# %%
old, new = embeddings["DeepWalk", 0], embeddings["DeepWalk", 1]
model = LogisticRegression().fit(old.loc[train.index], train)
before, after = (model.score(table.loc[test.index], test) for table in (old, new))
print(f"Accuracy on the table it was fitted to: {before:.2f}. On a retrained table: {after:.2f}.")
assert after < before - 0.25

# %% [markdown]
# The loss sees only dot products, so every rotation of the vectors is equally good, and each run
# lands on a different one. Everything built on the old table must be rebuilt.
#
# ### Exercise 4.5: challenge
#
# Give newcomers vectors without retraining. `matrix` is the adjacency matrix of 400 simulated
# papers, as a NumPy array, and `vectors` holds rows for the first 120 only. Return rows for the
# other 280, so that a classifier made for the old vectors finds the topics of more than 90% of
# them.


# %%
def place_newcomers(matrix, vectors):
    raise NotImplementedError


cl.check("4.5", place_newcomers)

# %% [markdown] tags=["hint"]
# Start with the mean of a newcomer's old neighbours. Some newcomers know only other newcomers.

# %% [markdown] tags=["solution"]
# Hold the old vectors still and average over neighbours repeatedly, so that what is known spreads
# from one newcomer to the next. This is a *rule* for computing a vector from a neighbourhood, and
# a rule, unlike a table, works for nodes that it has never met.

# %% [markdown]
# Both limits have one cure: learn a *function* from a node's features and neighbours to its vector.
# [Lesson 05](05_gcn.ipynb) builds one.
#
# ## Take-aways
#
# - Walks turn a graph into sentences, and a window turns sentences into pairs.
# - Gradient descent on a loss pulls real pairs together and pushes negatives apart.
# - DeepWalk implicitly factorises a matrix of walk probabilities. On Cora, a direct factorisation
#   is a few points worse and much quicker, and the spectral embedding is as good and as quick.
# - A table of vectors ignores features, and has no row for a new node.
#
# ## Questions
#
# **1.** What would skip-gram learn without negatives?

# %% [markdown] tags=["answer"]
# Nothing of use. Every label would be 1, and the loss would approach zero if all the vectors pointed
# the same way and grew without end. The negatives make it costly to be near everyone.

# %% [markdown]
# **2.** Two airports are each the hub of a star, in separate components. Will DeepWalk give them
# similar vectors? Can $p$ and $q$ change that?

# %% [markdown] tags=["answer"]
# No, and no. Vectors become similar when nodes share contexts, and no walk, however steered, leads
# from one component to the other. DeepWalk describes *where* a node is, and not what part it plays.

# %% [markdown]
# **3.** The walks pass through the test papers. Is that a leak?

# %% [markdown] tags=["answer"]
# Not for this task: their citations are known, and only their topics are hidden. It would be a leak
# if we claimed to classify papers not yet written, or if, as in lesson 03, we predicted edges and
# let the walks use the hidden ones.

# %% [markdown]
# **4.** One node in a hundred is a fraud, and a classifier calls everyone honest. What are its
# accuracy and its Macro-F1?

# %% [markdown] tags=["answer"]
# Accuracy is 0.99. The honest class has an F1 of almost 1, and the frauds, with no recall, have 0.
# Macro-F1 is just under 0.5, which exposes the trick.

# %%
cl.progress(4)

# %% [markdown]
# ## Further reading
#
# - Perozzi, Al-Rfou and Skiena, *DeepWalk: Online Learning of Social Representations* (2014). The
#   BlogCatalog figures are from [their repository](https://github.com/phanein/deepwalk).
# - Mikolov and others, [Distributed Representations of Words and Phrases and their
#   Compositionality](https://arxiv.org/abs/1310.4546) (2013): negative sampling.
# - Grover and Leskovec, [node2vec: Scalable Feature Learning for
#   Networks](https://arxiv.org/abs/1607.00653) (2016).
# - Levy and Goldberg, *Neural Word Embedding as Implicit Matrix Factorization* (2014), and Qiu and
#   others, [Network Embedding as Matrix Factorization](https://arxiv.org/abs/1710.02971) (2018):
#   the matrix $M$, and NetMF.
# - Yang, Cohen and Salakhutdinov, [Revisiting Semi-Supervised Learning with Graph
#   Embeddings](https://arxiv.org/abs/1603.08861) (2016): the Planetoid split and its DeepWalk figures.
