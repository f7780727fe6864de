# %% [markdown]
# # 02 · SVD and spectral embeddings
#
# [Lesson 01](01_adjacency_matrices.ipynb) described each node by its row of the adjacency matrix,
# and found the rows too long and too empty. It also left two clues. The school's 18 rows are noisy
# copies of three patterns, and repeated averaging separated its groups with one number a pupil.
# Each clue leads to a way of making short vectors.
#
# **You will be able to**
#
# - compress an adjacency matrix with the SVD, and say exactly what is lost;
# - explain why well-connected nodes take over the result, and derive the cure;
# - find the leading vectors of a large graph by multiplication alone.
#
# **Time:** about 75 minutes. **You need:** lesson 01, and to have met eigenvectors once.

# %%
from time import perf_counter

import ipywidgets as widgets
import numpy as np
import pandas as pd

import course_lib as cl
from course_lib import datasets, plots

# %% [markdown]
# ## Rotate, scale, rotate
#
# A matrix moves every vector that it multiplies. The **singular value decomposition**, or **SVD**,
# says that any such movement is three simple ones in a row:
#
# $$A = U \Sigma V^\top.$$
#
# Read from the right. $V^\top$ rotates, perhaps with a mirror flip. The diagonal matrix $\Sigma$
# scales each axis by one of the **singular values** $\sigma_1 \ge \sigma_2 \ge \dots \ge 0$. Then
# $U$ rotates again. The columns $u_r$ of $U$ are the **left singular vectors**, and the columns
# $v_r$ of $V$ the **right** ones. Each set is **orthonormal**: of length 1, and at right angles.
# Watch the three steps act on a circle.

# %%
M = np.array([[1.4, 0.4], [1.0, 1.1]])
U, sigma, Vt = np.linalg.svd(M)
assert np.allclose(U @ np.diag(sigma) @ Vt, M)

stages = {
    "Start": np.eye(2),
    r"Rotate by $V^\top$": Vt,
    r"Scale by $\Sigma$": np.diag(sigma) @ Vt,
    "Rotate by $U$": M,
}

# %%
turn = np.linspace(0, 2 * np.pi, 100)
fig, axes = plots.figure(4, size=(10, 3.2), sharey=True)
for ax, (title, move) in zip(axes, stages.items(), strict=True):
    ax.plot(*move @ [np.cos(turn), np.sin(turn)], color=plots.GREY)
    ax.quiver(
        [0, 0], [0, 0], *move @ Vt.T, color=plots.PALETTE[:2], units="xy", scale=1, width=0.07
    )
    ax.set(title=title, xlabel="x", xlim=(-2.2, 2.2), ylim=(-2.2, 2.2), aspect="equal")
axes[0].set(ylabel="y")
plots.show(fig, "A circle with two arrows is rotated, stretched into an ellipse and rotated again.")

# %% [markdown]
# The arrows start as $v_1$ (blue) and $v_2$ (orange). The first rotation lays them on the axes,
# the scaling makes an ellipse, and the last rotation turns them to $\sigma_1 u_1$ and
# $\sigma_2 u_2$. The ellipse is thin, so flattening it onto its long axis would lose little. That
# is all there is to compression: **keep the directions with large singular values.**
#
# ## The school in two numbers
#
# The school's matrix has 18 singular values. Row $i$ of $U$ belongs to pupil $i$, so the first
# $k$ columns of $U$ are an embedding $Z$, with $k$ numbers for each pupil. Take $k = 2$.

# %%
school = datasets.school()
pupils, A = school.graph.nodes, school.graph.to_dense()
U, sigma, Vt = np.linalg.svd(A)
Z = pd.DataFrame(U[:, :2], pupils)

# %%
fig, (left, right) = plots.figure(2, size=(10, 3.6))
left.bar(range(1, 19), sigma)
left.set(xlabel="$r$", ylabel=r"singular value $\sigma_r$", xticks=range(1, 19))
plots.scatter(right, Z, school.labels, size=60)
right.set(xlabel="$u_1$", ylabel="$u_2$")
plots.show(fig, "Two tall singular values, and the three groups apart in the plane.", school.name)

assert Z[1].groupby(school.labels).mean().sort_values().index[1] == "band"

