# %% [markdown]
# # 02 · SVD and spectral embeddings
#
# [Lesson 01](01_adjacency_matrices.ipynb) found the rows of the adjacency matrix too long and too
# empty, and left two clues. The school's 18 rows are noisy copies of three patterns, and repeated
# averaging separated its groups. Each clue leads to short vectors. With the first we follow the
# Russian blog post *Часть 1. Разложение матрицы смежности* (Part 1: decomposing the adjacency matrix).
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

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

import course_lib as cl
from course_lib import datasets, plots

_ = threadpool_limits(1, "blas")  # on tables this small, more threads only slow each other down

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

# %% tags=["fold"]
# Draw the three steps of a 2 by 2 matrix acting on a circle
small = np.array([[1.4, 0.4], [1.0, 1.1]])
parts = np.linalg.svd(small)
stages = {
    "Start": np.eye(2),
    r"Rotate by $V^\top$": parts.Vh,
    r"Scale by $\Sigma$": np.diag(parts.S) @ parts.Vh,
    "Rotate by $U$": parts.U @ np.diag(parts.S) @ parts.Vh,
}
turn = np.linspace(0, 2 * np.pi, 100)
fig, axes = plots.figure(4, size=(10, 3.2), sharey=True)
for ax, (title, move) in zip(axes, stages.items(), strict=True):
    ax.plot(*move @ [np.cos(turn), np.sin(turn)], color=plots.GREY)
    arrows = move @ parts.Vh.T
    ax.quiver([0, 0], [0, 0], *arrows, color=plots.PALETTE[:2], units="xy", scale=1, width=0.07)
    ax.set(title=title, xlabel="x", xlim=(-2.2, 2.2), ylim=(-2.2, 2.2), aspect="equal")
axes[0].set(ylabel="y")
plots.show(fig, "A circle with two arrows is rotated, stretched into an ellipse and rotated again.")

# %% [markdown]
# The arrows start as $v_1$ (blue) and $v_2$ (orange), and end as $\sigma_1 u_1$ and $\sigma_2 u_2$.
# The ellipse is thin, so flattening it onto its long axis would lose little. That is all there is
# to compression: **keep the directions with large singular values.**
#
# ## The school in two numbers
#
# Row $i$ of $U$ belongs to pupil $i$, so the first $k$ columns of $U$ are an embedding $Z$, with
# $k$ numbers for each pupil. Take $k = 2$.

# %%
school = datasets.school()
pupils, A = school.graph.nodes, school.graph.to_dense()
U, sigma, Vt = np.linalg.svd(A)
Z = pd.DataFrame(U[:, :2], pupils)

# %% tags=["fold"]
# Draw the singular values and the embedding
fig, (left, right) = plots.figure(2, size=(10, 3.6))
left.bar(range(1, 19), sigma)
left.set(xlabel="$r$", ylabel=r"singular value $\sigma_r$", xticks=range(1, 19))
plots.scatter(right, Z, school.labels, size=60)
right.set(xlabel="$u_1$", ylabel="$u_2$")
plots.show(fig, "Two tall singular values, and the three groups apart in the plane.", school.name)

along = Z[1].groupby(school.labels).mean().sort_values()
cl.claim("the band lies between the classes", along.index[1] == "band")

# %% [markdown]
# Two values stand out, as there are two large groups. In the plane, $u_2$ puts the classes at
# opposite ends and the band between them, though the SVD was told nothing of groups.
#
# ## Rebuilding the matrix
#
# What did we throw away? Multiplied out, the SVD is a sum of $n$ terms, each a column times a row:
#
# $$A = \sigma_1 u_1 v_1^\top + \sigma_2 u_2 v_2^\top + \dots + \sigma_n u_n v_n^\top.$$
#
# The **truncated SVD** $A_k$ stops after $k$ terms. Every row of it is a mixture of the same $k$
# patterns $v_1, \dots, v_k$, so it has **rank** $k$. Its **squared error** is the sum of the
# squared entries of $A - A_k$. Move the slider to add terms.

