# %% [markdown]
# # 08 · Bitcoin wallets: a study and its audit
#
# Lesson 07 tested GraphSAGE on a benchmark, where someone else had chosen the graph, the features and the
# question. Now those choices are ours, and each is a chance to fool ourselves. We embed real bitcoin
# wallets and get what looks like a success. Then we audit it, and put a better question to the data.
#
# **You will be able to**
#
# - turn a table of payments into a graph with edge features, and embed it without labels;
# - audit a result for leaks, missing baselines and flattering folds;
# - build a forecast that uses only the past, with a network written in PyG;
# - say what such methods mean for privacy.
#
# **Time:** about 150 minutes, in sittings of 60 and 90. **You need:** [lesson
# 07](07_graphsage.ipynb), AUROC from [lesson 03](03_friend_recommendation.ipynb) and average
# precision from [lesson 06](06_bot_detection.ipynb).

# %%
import numpy as np
import pandas as pd
import torch
from scipy.sparse.csgraph import connected_components
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import GroupKFold, StratifiedKFold, cross_val_predict, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits
from torch.nn.functional import binary_cross_entropy_with_logits
from torch_geometric.nn import SAGEConv

import course_lib as cl
from course_lib import datasets, plots

_ = threadpool_limits(1, "blas")  # on tables this small, more threads only slow each other down

# %% [markdown]
# ## First sitting: the study
#
# We adapt the blog post "bitcoinのデータを触りながらGNNの基本的な手法をおさらいしてみる" (in Japanese,
# 7 January 2022), a study of 241,438 transactions of the top 10,000 wallets from January 2020 to May
# 2021. It describes each trading pair by nine numbers, embeds the wallets with GraphSAGE, and reads a
# wallet's rank and monthly flow from its vector. It compares its scores with chance alone, and for now
# so shall we.
#
# The post does not say what "top" and "rank" are measured by, nor how it pools edge features.
# **Those choices are ours**, as are the years and the encoder's settings, and so is any fault that
# follows from them. The audit is of our version.
#
# ### What a wallet is
#
# Bitcoin is a public list of payments, which grows by one **block** about every ten minutes. Whoever
# adds a block, its **miner**, gets a **reward** of new coins, 50 BTC in the early years. Amounts are
# whole numbers of **satoshi**, a hundred million to one BTC.
#
# Coins belong to **addresses**, which carry no names and cost nothing to make. A payment can draw on
# several addresses, and the payer needs the secret key of each, so addresses that are ever spent
# together probably have one owner. A cluster of addresses joined by this rule is a **wallet**.
#
# Coquidé and Cazabet did this clustering for their data set ORBITAAL. We use their sample, from
# January 2009 to 29 December 2010. A row, which we call a **transfer**, sums what one wallet paid
# another in one block. Wallet 0 stands for mining itself, and we set it aside.

# %%
ledger = datasets.real_or_stand_in(datasets.bitcoin, datasets.simulated_bitcoin)
BTC, MINING = 100_000_000, 0
ledger.rows.tail(4)

# %% tags=["fold"]
# Draw when the transfers happened, and how large they were
rows = ledger.rows.query("SRC_ID != @MINING and DST_ID != @MINING and SRC_ID != DST_ID")
days = pd.to_datetime(rows["TIMESTAMP"], unit="s").dt.floor("D")
sizes = rows["VALUE_SATOSHI"] / BTC
fig, (left, right) = plots.figure(2, size=(10, 3.4))
left.semilogy(days.value_counts(), ".", markersize=3)
left.set(xlabel="day", ylabel="transfers a day (log scale)")
left.tick_params(axis="x", labelrotation=30)
right.hist(sizes, bins=np.geomspace(1e-3, 1e5, 90))
right.set(xscale="log", xlabel="amount in BTC (log scale)", ylabel="transfers")
plots.show(fig, "Daily transfers climb through 2010. Amounts spike at round values.", ledger.name)
if ledger.real:
    cl.claim("most transfers are from late 2010", (days >= "2010-07-01").mean() > 0.85)
    cl.claim("a few amounts occur thousands of times", sizes.value_counts().iloc[2] > 2000)

# %% [markdown]
# Most transfers come from the second half of 2010. The amounts span many powers of ten, so we shall
# take logarithms. A few exact amounts occur thousands of times, which will matter when we sort wallets
# into classes.
#
# ### From transfers to a graph
#
# `cl.read_transfers` sums up payments, with one row for each wallet that paid another. Before you run
# it on four invented payments, work out the mean and the standard deviation of what Al paid Bo.

# %% tags=["nbval-check-output"]
invented = pd.DataFrame(
    {"from": ["Al", "Al", "Bo", "Bo"], "to": ["Bo", "Bo", "Al", "Cy"], "BTC": [10, 30, 5, 8]}
)
toy = cl.read_transfers(invented.assign(date="2010-05-22"))
statistics = ["total", "mean", "min", "max", "std"]
print((toy.set_index(["source", "target"])[statistics] / BTC).to_string(float_format="%g"))

# %% [markdown]
# The table itself is in satoshi, so that its sums are exact. It also holds each pair's `count` of
# transfers, and the times of the `first` and `last`.
#
# ### Exercise 8.1: balance the books
#
# Given such a table, with the columns `source`, `target` and `total`, return every wallet's balance in
# satoshi, as a Series indexed by wallet. Everyone starts from zero. Some wallets only pay, some are
# only paid, and some end with nothing.


# %%
def balances(pairs):
    raise NotImplementedError


cl.check("8.1", balances)

# %% [markdown] tags=["hint"]
# `pairs.groupby("target")["total"].sum()` is what each wallet received.

# %% [markdown] tags=["solution"]
# Subtracting one Series from another gives NaN wherever a wallet is missing from either. Stacking the
# gains on the losses avoids that, and keeps the integers.

# %% [markdown]
# Which wallets are the top 10,000? Final balances tie too often, since tens of thousands of wallets
# hold one untouched reward. So **we choose** to rank wallets by the BTC that they *received*, and keep
# every transfer that touches a top wallet. We also read the whole ledger, for later.