# %% [markdown]
# Two values stand out, as there are two large groups. The small band adds a modest third.
# In the plane, $u_2$ puts the classes at opposite ends and the band between them, just where it
# sits in the graph. The SVD was told nothing of groups.
#
# ## Rebuilding the matrix
#
# What did we throw away? Multiplied out, the SVD is a sum of $n$ matrices, each a column times a
# row. In this lesson we call them layers:
#
# $$A = \sigma_1 u_1 v_1^\top + \sigma_2 u_2 v_2^\top + \dots + \sigma_n u_n v_n^\top.$$
#
# To **truncate** is to stop after $k$ layers. Every row of the result $A_k$ is a mixture of the
# same $k$ patterns $v_1, \dots, v_k$, so we say that it has **rank** $k$. Its **squared error** is
# the sum of the squared entries of $A - A_k$. Move the slider to add layers.

# %%
layers = [sigma[r] * np.outer(U[:, r], Vt[r]) for r in range(18)]
rebuilt = dict(enumerate(np.cumsum(layers, axis=0), start=1))
errors = pd.Series({k: np.sum((A - fit) ** 2) for k, fit in rebuilt.items()})
assert np.allclose(rebuilt[18], A)
assert np.array_equal(rebuilt[9] > 0.5, A)


# %%
def draw_rank(rank):
    fig, (left, middle, right) = plots.figure(3, size=(10, 3.5))
    for ax, matrix, title in [(left, A, "$A$"), (middle, rebuilt[rank], f"Rank {rank}")]:
        plots.draw_matrix(ax, matrix, vmin=0, vmax=1)
        ax.set(title=title, xticks=[0, 7, 11], yticks=[0, 7, 11])
    right.plot(errors, ".-", color=plots.GREY)
    right.plot(rank, errors[rank], "o", markersize=9)
    right.set(xlabel="rank", ylabel="squared error", xticks=[1, 3, 6, 9, 12, 15, 18])
    return fig


alt = "The school's matrix, its rank-3 fit with three smooth blocks, and the error at each rank."
plots.explore(draw_rank, alt, school.name, rank=widgets.IntSlider(3, min=1, max=18))

# %% [markdown]
# Rank 1 is a blur. Rank 2 separates the classes, and rank 3 gives the band its block. Later layers
# dig out the individual holes, until by rank 9 rounding gives back every friendship. For a "people
# you may know" box, though, the *worse* fit is the useful one. Ada is a friend of neither her
# classmate Ari nor Bea from the other class.

# %% tags=["nbval-check-output"]
ada, ari, bea = school.graph.rows(["Ada", "Ari", "Bea"])
for k in [3, 18]:
    to_ari, to_bea = rebuilt[k][ada, [ari, bea]]
    print(f"rank {k:2}: Ada–Ari {to_ari:z.2f}, Ada–Bea {to_bea:z.2f}")

# %% [markdown]
# Three patterns are too few to remember that Ada and Ari are strangers, so the fit guesses that
# they should be friends. With all its layers it remembers everything and suggests nothing.
#
# ### Exercise 2.1: truncate
#
# Return $A_k$ for a square matrix, without a loop. The matrix need not be symmetric.


# %%
def best_fit(matrix, k):
    raise NotImplementedError


cl.check("2.1", best_fit)

# %% [markdown] tags=["hint"]
# Multiply an $n \times k$, a $k \times k$ and a $k \times n$ matrix. `np.linalg.svd` returns
# $V^\top$, not $V$.

# %% [markdown] tags=["solution"]
# Keep $k$ *columns* of $U$ and $k$ *rows* of $V^\top$. Multiplying by `sigma[:k]` scales each
# column, as the diagonal matrix would. The factors hold about $2nk$ numbers in place of $n^2$.

# %% [markdown]
# ### Why no other fit is better
#
# Any fit of rank $k$ confines the rows to a flat space of $k$ dimensions, and the best it can do
# with a row is to take the row's shadow, the nearest point in that space. By Pythagoras, the
# squared error is the squared length of the rows minus that of their shadows, so we want the space
# that keeps the shadows longest.
#
# The squared entries of $A$ add up to $\sum_r \sigma_r^2$, and the shadows keep
# $\sum_r w_r \sigma_r^2$ of this, where $w_r$ is the squared length of the shadow of $v_r$. Each
# $w_r$ lies between 0 and 1, and because the $v_r$ are orthonormal, the $w_r$ add up to the number
# of dimensions, $k$. The best way to spend that budget is on the $k$ largest singular values,
# which is what truncation does. So
#
# $$\text{squared error of } A_k = \sigma_{k+1}^2 + \dots + \sigma_n^2,$$
#
# and no matrix of rank $k$ has less. This is the **Eckart–Young theorem**. Let a strong rival try:
# replace each pupil's row by the mean row of their true group, which also has rank 3.