# %%
rebuilt, errors = {}, {}
fit = np.zeros((18, 18))
for r in range(18):
    fit = fit + sigma[r] * np.outer(U[:, r], Vt[r])
    rebuilt[r + 1] = fit
    errors[r + 1] = np.sum((A - fit) ** 2)


# %% tags=["fold"]
# Draw the fit at each rank, with a slider
def draw_rank(rank):
    fig, (left, middle, right) = plots.figure(3, size=(10, 3.5))
    for ax, matrix, title in [(left, A, "$A$"), (middle, rebuilt[rank], f"Rank {rank}")]:
        plots.draw_matrix(ax, matrix, vmin=0, vmax=1)
        ax.set(title=title, xticks=[0, 7, 11], yticks=[0, 7, 11])
    right.plot(pd.Series(errors), ".-", color=plots.GREY)
    right.plot(rank, errors[rank], "o", markersize=9)
    right.set(xlabel="rank", ylabel="squared error", xticks=[1, 3, 6, 9, 12, 15, 18])
    return fig


alt = "The school's matrix, its rank-3 fit with three smooth blocks, and the error at each rank."
plots.explore(draw_rank, alt, school.name, rank=(range(1, 19), 3))
cl.claim("at rank 8 rounding gives back every friendship", np.array_equal(rebuilt[8] > 0.5, A))

# %% [markdown]
# Rank 1 is a blur. Rank 2 separates the classes, rank 3 gives the band its block, and at rank 8
# rounding gives back every friendship. For suggesting friends, though, the *worse* fit is the
# useful one. Ada is a friend of neither her classmate Ari nor Bea from the other class.

# %% tags=["nbval-check-output"]
ada, ari, bea = school.graph.rows(["Ada", "Ari", "Bea"])
for k in [3, 18]:
    to_ari, to_bea = rebuilt[k][ada, [ari, bea]]
    print(f"rank {k:2}: Ada–Ari {to_ari:z.2f}, Ada–Bea {to_bea:z.2f}")

# %% [markdown]
# Three patterns are too few to remember that Ada and Ari are strangers, so the fit guesses that
# they should be friends. Full rank remembers everything and suggests nothing.
#
# ### Exercise 2.1: truncate
#
# Return $A_k$ for an $n \times n$ matrix, which need not be symmetric. `k` is anything from 1 to
# $n$ itself, and may exceed the matrix's rank.


# %%
def best_fit(matrix, k):
    raise NotImplementedError


cl.check("2.1", best_fit)

# %% [markdown] tags=["hint"]
# Multiply an $n \times k$, a $k \times k$ and a $k \times n$ matrix. `np.linalg.svd` returns
# $V^\top$, not $V$.

# %% [markdown] tags=["solution"]
# Keep $k$ *columns* of $U$ and $k$ *rows* of $V^\top$. Multiplying by `sigma[:k]` scales each
# column, as the diagonal matrix would.

# %% [markdown]
# ### Why no other fit is better
#
# The **Eckart–Young theorem** says that no matrix of rank $k$ has a smaller squared error than
# $A_k$. The proof needs only Pythagoras: a vector's squared length $\|a\|^2$ is the sum of its
# squared coordinates along orthonormal directions.
#
# **1. One row.** The rows of any rank-$k$ fit are mixtures of $k$ orthonormal directions
# $q_1, \dots, q_k$. The mixture nearest to a row $a$ of $A$ is its **projection**, whose
# coordinates are $a \cdot q_j$. In the triangle below, the squared error is
# $\|a\|^2 - \sum_j (a \cdot q_j)^2$.
#
# **2. All rows.** The vector $A q_j$ lists every row's $a \cdot q_j$. So the total error is the sum
# of $A$'s squared entries, which is fixed, less the amount **kept**, $\sum_j \|A q_j\|^2$.
#
# **3. Bring in the SVD.** Term by term, $A q_j = \sum_r \sigma_r (v_r \cdot q_j)\, u_r$. The $u_r$
# are orthonormal, so $\|A q_j\|^2 = \sum_r \sigma_r^2 (v_r \cdot q_j)^2$. Adding over $j$,
#
# $$\text{kept} = \sum_r w_r \sigma_r^2, \qquad w_r = \sum_j (v_r \cdot q_j)^2.$$
#
# **4. The weights are a budget.** $w_r$ is the squared length of the projection of $v_r$, so it is
# at most 1. Each $q_j$ has length 1, so its squared coordinates $(v_r \cdot q_j)^2$ add up to 1
# over $r$. There are $k$ of the $q_j$, so the weights add up to $k$.
#
# **5. Spend it well.** With a budget of $k$, and at most 1 in any place, we keep most by putting 1
# on each of the $k$ largest $\sigma_r^2$. Choosing $q_j = v_j$ does that, and gives $A_k$. What is
# lost is the rest:
#
# $$\text{squared error of } A_k = \sigma_{k+1}^2 + \dots + \sigma_n^2.$$
#
# See how three random directions spend their budget.

