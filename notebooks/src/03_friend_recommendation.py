# %% [markdown]
# # 03 · Friend recommendation
#
# [Lesson 02](02_svd_embeddings.ipynb) gave every user a short vector, but a vector is not yet a
# suggestion. Now we build the "people you may know" box for real users. We follow a classic recipe,
# from the blog post "Часть 1. Разложение матрицы смежности" ("Part 1. Decomposing the adjacency
# matrix", in Russian), and then put it to a test of our own: **are the suggestions any good?**
#
# **You will be able to**
#
# - map an embedding with t-SNE, cluster it with DBSCAN, and say what such a map distorts;
# - test a recommender on hidden edges, and recognise a flattering metric or a leaking split;
# - build a recommender that beats the strong, simple baselines.
#
# **Time:** about 75 minutes. **You need:** lessons 01 and 02.

# %%
import networkx as nx
import numpy as np
import pandas as pd
import seaborn as sns
from scipy.sparse import csr_array, diags_array
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize

import course_lib as cl
from course_lib import datasets, plots

# %% [markdown]
# ## Why look for clusters?
#
# Before looking at the Facebook graph, we lock a random tenth of its friendships away. They are the
# exam: a good recommender, shown only the **visible** graph, should suggest the **hidden** friends.

# %%
data = datasets.real_or_stand_in(datasets.facebook, datasets.simulated_friendships)
visible, hidden = cl.split_edges(data.graph, fraction=0.1, seed=0)
users, n = visible.nodes, visible.num_nodes
network = visible.to_networkx()
print("visible:", visible, "\nhidden: ", hidden)

# %% tags=["fold"]
# Draw the friendships among one user's friends
host = 414 if data.real else visible.degree.idxmax()
pieces = nx.connected_components(network.subgraph(network[host]))
circle = visible.subgraph(sorted(max(pieces, key=len)))

fig, ax = plots.figure(size=(6, 4))
plots.draw_graph(ax, circle)
ax.set_title(f"{circle.num_nodes} of user {host}'s friends, and the friendships among them")
plots.show(fig, "One user's friends form a few dense knots with few edges between.", data.name)

# %% [markdown]
# One user's friends fall into knots, and two forces tie them. People meet the friends of their
# friends. And people who share their surroundings, such as a school or an office, meet without an
# introduction. Either way, two **strangers**, users with no edge between them, are likelier to know
# each other if they share a knot. So let us find the knots, or **clusters**, and suggest the missing
# edges inside them.
#
# ## The classic recipe
#
# The recipe has three steps: embed, flatten, cluster. The embedding is the 100 leading left
# singular vectors of $A$.
#
# To flatten it we use **t-SNE**. Each point shares out its attention among the others, giving nearly
# all to the closest few dozen; the **perplexity** setting says roughly how many. t-SNE moves points
# about in the plane until their attention there is shared out as similarly as possible. It is slow,
# so we map only this split.

# %%
Z = cl.svd_embedding(visible, dim=100)
points = plots.tsne(Z)

# %% tags=["fold"]
# Draw the whole graph on the map
fig, ax = plots.figure(size=(7.5, 5.5))
plots.draw_graph(ax, visible, positions=points)
plots.show(fig, "The whole graph: islands of users, joined by bundles of edges.", data.name)

# %% [markdown]
# The knots have become islands. The fans of long edges belong to hubs.
#
# **DBSCAN** turns islands into cluster labels. A point with at least `min_samples` points within
# the radius `eps`, itself included, starts or extends a cluster, which takes in everything within
# that radius. With `min_samples=2`, a cluster is whatever you can reach by hops no longer than
# `eps`. Predict the clusters of these six points on a line.

# %% tags=["nbval-check-output"]
line = np.array([[0], [1.5], [3], [10], [20], [21]])
print(DBSCAN(eps=2, min_samples=2).fit_predict(line))

# %% [markdown]
# The points 0 and 3 are joined through 1.5. The point 10 is near nothing and gets the label −1, for
# **noise**. That is *not* a cluster: two users labelled −1 may lie at opposite ends of the map. We
# replace the label by NaN, which equals nothing, not even itself.


# %%
def find_clusters(radius):
    labels = pd.Series(DBSCAN(eps=radius, min_samples=2).fit_predict(points), users)
    return labels.where(labels >= 0)