# %% tags=["nbval-check-output"]
group_means = pd.DataFrame(A, pupils).groupby(school.labels).transform("mean").to_numpy()
print(f"group means {np.sum((A - group_means) ** 2):.1f}, truncated SVD {errors[3]:.1f}")
assert errors[3] < np.sum((A - group_means) ** 2)
assert np.allclose(errors, [np.sum(sigma[k:] ** 2) for k in errors.index])

# %% [markdown]
# ### Exercise 2.2: predict
#
# A matrix has the singular values 6, 4, 3 and 2. What is the squared error of its best fit of
# rank 2?

# %%
squared_error = ...

cl.check("2.2", squared_error)

# %% [markdown] tags=["hint"]
# The error is made of the layers that you drop.

# %% [markdown] tags=["solution"]
# The fit drops two layers, which cost $3^2 + 2^2$. The singular values alone tell you how good
# every rank will be, before you build any fit.

# %% [markdown]
# ### Signs are arbitrary
#
# Negate both $u_r$ and $v_r$, and their layer stays the same. Two programs can therefore return
# mirror images and both be right. `cl.svd_embedding` picks the sign that makes each column's entry
# of largest size positive, so we compare it with our $Z$ by what a mirror cannot change: the dot
# products between pupils.

# %%
helper = cl.svd_embedding(school.graph, dim=2)
assert np.allclose(helper @ helper.T, Z @ Z.T, atol=1e-5)
helper.loc[["Ada", "Max", "Bea"]].round(2)

# %% [markdown]
# ## Only the vectors that we need
#
# `np.linalg.svd` needs the dense matrix, and finds all $n$ layers in about $n^3$ operations. A
# **truncated sparse SVD**, such as SciPy's `svds` or our helper, finds just the first $k$, and only
# ever multiplies vectors by the sparse matrix. We race the two on a **subgraph** of Facebook: some
# of the users, with the friendships among them.

# %%
facebook = datasets.real_or_stand_in(datasets.facebook, datasets.simulated_friendships)
graph = facebook.graph
part = graph.subgraph(graph.nodes[:1200])

start = perf_counter()
all_values = np.linalg.svd(part.to_dense()).S
middle = perf_counter()
leading = cl.svd_embedding(part, dim=16, scaled=True)  # each column times its singular value
dense, sparse = middle - start, perf_counter() - middle

# %%
print(f"{part.num_nodes:,} users: dense {dense:.2f} s, sparse {sparse:.3f} s")
for n in [graph.num_nodes, 100_000]:
    print(f"{n:,} users: dense would take about {dense * (n / part.num_nodes) ** 3:,.0f} s")
assert np.allclose(np.linalg.norm(leading, axis=0), all_values[:16], rtol=1e-3)

# %% [markdown]
# Both give the same leading singular values. Your times will differ from the stored ones, but not
# the trend: twice the nodes cost the dense call eight times as much, while a sparse product grows
# only with the number of edges.
#
# ## Hubs take over
#
# Now embed all the users, and ask who gets the attention. The squares in a column add up to 1, so
# each column is a budget that the users share.

# %%
svd = cl.svd_embedding(graph, dim=16)
first = svd[0].abs().nlargest(200).index
print(f"200 users hold {np.sum(svd[0][first] ** 2):.0%} of the first column")
print(f"their median degree is {graph.degree[first].median():.0f}", end=", ")
print(f"and everyone's is {graph.degree.median():.0f}")
print(f"{graph.subgraph(first).num_edges / (200 * 199 / 2):.0%} of their pairs are friends")

# %%
fig, ax = plots.figure(size=(6.5, 3.6))
length = np.linalg.norm(svd, axis=1)
ax.loglog(graph.degree, length, ".", markersize=3, alpha=0.4)
ax.set(xlabel="degree", ylabel="length of the user's vector")
plots.show(fig, "The length of a user's SVD vector rises steeply with degree.", facebook.name)

