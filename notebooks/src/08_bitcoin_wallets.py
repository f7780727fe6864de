# %% [markdown]
# # 08 · Bitcoin wallets: a study and its audit
#
# Lesson 07 ended with a method that needs no labels, reads features on edges and embeds nodes that
# it has never seen. But we tested it on a benchmark, where someone else had chosen the graph, the
# features and the question. Now those choices are ours, and each is a chance to fool ourselves.
#
# In the first sitting we embed real bitcoin wallets, and get results that look like a success. In
# the second we audit them, as a sceptical colleague would, and put a better question to the data.
#
# **You will be able to**
#
# - turn a table of payments into a graph with edge features, and embed it without labels;
# - find the real chance level of a task, and the baselines that a claim has to beat;
# - build a forecast that uses only the past, and trace a leak into the data's own making;
# - say what such methods mean for the privacy of the people in the graph.
#
# **Time:** about 150 minutes, in two sittings. **You need:** [lesson 07](07_graphsage.ipynb), AUROC
# from [lesson 03](03_friend_recommendation.ipynb) and average precision from
# [lesson 06](06_bot_detection.ipynb).

# %%
import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import course_lib as cl
from course_lib import datasets, plots

# %% [markdown]
# ## First sitting: the study
#
# We adapt a study that was made on 241,438 transactions of the top 10,000 wallets, from January 2020
# to May 2021. Its recipe has four steps: keep the busiest wallets, describe each trading pair by
# nine numbers, embed the wallets with GraphSAGE, and see whether a simple classifier can read facts
# about a wallet from its vector. It compared its scores with chance alone, and for now so shall we.
#
# ### What a wallet is
#
# Bitcoin is a public list of payments, which grows by one **block** about every ten minutes. Whoever
# adds a block, its **miner**, gets a **reward** of new coins, 50 BTC in the early years, and any fees
# that the payers offer. Amounts are whole numbers of **satoshi**, a hundred million to one BTC.
#
# Coins belong to **addresses**, which carry no names and cost nothing to make, so one person may
# have thousands. But a payment can draw on several addresses at once, and the payer needs the secret
# key of each. Addresses that are ever spent together therefore probably have one owner. A cluster of
# addresses joined by this rule is what we call a **wallet**. It is an inference, and no such thing
# is written in the blocks.
#
# Coquidé and Cazabet did this clustering for their data set ORBITAAL. We use their sample of the
# first 100,000 blocks, from January 2009 to 29 December 2010. A row, which we call a **transfer**,
# sums what one wallet paid another in one block. Wallet 0 stands for mining itself: it pays the
# rewards and collects the fees.

# %%
ledger = datasets.real_or_stand_in(datasets.bitcoin, datasets.simulated_bitcoin)
BTC, MINING = 100_000_000, 0
print(f"{len(ledger.rows):,} rows")
ledger.rows.tail(4)

# %% [markdown]
# Look at data before you model it. We set aside mining, and the transfers from a wallet to itself,
# and ask when the others happened and how large they were.

# %%
rows = ledger.rows.query("SRC_ID != @MINING and DST_ID != @MINING and SRC_ID != DST_ID")
days = pd.to_datetime(rows["TIMESTAMP"], unit="s").dt.floor("D")
amounts = rows["VALUE_SATOSHI"] / BTC
print("Commonest amounts in BTC:", amounts.value_counts().head(3).to_dict())
if ledger.real:
    assert (days >= "2010-07-01").mean() > 0.85
    assert set(amounts.value_counts().index[:3]) == {0.01, 0.05, 50}

# %%
fig, (left, right) = plots.figure(2, size=(10, 3.4))
left.semilogy(days.value_counts(), ".", markersize=3)
left.set(xlabel="day", ylabel="transfers a day (log scale)")
left.tick_params(axis="x", labelrotation=30)
right.hist(amounts, bins=np.geomspace(1e-3, 1e5, 90))
right.set(xscale="log", xlabel="amount in BTC (log scale)", ylabel="transfers")
plots.show(fig, "Daily transfers climb through 2010. Amounts spike at round values.", ledger.name)

# %% [markdown]
# Hardly anyone paid anyone in 2009. Most of our data comes from the second half of 2010, some of it
# in bursts of thousands of transfers a day. The amounts span many powers of ten, so we shall take
# logarithms. And a few exact amounts occur thousands of times, which will matter when we sort
# wallets into classes.
#
# ### From transfers to a graph
#
# `cl.read_transfers` sums up a table of payments, with one row for each wallet that paid another.
# Try it on four invented payments. Before you run the cell, work out the mean and the standard
# deviation of what Al paid Bo.

# %% tags=["nbval-check-output"]
payments = pd.DataFrame(
    {"from": ["Al", "Al", "Bo", "Bo"], "to": ["Bo", "Bo", "Al", "Cy"], "satoshi": [10, 30, 5, 8]}
)
toy = cl.read_transfers(payments.assign(date="2010-05-22"))
print(toy.drop(columns=["first", "last"]).to_string(index=False))

# %% [markdown]
# It also keeps the time of each pair's `first` and `last` transfer. Sums stay in whole satoshi,
# because in floating point 0.1 + 0.2 is not 0.3, and a wallet that has spent everything would seem
# to keep a crumb.
#
# ### Exercise 8.1: balance the books
#
# Given such a table, with the columns `source`, `target` and `total`, return each wallet's balance
# in satoshi, as a Series indexed by wallet. Everyone starts from zero.


# %%
def balances(pairs):
    raise NotImplementedError


cl.check("8.1", balances)

# %% [markdown] tags=["hint"]
# `pairs.groupby("target")["total"].sum()` is what each wallet received. Some wallets appear in only
# one of the two columns.

# %% [markdown] tags=["solution"]
# Subtracting one Series from another gives NaN wherever a wallet is missing from either. Stacking
# the gains on the losses and summing by wallet avoids that, and keeps the integers. Try it on
# `cl.read_transfers(ledger.source)`: you should get `ledger.balances` to the last satoshi, and wallet
# 0 is short by all the coins ever mined.