# %%
TOP = 10_000 if ledger.real else 2_000  # the simulated ledger is smaller
top_pairs = cl.read_transfers(ledger.source, top=TOP, exclude=[MINING])
all_pairs = cl.read_transfers(ledger.source, exclude=[MINING])
received = all_pairs.groupby("target")["total"].sum().nlargest(TOP) / BTC
print(f"{top_pairs['count'].sum():,} of {all_pairs['count'].sum():,} transfers are kept.")

# %% [markdown]
# ### Nine numbers for each pair
#
# Two wallets that have traded get the study's nine edge features: the number of transfers, and the
# mean, minimum, maximum and standard deviation of the amount, each way. What is "in" for one is "out"
# for the other, so we list each pair twice. Messages travel along the arrow, so a row is the
# *target's* view: the first below is Bo's view of Al.


# %% tags=["nbval-check-output"]
def nine_features(pairs):
    pairs = pairs.set_index(["source", "target"])
    inward = pairs[["mean", "min", "max", "std"]] / BTC
    inward["count"] = pairs["count"]
    outward = inward.swaplevel().rename_axis(["source", "target"])  # seen from the other end
    edges = inward.add_suffix(" in").join(outward.add_suffix(" out"), how="outer").fillna(0)
    edges["count"] = edges.pop("count in") + edges.pop("count out")
    return edges


print(nine_features(toy).to_string(float_format="%g"))

# %%
once = (nine_features(all_pairs)["count"] == 1).mean()
print(f"{once:.0%} of the ledger's pairs transact exactly once.")

# %% [markdown]
# Nine numbers could describe a long relationship, but hardly any real pair has one: people took a fresh
# address for each payment. On most edges the features amount to one amount and its direction.
#
# ### Embedding the wallets
#
# GraphSAGE wants features on nodes. As in lesson 07, each wallet pools those of its edges, and **we
# choose** the mean, for its typical partner, and the sum, for its whole business. We take $\log(1 + x)$
# of these 18 numbers, and call them the **raw features**. They record which way the money went, so the
# graph can be undirected. The unsupervised loss then draws the vectors of trading partners together.


# %%
def describe(pairs):
    edges = nine_features(pairs)
    graph = cl.Graph.from_edges(edges.reset_index(), directed=True, edge_features=list(edges))
    pooled = cl.pool_edge_features(graph, ["mean", "sum"])
    return graph.to_undirected(), np.log1p(pooled)


top_graph, top_X = describe(top_pairs)
top_Z = cl.GraphSAGEEmbedding(dim=32, seed=0).fit(top_graph, top_X).transform(top_graph, top_X)
print(top_graph)

# %% [markdown]
# ### Two questions for the vectors
#
# **Task 1** asks for a top wallet's **decile** by rank: 0 for the tenth that received least, up to 9
# for the tenth that received most. **Task 2** asks for the decile of a wallet's **signed volume** in
# December 2010, which is what it received less what it sent. Look at labels before you model them.


# %%
def signed_volume(pairs):
    inflow = pairs.groupby("target")["total"].sum()
    outflow = pairs.groupby("source")["total"].sum()
    volume = inflow.sub(outflow, fill_value=0) / BTC
    return volume[volume != 0]


flow = signed_volume(cl.read_transfers(ledger.source, start="2010-12-01", exclude=[MINING]))
top_flow = flow[flow.index.isin(received.index)]
print(f"{len(flow):,} wallets have a December flow, and {len(top_flow):,} of them are top wallets.")
print("Commonest flows in BTC:", flow.value_counts().head(3).to_dict())

# %% [markdown]
# There are two troubles. Few top wallets have a December flow, so we shall score those and then all
# the wallets that have one. And among all wallets, thousands moved exactly the same amount.
#
# ### Exercise 8.2: find the bug
#
# This function gives each number in an array a class from 0 to 9. With many equal values, it sets a
# task that no model could solve honestly. Delete the `raise` line, then mend it. A larger value,
# negative or positive, must never get a lower class, and away from ties a class should still hold a
# tenth of the values.


# %%
def deciles(values):
    raise NotImplementedError
    rank = np.argsort(np.argsort(values))
    return 10 * rank // len(values)


cl.check("8.2", deciles)

# %% [markdown] tags=["hint"]
# If half of the wallets moved 0.05 BTC, what decides their classes? Cut at values, which
# `np.quantile` finds.

# %% [markdown] tags=["solution"]
# Ranks split equal values by their position in the table, so identical wallets get different labels.
# Cutting at values cures that, but the classes may be fewer than ten, and unequal.

# %% [markdown]
# ### Exercise 8.3: predict
#
# Suppose that ties leave five classes, of 250, 50, 450, 150 and 100 wallets. What is the highest
# accuracy that a classifier can expect if it never looks at a wallet? Give a share between 0 and 1.

# %%
blind_accuracy = ...

cl.check("8.3", blind_accuracy)

# %% [markdown] tags=["hint"]
# It may know how large the classes are, and give the same answer every time.

# %% [markdown] tags=["solution"]
# Always name the largest class. "Deciles, so chance is 0.1" would make this blind classifier look four
# and a half times as good as chance.

# %%
rank_class = pd.qcut(received, 10, labels=False, duplicates="drop")
top_flow_class = pd.qcut(top_flow, 10, labels=False, duplicates="drop")
flow_class = pd.qcut(flow, 10, labels=False, duplicates="drop")
print("Shares of task 2's classes:", flow_class.value_counts(normalize=True).round(2).tolist())

# %% [markdown]
# `pd.qcut` keeps equal values together. On the real ledger ten deciles become six classes, and one
# holds more than half of the wallets. That share is the accuracy to beat.
#
# ### Probing the vectors
#
# The usual test of an embedding is a **linear probe**: freeze the vectors, and train logistic
# regression to read the label from them. We score it by **10-fold cross-validation**: deal the wallets
# into ten folds, and test on each after training on the other nine. We report accuracy, and the AUROC
# of each class against the rest, averaged over the classes. "Chance" always names the commonest class.