if facebook.real:
    assert np.sum(svd[0][first] ** 2) > 0.9
    assert np.median(length[graph.degree > 100]) > 10 * np.median(length[graph.degree < 10])

# %% [markdown]
# One tight circle of popular users owns the first column, and users with few friends huddle near
# the origin. The SVD is doing what we asked. Squared error counts every edge alike, so it pays to
# describe the places where edges are thickest, above all hubs that are friends of other hubs. Yet
# the quiet users need suggestions most.
#
# ## From averaging to the spectral embedding
#
# Lesson 01 had the cure: take the *mean* over neighbours, $P = D^{-1}A$, in place of the sum. Every
# row of $P$ adds up to 1, hub or not. Why did repeating it reveal the groups?
#
# An **eigenvector** of $P$ is a pattern $x$ that averaging only rescales, $Px = \lambda x$, and the
# factor $\lambda$ is its **eigenvalue**. An average cannot exceed the largest value, so $\lambda$
# lies between $-1$ and $1$. Write the starting values as a mixture of eigenvectors. After $t$
# rounds they have become
#
# $$c_1 \lambda_1^t x^{(1)} + c_2 \lambda_2^t x^{(2)} + c_3 \lambda_3^t x^{(3)} + \dots$$
#
# Here $x^{(r)}$ is the eigenvector with the $r$th highest eigenvalue, $\lambda_r$, and $c_r$ is
# how much of it the starting values held. The first pattern is the same for everyone, with
# $\lambda_1 = 1$, and says nothing. The others fade, and those with eigenvalues nearest to 1 fade
# slowest. These are the ones we want.
#
# $P$ is not symmetric, which makes its eigenvectors awkward to compute. A change of scale cures
# that. Let $D^{1/2}$ and $D^{-1/2}$ be the diagonal matrices of $\sqrt{d_i}$ and $1 / \sqrt{d_i}$.
# Substitute $x = D^{-1/2} u$ in $D^{-1} A x = \lambda x$ and multiply on the left by $D^{1/2}$:
#
# $$S u = \lambda u, \qquad S = D^{-1/2} A D^{-1/2}, \qquad S_{ij} = \frac{A_{ij}}{\sqrt{d_i d_j}}.$$
#
# The **normalised adjacency matrix** $S$ has the same eigenvalues as $P$, and it is symmetric, so
# its eigenvectors are orthonormal. An edge between two hubs now counts for little.
#
# ### Exercise 2.3: find the bug
#
# This should return $S$, with zeros for a node without neighbours. It has two faults. Delete the
# `raise` line, then mend both.


# %%
def normalise(matrix):
    raise NotImplementedError
    scale = 1 / np.sqrt(matrix.sum(axis=1))
    return scale * matrix * scale


cl.check("2.3", normalise)

# %% [markdown] tags=["hint"]
# Does a flat array scale the rows of a matrix, or its columns? And what is `1 / np.sqrt(0)`?

# %% [markdown] tags=["solution"]
# A flat array scales columns on whichever side it stands, so the faulty code computed $AD^{-1}$.
# `scale[:, None]` scales rows. A lone node's row is already zero, so any finite scale will do.

# %% [markdown]
# If this account is right, lesson 01's twelve rounds of averaging were computing $x^{(2)}$, up to
# a scale and an added constant.

# %%
degree = A.sum(axis=1)
S = cl.normalised_adjacency(school.graph.adjacency).toarray()
values, vectors = np.linalg.eigh(S)  # for symmetric matrices; the smallest comes first
values, vectors = values[::-1], vectors[:, ::-1]
patterns = vectors / np.sqrt(degree)[:, None]

averaged = np.linalg.matrix_power(A / degree[:, None], 12) @ (pupils == "Ada")
assert abs(np.corrcoef(averaged, patterns[:, 1])[0, 1]) > 0.99