# %% [markdown]
# Which wallets are the top 10,000? The richest would be the obvious choice, but see what happens at
# the cut.

# %%
TOP = 10_000 if ledger.real else 2_000  # the simulated ledger is smaller
cut = ledger.balances.nlargest(TOP).iloc[-1]
print(f"Wallet number {TOP:,} holds {cut / BTC:g} BTC.")
print(f"Wallets that hold exactly as much: {(ledger.balances == cut).sum():,}")
if ledger.real:
    assert (ledger.balances == cut).sum() > 5 * TOP

# %% [markdown]
# Those are mining rewards that have never moved, and any choice among them would be arbitrary. So
# we rank wallets by the BTC that they *received* from other wallets, and keep every transfer that
# touches one of the top 10,000.

# %%
pairs = cl.read_transfers(ledger.source, top=TOP, exclude=[MINING])
received = pairs.groupby("target")["total"].sum().nlargest(TOP) / BTC
print(f"{pairs['count'].sum():,} transfers are kept.")
print(f"The top wallets received from {received.min():,.0f} to {received.max():,.0f} BTC each.")

# %% [markdown]
# ### Nine numbers for each pair
#
# Two wallets that have traded get nine edge features: the number of transfers between them, and the
# mean, minimum, maximum and standard deviation of the amount in BTC, each way. What is "in" for one
# of the two is "out" for the other, so we list each pair twice, once as each end sees it. The row
# from a source to a target is the *target's* view, since messages travel along the arrow.


# %%
def nine_features(pairs):
    one_way = pairs.set_index(["source", "target"])
    one_way = (one_way[["mean", "min", "max", "std"]] / BTC).join(one_way["count"])
    other_way = one_way.swaplevel().rename_axis(["source", "target"])
    edges = one_way.add_suffix(" in").join(other_way.add_suffix(" out"), how="outer").fillna(0)
    edges["count"] = edges.pop("count in") + edges.pop("count out")
    return edges


# %% tags=["nbval-check-output"]
in_btc = cl.read_transfers(payments.rename(columns={"satoshi": "BTC"}).assign(date="2010-05-22"))
print(nine_features(in_btc).to_string(float_format="%g"))

# %% [markdown]
# For this example the same payments are read as BTC. The first row is Bo's view of Al: 20 BTC in on
# average, 5 out, and three transfers in all. Nine numbers can describe a long relationship quite
# well. How many of the real pairs have one?

# %%
everything = cl.read_transfers(ledger.source, exclude=[MINING])
for name, table in {"that touch a top wallet": pairs, "in the whole ledger": everything}.items():
    once = (nine_features(table)["count"] == 1).mean()
    print(f"Of the pairs {name}, {once:.0%} transact exactly once.")
    assert once > 0.95 or not ledger.real

# %% [markdown]
# Almost none. People commonly took a fresh address for each payment, so the same two wallets seldom
# meet again. For most edges the mean, minimum and maximum are one number, the standard deviation is
# zero, and so is everything in the other direction. Our nine features amount to one amount and its
# direction. We carry on, but we should not expect them to reveal much about habits.
#
# ### Embedding the wallets
#
# GraphSAGE wants features on nodes. As in lesson 07, each wallet pools those of its edges. The mean
# describes its typical partner and the sum its whole business, which makes 18 numbers. We take
# $\log(1 + x)$ of each, and call the result the wallet's **raw features**. They now record which way
# the money went, so the graph itself can be undirected, and a wallet hears from those whom it paid as
# well as from those who paid it.


# %%
def describe(pairs):
    edges = nine_features(pairs)
    graph = cl.Graph.from_edges(edges.reset_index(), directed=True, edge_features=list(edges))
    return graph.to_undirected(), np.log1p(cl.pool_edge_features(graph, ["mean", "sum"]))


graph, X = describe(pairs)
print(graph, "with", X.shape[1], "features a wallet")

# %% [markdown]
# The graph holds the top wallets and all their partners. It has few more edges than nodes, so it is
# far thinner than the friendships of lesson 03. We train two layers with the unsupervised loss, which
# draws the vectors of trading partners together and pushes those of random wallets apart.

# %%
encoder = cl.GraphSAGEEmbedding(dim=32, seed=0).fit(graph, X)
Z = encoder.transform(graph, X)
print("Loss in each epoch:", np.round(encoder.loss_curve_, 2))
assert encoder.loss_curve_[-1] < 0.95 * encoder.loss_curve_[0]

# %% [markdown]
# ### Task 1: how high does a wallet rank?
#
# The loss fell, but do the vectors know anything? The usual test is a **probe**: freeze the vectors,
# and train a simple classifier to read some fact from them. Our first fact is a wallet's **decile**
# among the top wallets: 0 for the tenth that received least, up to 9 for the tenth that received
# most.
#
# ### Exercise 8.2: find the bug
#
# This function makes ten classes of equal size. On bitcoin amounts, it sets the classifier a task
# that no model could solve honestly. Delete the `raise` line, then mend it. Larger values should
# still get higher classes.


# %%
def deciles(values):
    raise NotImplementedError
    rank = np.argsort(np.argsort(values))
    return 10 * rank // len(values)


cl.check("8.2", deciles)

# %% [markdown] tags=["hint"]
# Suppose that half of the wallets moved exactly 0.05 BTC. What decides their classes? Cut at values
# and not at ranks: `np.quantile` finds the places.

# %% [markdown] tags=["solution"]
# Ranks split equal values by their position in the table, so identical wallets get different labels.
# Worse, if the table is in order of age, a model can score by learning that order. With cuts at
# values, the class depends on the value alone. The price is that the classes may be fewer than ten,
# and unequal.

# %% [markdown]
# The probe is logistic regression, scored by **10-fold cross-validation**: deal the wallets into ten
# parts with the same mix of classes, and test on each part after training on the other nine. We
# report accuracy, and the AUROC of each class against all the rest, averaged over the classes.
# "Chance" is a classifier that ignores the vectors and always names the commonest class.


# %%
def logistic():
    return make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky", tol=0.01))