clusters = find_clusters(2)
print(f"{clusters.nunique()} clusters, and {clusters.isna().sum()} users in none")

# %% tags=["fold"]
# Draw the clusters with seaborn
by_size = clusters.value_counts().index
colours = dict(zip(by_size, np.resize(plots.PALETTE, len(by_size)).tolist(), strict=True))
fig, ax = plots.figure(size=(7.5, 5.5))
sns.scatterplot(points, x="x", y="y", hue=clusters, palette=colours, s=9, lw=0, legend=False, ax=ax)
sns.scatterplot(points[clusters.isna()], x="x", y="y", color="black", marker="x", ax=ax)
ax.set(xlabel="t-SNE 1", ylabel="t-SNE 2", title="DBSCAN's clusters (colours repeat; × is noise)")
plots.show(fig, "The map coloured by cluster, with a few crosses for noise.", data.name)

# %% [markdown]
# A user's suggestions are the members of their cluster who are not yet their friends.


# %%
def suggest(user, clusters):
    mates = users[clusters == clusters[user]]
    return mates.difference([user, *visible.neighbours(user)])


user = users[hidden.degree == 4][0]
offered = suggest(user, clusters)
print(f"User {user} gets {len(offered)} suggestions, starting with", *offered[:15])
print("Hidden friends:", *hidden.neighbours(user))

# %% [markdown]
# The list's length depends on a radius that we took on trust. Move the sliders to change the radius
# and the user.

# %% tags=["fold"]
# Draw one user's suggestions, with sliders
clusterings = {radius: find_clusters(radius) for radius in [0.5, 1, 1.5, 2, 3, 5]}


def draw_suggestions(radius, user):
    offered, wanted = suggest(user, clusterings[radius]), hidden.neighbours(user)
    fig, axes = plots.figure(2, size=(9, 4.2))
    for ax, size in zip(axes, [4, 20], strict=True):
        plots.scatter(ax, points, pd.Series(np.nan, users), size)
        ax.scatter(*points.loc[offered].T.values, s=size, label="suggested", zorder=3)
        ax.scatter(*points.loc[wanted].T.values, s=50, marker="D", label="hidden friend", zorder=4)
        ax.scatter(*points.loc[user], s=160, marker="*", color="black", label="user", zorder=5)
    x, y = points.loc[user]
    axes[1].set(xlim=(x - 15, x + 15), ylim=(y - 15, y + 15), title="Close up")
    found = wanted.isin(offered).sum()
    axes[0].set_title(f"{len(offered)} suggestions hold {found} of {len(wanted)} hidden friends")
    fig.legend(*axes[1].get_legend_handles_labels(), loc="outside right center")
    return fig


alt = "One user on the map, with the suggested users and the hidden friends marked."
choices = sorted({user, *users[hidden.degree == 4][::40]})
plots.explore(draw_suggestions, alt, data.name, radius=(clusterings, 2), user=(choices, user))

# %% [markdown]
# A small radius often misses hidden friends. A large one buries them among hundreds of strangers.
# No radius says which names should come first.
#
# ### Exercise 3.1: find the bug
#
# This version takes DBSCAN's labels as they come, and a dense adjacency matrix. It should return the
# node numbers of the user's suggestions, if any, and it has two faults. Delete the `raise` line and
# mend it.


# %%
def cluster_mates(user, clusters, matrix):
    raise NotImplementedError
    return np.flatnonzero((clusters == clusters[user]) & (matrix[user] == 0))


cl.check("3.1", cluster_mates)

# %% [markdown] tags=["hint"]
# What is `matrix[user, user]`? And who is suggested to a user whose label is −1?

# %% [markdown] tags=["solution"]
# The diagonal is zero, so every user passes for a stranger to themselves. And comparing labels
# treats the noise as one more cluster.

# %% [markdown]
# ## A fair test
#
# The box has room for ten names. A user's **recall@k** is the share of their hidden friends who
# appear among their first $k$ suggestions. (This $k$ is the list's length, not an embedding's width.)
# We average it over the users who have a hidden friend.
#
# Suppose that the friendships Ada–Ari and Ada–Ava are hidden, and $k = 2$. Ada is offered Ari and
# Max, and scores 1/2. Ari is offered Ada, and scores 1. Ava is offered nobody, and scores 0. The
# mean is 0.5.