# %%
random_columns = np.random.default_rng(0).normal(size=(18, 3))
Q = np.linalg.qr(random_columns).Q  # the same space, with orthonormal columns
weights = np.sum((Vt @ Q) ** 2, axis=1)
random_error = np.sum(sigma**2) - np.sum(weights * sigma**2)
print(f"the weights add up to {weights.sum():.1f}")
print(f"squared error: random directions {random_error:.1f}, truncated SVD {errors[3]:.1f}")

# %% tags=["fold"]
# Draw a projection and the two budgets
fig, (left, right) = plots.figure(2, size=(10, 3), width_ratios=[2, 3])
left.plot([-0.3, 3.9], [0, 0], color=plots.GREY)
for tail, tip, colour in [((0, 0), (3, 2), "black"), ((0, 0), (3, 0), plots.PALETTE[0])]:
    left.annotate("", tip, tail, arrowprops={"arrowstyle": "-|>", "color": colour, "lw": 2})
left.plot([3, 3], [0, 2], "--", color=plots.PALETTE[3])
left.plot([2.8, 2.8, 3], [0, 0.2, 0.2], color=plots.GREY, lw=1)
left.text(1.4, 1.15, "a row $a$", ha="right")
left.text(3.1, 1, "error", color=plots.PALETTE[3])
left.text(1.5, -0.35, r"projection, of length $a \cdot q_1$", ha="center", color=plots.PALETTE[0])
left.text(3.95, 0, "$q_1$", va="center")
left.set(title="Step 1, for $k = 1$", aspect="equal", ylim=(-0.5, 2.2))
left.set_axis_off()
places = np.arange(1, 19)
right.bar(places - 0.2, places <= 3, 0.4, label="truncated SVD")
right.bar(places + 0.2, weights, 0.4, label="random directions")
right.set(title="Step 5, for $k = 3$", xlabel="$r$", ylabel="weight $w_r$", xticks=places)
right.legend()
alt = "A row, its projection and the error form a right triangle. The SVD's weights are 1, 1, 1."
plots.show(fig, alt, school.name)

# %% tags=["fold"]
# Check the steps of the proof
cl.claim(
    "the weights are at most 1 and add up to k", [max(weights) <= 1, np.isclose(sum(weights), 3)]
)
cl.claim("random directions keep far less", random_error > 1.5 * errors[3])
cl.claim(
    "the error is the total less the amount kept",
    np.isclose(random_error, np.sum((A - A @ Q @ Q.T) ** 2)),
)
cl.claim(
    "the error of a truncation is the sum of the dropped squares",
    [np.isclose(error, np.sum(sigma[k:] ** 2)) for k, error in errors.items()],
)

# %% [markdown]
# They waste most of it on small singular values, and so keep far less.
#
# ### Exercise 2.2: predict
#
# A matrix has the singular values 6, 4, 3 and 2. What is the squared error of its best fit of
# rank 2?

# %%
squared_error = ...

cl.check("2.2", squared_error)

# %% [markdown] tags=["hint"]
# The error is made of the terms that you drop.

# %% [markdown] tags=["solution"]
# The fit drops two terms, which cost $3^2 + 2^2$.