def probe(model, labels, *tables):
    """The scores of ten folds. Given several tables of vectors, the folds take turns with them."""
    y, scores = labels.to_numpy(), []
    folds = StratifiedKFold(10, shuffle=True, random_state=0).split(y, y)
    for fold, (train, test) in enumerate(cl.progress_bar(folds, "Folds", 10)):
        x = tables[fold % len(tables)].loc[labels.index].to_numpy(float)
        chances = model.fit(x[train], y[train]).predict_proba(x[test])
        accuracy = np.mean(model.classes_[chances.argmax(axis=1)] == y[test])
        scores.append((accuracy, roc_auc_score(y[test], chances, multi_class="ovr")))
    return pd.DataFrame(scores, columns=["accuracy", "AUROC"])


# %%
def against_chance(labels, vectors):
    models = {"chance": DummyClassifier(), "GraphSAGE": logistic()}
    return {name: probe(model, labels, vectors) for name, model in models.items()}


def draw_scores(results, alt, baselines):
    fig, axes = plots.figure(2, size=(10, 1 + 0.36 * len(results)))
    for ax, metric in zip(axes, next(iter(results.values())), strict=True):
        scores = pd.DataFrame({name: runs[metric] for name, runs in results.items()})
        plots.compare(ax, scores, metric, baselines)
    axes[1].tick_params(labelleft=False)
    plots.show(fig, alt, ledger.name)
    return pd.DataFrame({name: runs.mean() for name, runs in results.items()})


# %%
rank_class = pd.qcut(received, 10, labels=False, duplicates="drop")
alt = "On task 1, GraphSAGE is far above chance in accuracy and in AUROC."
study = draw_scores(against_chance(rank_class, Z), alt, ["chance"])
if ledger.real:
    assert study.loc["accuracy", "GraphSAGE"] > 3 * study.loc["accuracy", "chance"]

# %% [markdown]
# Each dot is a fold. The probe names the exact decile several times as often as chance does, and the
# high AUROC says that it can tell each decile from most of the others. The encoder never saw a rank.
#
# ### Task 2: which way did the money move?
#
# A wallet's **signed volume** in a period is what it received less what it sent: positive for an
# inflow and negative for an outflow. The second fact to read from the vectors is the decile of the
# signed volume in December 2010. This label needs care, so we look at it first.


# %%
def signed_volume(pairs):
    inflow, outflow = (pairs.groupby(end)["total"].sum() for end in ("target", "source"))
    return inflow.sub(outflow, fill_value=0) / BTC


flow = signed_volume(cl.read_transfers(ledger.source, start="2010-12-01", exclude=[MINING]))
flow = flow[flow != 0]
top_flow = flow[flow.index.isin(received.index)]
print(f"{len(flow):,} wallets have a December flow, and {len(top_flow):,} of them are top wallets.")
print("Commonest flows in BTC:", flow.value_counts().head(3).to_dict())
if ledger.real:
    assert len(top_flow) < 0.05 * TOP

# %% [markdown]
# There are two troubles. Most top wallets either did nothing in December, or passed on exactly what
# they received, which leaves only a few hundred to score. We shall score those, and then all wallets
# with a flow, on the graph of the whole ledger. But among all wallets, thousands moved exactly the
# same amount. `pd.qcut` keeps equal values in one class, so several deciles merge.
#
# ### Exercise 8.3: predict
#
# Suppose that ties leave five classes, of 250, 50, 450, 150 and 100 wallets. What is the highest
# accuracy that a classifier can expect if it never looks at a wallet? Give a share between 0 and 1.

# %%
blind_accuracy = ...

cl.check("8.3", blind_accuracy)

# %% [markdown] tags=["hint"]
# It may know how large the classes are, and it may give the same answer every time.

# %% [markdown] tags=["solution"]
# It should always name the largest class, which holds 450 of the 1,000 wallets. A report that said
# "deciles, so chance is 0.1" would make this blind classifier look four and a half times as good as
# chance.

# %%
flow_class = pd.qcut(flow, 10, labels=False, duplicates="drop")
classes = flow.groupby(flow_class.rename("class")).agg(lowest="min", highest="max", wallets="size")
classes["share"] = classes["wallets"] / len(flow)
if ledger.real:
    assert len(classes) == 6 and classes["share"].max() > 0.5
classes.round(4)

# %% [markdown]
# Our ten deciles have become six classes, and one holds more than half of the wallets. That share,
# and not a tenth, is the accuracy to beat. For the whole graph we train three encoders with
# different seeds and let the folds take turns with them, so that the dots show the luck of training
# as well as the luck of the split.

# %%
whole, whole_X = describe(everything)
SEEDS = range(3)


def embeddings(**settings):
    encoders = [cl.GraphSAGEEmbedding(dim=32, seed=seed, **settings) for seed in SEEDS]
    return [encoder.fit(whole, whole_X).transform(whole, whole_X) for encoder in encoders]


trained = embeddings()

# %%
few = against_chance(pd.qcut(top_flow, 10, labels=False, duplicates="drop"), Z)
results = {f"top wallets: {name}": runs for name, runs in few.items()}
results["all wallets: chance"] = probe(DummyClassifier(), flow_class, *trained)
results["all wallets: GraphSAGE"] = probe(logistic(), flow_class, *trained)
alt = "On task 2, GraphSAGE beats chance for the top wallets and for all wallets."
study = draw_scores(results, alt, ["top wallets: chance", "all wallets: chance"])
if ledger.real:
    for who in ("top wallets", "all wallets"):
        assert (study[f"{who}: GraphSAGE"] > study[f"{who}: chance"] + 0.1).all()

# %% [markdown]
# GraphSAGE beats chance in both groups. The top wallets' dots are widely scattered, because each
# fold tests only about forty of them. The accuracy on all wallets looks far more impressive, but it
# starts from a far higher floor.
#
# ### A map of the wallets
#
# Here is a t-SNE map of a random sample of the wallets in task 2. We mark the large inflows and the
# large outflows, meaning more than 100 BTC either way, and the commonest flow of all.