# %% tags=["nbval-check-output"]
secret = cl.Graph.from_edges([("Ada", "Ari"), ("Ada", "Ava")], nodes=["Ada", "Ari", "Ava", "Max"])
offers = pd.DataFrame({"node": ["Ada", "Ada", "Ari"], "candidate": ["Ari", "Max", "Ada"]})
print(cl.recall_at_k(offers, secret, k=2))

# %% [markdown]
# A method is now an $n \times n$ table of scores, from which `top` takes each user's best among
# *all* strangers. Ties are broken at random, so the recipe offers any ten strangers in the cluster.

# %%
tie_breaks = 1e-9 * np.random.default_rng(0).random((n, n))


def largest(scores, k):  # the rows and columns of each row's k largest entries
    columns = np.argpartition(scores, -k)[:, -k:]
    return np.arange(n).repeat(k), columns.ravel()


def top(scores, graph, k=10):
    scores = scores + tie_breaks
    scores[graph.adjacency.nonzero()] = -np.inf  # never suggest a friend
    np.fill_diagonal(scores, -np.inf)  # or the user
    i, j = largest(scores, k)
    pairs = pd.DataFrame({"node": users[i], "candidate": users[j], "score": scores[i, j]})
    return pairs.sort_values("score", ascending=False)


# %% [markdown]
# The recipe needs rivals. One is the **reconstruction** $A_{100}$, lesson 02's SVD truncated to
# rank 100, whose large entries are edges that "should" be there. Since $Z^\top A$ is the first 100
# rows of $\Sigma V^\top$, we have $A_{100} = Z Z^\top A$.
#
# Three more rivals use no embedding at all. They add up a vote from each mutual friend $l$,
#
# $$\text{score}(i, j) = \sum_{l \in N(i) \cap N(j)} w(d_l),$$
#
# where $N(i)$ is the set of $i$'s neighbours, and differ in how much a popular friend's vote counts.
#
# | Score | Vote $w(d)$ | A friend of degree 2 | Of degree 1,000 |
# |---|---|---|---|
# | **Common neighbours** | $1$ | 1 | 1 |
# | **Adamic-Adar** | $1 / \ln d$ | 1.44 | 0.14 |
# | **Resource allocation** | $1 / d$ | 0.5 | 0.001 |
#
# ### Exercise 3.2: resource allocation
#
# Return the `n` by `n` table of resource allocation scores for a dense adjacency matrix. Only pairs
# of strangers are checked. Some nodes have no friends.


# %%
def resource_allocation(matrix):
    raise NotImplementedError


cl.check("3.2", resource_allocation)

# %% [markdown] tags=["hint"]
# $(A^2)_{ij} = \sum_l A_{il} A_{lj}$ gives each mutual friend $l$ a vote of 1. Which rows or columns
# must you scale to make that vote $1 / d_l$?

# %% [markdown] tags=["solution"]
# The score is $A D^{-1} A$, with the degrees *between* the two steps. Imagine that $i$ hands each
# friend one unit of some resource to share among their own friends: the score is what reaches $j$.


# %%
def reconstruction(graph):
    vectors = cl.svd_embedding(graph, dim=100).to_numpy()
    return vectors @ (vectors.T @ graph.adjacency)


def mutual_friends(graph, method="resource allocation"):
    A, d = graph.adjacency, graph.degree.to_numpy().clip(2)  # a mutual friend has two or more
    votes = {"common neighbours": d / d, "Adamic-Adar": 1 / np.log(d), "resource allocation": 1 / d}
    return (A @ diags_array(votes[method]) @ A).toarray()


def recall(scores, visible, hidden):
    return cl.recall_at_k(top(scores, visible), hidden)


# %% [markdown]
# The recipe sits the exam on the split that we mapped, beside a variant that skips DBSCAN and offers
# the nearest strangers on the map. The four rivals are quick, and sit it on three splits.

# %%
same_cluster = np.equal.outer(clusters.values, clusters.values)
on_the_map = {
    "random": recall(0, visible, hidden),
    "the recipe": recall(same_cluster, visible, hidden),
    "nearest on map": recall(-cdist(points, points), visible, hidden),
}