# %% [markdown]
# ### Signs are arbitrary
#
# Negate both $u_r$ and $v_r$, and their term stays the same. Two programs can return mirror images
# and both be right, so compare embeddings by what a mirror cannot change: dot products.

# %% tags=["nbval-check-output"]
helper = cl.svd_embedding(school.graph, dim=2)
print("The same dot products:", np.allclose(helper @ helper.T, Z @ Z.T, atol=1e-5))

# %% [markdown]
# ## Only the vectors that we need
#
# `np.linalg.svd` finds all $n$ terms of a dense matrix, in about $n^3$ operations.
# `cl.svd_embedding`, like SciPy's `svds`, finds just the first $k$, by multiplying vectors by the
# sparse matrix. We race them on a **subgraph** of Facebook: some users, and the edges among them.

# %%
facebook = datasets.real_or_stand_in(datasets.facebook, datasets.simulated_friendships)
graph = facebook.graph
part = graph.subgraph(graph.nodes[:1200])

start = perf_counter()
all_values = np.linalg.svd(part.to_dense()).S
middle = perf_counter()
leading = cl.svd_embedding(part, dim=16, scaled=True)  # each column times its singular value
dense, sparse = middle - start, perf_counter() - middle

print(f"{part.num_nodes:,} users: dense {dense:.2f} s, sparse {sparse:.3f} s")
hours = dense * (100_000 / part.num_nodes) ** 3 / 3600
print(f"100,000 users: dense would take about {hours:,.0f} hours")

# %% tags=["fold"]
# Check the claim
same_values = np.allclose(np.linalg.norm(leading, axis=0), all_values[:16], rtol=1e-3)
cl.claim("both find the same leading singular values", same_values)

# %% [markdown]
# Both find the same leading singular values. But twice the nodes cost the dense call eight times as
# much, while a sparse product grows only with the edges.
#
# ## Hubs take over
#
# Now embed all the users. The squares in a column add up to 1. Who gets the largest shares?

# %%
users = cl.svd_embedding(graph, dim=16)
shares = users[0] ** 2
top = shares.nlargest(200).index
print(f"200 users hold {shares[top].sum():.0%} of the first column")
print(f"median degree: theirs {graph.degree[top].median():.0f}, all {graph.degree.median():.0f}")
density = graph.subgraph(top).num_edges / (200 * 199 / 2)
print(f"{density:.0%} of their pairs are friends")

# %% tags=["fold"]
# Draw the length of each user's vector against their degree
fig, ax = plots.figure(size=(6.5, 3.6))
length = np.linalg.norm(users, axis=1)
ax.loglog(graph.degree, length, ".", markersize=3, alpha=0.4)
ax.set(xlabel="degree", ylabel="length of the user's vector")
plots.show(fig, "The length of a user's SVD vector rises steeply with degree.", facebook.name)

if facebook.real:
    cl.claim("one tight circle owns the first column", [shares[top].sum() > 0.9, density > 0.5])
    cl.claim(
        "users with few friends huddle near the origin",
        np.median(length[graph.degree > 100]) > 5 * np.median(length[graph.degree < 10]),
    )

# %% [markdown]
# In the real network, one tight circle of popular users owns the first column, and users with few
# friends huddle near the origin. Squared error counts every edge alike, so it pays to describe the
# places where edges are thickest. Yet the quiet users need suggestions most.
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
# Here $x^{(r)}$ has the $r$th highest eigenvalue, and $c_r$ is how much of it we began with. The
# first pattern, with $\lambda_1 = 1$, is the same for everyone and says nothing. The others fade,
# and we want those that fade slowest, with eigenvalues nearest to 1.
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
# This should return $S$ for an undirected graph, with zeros for a node without neighbours. With
# weights, $d_i$ is the row's sum, which may be below 1. Delete the `raise` line, then mend two faults.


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

P = A / degree[:, None]
averaged = np.linalg.matrix_power(P, 12) @ (pupils == "Ada")

# %% tags=["fold"]
# Draw the eigenvalues and the leading patterns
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