# %%
fig, (left, middle, right) = plots.figure(3, size=(10, 3.2))
left.bar(range(1, 19), values)
left.set(xlabel="$r$", ylabel=r"eigenvalue $\lambda_r$", xticks=[1, 3, 6, 9, 12, 15, 18])
points = pd.DataFrame({"x2": patterns[:, 1], "x3": patterns[:, 2], "mean": averaged}, pupils)
plots.scatter(middle, points[["x2", "mean"]], school.labels, size=40, legend=False)
middle.set(xlabel="$x^{(2)}$", ylabel="value after 12 rounds")
plots.scatter(right, points[["x2", "x3"]], school.labels, size=40)
right.set(xlabel="$x^{(2)}$", ylabel="$x^{(3)}$")
alt = "Three large eigenvalues; averaged values in line with the second eigenvector; three groups."
plots.show(fig, alt, school.name)

# %% [markdown]
# They were: the points in the middle panel form nearly a straight line. On the left, three
# eigenvalues stand far above the rest, one for each group, and on the right $x^{(3)}$ picks out
# the band. A matrix's eigenvalues are called its spectrum, so the leading eigenvectors of $S$,
# after the first, are the **spectral embedding**. Since $u = D^{1/2} x$, row $i$ of them still
# carries the factor $\sqrt{d_i}$, which `cl.spectral_embedding` removes by scaling every row to
# length 1.
#
# ### The Laplacian
#
# These patterns also solve a problem that we might have posed from the start: give friends
# similar numbers. Give node $i$ the number $x_i$, and add up the **disagreement** over all edges.
# When we multiply out, each $x_i^2$ appears $d_i$ times, so
#
# $$\sum_{\text{edges } ij} (x_i - x_j)^2 = \sum_i d_i x_i^2 - \sum_{i,j} A_{ij} x_i x_j
# = x^\top (D - A) x.$$
#
# The matrix $L = D - A$ is the **Laplacian**. With $x = D^{-1/2} u$ the sum becomes
# $u^\top (I - S) u$, where $I$ is the identity matrix and $I - S$ is the **normalised Laplacian**.
# If $u$ is an eigenvector of $S$ with length 1, the disagreement is therefore $1 - \lambda$. So
# the largest eigenvalues of $S$ belong to the patterns on which friends disagree least. Check it
# edge by edge.

# %% tags=["nbval-check-output"]
i, j = school.graph.edge_rows.T
disagreement = np.sum((patterns[i] - patterns[j]) ** 2, axis=0)
print("disagreement:", disagreement[:4].round(3))
assert np.allclose(disagreement, 1 - values)
assert np.allclose(disagreement, np.diag(patterns.T @ (np.diag(degree) - A) @ patterns))

# %% [markdown]
# ## Leading vectors by multiplication
#
# We have also found an algorithm. Multiply a random vector by a matrix again and again, rescaling
# as you go, and the eigenvector whose eigenvalue is largest *in size* outgrows the others. This is
# **power iteration**.
#
# ### Exercise 2.4: power iteration
#
# Return the eigenvector, of length 1, with the *highest* eigenvalue. The matrix is symmetric with
# eigenvalues between $-1$ and $1$, and all you may use is `matrix @ x` and `matrix.shape`.


# %%
def leading_vector(matrix):
    raise NotImplementedError


cl.check("2.4", leading_vector)

# %% [markdown] tags=["hint"]
# An eigenvalue of $-0.9$ outgrows one of $0.6$. What happens to the eigenvalues when you add the
# identity matrix?

# %% [markdown] tags=["solution"]
# Call the matrix $S$. Adding $x$ multiplies by $I + S$, which has the same eigenvectors and the
# eigenvalues $1 + \lambda$. None is negative, so the highest is also the largest in size.

# %% [markdown]
# For several vectors, multiply a block of them, and after each round make the columns orthonormal
# again with `np.linalg.qr`, so that they cannot all drift to the same winner. We multiply by
# $I + S$, which has the same eigenvectors and no negative eigenvalues.

# %%
block = np.random.default_rng(0).normal(size=(18, 3))
for _ in range(1000):
    block = np.linalg.qr(block + S @ block).Q

helper = cl.spectral_embedding(school.graph, dim=2, unit_rows=False)
assert np.allclose(abs(block), abs(vectors[:, :3]), atol=1e-5)
assert np.allclose(abs(block[:, 1:]), abs(helper), atol=1e-5)