# %%
COUNTS = ["common neighbours", "Adamic-Adar", "resource allocation"]
splits = {seed: cl.split_edges(data.graph, 0.1, seed) for seed in [0, 1, 2]}
rivals = pd.DataFrame()
for seed, (seen, unseen) in splits.items():
    rivals.loc[seed, "rank 100"] = recall(reconstruction(seen), seen, unseen)
    for method in COUNTS:
        rivals.loc[seed, method] = recall(mutual_friends(seen, method), seen, unseen)

# %% tags=["fold"]
# Draw the recalls, and check the claims
table = pd.concat([pd.DataFrame([on_the_map]), rivals])
fig, ax = plots.figure(size=(7, 3.4))
plots.compare(ax, table, "recall@10 (one dot a split)", baselines=["random", *COUNTS])
plots.show(fig, "Bars of recall. The three counts of mutual friends are the longest.", data.name)

if data.real:
    chance, recipe, counting = table.mean()[["random", "the recipe", "common neighbours"]]
    cl.claim("each method beats the one above it", table.mean().is_monotonic_increasing)
    cl.claim("the recipe is far better than chance", recipe > 10 * chance)
    cl.claim("counting mutual friends beats the recipe twice over", counting > 2 * recipe)

# %% [markdown]
# On Facebook the recipe is far better than chance, but **counting mutual friends beats it more than
# twice over**. Each step down the chart uses information that the method above it ignores.
#
# - A cluster says only "in" or "out". Distance on the very same map ranks the candidates.
# - The map squeezes 100 numbers into two. The reconstruction uses them all.
# - Rank 100 smooths away the small circles. A count of mutual friends keeps that detail.
# - A hub is a mutual friend of almost everyone nearby, and has introduced few of them. Adamic-Adar
#   discounts its vote gently, and resource allocation sharply.
#
# ## What the map distorts
#
# t-SNE keeps each point's neighbours, and little else. Give it three clouds that already lie in a
# plane, where a perfect map would be a copy.

# %%
cloud = np.repeat([0, 1, 2], 60)
spread = np.array([0.3, 0.3, 4])[cloud]
centre = np.array([[0, 0], [4, 0], [50, 0]])[cloud]
original = centre + spread[:, None] * np.random.default_rng(0).normal(size=(180, 2))
mapped = plots.tsne(original, perplexity=15)

# %% tags=["fold"]
# Draw the clouds beside their map, and check the claim
fig, (left, right) = plots.figure(2, size=(9, 3.2))
plots.scatter(left, pd.DataFrame(original), cloud, size=12, legend=False)
plots.scatter(right, mapped, cloud, size=12, legend=False)
left.set(title="The points", xlabel="x", ylabel="y")
right.set_title("Their t-SNE map")
left.axis("equal")
right.axis("equal")
plots.show(fig, "Two tiny clouds and a distant wide one become three clouds of like size.")

widths = mapped.groupby(cloud).std().mean(axis=1)
cl.claim("the clouds end up of like size", widths.max() < 2 * widths.min())

# %% [markdown]
# The wide cloud has shrunk to the size of the others, and the long gap has closed up. On a t-SNE
# map, **neither the size of an island nor the distance between islands can be trusted**, so
# DBSCAN's radius means nothing outside one map.
#
# We can also cluster without a map. The **Louvain** method merges nodes into **communities** so as
# to raise the **modularity**: the share of edges that fall inside groups, less the share expected if
# the same degrees were wired at random.

# %%
communities = nx.community.louvain_communities(network, seed=0)
louvain = pd.Series(0, users)
for number, members in enumerate(communities):
    louvain.loc[list(members)] = number

# %% tags=["fold"]
# Draw DBSCAN's clusters beside Louvain's, and check the claims
own_label = clusters.fillna(pd.Series(-1 - np.arange(n), users))  # each noise point stands alone
fig, axes = plots.figure(2, size=(10, 4.4))
modularity = {}
for ax, name, labels in zip(axes, ["DBSCAN", "Louvain"], [own_label, louvain], strict=True):
    modularity[name] = nx.community.modularity(network, users.groupby(labels).values())
    size_rank = labels[labels >= 0].value_counts().rank(method="first", ascending=False)
    plots.scatter(ax, points, labels.map(size_rank), size=5, legend=False)
    ax.set_title(f"{name}: {len(size_rank)} groups, modularity {modularity[name]:.2f}")