# %%
sample = flow.sample(min(1500, len(flow)), random_state=0)
points = plots.tsne(trained[0].loc[sample.index], perplexity=50, steps=250)
fig, ax = plots.figure(size=(8, 4.6))
plots.scatter(ax, points, pd.Series(dtype=object), size=8)
for name, chosen, marker in [("inflow", sample > 100, "^"), ("outflow", sample < -100, "v")]:
    ax.scatter(*points[chosen].to_numpy().T, s=26, marker=marker, label=f"large {name}", zorder=3)
ax.scatter(*points[sample == 0.05].to_numpy().T, s=8, label="0.05 BTC in", zorder=2)
ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
plots.show(fig, "A map in which wallets with large flows gather in a few regions.", ledger.name)

# %% [markdown]
# The large flows gather in a few regions, some mostly of inflows and some mostly of outflows. Much
# of the map is taken up by the wallets that gained 0.05 BTC. Their own features are nearly all the
# same, so whatever spreads them out comes from the wallets that paid them. As always with t-SNE, the
# gaps between the regions mean little.
#
# What makes two vectors close? The slider runs through the sample from the largest outflow to the
# largest inflow. For each wallet it finds the six **nearest neighbours**, the wallets on the map
# whose vectors have the highest cosine with its own, and shows what they received and sent over the
# whole two years.

# %%
vectors = trained[0].loc[sample.index]
ends = {"received": "target", "sent": "source"}
totals = pd.DataFrame({way: everything.groupby(end)["total"].sum() for way, end in ends.items()})
totals = totals.fillna(0) / BTC


def nearest(wallet):
    return (vectors @ vectors.loc[wallet]).drop(wallet).nlargest(6).index  # rows have length 1