# %% [markdown]
# Three lines match the full decomposition. The same idea gives the SVD, since the left singular
# vectors are the eigenvectors of $AA^\top = U \Sigma^2 U^\top$. But power iteration is slow to
# separate eigenvectors whose eigenvalues lie close together, so on large graphs the helpers take
# three short cuts. You can use the helpers without remembering the details.
#
# **Fewer digits, and an early stop.** Both helpers work in `float32`, which halves the memory that
# each product must read. `cl.svd_embedding` calls SciPy's `eigsh`, which combines all the vectors
# that power iteration passes through, and stops it at about three digits. It starts again in
# `float64` only if the singular values span too wide a range for that. As an early stop can miss a
# value, it then subtracts the layers that it found, and takes a quick look for a larger value in
# what is left. `cl.spectral_embedding` stops once a round lowers the total disagreement by less than
# 2%, its `tolerance`. It also gives each of the processor's cores a band of the rows to multiply.
#
# **A sharper filter.** Eight plain rounds multiply each eigenvector by $(1 + \lambda)^8$. The same
# eight products can build any polynomial of degree eight, and a **Chebyshev polynomial** is the
# one that stays small up to a chosen eigenvalue, the cut, and climbs fastest beyond it. It filters
# out the eigenvectors below the cut. `cl.spectral_embedding` carries a few more columns than you
# ask for, and after each round moves the cut to the lowest eigenvalue among them.

# %%
grid, cut = np.linspace(-1, 1, 400), 0.7
chebyshev = np.polynomial.Chebyshev.basis(8, domain=[-1, cut])
fig, ax = plots.figure(size=(6.5, 3))
ax.plot(grid, (1 + grid) ** 8 / 2**8, label="eight plain rounds")
ax.plot(grid, chebyshev(grid) / chebyshev(1), label="Chebyshev polynomial of degree eight")
ax.axvline(cut, color=plots.GREY, linestyle=":", label="the cut")
ax.set(xlabel=r"eigenvalue $\lambda$", ylabel="share that survives")
ax.legend()
plots.show(fig, "The Chebyshev curve stays at zero up to the cut; the plain power rises earlier.")

# %% [markdown]
# At the cut, plain rounds leave about a quarter of an unwanted vector, and the filter almost none.
#
# **A discount for crumbs.** A **component** is a set of nodes that walks can join, with no edges
# to the rest of the graph. Real graphs often have one large component and many tiny ones, which we
# call crumbs. Averaging never leaves a component, so every component, even a lone pair, brings an
# eigenvalue of 1, and enough crumbs would claim every column. `cl.spectral_embedding` multiplies
# each component's eigenvalues by $\sqrt{\text{its size} / \text{the largest size}}$, which sends
# the crumbs to the back of the queue. The eigenvectors stay the same and only their order changes.
# That would leave the crumbs' nodes with zeros. So the largest crumbs then get one of the last
# columns each, for their own leading eigenvector, which marks their members. Together they get no
# more of the columns than their share of the nodes, and the smallest keep their zeros.
#
# What does stopping early cost? We compute **converged** vectors, which more rounds would not
# improve, and measure how far each column of the helpers' default output points out of the space
# that the converged vectors span. An angle of 0° is perfect, and 90° is the worst possible.

# %%
from scipy.sparse.linalg import svds

pairs = {
    "SVD": (cl.svd_embedding(graph, dim=100), svds(graph.adjacency, 100, rng=0)[0]),
    "spectral": (
        cl.spectral_embedding(graph, dim=128, unit_rows=False),
        cl.spectral_embedding(graph, dim=128, unit_rows=False, tolerance=1e-5),
    ),
}

# %%
fig, ax = plots.figure(size=(6.5, 3.4))
angles = {}
for name, pair in pairs.items():
    quick, converged = (np.asarray(each, dtype=float) for each in pair)
    outside = np.linalg.norm(quick - converged @ (converged.T @ quick), axis=0)
    angles[name] = np.degrees(np.arcsin(outside.clip(max=1)))
    ax.semilogy(angles[name], ".", label=name)
    print(f"{name}: median {np.median(angles[name]):.2f}°, worst {angles[name].max():.2f}°")
ax.set(xlabel="column", ylabel="angle from converged (degrees)")
ax.legend()
plots.show(fig, "The angles are tiny for early columns and grow towards the last.", facebook.name)

if facebook.real:
    assert angles["SVD"][:80].max() < 1 and angles["spectral"][:64].max() < 3
    assert angles["spectral"].max() > 10