correlation = np.corrcoef(averaged, patterns[:, 1])[0, 1]
cl.claim("averaging computes the second eigenvector", abs(correlation) > 0.99)
cl.claim("three eigenvalues stand far above the rest", values[2] > values[3] + 0.3)

# %% [markdown]
# They were: the middle panel is nearly a straight line. Three eigenvalues stand far above the rest,
# one for each group, and $x^{(3)}$ picks out the band. A matrix's eigenvalues are its *spectrum*,
# so the leading eigenvectors of $S$, after the first, are the **spectral embedding**. Row $i$ of
# them still carries the factor $\sqrt{d_i}$, which `cl.spectral_embedding` removes by scaling every
# row to length 1.
#
# ### The Laplacian
#
# These patterns also give friends similar numbers. Give node $i$ the number $x_i$, and add up the
# disagreement over all edges. When we multiply out, each $x_i^2$ appears $d_i$ times, and each edge
# fills two entries of $A$, so
#
# $$\begin{aligned} \sum_{\text{edges } ij} (x_i - x_j)^2
# &= \sum_i d_i x_i^2 - \sum_{i,j} A_{ij} x_i x_j \\
# &= x^\top (D - A) x. \end{aligned}$$
#
# The matrix $L = D - A$ is the **Laplacian**. With $x = D^{-1/2} u$ the sum becomes
# $u^\top (I - S) u$, where $I$ is the identity matrix and $I - S$ is the **normalised Laplacian**.
# For an eigenvector $u$ of length 1, that is $1 - \lambda$. So the highest eigenvalues of $S$ belong
# to the patterns on which friends disagree least. Check it edge by edge.

# %% tags=["nbval-check-output"]
one_end, other_end = school.graph.edge_rows.T
disagreement = np.sum((patterns[one_end] - patterns[other_end]) ** 2, axis=0)
print("disagreement:  ", disagreement[1:4].round(3))
print("1 - eigenvalue:", (1 - values[1:4]).round(3))

# %% [markdown]
# ## Leading vectors by multiplication
#
# We have also found an algorithm. Multiply a random vector by a matrix again and again, rescaling
# as you go, and the eigenvector whose eigenvalue is largest *in size* outgrows the others. This is
# **power iteration**.
#
# ### Exercise 2.4: power iteration
#
# Return the eigenvector, of length 1, with the *highest* eigenvalue. The matrix is symmetric, with
# eigenvalues from $-1$ to $1$. It is not an array: it offers only `matrix @ x` and `matrix.shape`.


# %%
def leading_vector(matrix):
    raise NotImplementedError


cl.check("2.4", leading_vector)

# %% [markdown] tags=["hint"]
# An eigenvalue of $-0.9$ outgrows one of $0.6$. What happens to the eigenvalues if you take
# `x + matrix @ x` instead?

# %% [markdown] tags=["solution"]
# Call the matrix $S$. Adding $x$ multiplies by $I + S$, which has the same eigenvectors and the
# eigenvalues $1 + \lambda$. None is negative, so the highest is also the largest in size.

# %% [markdown]
# For several vectors, multiply a block of them by $I + S$, and after each round make the columns
# orthonormal again, so that they cannot all drift to the same winner.

# %%
block = np.random.default_rng(0).normal(size=(18, 3))
for _ in range(1000):
    block = np.linalg.qr(block + S @ block).Q

# %% tags=["fold"]
# Check the block against the full decomposition and the helper
spectral = cl.spectral_embedding(school.graph, dim=2, unit_rows=False)
cl.claim("three lines match eigh", np.allclose(abs(block), abs(vectors[:, :3]), atol=1e-5))
cl.claim("they match the helper", np.allclose(abs(block[:, 1:]), abs(spectral), atol=1e-5))