# %%
def logistic(C=1.0):
    model = LogisticRegression(C=C, solver="newton-cholesky", tol=0.001)
    return make_pipeline(StandardScaler(), model)


def probe(model, table, labels, parts=10):
    folds = StratifiedKFold(parts, shuffle=True, random_state=0)
    metrics = {"accuracy": "accuracy", "AUROC": "roc_auc_ovr"}
    x = table.loc[labels.index].to_numpy(float)
    scores = cross_validate(model, x, labels, cv=folds, scoring=metrics)
    return {metric: scores[f"test_{metric}"].mean() for metric in metrics}


# %% [markdown]
# To score all the wallets we need the whole graph, on which we train one encoder for each seed. When
# you have finished the lesson, set `SEEDS = [3, 4, 5]` and run on from here: a finding should survive.

# %% tries={"SEEDS = [0, 1, 2]": "SEEDS = [3, 4, 5]"}
SEEDS = [0, 1, 2]
whole, X = describe(all_pairs)


def encoders(graph, features, epochs=None):
    return [
        cl.GraphSAGEEmbedding(dim=32, epochs=epochs, seed=s).fit(graph, features) for s in SEEDS
    ]


trained = [encoder.transform(whole, X) for encoder in encoders(whole, X)]

# %%
tasks = {
    "task 1": (rank_class, [top_Z]),
    "task 2, top wallets": (top_flow_class, [top_Z]),
    "task 2, all wallets": (flow_class, trained),
}
study = {}
for task, (labels, tables) in tasks.items():
    study[f"{task}: chance"] = [probe(DummyClassifier(), X, labels)]
    study[f"{task}: GraphSAGE"] = [probe(logistic(), table, labels) for table in tables]


# %% tags=["fold"]
# Draw the scores, one dot a seed
def means(results):
    return pd.DataFrame({name: pd.DataFrame(runs).mean() for name, runs in results.items()}).T


def draw_scores(results, alt):
    fig, axes = plots.figure(2, size=(10, 1.1 + 0.34 * len(results)))
    grey = [name for name in results if "GraphSAGE" not in name or "untrained" in name]
    for ax, metric in zip(axes, means(results), strict=True):
        scores = pd.DataFrame({name: pd.DataFrame(runs)[metric] for name, runs in results.items()})
        plots.compare(ax, scores, metric, grey)
    axes[1].tick_params(labelleft=False)
    plots.show(fig, alt, ledger.name)


draw_scores(study, "GraphSAGE is well above chance on both tasks, in accuracy and in AUROC.")
if ledger.real:
    lead = means(study).to_numpy()[1::2] - means(study).to_numpy()[::2]
    cl.claim("GraphSAGE beats chance everywhere", lead > 0.1)
    cl.claim("balances tie too often", (ledger.balances == 50 * BTC).sum() > 20_000)
    cl.claim("hardly any pair transacts twice", once > 0.95)
    cl.claim("few top wallets have a December flow", len(top_flow) < 0.05 * TOP)
    shares = flow_class.value_counts(normalize=True)
    cl.claim("there are six classes, one with over half", len(shares) == 6 and shares.max() > 0.5)

# %% [markdown]
# GraphSAGE beats chance everywhere, though the encoder never saw a label. Its accuracy on all wallets
# looks the most impressive, but starts from a far higher floor. Here is a t-SNE map of a sample of
# those wallets. The slider sets how many BTC count as a large flow.

# %%
sample = flow.sample(min(1500, len(flow)), random_state=0)
points = plots.tsne(trained[0].loc[sample.index], perplexity=50, steps=250)


# %% tags=["fold"]
# Draw the map, and mark the large flows
def draw_map(large):
    fig, ax = plots.figure(size=(8, 4.6))
    plots.scatter(ax, points, pd.Series(dtype=object), size=8)
    for name, chosen, marker in [("in", sample > large, "^"), ("out", sample < -large, "v")]:
        label = f"over {large:g} BTC {name}"
        ax.scatter(*points[chosen].to_numpy().T, s=26, marker=marker, label=label, zorder=3)
    ax.scatter(*points[sample == 0.05].to_numpy().T, s=8, label="0.05 BTC in", zorder=2)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return fig


alt = "A map in which wallets with large flows gather in a few regions."
plots.explore(draw_map, alt, ledger.name, large=([1, 10, 100, 1000], 100))

# %% [markdown]
# The large flows gather in a few regions, away from the crowd that gained 0.05 BTC. We could now write
# the study up: *without any labels, GraphSAGE learns vectors that predict a wallet's rank and its
# monthly flow far better than chance.* Before the second sitting, write down which of those words you
# would challenge.
#
# ## Second sitting: the audit and a forecast
#
# If you are coming back with a fresh kernel, run all the cells above first.
#
# ### Where did the labels come from?
#
# Begin with "predict". We ranked wallets by the BTC received, and we pooled by summing. So one raw
# feature, `mean in_sum`, adds up the mean amount from each partner, and when each partner paid once,
# that *is* the BTC received. The second label is a difference of such sums, and the features include
# December.

# %%
came_in, went_out = np.expm1(X["mean in_sum"]), np.expm1(X["mean out_sum"])
rank_given = np.isclose(came_in[received.index], received).mean()
flow_given = np.isclose((came_in - went_out)[flow.index], flow).mean()
print(f"The features give the BTC received exactly for {rank_given:.0%} of the top wallets,")
print(f"and the December flow for {flow_given:.0%} of the wallets that have one.")

# %% [markdown]
# The answers were among the inputs. This is a **leak**, and cross-validation cannot catch it, since
# each test wallet carries its label in its own features. The probes measured how much of the input
# survives the encoder.
#
# ### The missing baselines
#
# Next, "learns". Chance is the weakest of rivals. An **ablation** removes one ingredient and keeps
# the rest, so we give the same probe and folds to GraphSAGE without its training, and to the raw
# features without GraphSAGE. We add lesson 05's averaged features, lesson 02's spectral embedding,
# which sees no amounts, and gradient-boosted trees. All get the whole graph, and five folds will do
# from here on. Which do you expect to win?