# %% [markdown]
# All but the SVD's last few columns are as good as converged, and so is the first half of the
# spectral ones. The last spectral columns are far off: they are mixed with the next eigenvectors
# in line, whose eigenvalues are almost the same. If you need the eigenvectors themselves, pass
# `tolerance=1e-5`. Whether the difference matters for learning is a question for a test.
#
# ## A fair test
#
# Our Facebook graph has no **labels**, known classes for a model to predict, so we borrow
# **Cora**: papers on seven topics, linked by citations. We reveal the topics of a random tenth,
# fit a logistic regression on their vectors, and count how many of the other topics it gets right.
# The embeddings never see a topic. Scaling rows to length 1 may be an advantage in itself, so the
# SVD runs both with these *unit rows* and without. We try 128 columns and 32.

# %%
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

cora = datasets.real_or_stand_in(datasets.cora, datasets.shipped_cora)
topic, n = pd.factorize(cora.labels.loc[cora.graph.nodes])[0], cora.graph.num_nodes
svd = cl.svd_embedding(cora.graph, dim=128).to_numpy()
embeddings = {
    "rows of A": normalize(cora.graph.adjacency),
    "SVD 128": svd / np.sqrt(128 / n),  # rows of length 1 on average, but as uneven as before
    "SVD 128, unit rows": normalize(svd),
    "SVD 32, unit rows": normalize(svd[:, :32]),
    "spectral 128": cl.spectral_embedding(cora.graph, dim=128).to_numpy(),
    "spectral 128, converged": cl.spectral_embedding(cora.graph, 128, tolerance=1e-5).to_numpy(),
    "spectral 32": cl.spectral_embedding(cora.graph, dim=32).to_numpy(),
}

# %% [markdown]
# Beside the rows of $A$ stand two baselines that need no embedding. One always guesses the
# commonest topic. The other, **label propagation**, is lesson 01's averaging applied to the known
# topics themselves. Each topic gets a column of votes, with a 1 for the papers known to have it.
# We average over neighbours again and again, restoring the known rows each time, and give each
# paper the topic with the largest vote.


# %%
def propagate(known):
    votes = np.zeros((n, topic.max() + 1))
    for _ in range(20):
        votes[known] = np.eye(votes.shape[1])[topic[known]]
        votes = cl.mean_over_neighbours(cora.graph.adjacency, votes)
    return votes.argmax(axis=1)