# %% [markdown]
# Those three lines match `eigh`, up to signs. The same idea gives the SVD, whose left vectors are
# the eigenvectors of $AA^\top = U \Sigma^2 U^\top$. Both helpers use faster relatives of this loop.
#
# ## Label propagation
#
# Suppose that we know the groups of a few pupils, their **labels**, and want the rest. Averaging
# can do that with no embedding at all. Give each group a column of $Y$, with a 1 for its known
# members. Start the votes $F$ at $Y$, and repeat
#
# $$F \leftarrow 0.9\, \hat A F + 0.1\, Y.$$
#
# Here $\hat A$ is $A + I$, normalised like $S$, so that pupils also listen to themselves. The first
# term spreads the votes, and the second keeps topping up their sources, so that they never blur
# away. Each pupil then takes the group with the largest vote. This is **label propagation**.

# %% tags=["nbval-check-output"]
told = school.labels[["Ada", "Mia", "Bob"]]
Y = pd.get_dummies(told, dtype=float).reindex(pupils, fill_value=0)
A_hat = cl.normalised_adjacency(A + np.eye(18))

votes = Y
for _ in range(50):
    votes = 0.9 * (A_hat @ votes) + 0.1 * Y
guessed = votes.idxmax(axis=1)
print(f"{np.sum(guessed == school.labels)} of 18 pupils are in the right group")

# %% tags=["fold"]
# Draw the labels before and after, and check them against the helper
fig, (left, right) = plots.figure(2, size=(10, 4))
plots.draw_graph(left, school.graph, told, legend=False)
plots.draw_graph(right, school.graph, guessed)
left.set_title("Three known labels")
right.set_title("After label propagation")
plots.show(fig, "Three coloured pupils, and their colours spread over the school.", school.name)

cl.claim("the helper does the same", guessed == cl.label_propagation(school.graph, told))

# %% [markdown]
# `cl.label_propagation` does the same. Votes never leave a **component**, a part of the graph with
# no edges to the rest, so a node that none reaches gets the commonest known label.
#
# ## A fair test
#
# Our Facebook graph has no labels, so we borrow **Cora**: papers on seven topics, linked by citations.
# Every method sees the citations, and none the papers' words. Rows of length 1 may be an advantage in
# themselves, so the SVD runs both with and without such *unit rows*.

# %% tries={"DIMS = [32, 128]": "DIMS = [4, 16]"}
DIMS = [32, 128]

cora = datasets.real_or_stand_in(datasets.cora, datasets.shipped_cora)
embeddings = {"rows of A": normalize(cora.graph.adjacency)}
for dim in DIMS:
    svd = cl.svd_embedding(cora.graph, dim).to_numpy()
    embeddings[f"SVD {dim}"] = svd / np.linalg.norm(svd, axis=1).mean()  # length 1 on average
    embeddings[f"SVD {dim}, unit rows"] = normalize(svd)
    embeddings[f"spectral {dim}"] = cl.spectral_embedding(cora.graph, dim).to_numpy()

# %% [markdown]
# We reveal the topics of a random tenth of the papers. A logistic regression learns from their
# vectors, choosing its penalty by cross-validation among them, and names the other topics.


# %%
def accuracies(seed):
    known = cora.labels.sample(frac=0.1, random_state=seed)
    hidden = cora.labels.drop(known.index)
    guesses = {
        "commonest topic": known.mode()[0],
        "label propagation": cl.label_propagation(cora.graph, known)[hidden.index],
    }
    for name, rows in embeddings.items():
        model = GridSearchCV(LogisticRegression(max_iter=1000), {"C": [0.1, 1, 10, 100]}, cv=3)
        model.fit(rows[cora.graph.rows(known.index)], known)
        guesses[name] = model.predict(rows[cora.graph.rows(hidden.index)])
    return {name: np.mean(hidden == guess) for name, guess in guesses.items()}


scores = pd.DataFrame([accuracies(seed) for seed in cl.progress_bar(range(5), "Splits")])

# %% tags=["fold"]
# Draw the scores, and check the claims
fig, ax = plots.figure(size=(7.5, 4))
plots.compare(ax, scores, "share of hidden topics right (one dot a split)", scores.columns[:3])
plots.show(fig, "Spectral beats SVD, and at best draws level with label propagation.", cora.name)