plots.show(fig, "The map twice. Louvain's groups are fewer and larger than DBSCAN's.", data.name)

if data.real:
    cl.claim("Louvain finds fewer groups", len(communities) < clusters.nunique() / 2)
    cl.claim("Louvain's modularity is higher", modularity["Louvain"] > modularity["DBSCAN"])

# %% [markdown]
# Louvain finds fewer, larger groups, and wins on the measure that it optimises. Many convincing
# borders on the left run through the middle of a community on the right.
#
# ## Two ways to fool yourself
#
# ### A metric that flatters
#
# Link prediction is often scored by **AUROC** (or AUC), the area under the receiver operating
# characteristic curve. It is the chance that a random **positive** example, here a hidden
# friendship, outscores a random **negative** one, a pair of true strangers. A tie counts as half,
# and guessing gets 0.5.
#
# Let two hidden friendships score 0.9 and 0.4, and three pairs of strangers 0.5, 0.2 and 0.1. Of the
# six comparisons, only 0.4 against 0.5 is lost, so the AUROC is 5/6.

# %% tags=["nbval-check-output"]
print(f"{roc_auc_score([1, 1, 0, 0, 0], [0.9, 0.4, 0.5, 0.2, 0.1]):.3f}")

# %% [markdown]
# ### Exercise 3.3: predict
#
# A user has one hidden friend and 4,000 true strangers. A method ranks 40 of the strangers above the
# friend, and the rest below. What is its AUROC?

# %%
auroc = ...

cl.check("3.3", auroc)

# %% [markdown] tags=["hint"]
# There are 4,000 comparisons. How many does the friend win?

# %% [markdown] tags=["solution"]
# The friend wins 3,960 of 4,000 comparisons, yet is in 41st place, and the recall@10 is 0.

# %% [markdown]
# The usual test sets the hidden edges against random pairs of strangers. We enter one more method:
# "suggest anyone in the same Louvain community".

# %%
i, j = np.random.default_rng(0).integers(n, size=(2, hidden.num_edges))
are_strangers = (i != j) & (data.graph.adjacency[i, j] == 0)
test_pairs = np.vstack([hidden.edge_rows, np.column_stack([i, j])[are_strangers]])
is_friend = np.arange(len(test_pairs)) < hidden.num_edges

# %%
tables = {
    "same community": np.equal.outer(louvain.values, louvain.values),
    "rank 100": reconstruction(visible),
    "resource allocation": mutual_friends(visible),
}
both = pd.DataFrame()
for name, scores in tables.items():
    both.loc[name, "AUROC"] = roc_auc_score(is_friend, scores[test_pairs[:, 0], test_pairs[:, 1]])
    both.loc[name, "recall@10"] = recall(scores, visible, hidden)
both.round(3)

# %% [markdown]
# On the real graph all three look excellent by AUROC, even one that fills the box with the wrong
# people. Two random users nearly always live far apart, and telling them from friends is easy. The
# box poses the hard question: which ten of the *nearby* strangers?
#
# ### A split that leaks
#
# A **leak** is any path by which the test's answers reach the method. This one is tempting: embed
# the whole graph once, and split afterwards.

# %%
honest = both.loc["rank 100", "recall@10"]
leaky = recall(reconstruction(data.graph), visible, hidden)
print(f"Rank 100, embedded after the split:  {honest:.3f}")
print(f"Rank 100, embedded before the split: {leaky:.3f}")

# %% tags=["fold"]
# Check the claims
if data.real:
    cl.claim("all three methods look excellent by AUROC", both["AUROC"] > 0.9)
    cl.claim("one of them fills the box with the wrong people", both["recall@10"].min() < 0.1)
    cl.claim("the leak makes rank 100 look much better", leaky > honest + 0.08)

# %% [markdown]
# The reconstruction was fitted to the very edges that it is asked to find, and nothing raised an
# error. **Split first**, and compute everything, even degrees, from the visible graph.
#
# ### Exercise 3.4: find the bug
#
# `pairs` is an array with two columns, which lists some or all friendships both ways. This function
# should return the visible pairs, then a hidden tenth chosen by `rng`. It leaks. Delete the `raise`
# line and mend it.