# %%
def draw_neighbours(percentile):
    wallet = sample.sort_values(kind="stable").index[percentile * (len(sample) - 1) // 100]
    group = [wallet, *nearest(wallet)]
    fig, (left, right) = plots.figure(2, size=(10, 3.8))
    plots.scatter(left, points, pd.Series(dtype=object))
    left.scatter(*points.loc[group[1:]].to_numpy().T, color=plots.PALETTE[2], zorder=3)
    left.scatter(*points.loc[wallet], s=260, color="none", edgecolor="black", zorder=4)
    left.set_title(f"Wallet {wallet} (ringed): {sample[wallet]:+,.2f} BTC in December")
    for way, shift in [("received", -0.2), ("sent", 0.2)]:
        right.barh(np.arange(7) + shift, totals.loc[group, way], height=0.4, label=way)
    right.set_yticks(range(7), ["this wallet", *(f"neighbour {n}" for n in range(1, 7))])
    right.set_xscale("symlog", linthresh=0.01)
    right.set(xlabel="BTC (log scale)", xlim=(0, 1e6), ylim=(6.6, -0.6))
    right.set_xticks([0, 1, 100, 10_000])
    right.legend(loc="lower right")
    return fig


alt = "One wallet and its six nearest neighbours on the map, with what each received and sent."
plots.explore(draw_neighbours, alt, ledger.name, percentile=(range(101), 97))

# %% [markdown]
# The neighbours tend to have the same *pattern* as the wallet, such as receiving and never sending,
# while their amounts can differ tenfold or more. They are look-alikes, which need never have traded
# with it. One wallet is an anecdote, so let us count how often the nearest neighbour's money moved
# the same way.

# %%
gained = sample > 0
alike = np.mean([gained[nearest(wallet)[0]] == gained[wallet] for wallet in sample.index[:500]])
at_random = gained.mean() ** 2 + (1 - gained.mean()) ** 2
print(f"Same direction: {alike:.0%} of nearest neighbours, {at_random:.0%} of random pairs")
assert alike > at_random + 0.15 or not ledger.real

# %% [markdown]
# We could now write the study up: *without any labels, GraphSAGE learns vectors that predict a
# wallet's rank and its monthly flow far better than chance.* Every score behind that sentence is
# correct. Before the second sitting, write down which of its words you would challenge.
#
# ## Second sitting: the audit
#
# If you are coming back with a fresh kernel, run all the cells above first.
#
# ### Where did the labels come from?
#
# Begin with the word "predict". The first label is a function of the BTC that a wallet received.
# One of the raw features, `mean in_sum`, adds up the mean amount that came in from each partner.
# When each partner paid once, that *is* the BTC received. The second label is a difference of such
# sums, and the features were computed from all the transfers, December's included.

# %%
sums = np.expm1(whole_X[["mean in_sum", "mean out_sum"]])
guesses = {"BTC received": (sums["mean in_sum"], received)}
guesses["December flow"] = (sums["mean in_sum"] - sums["mean out_sum"], flow)
for name, (guess, truth) in guesses.items():
    exact = np.isclose(guess[truth.index], truth).mean()
    print(f"{name}: the features give it exactly for {exact:.0%} of the wallets scored.")
    assert exact > 0.7 or not ledger.real

# %% [markdown]
# The answers were among the inputs. This is a **leak**, like the one in lesson 03, and
# cross-validation cannot catch it: it keeps the test wallets' *labels* from the probe, while each
# wallet carries its label in its own features. So the probes measured how much of the input survives
# the encoder. They predicted nothing.
#
# ### The missing baselines
#
# Next, the word "learns". Chance is the weakest of all rivals. Each of these four removes one
# ingredient, to show whether it mattered.
#
# | Baseline | What it leaves out |
# |---|---|
# | The same GraphSAGE with its first, random weights | training |
# | The spectral embedding of lesson 02 | the amounts |
# | Logistic regression on the raw features | the encoder, and with it the neighbours' features |
# | Gradient-boosted trees on the raw features | the same, with a more flexible classifier |
#
# All of them get the whole graph and the same folds. Decide which you expect to win.

# %%
small_trees = HistGradientBoostingClassifier(
    max_iter=10, learning_rate=0.3, max_leaf_nodes=8, l2_regularization=1
)
rivals = {
    "chance": (DummyClassifier(), [whole_X]),
    "spectral embedding": (logistic(), [cl.spectral_embedding(whole, dim=32)]),
    "GraphSAGE, trained": (logistic(), trained),
    "GraphSAGE, untrained": (logistic(), embeddings(epochs=0)),
    "raw features": (logistic(), [whole_X]),
    "raw features, trees": (small_trees, [whole_X]),
}
baselines = [name for name in rivals if name != "GraphSAGE, trained"]


def audit(labels, alt):
    steps = cl.progress_bar(rivals.items(), "Methods")
    results = {name: probe(model, labels, *tables) for name, (model, tables) in steps}
    return draw_scores(results, alt, baselines).loc["accuracy"]


# %%
task_1 = audit(rank_class, "Task 1: raw features are far ahead of GraphSAGE, trained or not.")
if ledger.real:
    assert task_1["raw features"] > task_1["GraphSAGE, trained"] + 0.3
    assert task_1["GraphSAGE, trained"] > task_1["GraphSAGE, untrained"] > 2.5 * task_1["chance"]
    assert abs(task_1["spectral embedding"] - task_1["GraphSAGE, trained"]) < 0.1

# %% [markdown]
# The raw features are about twice as accurate as the embedding that was made from them, and trees
# are nearly perfect: they need only find nine thresholds in one column. The encoder has *lost*
# information, for it blends each wallet with its neighbours and scales every vector to length 1.
# Training helps a little, but most of the lead over chance is there with random weights.
#
# The surprise is the spectral embedding, which matches GraphSAGE without seeing a single amount. How
# can the bare structure know how much a wallet received? Look at what the top wallets do.

# %%
payers, payees = (everything[end].value_counts().reindex(received.index) for end in ends.values())
links = (payers == 1) & (payees == 2)
inside = pairs[pairs[["source", "target"]].isin(list(received.index)).all(axis=1)]
same = inside["source"].map(rank_class) == inside["target"].map(rank_class)
print(f"{links.mean():.0%} of top wallets were paid by one wallet and paid two.")
print(f"{same.mean():.0%} of the edges between top wallets stay inside one decile.")
if ledger.real:
    assert links.mean() > 0.7 and same.mean() > 0.6

# %% [markdown]
# A bitcoin payment spends its coins whole, like a banknote, and the **change** usually goes to a
# fresh address, which the clustering takes for a new wallet. Someone who makes many small payments
# from one large sum therefore leaves a long **chain** of wallets, each of which "received" nearly the
# whole sum. Most of our top wallets look like links in such chains. Neighbouring links share a decile,
# and shuffled folds put some in training and others in the test, so a probe can score by recognising
# the chain. We shall see the price of that at the end. First, task 2.

# %%
task_2 = audit(flow_class, "Task 2: raw features lead again, and training changes little.")
if ledger.real:
    assert task_2["raw features, trees"] > task_2["GraphSAGE, trained"] + 0.05
    assert task_2["raw features"] > task_2["GraphSAGE, trained"] > task_2["spectral embedding"]
    assert abs(task_2["GraphSAGE, trained"] - task_2["GraphSAGE, untrained"]) < 0.05

# %% [markdown]
# The gaps are smaller, but the raw features are again the most accurate, and the dots of the trained
# and untrained networks overlap. What is left of our claim? *GraphSAGE's vectors keep some of the
# amounts that we put into them.* That is true, and nobody would publish it.
#
# ### A real forecast
#
# The cure for a leak of this kind is to ask about something that has not happened yet. Stand at the
# first of a month, and take the **holders**: the wallets that have so far received more from other
# wallets than they have sent. *Which of them will spend during the month?* The graph, the features
# and even the list of holders must come from earlier transfers alone.
#
# ### Exercise 8.4: find the bug
#
# `transfers` has the columns `source`, `target`, `amount` and `day`. This function should return,
# for each wallet that is a holder when `today` begins, whether it spends in the 30 days from then.
# Its labels use the right days, and yet it peeks. Delete the `raise` line, then mend it.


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
# Follow a wallet that holds 9 coins today and spends all of them tomorrow. Is it in the result?

# %% [markdown] tags=["solution"]
# The holders were chosen by their *final* balance. That drops every wallet that is about to spend
# all it has, the very cases that we want to find, and adds wallets that do not exist yet. The choice
# of examples can leak just as a feature can. Our top 10,000 were chosen with hindsight too, which is
# why the forecast does not use them.

# %% [markdown]
# The nine features say nothing about *when*. So we prepare a second table with three more columns:
# the days since a wallet was first paid, was last paid, and last spent, again as logarithms. A wallet
# that has never done so gets 1,000 days, which is longer than bitcoin had existed.


# %%
def timing(pairs, wallets, today):
    moments = {
        "first paid": pairs.groupby("target")["first"].min(),
        "last paid": pairs.groupby("target")["last"].max(),
        "last spent": pairs.groupby("source")["last"].max(),
    }
    ages = {name: (today - times) / pd.Timedelta(days=1) for name, times in moments.items()}
    return np.log1p(pd.DataFrame(ages).reindex(wallets).fillna(1000))


# %%
def snapshot(day):
    today = pd.Timestamp(day, tz="UTC")
    past = cl.read_transfers(ledger.source, end=today, exclude=[MINING])
    end = today + pd.DateOffset(months=1)
    future = cl.read_transfers(ledger.source, start=today, end=end, exclude=[MINING])
    graph, X = describe(past)
    holders = signed_volume(past).loc[lambda volume: volume > 0].index
    return {
        "undirected": graph,
        "directed": cl.Graph.from_edges(past, graph.nodes, directed=True),
        "amounts": X,
        "with timing": X.join(timing(past, graph.nodes, today)),
        "spends": pd.Series(holders.isin(future["source"]), holders),
    }


october, november, december = map(snapshot, ["2010-10-01", "2010-11-01", "2010-12-01"])
print(f"November: {november['spends'].sum():,} of {len(november['spends']):,} holders spend.")

# %% [markdown]
# Spenders are rare, so accuracy would reward a model that always says no. We use AUROC and average
# precision, whose chance levels are 0.5 and the share of spenders.
#
# We cannot shuffle wallets into folds, for a forecaster has no labels from the month ahead. A model
# learns from one month's snapshot and outcomes, and is then applied to the next month's snapshot. That
# is a new and larger graph, so GraphSAGE must be inductive. To compare designs we learn from October
# and score November, as often as we like. December's spenders stay sealed until we have
# chosen.
#
# ### Can training earn its keep?
#
# We give it every chance. Besides the amounts on the edges, there are three things to try.
#
# - **Timing.** The models that we have met run with and without the three new columns.
# - **A better objective.** Drawing partners together has little to do with spending. A supervised
#   GraphSAGE is trained on last month's spenders instead.
# - **Direction.** That network also runs on the directed graph, where a wallet hears only from those
#   who paid it, so that its two layers trace where its coins came from.


# %%
def from_table(model, train, test, tables):
    model.fit(tables[0].loc[train["spends"].index].astype(float), train["spends"])
    return model.predict_proba(tables[1].loc[test["spends"].index].astype(float))[:, 1]


def unsupervised(train, test, features, seed, epochs):
    encoder = cl.GraphSAGEEmbedding(dim=32, epochs=epochs, seed=seed)
    encoder.fit(train["undirected"], train[features])
    tables = [encoder.transform(month["undirected"], month[features]) for month in (train, test)]
    return from_table(logistic(), train, test, tables)


def supervised(train, test, features, seed, edges):
    model = cl.GraphSAGEClassifier(hidden=(64,), fanouts=(10, 10), dropout=0.5, seed=seed)
    model.fit(train[edges], train[features], train["spends"])
    return model.predict_proba(test[edges], test[features]).loc[test["spends"].index, True]


# %% [markdown]
# Their rivals are the raw features again, and a rule that needs no model at all: the more recently a
# wallet was paid, the likelier it is to spend. Each network runs with three seeds. The supervised
# network's dropout was chosen on November too.


# %%
def forecasts(train, test):
    """For each method, a list of runs, each of which scores all the holders in `test`."""
    holders = test["spends"].index
    runs = {"chance": [np.zeros(len(holders))]}
    runs["rule: paid most recently"] = [-test["with timing"].loc[holders, "last paid"]]
    trees = HistGradientBoostingClassifier(max_depth=3, learning_rate=0.05, early_stopping=False)
    for features in ("amounts", "with timing"):
        tables = train[features], test[features]
        runs[f"{features}: raw features"] = [from_table(logistic(), train, test, tables)]
        runs[f"{features}: trees"] = [from_table(trees, train, test, tables)]
        networks = {"untrained": (unsupervised, 0), "unsupervised": (unsupervised, None)}
        if features == "with timing":
            networks["supervised"] = (supervised, "undirected")
            networks["supervised, directed"] = (supervised, "directed")
        for name, (method, setting) in cl.progress_bar(networks.items(), features):
            scores = [method(train, test, features, seed, setting) for seed in SEEDS]
            runs[f"{features}: GraphSAGE, {name}"] = scores
    return runs


# %%
def draw_forecasts(runs, spends, alt):
    metrics = {"AUROC": roc_auc_score, "average precision": average_precision_score}
    results = {
        name: pd.DataFrame(
            {m: [score(spends, run) for run in each] for m, score in metrics.items()}
        )
        for name, each in runs.items()
    }
    return draw_scores(results, alt, [name for name in runs if "supervised" not in name])


alt = "November: every method with timing is far ahead of every method without it."
tuning = draw_forecasts(forecasts(october, november), november["spends"], alt)
choice = tuning.loc["average precision"].idxmax()
print("Best average precision in November:", choice)
if ledger.real:
    assert choice == "with timing: raw features"
    assert (tuning["rule: paid most recently"] > tuning.filter(like="amounts").max(axis=1)).all()

# %% [markdown]
# Grey bars use no trained network, and the dots are now seeds. **Timing matters more than any
# model.** The one-line rule beats every method that sees only amounts, for coins that have just
# arrived tend to move on, and old coins tend to stay. Unsupervised training adds little to random
# weights. The supervised objective does raise average precision, and direction seems to add a little
# more. Yet logistic regression on the raw features with timing is ahead of them all on that measure,
# so it is our choice.
#
# The design is now frozen. We retrain on November's outcomes and open December, once. The score
# that counts is that of the method we have just chosen. The others are shown so that you can see
# whether November was a fluke, and not so that we can choose again.

# %%
spends = december["spends"]
print(f"December: {spends.sum():,} of {len(spends):,} holders spend.")
runs = forecasts(november, december)
alt = "December: methods with timing lead again, and supervised GraphSAGE is level with our choice."
final = draw_forecasts(runs, spends, alt)

# %%
if ledger.real:
    for month in (tuning, final):
        auroc, precision = month.filter(like="with timing").to_numpy()
        _, _, untrained, no_labels, _, directed = precision
        assert auroc.min() > month.filter(like="amounts").loc["AUROC"].max() + 0.03
        assert no_labels < untrained + 0.04 and directed > untrained + 0.03
    scored = final.loc["average precision"]
    assert 5 * spends.mean() < scored[choice] < scored["with timing: trees"]

# %% [markdown]
# This is a real forecast, and it works: our choice has several times the average precision of chance.
# Like its rivals, it scores lower than in November, so that month's figure would have promised too
# much. The trees do better this time, but we did not choose them, and may not claim their score.
#
# The supervised, directed network has caught up. Is the small gap between them more than luck? Seeds
# cannot tell us, since they all face the same few hundred spenders. The **bootstrap** can: redraw the
# holders at random with replacement, score both methods on each redraw, and see how much their
# difference varies.

# %%
rival = "with timing: GraphSAGE, supervised, directed"
y, ours, theirs = spends.to_numpy(), np.array(runs[choice]), np.array(runs[rival])
gaps = []
for drawn in np.random.default_rng(0).integers(len(y), size=(100, len(y))):
    means = [[average_precision_score(y[drawn], s[drawn]) for s in side] for side in (ours, theirs)]
    gaps.append(np.mean(means[0]) - np.mean(means[1]))
low, high = np.quantile(gaps, [0.05, 0.95])
print(f"Average precision of '{choice}' less that of '{rival}':")
print(f"between {low:+.3f} and {high:+.3f} in nine redraws out of ten")
assert abs(np.mean(gaps)) < 0.03 or not ledger.real

# %% [markdown]
# The difference is small beside its uncertainty, so we call it a draw. (The true uncertainty is
# larger still, because wallets with one owner do not act independently.) So, did training earn its
# keep? **Without labels, no. With labels and direction it clearly beat random weights, and only
# caught up with logistic regression.** On a draw, ship the simpler model.
#
# ### Exercise 8.5: challenge
#
# Timing won, so make better use of it. `payments` lists a year of simulated payments, with the
# columns `wallet` and `days ago`. Each wallet has its own pace, which drifts. Return a Series with a
# score for each wallet, high for those that will pay again in the next 30 days. Counting a wallet's
# payments falls short, and so does the age of its last one. Reach an AUROC of 0.78.


# %%
def spending_scores(payments):
    raise NotImplementedError


cl.check("8.5", spending_scores)

# %% [markdown] tags=["hint"]
# One rule treats all payments alike, and the other ignores all but the last. Find something between
# them.

# %% [markdown] tags=["solution"]
# Count the payments, but let each one's weight halve every few weeks. That estimates the wallet's
# *present* pace: it uses more evidence than the last payment alone, and forgets habits that have
# changed. The same decay would serve as a weight on the edges of a graph.

# %% [markdown]
# ### One leak remains
#
# We cut the rows at the first of December. Is the future really gone? Take the miners' wallets that
# had never spent by then, and sort them by the number of rewards that they had received.

# %%
early = ledger.rows["TIMESTAMP"] < pd.Timestamp("2010-12-01").timestamp()
before, after = ledger.rows[early], ledger.rows[~early]
rewards = before.loc[before["SRC_ID"] == MINING, "DST_ID"].value_counts()
rewards = rewards[~rewards.index.isin(before["SRC_ID"])]
miners = pd.DataFrame({"rewards": np.where(rewards > 1, "several", "one")})
miners["spends"] = rewards.index.isin(after["SRC_ID"])
leak = miners.groupby("rewards")["spends"].agg(wallets="size", spend="sum", share="mean")
if ledger.real:
    assert leak.loc["several", "share"] > 0.9 and leak.loc["one", "share"] < 0.01
print(leak.to_string(float_format="{:.2%}".format))

# %% [markdown]
# A nearly perfect forecast, from a single count! A result this good should make you ask how the data
# was made. Each reward normally went to a fresh address. Several addresses become one wallet only
# when they are *spent together*, and the clustering was done once, on all the blocks.

# %%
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
# On 30 November, an observer would have seen a, b and c as three wallets with one reward each. Our
# table shows one wallet with three rewards, *because* of the payment in December. If such a wallet
# has not spent before the cut, it almost certainly spends after it. The future is in the node ids,
# where no filter on time can reach it.
#
# Our forecast leaves out mining, but the same goes for any holder that was paid at several addresses,
# and its sums give it away. So even our December scores are likely to be too good. The cure is to
# cluster the addresses afresh at each date, which needs the transactions of single addresses. With
# this table, the honest course is to report the leak beside the result.
#
# ### Wallets that the encoder has never seen
#
# One promise of lesson 07 is still to be tested here. Train an encoder on the graph as it stood
# before December, freeze it, and embed the final graph, with its thousands of new wallets. No training
# is needed for them, only their edges. Are their vectors as good as those from an encoder that was
# retrained with them in view? We run task 1's probe on the top wallets that first appear in December.

# %%
encoders = [cl.GraphSAGEEmbedding(dim=32, seed=seed) for seed in SEEDS]
encoders = [encoder.fit(december["undirected"], december["amounts"]) for encoder in encoders]
frozen = [encoder.transform(whole, whole_X) for encoder in encoders]

new = ~rank_class.index.isin(december["undirected"].nodes)
old_class, new_class = rank_class[~new], rank_class[new]
contest = {
    "chance": (DummyClassifier(), [whole_X]),
    "frozen encoder": (logistic(), frozen),
    "retrained encoder": (logistic(), trained),
    "raw features, trees": (small_trees, [whole_X]),
}
print(f"{new.sum():,} top wallets are new in December.")

# %% [markdown]
# We try it in two ways: with shuffled folds among the new wallets, as before, and as it would be used
# in practice, with a probe that has learnt from the older wallets alone.


# %%
def old_to_new(model, table):
    model.fit(table.loc[old_class.index].astype(float), old_class)
    return model.score(table.loc[new_class.index].astype(float), new_class)


shuffled, onward = pd.DataFrame(), pd.DataFrame(index=SEEDS)
for name, (model, tables) in contest.items():
    shuffled[name] = probe(model, new_class, *tables)["accuracy"]
    onward[name] = pd.Series([old_to_new(model, table) for table in tables])

# %%
fig, axes = plots.figure(2, size=(10, 2.7))
titles = ["Probe trained on other new wallets", "Probe trained on older wallets"]
for ax, scores, title in zip(axes, [shuffled, onward], titles, strict=True):
    plots.compare(ax, scores, "accuracy on new wallets", ["chance", "raw features, trees"])
    ax.set(title=title, xlim=(0, 1.17))
axes[1].tick_params(labelleft=False)
alt = (
    "Frozen and retrained encoders score alike, and both collapse when the probe is from the past."
)
plots.show(fig, alt, ledger.name)
if ledger.real:
    assert abs(shuffled["frozen encoder"].mean() - shuffled["retrained encoder"].mean()) < 0.1
    assert (
        shuffled["frozen encoder"].mean() > 0.45
        and onward.filter(like="encoder").max().max() < 0.25
    )
    assert onward["raw features, trees"].mean() > 0.9

# %% [markdown]
# On the left, the promise is kept: the frozen encoder is nearly as good as the retrained one, at no
# cost in training. DeepWalk and the spectral embedding would have had no vectors for these wallets.
#
# On the right, both collapse, to about the one in ten that a random guess would get. ("Chance" does
# worse still, because the older wallets' commonest class is rare among the new ones.) Retraining does
# not help, so the fault is not that the wallets are unseen. It is what we would expect if the probe
# had learnt to recognise stretches of chain, and December brought new ones. The trees, which learnt
# the actual thresholds, are unharmed. Being able to embed a new node does not ensure that what you
# learnt about the old nodes applies to it. Only a test across time can show that.
#
# ### Repeat the study on 2020
#
# Bitcoin in 2010 was a hobby. Ten years later it had large exchanges with lasting customers, so the
# nine features may have more to say, and the verdict may differ. The
# [full ORBITAAL set](https://zenodo.org/records/12581515) runs to January 2021. Download
# `orbitaal-stream_graph.tar.gz`, which is large, and unpack it. Then make `pairs` like this.
#
# ```python
# from pathlib import Path
#
# files = sorted(Path("STREAM_GRAPH/EDGES").glob("*date-2020*.parquet"))
# year = {"start": "2020-01-01", "end": "2021-01-01"}
# pairs = cl.read_transfers(files, **year, top=10_000, both_ends=True, exclude=[MINING])
# ```
#
# The filtering and summing happen in DuckDB, a database that reads the files piece by piece and uses
# the disk when memory runs short. Only the pairs come back. An exchange can have millions of
# customers, so `both_ends=True` keeps just the transfers *between* top wallets, and `received` then
# counts only those. We have not run this on the full set: check in its node table that wallet 0 is
# still `MINING`.
#
# From `pairs` on, task 1 and its baselines run as above, with `pairs` in the place of `everything`.
# For task 2 and the forecast, give each call of `read_transfers` the new files and dates, and choose
# the top wallets from the months before the forecast. Your own payments can go the same way, from CSV,
# Parquet or a spreadsheet: name the columns with `sender=`, `receiver=`, `amount=` and `time=`,
# and give the `unit=`.
#
# ### What this means for privacy
#
# No name appears in this lesson. Yet one rule joined addresses into wallets, a few dates told us who
# was about to spend, and the slider found the wallets that resemble any given one. An address is a
# pseudonym, and it hides its owner only until one payment is tied to a person, by a shop, an exchange
# or a post on a forum. Then the wallet's whole past is exposed, along with something about everyone
# who dealt with it. Meiklejohn and her colleagues put names to many services simply by trading with
# them.
#
# The leak has a lesson here too: a payment made in December revealed who owned what in November.
# What is private in a public graph today may not stay so, and the same holds for calls, messages and
# friendships with the names taken off.
#
# These methods can trace stolen money, and they can trace a donor or a dissident. They also make
# mistakes. The clustering rule merges strangers who share a payment, and a nearby vector shows
# resemblance, which is no evidence of guilt. Before you embed people, ask whether they would expect
# it, what a false match would cost them, and how they could contest one. Guard the vectors as you
# would the records from which they came.
#
# ## Take-aways
#
# - Look at the labels first. Keep equal values in one class, and report the real chance level.
# - If a label can be computed from the features, a probe shows only what the encoder has kept.
# - Beating chance shows little. Try the raw features, the untrained network and a one-line rule.
# - In a forecast, the features *and the choice of examples* come from the past. Choose on one period,
#   and score the next once.
# - Shuffled folds flatter a model when neighbours share labels. Test across time as well.
# - Here the right feature mattered more than any model. Ask how the data was made, too: a leak can
#   sit in the nodes themselves.
#
# ## Questions
#
# **1.** How can a network with random weights give useful vectors?

# %% [markdown] tags=["answer"]
# Its layers still gather each node's features and its neighbours' means, and a random projection into
# enough dimensions keeps much of what goes in. The probe is trained, and picks out what it needs. Only
# the gain *over* the untrained network is evidence that the encoder has learnt something useful.

# %% [markdown]
# **2.** A colleague mends task 2 by computing the features from transfers before December, and scores
# the same wallets as we did. What is still wrong?

# %% [markdown] tags=["answer"]
# Those wallets were chosen for having a December flow, which nobody knew on 30 November. Many did not
# exist yet, and empty features would mark them out. The examples must be chosen from the past, with
# "no flow" as a possible outcome. The clustering leak also remains.

# %% [markdown]
# **3.** Why not report whichever method scored best in December?

# %% [markdown] tags=["answer"]
# Each score is the method's true quality plus some luck, and the highest of a dozen is likely to have
# had good luck. Choosing by December would turn it into a second validation month, and we would need
# January to learn how good the choice was.

# %% [markdown]
# **4.** Does this lesson show that graph neural networks are of no use on payments?

# %% [markdown] tags=["answer"]
# No. It shows that these ones did not beat the raw features, for these questions, on a thin graph of
# throwaway wallets. Neighbours help when they know something that the node does not, as the shared
# devices did in lesson 06. Asking whether a wallet is an exchange, or handles stolen coins, might be
# such a question. It would need the same baselines.

# %%
cl.progress(8)

# %% [markdown]
# That is the end of the eight lessons. To put them to work on a file of your own, go on to the
# elective [Your own graph](electives/your_own_graph.ipynb).
#
# ## Further reading
#
# - Coquidé and Cazabet,
#   [ORBITAAL: A Temporal Graph Dataset of Bitcoin Entity-Entity Transactions](https://arxiv.org/abs/2408.14147)
#   (2024): the source of our data, and how its wallets were made.
# - Meiklejohn and others, *A Fistful of Bitcoins: Characterizing Payments Among Men with No Names*
#   (2013): clustering addresses, and finding out who runs the clusters.
# - Kaufman, Rosset, Perlich and Stitelman, *Leakage in Data Mining: Formulation, Detection, and
#   Avoidance* (2012): leaks in general, and how to design them out.
# - Weber and others,
#   [Anti-Money Laundering in Bitcoin](https://arxiv.org/abs/1908.02591) (2019): GCNs on transactions
#   that are labelled licit or illicit.