# %%
untrained = [encoder.transform(whole, X) for encoder in encoders(whole, X, epochs=0)]
vectors = {
    "spectral embedding": [cl.spectral_embedding(whole, dim=32)],
    "GraphSAGE": trained,
    "GraphSAGE, untrained": untrained,
    "averaged features": [cl.averaged_features(whole, X)],
    "raw features": [X],
}


# %%
def audit(labels):
    results = {"chance": [probe(DummyClassifier(), X, labels, 5)]}
    for name, tables in cl.progress_bar(vectors.items(), "Probes"):
        results[name] = [probe(logistic(), table, labels, 5) for table in tables]
    trees = HistGradientBoostingClassifier(
        max_iter=10, learning_rate=0.3, max_leaf_nodes=8, l2_regularization=1
    )
    results["raw features, trees"] = [probe(trees, X, labels, 5)]
    return results


audits = {"task 1": audit(rank_class), "task 2, all wallets": audit(flow_class)}

# %% tags=["fold"]
# Draw the accuracies, and check the claims
fig, axes = plots.figure(2, size=(10, 3.6))
for ax, (task, results) in zip(axes, audits.items(), strict=True):
    scores = pd.DataFrame({name: pd.DataFrame(runs)["accuracy"] for name, runs in results.items()})
    plots.compare(ax, scores, "accuracy", scores.columns.drop("GraphSAGE"))
    ax.set_title(task)
axes[1].tick_params(labelleft=False)
plots.show(fig, "On both tasks, trees on the raw features are far ahead.", ledger.name)
if ledger.real:
    one, two = (means(results)["accuracy"] for results in audits.values())
    cl.claim("the answers were among the inputs", min(rank_given, flow_given) > 0.8)
    cl.claim("raw features win task 1 by far", one["raw features"] > one["GraphSAGE"] + 0.35)
    cl.claim("trees are nearly perfect", one["raw features, trees"] > 0.95)
    cl.claim("averaging loses as much", one["averaged features"] < one["GraphSAGE"] + 0.05)
    cl.claim("training helps on task 1", one["GraphSAGE"] > one["GraphSAGE, untrained"] + 0.02)
    cl.claim("spectral is level", abs(one["spectral embedding"] - one["GraphSAGE"]) < 0.07)
    cl.claim("raw features lead on task 2", two["raw features"] > two["GraphSAGE"] + 0.015)
    cl.claim("trees win task 2", two["raw features, trees"] > two["GraphSAGE"] + 0.05)
    for score in (one, two):
        lead = score - score["chance"]
        most = lead["GraphSAGE, untrained"] > 0.55 * lead["GraphSAGE"]
        cl.claim("random weights give most of the lead over chance", most)

# %% [markdown]
# On task 1 the raw features are far ahead of the embedding that was made from them, and the trees are
# nearly perfect. On task 2 they lead by less, and the trees win again. Blending a wallet with its
# neighbours blurs the answer, as the averaged features show. Training helps on task 1, but on both
# tasks random weights give most of the lead over chance.
#
# ### Folds that flatter
#
# The surprise is the spectral embedding, level with GraphSAGE on task 1 without seeing an amount. Here
# is a suspect. A payment spends its coins whole, like a banknote, and the **change** usually goes to a
# fresh address. Many small payments from one large sum therefore leave a **peeling chain** of wallets,
# each paid by one and paying two, and each receiving nearly the same amount. Shuffled folds put
# neighbouring links in training and test, so a probe might score just by recognising the place.
#
# To test that, we find the chains and use **grouped folds**, which never split one. Only the folds
# change.

# %%
payers = all_pairs["target"].value_counts().reindex(received.index)
payees = all_pairs["source"].value_counts().reindex(received.index)
links = whole.subgraph(received.index[(payers == 1) & (payees == 2)])
chain = pd.Series(-1 - np.arange(TOP), received.index)  # any other wallet is a group of one
chain[links.nodes] = connected_components(links.adjacency)[1]
print(f"{links.num_nodes:,} top wallets are links.")
print("The longest chains:", chain.value_counts().head(3).tolist())


# %%
def grouped_accuracy(table):
    x = table.loc[rank_class.index].to_numpy(float)
    guesses = cross_val_predict(logistic(), x, rank_class, groups=chain, cv=GroupKFold(5))
    return np.mean(guesses == rank_class)


grouped = {}
for name in ["spectral embedding", "GraphSAGE", "raw features"]:
    grouped[name] = [grouped_accuracy(table) for table in vectors[name]]

# %% tags=["fold"]
# Draw shuffled folds beside grouped ones, and check the claims
shuffled = pd.DataFrame(
    {name: pd.DataFrame(audits["task 1"][name])["accuracy"] for name in grouped}
)
by_chain = pd.DataFrame({name: pd.Series(runs) for name, runs in grouped.items()})
fig, axes = plots.figure(2, size=(10, 2.5))
for ax, scores, title in zip(axes, [shuffled, by_chain], ["shuffled", "grouped"], strict=True):
    plots.compare(ax, scores, "accuracy on task 1", scores.columns.drop("GraphSAGE"))
    ax.set(title=f"{title} folds", xlim=(0, 1.1))
axes[1].tick_params(labelleft=False)
plots.show(fig, "With folds grouped by chain, both embeddings lose much accuracy.", ledger.name)
if ledger.real:
    kept = by_chain.mean() / shuffled.mean()
    cl.claim("three chains hold half the top wallets", chain.value_counts()[:3].sum() > TOP / 2)
    cl.claim("spectral falls to about chance", by_chain["spectral embedding"].mean() < 0.14)
    cl.claim("GraphSAGE loses about half", 0.3 < kept["GraphSAGE"] < 0.65)
    cl.claim("the raw features keep most of theirs", 0.7 < kept["raw features"] < 0.97)