# %%
def split_friendships(pairs, rng):
    raise NotImplementedError
    shuffled = rng.permutation(pairs)
    cut = len(shuffled) // 10
    return shuffled[cut:], shuffled[:cut]


cl.check("3.4", split_friendships)

# %% [markdown] tags=["hint"]
# The row (3, 8) is hidden. Where is the row (8, 3) likely to be?

# %% [markdown] tags=["solution"]
# Split friendships, not rows. Writing each pair with its smaller number first makes the two
# directions equal, and `np.unique` then keeps one.

# %% [markdown]
# ## New evidence: lookalikes
#
# To beat resource allocation we need something that it does not know. It gives all of Ada's friends
# a say, though some belong to quite other circles. Better witnesses are her **lookalikes**, the
# users whose friends are most like hers. If they all know Ari, she probably does too.
#
# **First, find them.** The resource allocation score $R_{ij}$ is a dot product of two rows of $A$,
# with hubs discounted. Dividing by the rows' lengths gives their **cosine similarity**,
# $R_{ij} / \sqrt{R_{ii} R_{jj}}$, which is 1 for users with the same friends and 0 for users with
# none in common. Row $i$ of a matrix $K$ shares a weight of 1 among the 15 users most similar to $i$,
# friends or not.

# %% tries={"LOOKALIKES = 15": "LOOKALIKES = 200"}
LOOKALIKES = 15


def lookalikes(R):
    length = np.sqrt(R.diagonal()).clip(1e-9)
    similarity = R / np.outer(length, length)
    np.fill_diagonal(similarity, 0)  # nobody is their own lookalike
    i, j = largest(similarity, LOOKALIKES)
    weights = similarity[i, j] ** 2  # squaring gives the closest the most say
    return normalize(csr_array((weights, (i, j)), shape=(n, n)), norm="l1")  # rows add up to 1


# %% [markdown]
# **Second, ask them.** If Ada's lookalikes weigh 0.5, 0.3 and 0.2, and the first and last know Ari,
# their vote for him is 0.7. That sum is an entry of $KA$. So $(KA)_{ij}$ answers "do my lookalikes
# know you?", and $(KA)_{ji}$ answers "do I know yours?". We record both, beside the older evidence,
# for a **shortlist** of each user's 30 best strangers by resource allocation.


# %%
def describe(graph):
    R, degree = mutual_friends(graph), graph.degree.to_numpy()
    votes = (lookalikes(R) @ graph.adjacency).toarray()
    pairs = top(R, graph, k=30)
    i, j = graph.rows(pairs["node"]), graph.rows(pairs["candidate"])
    pairs["allocation"] = R[i, j]
    pairs["common"] = mutual_friends(graph, "common neighbours")[i, j]
    pairs["my degree"], pairs["your degree"] = degree[i], degree[j]
    pairs["mine know you"], pairs["I know yours"] = votes[i, j], votes[j, i]
    return pairs.drop(columns="score")


def are_linked(pairs, graph):
    return graph.adjacency[graph.rows(pairs["node"]), graph.rows(pairs["candidate"])] > 0


# %%
shortlist = describe(visible)
shortlist["hidden friend"] = are_linked(shortlist, hidden)
shortlist[shortlist["node"] == user].head(5).round(2)

# %% [markdown]
# Do the votes tell us anything new? We take pairs with nearly the same resource allocation score,
# divide them into thirds by the sum of their two votes, and count the hidden friends.

# %% tags=["fold"]
# Draw how often a pair are hidden friends, by score and by vote, and check the claim
percentile = pd.qcut(shortlist["allocation"].rank(method="first"), 100, labels=False)
band = percentile // 20 + 1
vote = shortlist["mine know you"] + shortlist["I know yours"]
third = np.ceil(3 * vote.groupby(percentile).rank(method="first", pct=True))
rate = 100 * shortlist["hidden friend"].groupby([band, third]).mean().unstack()
rate.columns = ["lowest third", "middle third", "highest third"]

fig, ax = plots.figure(size=(7, 3.4))
rate.plot.bar(ax=ax, rot=0, width=0.8)
for bars in ax.containers:
    ax.bar_label(bars, fmt="%.1f", size=8)