# %%
runs = []
for seed in cl.progress_bar(range(5), "Splits"):
    known, hidden = np.split(np.random.default_rng(seed).permutation(n), [n // 10])
    guesses = {"commonest topic": np.bincount(topic[known]).argmax()}
    guesses["label propagation"] = propagate(known)
    for name, Z in embeddings.items():
        model = LogisticRegression(C=10, max_iter=1000).fit(Z[known], topic[known])
        guesses[name] = model.predict(Z)
    runs.append({name: np.mean((guess == topic)[hidden]) for name, guess in guesses.items()})
scores = pd.DataFrame(runs)

# %%
fig, ax = plots.figure(size=(7.5, 4))
plots.compare(ax, scores, "share of hidden topics right (one dot a split)", scores.columns[:3])
plots.show(
    fig, "Spectral beats SVD, and at 32 columns draws level with label propagation.", cora.name
)

mean = scores.mean()
if cora.real:
    assert abs(mean["SVD 128"] - mean["rows of A"]) < 0.03
    assert mean["spectral 128"] > mean["SVD 128, unit rows"] + 0.03 > mean["SVD 128"] + 0.06
    assert mean["spectral 32"] > max(mean["SVD 32, unit rows"], mean["spectral 128"]) + 0.03
    assert abs(mean["spectral 128"] - mean["spectral 128, converged"]) < 0.015
    assert abs(mean["spectral 32"] - mean["label propagation"]) < 0.02

# %% [markdown]
# The raw SVD's vectors are far shorter than the rows of $A$, but score no better. Unit rows help,
# and normalising the matrix helps again, at either size. Converging the vectors gains nothing.
# Fewer columns do better here, as we saw with the rank: later ones add detail that so few labels
# cannot pin down.
#
# **The cheap baseline is not beaten.** Label propagation is clearly ahead of every embedding but
# the spectral one with 32 columns, which draws level. It is the same averaging, aimed straight at
# one question. What an embedding offers is one set of vectors for many questions, including those
# without labels.
#
# ### Exercise 2.5: challenge
#
# You get the matrix of 180 nodes in three groups, with hubs, and with thin chains of nodes
# dangling from the groups. Return an embedding of at most three columns in which 98% of the nodes
# lie nearest to the centre of their own group. Neither the plain SVD nor the plain eigenvectors of
# $S$ will do.


# %%
def embed(matrix):
    raise NotImplementedError


cl.check("2.5", embed)

# %% [markdown] tags=["hint"]
# Hubs mislead $A$. Chains mislead $S$, because a chain hangs by one edge and is nearly a component.
# Try something between the two, and think about the lengths of the rows.

# %% [markdown] tags=["solution"]
# Adding the mean degree to every degree changes little for a hub, but greatly weakens the edges
# along a chain, whose eigenvalue then drops below the groups'. This is called *regularised*
# spectral embedding. The chains' rows come out short but point the right way, so unit rows finish
# the job. Unit rows also rescue the plain SVD here, because the three groups are equally dense.

# %% [markdown]
# ## What these vectors cannot do
#
# Both methods produce a table with one row for each node that they were given. Neither reads a
# node's features, such as the words of a paper, so nodes outside the main component fare badly.

# %%
blank = ~embeddings["spectral 128"].any(axis=1)
print(f"{blank.sum()} of {n:,} papers have a spectral vector of zeros")
assert blank.mean() > 0.02

# %% [markdown]
# A newcomer has no row at all, and after recomputing, columns may flip or trade places, so any
# classifier must be trained again. Lessons 05 and 07 remove these limits. First,
# [lesson 03](03_friend_recommendation.ipynb) asks whether short vectors make good suggestions.
#
# ## Take-aways
#
# - Truncating the SVD gives the best fit of each rank. A low rank generalises; full rank memorises.
# - Signs are arbitrary, so compare embeddings by distances or dot products.
# - The SVD of $A$ favours dense circles of hubs. The eigenvectors of $S$ are the patterns that
#   averaging wears down slowest, and on which neighbours disagree least.
# - Sparse multiplication is all it takes to find leading vectors, and rough ones are enough.
#
# ## Questions
#
# **1.** For a symmetric matrix, the singular values are the eigenvalues without their signs. Why
# does the spectral embedding not simply take the SVD of $S$?

# %% [markdown] tags=["answer"]
# The SVD would rank an eigenvalue of $-0.9$ as highly as one of $0.9$. Its disagreement,
# $1 - \lambda$, is nearly the largest possible: that pattern gives neighbours *opposite* values. It
# helps to rebuild the matrix, but it pushes friends apart.

# %% [markdown]
# **2.** In a directed graph of who follows whom, what does it mean when two accounts have similar
# rows of $U$? And similar rows of $V$?

# %% [markdown] tags=["answer"]
# $U\Sigma = AV$ summarises the rows of $A$, so similar rows of $U$ mean that the two follow similar
# accounts. $V$ summarises the columns, so similar rows of $V$ mean that they have similar followers.

# %% [markdown]
# **3.** A colleague chooses the rank with the smallest squared error. What goes wrong?

# %% [markdown] tags=["answer"]
# The error never rises with the rank, so this picks a fit that copies $A$ and predicts nothing.
# Choose the rank by the task, on edges or labels that were held back.

# %% [markdown]
# **4.** Suppose that the band cut its ties with both classes. What would the three largest
# eigenvalues of $S$ be, and would their eigenvectors be unique?

# %% [markdown] tags=["answer"]
# There would be three components, so all three would be 1. Any mixture of eigenvectors that share
# an eigenvalue is an eigenvector too, so they could be rotated at will, not merely flipped. Only
# the space that they span is fixed, which is why we measured angles to a space.

# %%
cl.progress(2)

# %% [markdown]
# ## Further reading
#
# - von Luxburg, [A Tutorial on Spectral Clustering](https://arxiv.org/abs/0711.0189) (2007): the
#   Laplacians, and how their eigenvectors cut a graph.
# - Belkin and Niyogi, *Laplacian Eigenmaps for Dimensionality Reduction and Data Representation*
#   (2003): the spectral embedding as a way to keep neighbours close.
# - Eckart and Young, *The Approximation of One Matrix by Another of Lower Rank* (1936): why
#   truncation is best.