# %% [markdown]
# Three chains hold over half of the top wallets. With chains kept whole, the spectral embedding falls
# to about the one in ten of chance, and GraphSAGE loses about half its accuracy. The raw features are
# the control: they fall too, so these folds are harder for everyone, but they keep most of their score.
#
# ### Wallets that the encoder has never seen
#
# GraphSAGE also promised to embed new nodes without retraining. We train encoders on the graph before
# December, freeze them, and embed the final graph. Then we probe the top wallets that are new in
# December, first with folds among themselves and then with a probe fitted to the older wallets.

# %%
old_graph, old_X = describe(cl.read_transfers(ledger.source, end="2010-12-01", exclude=[MINING]))
frozen = [encoder.transform(whole, X) for encoder in encoders(old_graph, old_X)]
is_old = rank_class.index.isin(old_graph.nodes)
old_class, new_class = rank_class[is_old], rank_class[~is_old]
crowded = new_class.value_counts().head(4).sum()
print(f"{len(new_class):,} top wallets are new, and {crowded:,} of them are in four deciles.")


# %%
def on_new_wallets(table):
    model = logistic().fit(table.loc[old_class.index].astype(float), old_class)
    return {
        "folds among the new": probe(logistic(), table, new_class, 5)["accuracy"],
        "fitted to the old": model.score(table.loc[new_class.index].astype(float), new_class),
    }


newcomers = {}
for name, tables in {"frozen": frozen, "retrained": trained, "raw features": [X]}.items():
    newcomers[name] = pd.DataFrame([on_new_wallets(table) for table in tables]).mean()
pd.DataFrame(newcomers).T.round(2)

# %% tags=["fold"]
# Check the claims
if ledger.real:
    among, onward = pd.DataFrame(newcomers).to_dict("records")
    cl.claim("frozen keeps most of the accuracy", among["frozen"] > 0.8 * among["retrained"])
    cl.claim("every row collapses", [onward[name] < 0.55 * among[name] for name in among])
    cl.claim("the newcomers crowd into four deciles", crowded > 0.85 * len(new_class))

# %% [markdown]
# On the real ledger the frozen encoder keeps most of the retrained one's accuracy. But in the second
# column everything collapses, *the raw features too*, so we cannot pin that on the encoder.
# The newcomers, crowded into four deciles, are unlike the wallets before them, and only a test across
# time shows it.
#
# What is left of our claim? *GraphSAGE's vectors keep some of the amounts that we put into them.*
#
# ### A real forecast
#
# The cure is to ask about something that has not happened yet. Stand at the first of a month, and take
# the **holders**, the wallets that have so far received more from others than they have sent. *Which
# will spend during the month?* This question is ours, and not the study's.
#
# ### Exercise 8.4: find the bug
#
# `transfers` has the columns `source`, `target`, `amount` and `day`, a whole number. This function
# should return, for each wallet that is a holder when `today` begins, whether it spends in the 30 days
# from then. Its labels use the right days, and yet it peeks. Delete the `raise` line, then mend it.


# %%
def who_spends(transfers, today):
    raise NotImplementedError
    future = transfers[(transfers["day"] >= today) & (transfers["day"] < today + 30)]
    received = transfers.groupby("target")["amount"].sum()
    net = received.sub(transfers.groupby("source")["amount"].sum(), fill_value=0)
    holders = net.index[net > 0]
    return pd.Series(holders.isin(future["source"]), holders)


cl.check("8.4", who_spends)

# %% [markdown] tags=["hint"]
# Follow a wallet that holds 9 coins today and spends them all tomorrow. Is it in the result?

# %% [markdown] tags=["solution"]
# Choosing holders by their *final* balance drops those about to spend everything, the very cases that
# we want. The choice of examples can leak just as a feature can, so the forecast does not use our top
# 10,000 either.

# %% [markdown]
# A snapshot holds what was known on the day, and the month's outcomes. The nine features say nothing
# about *when*, so a second table adds the days since a wallet was first paid, was last paid and last
# spent, as logarithms. "Never" counts as 1,000 days.


# %%
def timing(pairs, wallets, today):
    ages = pd.DataFrame(index=wallets)
    ages["first paid"] = today - pairs.groupby("target")["first"].min()
    ages["last paid"] = today - pairs.groupby("target")["last"].max()
    ages["last spent"] = today - pairs.groupby("source")["last"].max()
    return np.log1p((ages / pd.Timedelta(days=1)).fillna(1000))


# %%
def snapshot(day):
    today = pd.Timestamp(day, tz="UTC")
    month_end = today + pd.DateOffset(months=1)
    past = cl.read_transfers(ledger.source, end=today, exclude=[MINING])
    future = cl.read_transfers(ledger.source, start=today, end=month_end, exclude=[MINING])
    graph, amounts = describe(past)
    volume = signed_volume(past)
    holders = volume.index[volume > 0]
    return {
        "undirected": graph,
        "directed": cl.Graph.from_edges(past, graph.nodes, directed=True),
        "no edges": cl.Graph.from_edges([], graph.nodes),
        "amounts": amounts,
        "with timing": amounts.join(timing(past, graph.nodes, today)),
        "spends": pd.Series(holders.isin(future["source"]), holders),
    }


october, november = snapshot("2010-10-01"), snapshot("2010-11-01")
print(f"November: {november['spends'].sum():,} of {len(november['spends']):,} holders spend.")

# %% [markdown]
# Spenders are rare, so we choose by average precision, whose chance level is their share. A model learns
# from one month and is applied to the next. We learn from October and score November as often as we
# like, and **December's spenders stay sealed until we have chosen**.


# %%
def forecast(model, tables, months):
    """Fit to the first month's table, and score the holders of the second."""
    past, coming = months[0]["spends"], months[1]["spends"]
    model.fit(tables[0].loc[past.index].astype(float), past)
    return model.predict_proba(tables[1].loc[coming.index].astype(float))[:, 1]


def without_a_model(month):
    last_paid = month["with timing"].loc[month["spends"].index, "last paid"].to_numpy()
    return {"chance": [np.zeros(len(last_paid))], "rule: paid most recently": [-last_paid]}