ax.set(xlabel="resource allocation, from the lowest fifth of the shortlist to the highest")
ax.set(ylabel="hidden friends (% of pairs)")
ax.legend(title="lookalikes' votes")
plots.show(fig, "In each band of scores, pairs with more votes are more often friends.", data.name)

if data.real:
    more = rate["highest third"] > 1.2 * rate["lowest third"]
    cl.claim("pairs with high votes are more often friends", more)

# %% [markdown]
# At every level of the old score, pairs with high votes are more often friends.
#
# **Third, combine.** A good candidate has both kinds of evidence, so we multiply them.


# %%
def ranked(pairs, score):
    return pairs.assign(score=score).sort_values("score", ascending=False)


def by_product(pairs):
    return ranked(pairs, pairs["allocation"] * (pairs["mine know you"] + pairs["I know yours"]))


lift = rivals[["resource allocation"]].copy()
for seed, (seen, unseen) in splits.items():
    lift.loc[seed, "times the votes"] = cl.recall_at_k(by_product(describe(seen)), unseen)
lift.rename_axis("split").round(3)

# %% [markdown]
# On Facebook, recall rises on every split, with no training at all. Set `LOOKALIKES` to 200 and run
# the cells again from there: are more witnesses better?
#
# ## The recommender to ship
#
# Could a classifier combine the columns better? We try **gradient boosting**: a sum of small
# decision trees, each fitted to the errors of those before it. It needs labelled pairs, and the
# hidden edges are off limits. So we hide a tenth of the *visible* edges, and practise on those.

# %%
OLD = ["allocation", "common", "my degree", "your degree"]
NEW = ["mine know you", "I know yours"]


def by_trees(pairs, practice, answers, columns):
    trees = HistGradientBoostingClassifier(
        max_iter=60, max_leaf_nodes=16, min_samples_leaf=100, early_stopping=False, random_state=0
    )
    trees.fit(practice[columns], answers)
    return ranked(pairs, trees.decision_function(pairs[columns]))


# %% [markdown]
# The last finalist is `cl.recommend_links`, the finished product, which learns from the same kinds
# of evidence and needs no $n \times n$ table. It returns each user's best candidates, or with
# `nodes=` only those users'. Every design here was chosen on splits 0 to 2, which makes those scores
# optimistic, so the final exam uses three fresh splits.


# %%
def finalists(graph):
    inner, held_back = cl.split_edges(graph, 0.1, seed=0)
    pairs, practice = describe(graph), describe(inner)
    answers = are_linked(practice, held_back)
    return {
        "resource allocation": ranked(pairs, pairs["allocation"]),
        "times the votes": by_product(pairs),
        "trees, no votes": by_trees(pairs, practice, answers, OLD),
        "trees with votes": by_trees(pairs, practice, answers, OLD + NEW),
        "recommend_links": cl.recommend_links(graph, k=10),
    }


# %%
final = pd.DataFrame()
for seed in cl.progress_bar([100, 101, 102], "Fresh splits"):
    seen, unseen = cl.split_edges(data.graph, 0.1, seed)
    for name, suggestions in finalists(seen).items():
        final.loc[seed, name] = cl.recall_at_k(suggestions, unseen)

# %% tags=["fold"]
# Draw the final scores, and check the claims
gains = final.sub(final["resource allocation"], axis=0)
fig, (left, right) = plots.figure(2, size=(9.5, 3), sharey=True)
plots.compare(left, final, "recall@10 (one dot a split)", baselines=["resource allocation"])
right.axvline(0, color=plots.GREY)
right.plot(gains.T.to_numpy(), range(len(gains.columns)), "o", color=plots.PALETTE[0], alpha=0.7)
right.set(xlabel="gain over resource allocation on the same split")
plots.show(fig, "Five similar bars. The three that use lookalikes gain the most.", data.name)

if data.real:
    gain, rise = gains.mean(), lift["times the votes"] - lift["resource allocation"]
    cl.claim("the votes raise recall on every split", rise > 0.005)
    cl.claim("the votes raise recall on the fresh splits too", gains["times the votes"] > 0.005)
    cl.claim("the trees gain little without the votes", gain["trees, no votes"] < 0.012)
    cl.claim("the votes lift the trees", gain["trees with votes"] > gain["trees, no votes"] + 0.005)
    level = abs(gain["trees with votes"] - gain["times the votes"]) < 0.012
    cl.claim("the trees with votes do about as well as the product", level)
    cl.claim("recommend_links is the best", gain.idxmax() == "recommend_links")
    cl.claim("recommend_links reaches 0.60", final["recommend_links"].mean() >= 0.60)