mean = scores.mean()
raw, unit, normalised = (
    mean[[pattern.format(dim) for dim in DIMS]].to_numpy()
    for pattern in ["SVD {}", "SVD {}, unit rows", "spectral {}"]
)
if cora.real:
    cl.claim("the raw SVD is about as good as the rows of A", abs(raw - mean["rows of A"]) < 0.05)
    cl.claim("unit rows help", unit > raw + 0.01)
    cl.claim("normalising the matrix helps again", normalised > unit + 0.03)
    cl.claim("the shorter spectral vectors do better", normalised[0] > normalised[-1] + 0.02)
    cl.claim(
        "the best embedding only draws level with label propagation",
        abs(normalised.max() - mean["label propagation"]) < 0.025,
    )

# %% [markdown]
# The raw SVD is about as good as the far longer rows of $A$. Unit rows help, and normalising the
# matrix helps again. The shorter spectral vectors do better: later columns add detail that so few
# labels cannot pin down. **Try** `DIMS = [4, 16]`. How short is too short?
#
# **The best embedding only draws level with label propagation**, which is the same averaging aimed
# straight at one question. What an embedding offers is one set of vectors for many questions,
# including those without labels.
#
# ### Exercise 2.5: challenge
#
# You get the matrix of 180 nodes in three groups, with hubs, and with thin chains of nodes
# dangling from the groups. Return an array of at most three columns in which 98% of the nodes
# lie nearest to the centre of their own group. Neither the plain SVD nor the plain eigenvectors of
# $S$ will do.


# %%
def embed(matrix):
    raise NotImplementedError


cl.check("2.5", embed)

# %% [markdown] tags=["hint"]
# Hubs mislead $A$. Chains mislead $S$, because each is nearly a component. Try something between
# the two, and think about the lengths of the rows.

# %% [markdown] tags=["solution"]
# Adding the mean degree to every degree changes little for a hub, but greatly weakens a chain's
# edges. This is *regularised* spectral embedding. The chains' rows come out short but point the
# right way, so unit rows finish the job. They also rescue the plain SVD here.

# %% [markdown]
# ## What these vectors cannot do
#
# Neither method reads a node's features. A newcomer has no row, and after recomputing, columns may
# flip or trade places, so any classifier must be trained again. Lessons 05 and 07 remove these
# limits. First, [lesson 03](03_friend_recommendation.ipynb) puts short vectors to work.
#
# ## Take-aways
#
# - Truncating the SVD gives the best fit of each rank. A low rank generalises; full rank memorises.
# - The SVD of $A$ favours dense circles of hubs. The eigenvectors of $S$ are the patterns that
#   averaging wears down slowest, and sparse multiplication finds them.
# - Label propagation is the baseline to beat.
#
# ## Questions
#
# **1.** For a symmetric matrix, the singular values are the eigenvalues without their signs. Why
# does the spectral embedding not simply take the SVD of $S$?

# %% [markdown] tags=["answer"]
# The SVD would rank an eigenvalue of $-0.9$ as highly as one of $0.9$, but that pattern gives
# neighbours *opposite* values.

# %% [markdown]
# **2.** A colleague chooses the rank with the smallest squared error. What goes wrong?

# %% [markdown] tags=["answer"]
# The error never rises with the rank, so this picks a fit that copies $A$ and predicts nothing.
# Choose the rank by the task, on edges or labels that were held back.

# %% [markdown]
# **3.** Suppose that the band cut its ties with both classes. What would the three largest
# eigenvalues of $S$ be, and would their eigenvectors be unique?

# %% [markdown] tags=["answer"]
# There would be three components, so all three would be 1. Any mixture of eigenvectors that share
# an eigenvalue is an eigenvector too, so they could be rotated at will, not merely flipped.

# %%
cl.progress(2)

# %% [markdown]
# ## Further reading
#
# - von Luxburg, [A Tutorial on Spectral Clustering](https://arxiv.org/abs/0711.0189) (2007): the
#   Laplacians, and how their eigenvectors cut a graph.
# - Eckart and Young, *The Approximation of One Matrix by Another of Lower Rank* (1936).
# - Zhou, Bousquet, Lal, Weston and Schölkopf, *Learning with Local and Global Consistency* (2004):
#   this form of label propagation.