# %% [markdown]
# First comes the study's recipe, on amounts alone, beside a rule with no model: the more recently a
# wallet was paid, the likelier it is to spend.

# %%
TUNING = october, november
recipe = without_a_model(november)
recipe["raw features"] = [forecast(logistic(), [m["amounts"] for m in TUNING], TUNING)]
for name, epochs in {"GraphSAGE, untrained": 0, "GraphSAGE, unsupervised": None}.items():
    recipe[name] = []
    for encoder in encoders(october["undirected"], october["amounts"], epochs):
        tables = [encoder.transform(m["undirected"], m["amounts"]) for m in TUNING]
        recipe[name].append(forecast(logistic(), tables, TUNING))


# %% tags=["fold"]
# Score November, draw the scores and check the claims
def marks(forecasts, month):
    metrics = {"AUROC": roc_auc_score, "average precision": average_precision_score}
    return {
        name: [{m: score(month["spends"], run) for m, score in metrics.items()} for run in runs]
        for name, runs in forecasts.items()
    }


def precision(forecasts, month):
    return means(marks(forecasts, month))["average precision"]


draw_scores(marks(recipe, november), "November: a rule on timing beats every model of amounts.")
if ledger.real:
    ap = precision(recipe, november)
    gain = ap["GraphSAGE, unsupervised"] - ap["GraphSAGE, untrained"]
    cl.claim("training without labels does not raise average precision", gain < 0.015)
    cl.claim("both trail the raw features", ap.filter(like="SAGE") < ap["raw features"] - 0.015)
    cl.claim("the rule beats them all", ap["rule: paid most recently"] > ap["raw features"] + 0.1)

# %% [markdown]
# Training without labels does not raise average precision. With the seeds as given it even *lowers*
# it, by about as much as the seeds differ. On that measure both encoders trail the raw features, and
# the rule beats them all: coins that have just arrived tend to move on.
#
# ### Can training earn its keep?
#
# So we give the network the timing, and a better objective: last month's spenders. Here it is in plain
# PyG, as two `SAGEConv` layers and a linear output. The graph is small enough to need no sampling.


# %%
class Forecaster(torch.nn.Module):
    def __init__(self, inputs, width=16):
        super().__init__()
        self.first, self.second = SAGEConv(inputs, width), SAGEConv(width, width)
        self.output = torch.nn.Linear(width, 1)

    def embed(self, x, edge_index):
        h = self.first(x, edge_index).relu()
        return self.second(h, edge_index).relu()

    def forward(self, x, edge_index):
        return self.output(self.embed(x, edge_index)).squeeze(1)


# %%
def train(x, edge_index, month, steps, seed):
    holders = month["undirected"].nodes.get_indexer(month["spends"].index)
    y = torch.tensor(month["spends"].to_numpy(np.float32))
    torch.manual_seed(seed)
    network = Forecaster(x.shape[1])
    optimiser = torch.optim.Adam(network.parameters(), lr=0.03, weight_decay=0.003)
    for _ in range(steps):
        optimiser.zero_grad()
        loss = binary_cross_entropy_with_logits(network(x, edge_index)[holders], y)
        loss.backward()
        optimiser.step()
    return network


# %% [markdown]
# We read the last hidden layer with the usual probe, so that the *same* network with `steps=0` shows
# what training adds.


# %%
def supervised(months, seed, edges="undirected", steps=100):
    scaler = StandardScaler().fit(months[0]["with timing"].loc[months[0]["spends"].index])
    inputs = []
    for month in months:
        x = torch.tensor(scaler.transform(month["with timing"]), dtype=torch.float32)
        inputs.append((x.contiguous(), month[edges].to_pyg().edge_index))
    network = train(*inputs[0], months[0], steps, seed)
    tables = []
    for month, (x, edge_index) in zip(months, inputs, strict=True):
        hidden = network.embed(x, edge_index).detach().numpy()
        tables.append(pd.DataFrame(hidden, month[edges].nodes))
    return forecast(logistic(), tables, months)


# %% [markdown]
# Each variant changes one thing. On the directed graph a wallet hears only from those who paid it, and
# with no edges it hears from nobody. The rivals get the timing too, with and without averaged features.
# We tried a few settings of every model on November. Add a variant of your own, such as
# `{"steps": 20}`.

# %% tries={"{\"steps\": 200},": "{\"steps\": 200}, \"GraphSAGE, brief\": {\"steps\": 20},"}
VARIANTS = {
    "GraphSAGE, supervised": {},
    "GraphSAGE, untrained": {"steps": 0},
    "GraphSAGE, twice the steps": {"steps": 200},
    "GraphSAGE, directed": {"edges": "directed"},
    "GraphSAGE, no edges": {"edges": "no edges"},
}
networks = {}
for name, change in cl.progress_bar(VARIANTS.items(), "Networks"):
    networks[name] = [supervised(TUNING, seed, **change) for seed in SEEDS]

# %%
own, both = [], []
for month in TUNING:
    averaged = cl.averaged_features(month["undirected"], month["with timing"])
    own.append(month["with timing"])
    both.append(month["with timing"].join(averaged.add_prefix("averaged ")))

trees = HistGradientBoostingClassifier(max_depth=2, learning_rate=0.05, early_stopping=False)
rivals = {
    "raw features": [forecast(logistic(), own, TUNING)],
    "raw features, trees": [forecast(trees, own, TUNING)],
    "raw and averaged": [forecast(logistic(C=0.01), both, TUNING)],
    "raw and averaged, trees": [forecast(trees, both, TUNING)],
}