# %% [markdown]
# Without the votes the trees gain little. With them, they do about as well as our product: **the
# new evidence is worth more than the trees**. `recommend_links` does best. Even so, most of its
# recall was there in resource allocation. Always run the one-line formula.
#
# Interests or a home town would join as further columns in `describe`, such as
# `town[i] == town[j]`, and the trees would learn their worth. They should also add to the
# shortlist, since a ranker cannot promote someone whom it never sees.
#
# ### Exercise 3.5: challenge
#
# In a young network, many future friends have no mutual friend yet. You get the dense adjacency
# matrix of 400 simulated users with few friends or none. Return a 400 by 400 table of scores, higher
# for likelier friends. Only pairs of strangers are read. Reach a recall@10 of 0.40, which resource
# allocation does not.


# %%
def my_scores(matrix):
    raise NotImplementedError


cl.check("3.5", my_scores)

# %% [markdown] tags=["hint"]
# Look further than two steps. With lesson 02's $P = D^{-1} A$, entry $(i, j)$ of $P^t$ is the
# chance that $t$ random steps from $i$ end at $j$.

# %% [markdown] tags=["solution"]
# After four random steps a walker has spread over its own community, and is found most often at the
# popular members. That is how this simulation chooses friends: the best score depends on the graph.

# %% [markdown]
# ## What this cannot do
#
# Our exam hides friendships at random, while a real box must predict *future* ones: if your edges
# have dates, split by time. This graph was collected from ten people's friend lists, so it is
# unusually rich in mutual friends. And a newcomer without friends has no structure to go on.
#
# Finally, the winning scores describe *pairs*, and give us no vector for a user.
# [Lesson 04](04_deepwalk.ipynb) learns vectors from short walks, like the two steps through a mutual
# friend that served so well here.
#
# ## Take-aways
#
# - A t-SNE map keeps neighbours, and distorts sizes and gaps. DBSCAN's −1 is not a cluster.
# - Split first, rank all the candidates, and measure what the user will see.
# - AUROC against random strangers makes poor recommenders look excellent.
# - Mutual friends, with hubs discounted, are a strong baseline. Lookalikes add to it.
#
# ## Questions
#
# **1.** Can a perfect recommender have a recall@10 below 1?

# %% [markdown] tags=["answer"]
# Yes. A user with 25 hidden friends can score at most 10/25. Recalls are comparable only when $k$,
# the hidden fraction and the graph are the same.

# %% [markdown]
# **2.** Why does `finalists` hide edges again, when the visible edges could be its positive examples?

# %% [markdown] tags=["answer"]
# A visible edge has already left its mark on the columns: it adds to both degrees, for instance.
# Hiding the training edges makes the practice questions look like the exam.

# %% [markdown]
# **3.** A shop's graph links buyers to products. What does resource allocation suggest to a buyer?

# %% [markdown] tags=["answer"]
# Other buyers, since two steps end on the side where they began. Reaching a product takes three, as
# in $KA$: what did my lookalikes buy? That is **collaborative filtering**.

# %%
cl.progress(3)

# %% [markdown]
# ## Further reading
#
# - Zhou, Lü and Zhang, [Predicting Missing Links via Local Information](https://arxiv.org/abs/0901.0553)
#   (2009): resource allocation. Adamic and Adar's score is from *Friends and Neighbors on the Web*
#   (2003).
# - Ester and others, *A Density-Based Algorithm for Discovering Clusters* (1996): DBSCAN.
# - Wattenberg, Viégas and Johnson,
#   [How to Use t-SNE Effectively](https://distill.pub/2016/misread-tsne/) (2016).
# - Blondel and others,
#   [Fast Unfolding of Communities in Large Networks](https://arxiv.org/abs/0803.0476) (2008): Louvain.
# - Li and others, [Evaluating Graph Neural Networks for Link Prediction](https://arxiv.org/abs/2306.10453)
#   (2023): tests with harder negative examples.