# %% tags=["fold"]
# Draw November's scores with timing, and check the claims
alt = "November, with timing: training helps the network, but logistic regression stays ahead."
draw_scores(marks(rivals | networks, november), alt)
if ledger.real:
    ap = precision(rivals | networks, november)
    change = ap - ap["GraphSAGE, supervised"]
    before = precision(recipe, november)["raw features"]
    cl.claim("timing lifts the raw features by far", ap["raw features"] > before + 0.15)
    cl.claim("training with labels helps", change["GraphSAGE, untrained"] < -0.06)
    cl.claim("more steps add little", change["GraphSAGE, twice the steps"] < 0.02)
    cl.claim("direction adds little", change["GraphSAGE, directed"] < 0.02)
    cl.claim("the network does as well without edges", change["GraphSAGE, no edges"] > -0.01)
    cl.claim("nothing clearly beats the raw features", ap < ap["raw features"] + 0.01)

# %% [markdown]
# **With labels, training does earn its keep**: the network is far ahead of its own random weights.
# Neither more steps nor direction adds much. But it does as well with *no edges*, so the neighbours'
# features have not helped in November. Timing mattered more than any model, and nothing clearly beats
# logistic regression on the raw features with timing. That is our choice.
#
# We now retrain on November's outcomes and open December, once. The supervised network comes along as a
# check, and not so that we can choose again.

# %%
december = snapshot("2010-12-01")
TEST = november, december
final = without_a_model(december)
final["our choice"] = [forecast(logistic(), [m["with timing"] for m in TEST], TEST)]
final["GraphSAGE, supervised"] = [supervised(TEST, seed) for seed in SEEDS]
print(f"December: {december['spends'].sum():,} of {len(december['spends']):,} holders spend.")

# %% tags=["fold"]
# Draw December's scores, and check the claims
draw_scores(marks(final, december), "December: every forecast is far above chance.")
if ledger.real:
    ap = precision(final, december)
    promised = precision(rivals, november)["raw features"]
    cl.claim("our choice is several times as good as chance", ap["our choice"] > 5 * ap["chance"])
    cl.claim("it scores lower than in November", ap["our choice"] < promised - 0.05)

# %% [markdown]
# This is a real forecast, and it works: our choice has several times the average precision of chance,
# though less than November promised. The network does better this time. Is that more than luck? Seeds
# cannot say, since they all face the same few hundred spenders. The **bootstrap** can: redraw the holders
# at random, with replacement, and see how much the gap varies.

# %%
spends, chosen = december["spends"].to_numpy(), final["our choice"][0]
gaps = []
for drawn in np.random.default_rng(0).integers(len(spends), size=(200, len(spends))):
    ours = average_precision_score(spends[drawn], chosen[drawn])
    runs = final["GraphSAGE, supervised"]
    theirs = [average_precision_score(spends[drawn], run[drawn]) for run in runs]
    gaps.append(np.mean(theirs) - ours)
low, high = np.quantile(gaps, [0.025, 0.975])
print(f"The network's lead lies between {low:+.3f} and {high:+.3f} in 95% of redraws.")

# %% tags=["fold"]
# Check the claims
if ledger.real:
    cl.claim("the network does a little better in December", 0 < np.mean(gaps) < 0.05)
    cl.claim("the range begins near zero", abs(low) < 0.025)

# %% [markdown]
# On the real ledger the lead is small, and its range begins so near zero that other seeds can put
# zero inside it. The true range is wider still, since wallets with one owner do not act
# independently. So we report our choice's score, and note that the network, behind in one month and
# ahead in the next, deserves another trial in January.
#
# ### Exercise 8.5: challenge
#
# Timing won, so make better use of it. `payments` lists a year of simulated payments, with the columns
# `wallet` and `days ago`. Each wallet has its own pace, which drifts. Return a Series with a score for
# every wallet in the table, high for those that will pay in the next 30 days. Reach an AUROC of 0.78.


# %%
def spending_scores(payments):
    raise NotImplementedError


cl.check("8.5", spending_scores)

# %% [markdown] tags=["hint"]
# A count treats all payments alike, and the age of the last one ignores the rest. Find something between.

# %% [markdown] tags=["solution"]
# Count the payments, but let each one's weight halve every few weeks. That estimates the wallet's
# *present* pace.

# %% [markdown]
# ### Exercise 8.6: a network that follows the money
#
# Here is a question that does need the edges. In a simulated ledger, a *go-between* is a wallet that
# was paid by a thief **and** paid an exchange. Write a network that finds them. `x` has two columns of
# 0s and 1s, which mark the thieves and the exchanges. `edge_index` lists each payment once, with payers
# in its first row and payees in its second, and some wallets have no payments. Return one logit a
# wallet. The check trains your network for 500 steps on one ledger, and asks for an average precision
# of 0.95 on another, of a different size.


# %%
class GoBetweens(torch.nn.Module):
    def __init__(self):
        super().__init__()
        raise NotImplementedError

    def forward(self, x, edge_index):
        raise NotImplementedError


cl.check("8.6", GoBetweens)

# %% [markdown] tags=["hint"]
# `SAGEConv` lets a wallet hear from its payers. What does it hear along `edge_index.flip(0)`?

# %% [markdown] tags=["solution"]
# Each direction gets its own weights. On the undirected graph, a go-between would look just like a
# wallet that was paid by an exchange and paid a thief.

# %% [markdown]
# ### One leak remains
#
# We cut the rows at the first of December. Is the future really gone? Take the miners' wallets that had
# never spent by then, and sort them by their number of rewards.

# %%
early = ledger.rows["TIMESTAMP"] < pd.Timestamp("2010-12-01").timestamp()
earlier, later = ledger.rows[early], ledger.rows[~early]
unspent = earlier[~earlier["DST_ID"].isin(earlier["SRC_ID"])]  # payees that have never paid
rewards = unspent.loc[unspent["SRC_ID"] == MINING, "DST_ID"].value_counts()
miners = pd.DataFrame({"rewards": np.where(rewards > 1, "several", "one")})
miners["spends"] = rewards.index.isin(later["SRC_ID"])
leak = miners.groupby("rewards")["spends"].agg(wallets="size", spend="sum", share="mean")
print(leak.to_string(float_format="{:.2%}".format))

# %% [markdown]
# A nearly perfect forecast from a single count! Each reward normally went to a fresh address. Addresses
# become one wallet only when they are *spent together*, and the clustering was done once, on all the
# blocks.

# %% tags=["fold"]
# Draw how a later payment joins three addresses
fig, axes = plots.figure(2, size=(9, 2.8))
views = {
    "November: three rewards, three wallets": [("0", a) for a in "abc"],
    "December: one payment, so one wallet": [(a, "shop") for a in "abc"],
}
places = {"0": (0, 1), "a": (1, 2), "b": (1, 1), "c": (1, 0), "shop": (2, 1)}
for ax, (title, edges) in zip(axes, views.items(), strict=True):
    addresses = cl.Graph.from_edges(edges, directed=True)
    groups = {a: "one wallet" if ax is axes[1] else f"wallet {a}" for a in "abc"}
    plots.draw_graph(ax, addresses, groups, places, legend=False)
    ax.set_title(title)
plots.show(fig, "Three rewarded addresses look unrelated until one payment spends them together.")

# %% [markdown]
# In November an observer would have seen three wallets. Our table shows one, *because* of the payment in
# December. The future is in the node ids, where no filter on time can reach it. Does that flatter our
# forecast? The suspects are the holders that had been paid several times and had never spent, so we
# score the same forecast without them.

# %%
receipts = unspent["DST_ID"].value_counts()
suspect = december["spends"].index.isin(receipts.index[receipts > 1])
with_them = average_precision_score(spends, chosen)
without_them = average_precision_score(spends[~suspect], chosen[~suspect])
print(f"{suspect.sum():,} holders are suspects, and {spends[suspect].sum():,} of them spend.")
print(f"Average precision: {with_them:.3f} with them, {without_them:.3f} without.")

# %% tags=["fold"]
# Check the claims
if ledger.real:
    share = leak["share"]
    cl.claim("rewards give a nearly perfect forecast", share["several"] > 0.9 > 90 * share["one"])
    cl.claim("most of the suspects do not spend", spends[suspect].mean() < 0.3)
    cl.claim("the score hardly moves without them", abs(with_them - without_them) < 0.02)

# %% [markdown]
# On the real ledger most suspects do not spend, and the score hardly moves. So the leak is real among
# miners, but this test finds no sign that our forecast rests on it. To rule it out we would have to
# cluster the addresses afresh at each date.
#
# ### What this means for privacy
#
# No name appears in this lesson. Yet one rule joined addresses into wallets, a few dates hinted at who
# would spend, and a payment in December revealed who owned what in November. An address hides its owner
# only until one payment is tied to a person, by a shop, an exchange or a forum post. Then the wallet's
# whole past is exposed.
#
# These methods can trace stolen money, and they can trace a donor or a dissident. They also err: the
# clustering merges strangers who share a payment, and a nearby vector is no evidence of guilt. Before
# you embed people, ask whether they would expect it, what a false match would cost them, and how they
# could contest one.
#
# ## Take-aways
#
# - Look at the labels first, and report the real chance level.
# - If a label can be computed from the features, a probe shows only what the encoder has kept.
# - Beating chance shows little. Try the raw features, the untrained network and a one-line rule.
# - Test an explanation by changing one thing. When neighbours share labels, group the folds.
# - In a forecast, the features *and the examples* come from the past. Choose on one period, and score
#   the next once.
#
# ## Questions
#
# **1.** How can a network with random weights give useful vectors?

# %% [markdown] tags=["answer"]
# Its layers still gather the features of a node and its neighbours, and a random projection keeps much
# of what goes in. The probe is trained, and picks out what it needs.

# %% [markdown]
# **2.** A colleague mends task 2 by computing the features before December, and scores the same
# wallets. What is still wrong?

# %% [markdown] tags=["answer"]
# Those wallets were chosen for having a December flow, which nobody knew in November. Many did not exist
# yet, and empty features would mark them out.

# %% [markdown]
# **3.** Does this lesson show that graph networks are of no use on payments?

# %% [markdown] tags=["answer"]
# No: only that these ones added little, for these questions, on a thin graph of throwaway wallets.
# Neighbours help when they know something that the node does not, as in exercise 8.6.

# %%
cl.progress(8)

# %% [markdown]
# ## Going further
#
# Once more, a cheap rival has kept up with the network. [Lesson 09](09_when_networks_win.ipynb) ends
# the course with two tasks on which it cannot, and you build the networks that win them.
#
# By 2020 bitcoin had large exchanges with lasting customers, so the verdict may differ there. The
# [full ORBITAAL set](https://zenodo.org/records/12581515) runs to January 2021. Its archive
# `orbitaal-stream_graph.tar.gz` is **about 24 GB**. You must download it all, but need unpack only one
# year. In a terminal (on macOS and Windows, leave out `--wildcards`):
#
# ```sh
# tar --wildcards -xzf orbitaal-stream_graph.tar.gz "*date-2020*"
# ```
#
# We have run these lines only on the sample, so check that wallet 0 is still `MINING`.
#
# ```python
# from pathlib import Path
#
# files = sorted(Path().rglob("*date-2020*.parquet"))
# year = {"start": "2020-01-01", "end": "2021-01-01"}
# top_pairs = cl.read_transfers(files, **year, top=10_000, both_ends=True, exclude=[MINING])
# ```
#
# An exchange can have millions of customers, so `both_ends=True` keeps only the transfers *between* top
# wallets. Use the result for `all_pairs` too, and change the files and dates in the later calls.
#
# ## Further reading
#
# - [bitcoinのデータを触りながらGNNの基本的な手法をおさらいしてみる](https://recruit.gmo.jp/engineer/jisedai/blog/gnn_quick_introduction/)
#   (2022): the study that we adapted.
# - Coquidé and Cazabet,
#   [ORBITAAL: A Temporal Graph Dataset of Bitcoin Entity-Entity Transactions](https://arxiv.org/abs/2408.14147)
#   (2024): our data.
# - Meiklejohn and others, *A Fistful of Bitcoins* (2013): clustering addresses, and peeling chains.
# - Kaufman, Rosset, Perlich and Stitelman, *Leakage in Data Mining* (2012): how to design leaks out.
