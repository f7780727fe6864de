# %% [markdown]
# # Elective · Your own graph
#
# Every graph in the lessons arrived clean, with a method already chosen for it. Yours will arrive
# as a file that somebody exported, and nobody will tell you whether a graph method is worth the
# trouble. This notebook is a first hour with a new graph. Change one path, choose *Run All*, and
# you get a summary, a picture, embeddings, suggestions and, given labels, predictions, with cheap
# baselines beside them.
#
# **You will be able to**
#
# - load edges, features and labels, and check that they mean what you think;
# - find out whether a learned method beats a simple rule on *your* data;
# - choose a method for a problem, and plan a project around it.
#
# **Time:** about 45 minutes, and a day or two for the capstone. **You need:** lessons 01 to
# [05](../05_gcn.ipynb).

# %%
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler

import course_lib as cl
from course_lib import datasets, plots

# %% [markdown]
# ## Your files
#
# Only the edges are needed. An **edge list** is a table with one row an edge, as CSV or other
# delimited text, Parquet or xlsx. GraphML, GML, GEXF and Matrix Market files work too. Features
# and labels are tables with one row a node, and a column of the ids that the edges use.
# On Windows, put an `r` before a path: `r"C:\data\friends.csv"`.

# %%
EDGES = None  # for example "friends.csv"
FEATURES = None  # optional: an id and some numbers in each row
LABELS = None  # optional: an id and a class in each row
OPTIONS = {}  # for cl.read_graph, such as {"source": "payer", "target": "payee", "weight": "USD"}
RESULTS = None  # optional: a folder in which to keep the results

# %% [markdown]
# Until you name a file, we write three of our own to a temporary folder, from the Cora citation
# network of Sen and colleagues. As in most real projects, few of the nodes have a label. Wherever
# the text says "on Cora", it describes this example; the rest holds for any graph.

# %%
scratch = tempfile.TemporaryDirectory()
folder, example = Path(scratch.name), EDGES is None
files = [EDGES, FEATURES, LABELS]
if example:
    cora = datasets.shipped_cora()
    files = [folder / "citations.csv", folder / "words.parquet", folder / "topics.csv"]
    cora.graph.to_frame()[["source", "target"]].to_csv(files[0], index=False)
    words = pd.DataFrame(cora.features.toarray()).add_prefix("word ")
    words.rename_axis("id").reset_index().to_parquet(files[1])
    cora.labels.sample(600, random_state=0).to_csv(files[2], index_label="id")
name = "Cora" if example else Path(EDGES).name

# %% [markdown]
# ## What reading a file decides
#
# A file of edges leaves much unsaid, and a wrong guess raises no error: it gives you a different
# graph. Here are five rows, saved by a spreadsheet that writes decimals with a comma. Before you
# run the cell, count the nodes and the edges.

# %% tags=["nbval-check-output"]
tiny = folder / "tiny.csv"
tiny.write_text("From;To;Hours\n007;7;1,5\n7;007;1,5\n7;NA;2\nNA;NA;1\nNA;Bo;0,25\n")

print(cl.read_graph(tiny).to_frame(), end="\n\n")
print(cl.read_graph(tiny, directed=True, weight="hours").to_frame())

# %% [markdown]
# There are four nodes. The default reading finds three edges, and the directed one finds four.
# Check each of the rules behind this against what your own file means.
#
# - **Ids stay as written.** `007` and `7` are two nodes, and `NA` is a name. Ids become integers
#   only if all of them print back unchanged.
# - **Edges are undirected**, unless the file declares a direction or you ask for one. The first two
#   rows are then the same edge, and it counts once.
# - **A self-loop**, an edge from a node to itself, **is dropped**. Its node stays.
# - **No column is a weight until you name it.** A third column might just be a year, and a large
#   weight must mean a strong tie, so a distance will not do.
#
# Where a file can be read in two ways, as with `1,234`, the reader stops and names the option that
# settles it. Now for the real files. Passing the graph lets the other two readers match rows to
# nodes by id, and report those that match nothing. We fill any gap in a feature with its median.

# %%
edge_file, feature_file, label_file = files
as_read = cl.read_graph(edge_file, **OPTIONS)
features = cl.read_features(feature_file, as_read) if feature_file else None
labels = cl.read_labels(label_file, as_read) if label_file else None

print(as_read)
if features is not None:
    gappy = features.columns[features.isna().any()]
    features = features.fillna(features[gappy].median().fillna(0))
    print(f"{features.shape[1]:,} features a node")
if labels is not None:
    print(f"{len(labels):,} labelled nodes in {labels.nunique():,} classes")

# %% [markdown]
# ### Exercise Y.1: find the bug
#
# Sooner or later you will join a table to a graph yourself. `table` is a DataFrame indexed by id,
# which may also hold ids that are not nodes. This function should return an array whose row `i`
# belongs to `nodes[i]`. It passed its author's one test, and then trained a model that was no
# better than chance. Delete the `raise` line, then mend it.


# %%
def rows_for(nodes, table):
    raise NotImplementedError
    return table[table.index.isin(nodes)].to_numpy()


cl.check("Y.1", rows_for)

# %% [markdown] tags=["hint"]
# The function picks the right rows. What decides the order in which they come out?

# %% [markdown] tags=["solution"]
# A filter keeps the table's order, so nodes get one another's features, and the shape gives nothing
# away. Sorting only helps if the nodes happen to be sorted too. Looking up each id is always right,
# and fails loudly when one is missing.

# %% [markdown]
# ## Look before you learn
#
# From here on we ignore direction, so that information can travel both ways along an edge. That is
# usually the better start; [lesson 08](../08_bitcoin_wallets.ipynb) treats a graph in which direction
# matters. A **component** is a largest set of nodes that walks can connect. No method that follows
# edges carries anything from one component to another.

# %%
graph = as_read.to_undirected()
A, degree, n = graph.adjacency, graph.degree, graph.num_nodes
sizes = np.sort(np.bincount(connected_components(A)[1]))[::-1]

print(f"Median degree {degree.median():g}; nodes without an edge: {(degree == 0).sum():,}")
print("Hubs and their degrees:", degree.nlargest(3).to_dict())
print(f"Components: {len(sizes):,}, of which the largest holds {sizes[0] / n:.0%} of the nodes")

# %%
fig, (left, right) = plots.figure(2, size=(9, 3.2))
left.loglog(*np.unique(degree[degree > 0], return_counts=True), "o", markersize=4)
left.set(xlabel="degree", ylabel="nodes with that degree")
right.loglog(*np.unique(sizes, return_counts=True), "o", markersize=4)
right.set(xlabel="nodes in the component", ylabel="components of that size")
plots.show(fig, "How often each degree and each size of component occurs, on log scales.", name)

if example:
    assert degree.median() <= 4 and sizes[0] > 0.9 * n and sizes[1] < 50

# %% [markdown]
# Cora is typical: most nodes have a handful of neighbours, a few have very many, and one giant
# component stands apart from some crumbs. Be suspicious of anything else. Read the ids of your
# hubs, for a hub called `unknown`, `0` or `NA` may be a missing value that ties strangers
# together. (Cora's papers are numbered from 0, and its hub 0 is a real paper.) If you see nothing
# but pairs, the two columns may spell the same ids differently.
#
# The picture comes next, coloured by label where there is one. A graph of more than 5,000 nodes is
# sampled around its largest hub, and the figure then says so.

# %%
fig, ax = plots.figure(size=(8.5, 5.5))
plots.draw_graph(ax, graph, labels)
plots.show(fig, "The graph, with linked nodes near each other and labelled ones in colour.", name)

# %% [markdown]
# On Cora the colours gather in regions, among the grey of the unlabelled papers, although the
# layout never saw a label. (The one ball of mixed colours is where it puts the small crumbs.) That
# is a reason to hope. A tangle with no regions is not yet a reason to give up, because two
# dimensions cannot show much. The tests below will decide.
#
# ## Embeddings
#
# The spectral embedding of [lesson 02](../02_svd_embeddings.ipynb) is the one to try first: it is
# quick and has little to tune. Its rows have length 1 (or 0, in small crumbs), so their dot
# products are cosine similarities. The cheapest test of an embedding is to pick a node that you
# know, and ask whether the nodes nearest to it make sense. We pick the largest hub; you can set
# `node` to any id of your own.

# %%
Z = cl.spectral_embedding(graph, dim=int(np.clip(n // 8, 1, 64)))

node = degree.idxmax()
nearest = (Z @ Z.loc[node]).drop(node).nlargest(5).to_frame("similarity")
nearest["is a neighbour"] = nearest.index.isin(graph.neighbours(node))
nearest.rename_axis(f"nearest to {node}").round(3)

# %% [markdown]
# Expect neighbours at the top, or nodes that share the same ones. Near nodes that you know to be
# unrelated usually point to bad edges. To try [DeepWalk](../04_deepwalk.ipynb), set
# `Z = cl.deepwalk(graph)`, and the predictions and exports below will use it.
#
# ## Suggestions
#
# Which edges are missing? Before trusting any answer, we repeat the test of
# [lesson 03](../03_friend_recommendation.ipynb): hide a tenth of the edges, suggest ten candidates
# for each node, and measure recall@10, the share of its hidden neighbours among them. Two rules
# serve as baselines. One suggests the best-connected strangers to everybody, and the other those
# with the most mutual neighbours, with degree to break ties.


# %%
def baseline_picks(visible, row):
    """Each rule's ten candidates for one node, as row numbers."""
    links = visible.adjacency
    popular = np.diff(links.indptr) / n  # below 1, so that it only breaks ties
    mutual = np.bincount(links[links[[row]].indices].indices, minlength=n)
    for rule, score in {"most popular": popular, "mutual neighbours": mutual + popular}.items():
        score[[row, *links[[row]].indices]] = -1
        yield rule, np.argpartition(-score, min(10, n - 1))[:10]


# %% [markdown]
# To keep a large graph quick, we score up to 500 of the nodes that lost an edge, the same ones for
# every method.


# %%
def link_test(seed):
    visible, hidden = cl.split_edges(graph, 0.1, seed)
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(hidden.degree))[:500]
    suggested = cl.recommend_links(visible, k=10, seed=seed).groupby("node")["candidate"]
    recalls = []
    for row in cl.progress_bar(rows, "Scoring"):
        picks = dict(baseline_picks(visible, row))
        picks["recommend_links"] = graph.rows(suggested.get_group(graph.nodes[row]))
        wanted = hidden.adjacency[[row]].indices
        recalls.append({method: np.isin(wanted, ten).mean() for method, ten in picks.items()})
    return pd.DataFrame(recalls).mean()


# %%
large = graph.num_edges > 200_000
if graph.num_edges < 50:
    print("With fewer than 50 edges, too few can be hidden for a test.")
else:
    recall = pd.DataFrame([link_test(seed) for seed in range(1 if large else 3)])
    fig, ax = plots.figure(size=(6.5, 2.4))
    plots.compare(ax, recall, "recall@10 (one dot a split)", recall.columns[:2])
    plots.show(fig, "Recall at ten of two baselines and of recommend_links.", name)

if example:
    assert recall["mutual neighbours"].mean() > 2 * recall["most popular"].mean()
    assert 0 < recall["recommend_links"].mean() - recall["mutual neighbours"].mean() < 0.08
    assert recall["recommend_links"].mean() < 0.5

# %% [markdown]
# Compare each gap between bars with the scatter of the dots. On Cora, mutual neighbours beat
# popularity by far, and the learned ranking adds only a little to that simple rule. Even the best
# recall is below a half: with so few neighbours, a paper often shares none with the one it cites.
#
# If popularity wins on your graph, ask whether it has two sides, such as buyers and products. There
# a friend of a friend is always on your own side, where no edge can be.
#
# For the suggestions themselves we use every edge. A score of 0 marks a candidate that merely fills
# up a list, so we leave those out.

# %%
suggestions = cl.recommend_links(graph, k=10).query("score > 0")
suggestions.nlargest(5, "score").round(3)

# %% [markdown]
# ### Exercise Y.2: split by time
#
# Hiding edges at random lets a method use next year's edges to predict last year's. If your edges
# have times, test on the future instead. `events` is a list of `(u, v, time)`, in which a pair may
# appear many times and in either order. Return the pairs that a method should be asked to predict:
# the undirected edges that *first* appear at or after `cutoff`, each once.


# %%
def new_pairs(events, cutoff):
    raise NotImplementedError


cl.check("Y.2", new_pairs)

# %% [markdown] tags=["hint"]
# Give each pair one spelling, for example with the smaller id first. Then make one set of the
# pairs before the cutoff, and one of the others.

# %% [markdown] tags=["solution"]
# A pair that met before the cutoff is already an edge of the training graph, whichever way round
# it was written. Counting it again would reward a method for remembering.

# %% [markdown]
# ## Predictions
#
# This section needs labels, and skips itself without them. We will split the labelled nodes into
# three parts, so a class is included only if it has three or more of them.
#
# Most of the course's methods assume **homophily**: that neighbours tend to be of the same class.
# You can see whether that holds before training anything. Take the edges with both ends labelled,
# and count which classes they join.

# %%
known = pd.Series(dtype=object) if labels is None else labels
known = known[known.map(known.value_counts()) >= 3]
ready = known.nunique() >= 2
if not ready:
    print("No predictions: they need two classes with three or more labelled nodes each.")
elif len(known) < len(labels):
    print(f"Leaving out {len(labels) - len(known):,} nodes of classes with one or two labels.")

# %%
if ready:
    Y = pd.get_dummies(known, dtype=float)[known.value_counts().index[:10]]  # the largest classes
    joins = Y.T @ (graph.subgraph(known.index).adjacency.sign() @ Y.to_numpy())
    shares = joins.div(joins.sum(axis=1).clip(lower=1), axis=0)
    fig, ax = plots.figure(size=(7, 5.6))
    plots.draw_matrix(ax, shares, Y.columns, numbers=True, vmax=1)
    ax.set(xlabel="class of the neighbour (share of each row)", ylabel="class of the node")
    plots.show(fig, "For each class, the share of its labelled neighbours in each class.", name)

if example:
    assert (np.argmax(shares.to_numpy(), axis=1) == np.arange(7)).all()

# %% [markdown]
# A dark diagonal, as on Cora, says that averaging over neighbours will help. If all the rows look
# alike, a neighbour's class says nothing about a node's. Dark cells *off* the diagonal mean that
# the edges are informative but that opposites attract, which defeats a vote among neighbours.
#
# Up to five methods now compete, each adding something. The commonest class uses nothing, and
# logistic regression uses the features without the edges. Label propagation, from lesson 02, uses
# the edges without any training: each node repeatedly averages its neighbours' votes, while the
# labelled nodes keep their own. Then come logistic regression on the embedding, and a neural
# network on both edges and features. Each is a function that takes the training labels and returns
# a class for every node.


# %%
def commonest_class(train):
    return pd.Series(train.mode()[0], graph.nodes)


def label_propagation(train):
    seeds, rows = pd.get_dummies(train, dtype=float), graph.rows(train.index)
    votes = np.zeros((n, seeds.shape[1]))
    for _ in range(10):
        votes[rows] = seeds
        votes = cl.mean_over_neighbours(A, votes)
    votes += 1e-12 * seeds.mean().to_numpy()  # where no vote arrives, the commonest class wins
    return pd.DataFrame(votes, graph.nodes, seeds.columns).idxmax(axis=1)


def regression(table, train):
    model = make_pipeline(MaxAbsScaler(), LogisticRegression(max_iter=1000))
    model.fit(table.loc[train.index].to_numpy(), train)
    return pd.Series(model.predict(table.to_numpy()), table.index)


# %% [markdown]
# The network is the GCN of lesson 05 or, on a large graph, [GraphSAGE](../07_graphsage.ipynb),
# which trains on small batches. Where there are no features, it takes the embedding in their
# place. If your features are few or weak, try `X = Z` too: the network can only spread what it is
# given.

# %%
X = Z if features is None else features
network = cl.GraphSAGEClassifier() if large else cl.GCNClassifier()
methods = {
    "commonest class": commonest_class,
    "features alone": lambda train: regression(features, train),
    "label propagation": label_propagation,
    "embedding alone": lambda train: regression(Z, train),
    "GraphSAGE" if large else "GCN": lambda train: network.fit(graph, X, train).predict(graph, X),
}
if features is None:
    del methods["features alone"]

# %% [markdown]
# Each of the three parts, or **folds**, is the test set once, while the other two train. The score
# is Macro-F1, the mean of the classes' F1 scores, so a method cannot shine by ignoring a rare
# class.

# %%
if ready:
    folds = list(StratifiedKFold(3, shuffle=True, random_state=0).split(known, known))
    f1 = pd.DataFrame(index=range(3), columns=list(methods), dtype=float)
    for method in cl.progress_bar(methods, "Methods"):
        for fold, (train, test) in enumerate(folds):
            predicted = methods[method](known.iloc[train]).loc[known.index[test]]
            f1.loc[fold, method] = f1_score(known.iloc[test], predicted, average="macro")
    fig, ax = plots.figure(size=(6.5, 3))
    plots.compare(ax, f1, "Macro-F1 (one dot a fold)", f1.columns[:-2])
    plots.show(fig, "Macro-F1 of the baselines, of the embedding and of the neural network.", name)

if example:
    assert f1.mean().idxmax() == "GCN"
    assert f1["label propagation"].mean() > f1[["features alone", "embedding alone"]].mean().max()

# %% [markdown]
# On Cora the GCN wins, but see how far label propagation gets with no features and no training: it
# clearly beats the classifier that reads the papers' words, and is a little ahead of the one that
# reads our embedding. The distance from the best grey bar is what learning on the graph has bought
# you. If it is smaller than the scatter of the dots, prefer the baseline, which is easier to run
# and to explain.
#
# The winner now trains on all the labels and predicts the other nodes. Its score above is a little
# optimistic, because we chose it by that score. It also applies only to nodes *like* the labelled
# ones: if somebody labelled the easy cases first, expect less.

# %%
if ready:
    winner = f1.mean().idxmax()
    predictions = methods[winner](known).drop(labels.index).rename("predicted")
    print(f"{winner}, on {len(predictions):,} unlabelled nodes")
    for label, count in predictions.value_counts().head(10).items():
        print(f"{count:8,}  {label}")

# %% [markdown]
# ### Exercise Y.3: homophily beyond chance
#
# Turn the matrix of classes into one number. Among the edges with both ends labelled, let $h$ be
# the share that join two nodes of one class. If nearly all nodes have the same class, $h$ is high
# by chance. So let $p_c$ be the share of those edges' *ends* that have class $c$. Ends paired at
# random would agree with probability $e = \sum_c p_c^2$. Return
#
# $$\frac{h - e}{1 - e},$$
#
# which is 1 for perfect homophily and near 0 for none. `pairs` lists each edge once, and `classes`
# is a dict that holds the labelled nodes only.


# %%
def adjusted_homophily(pairs, classes):
    raise NotImplementedError


cl.check("Y.3", adjusted_homophily)

# %% [markdown] tags=["hint"]
# First make an array with two columns: the classes at the ends of each fully labelled edge. Both
# $h$ and the shares $p_c$ come from it, and `np.unique` can count.

# %% [markdown] tags=["solution"]
# Counting ends, not nodes, gives a hub the weight that it has among the edges. The result is
# negative when opposites attract. Newman calls it the assortativity coefficient.

# %% [markdown]
# ## Taking the results away
#
# Embeddings, suggestions and predictions are pandas tables with your own ids, and we save them as
# Parquet, which keeps every id as it is. (`to_csv` works too, but a spreadsheet that opens the file
# turns `007` into 7, and runs an id that begins with `=` as a formula.)
# Many tools also read vectors in word2vec's text format, and a fitted network saves to one
# file that holds numbers and no code. These go to `RESULTS` if you named a folder, and replace any
# files of the same names. For the graph itself there are `graph.to_networkx()` and `graph.to_pyg()`.

# %%
out = Path(RESULTS or folder / "results")
out.mkdir(parents=True, exist_ok=True)
cl.write_word2vec(Z, out / "embedding.txt")
suggestions.to_parquet(out / "suggestions.parquet")
if ready:
    predictions.to_frame().to_parquet(out / "predictions.parquet")
if ready and winner in ("GCN", "GraphSAGE"):
    network.save(out / "model.npz")
    restored = cl.load_model(out / "model.npz")
    assert restored.predict(graph, X).equals(network.predict(graph, X))
print(sorted(file.name for file in out.iterdir()))

# %% [markdown]
# ## Which method for which problem?
#
# | You have | You want | The baseline to beat | Then try | Lesson |
# |---|---|---|---|---|
# | Edges | groups, or a map | components, degree | `spectral_embedding` | 02 |
# | Edges | missing links | mutual neighbours | `recommend_links` | 03 |
# | Edges, some labels | the other labels | label propagation | `deepwalk` and a classifier | 04 |
# | Features too | the other labels | features alone | `GCNClassifier` | 05 |
# | A log of events | suspicious actors | counts for each actor | `event_graph` and a GCN | 06 |
# | New nodes every day, or a huge graph | labels | features alone | `GraphSAGEClassifier` | 07 |
# | Payments, no labels | similar accounts | each account's totals | `GraphSAGEEmbedding` | 08 |
# | Many small graphs | their labels | ignoring edges | [pooling](graph_classification.ipynb) | elective |
# | Kinds of edge | missing facts | the commonest answer | [ComplEx](knowledge_graphs.ipynb) | elective |
#
# ## What this notebook cannot do
#
# It cannot tell whether your edges mean anything. It drops direction and time, gives each node one
# class, and tunes nothing, so a loss here is a first result and not a verdict. Above all it cannot
# see **leakage**: information in the inputs that would not exist when the prediction is needed. If
# accounts were labelled as fraud *because* they touch a known fraudster, every graph method will
# look brilliant, and will have learned only the labelling rule.
#
# ## Capstone project
#
# Choose a graph that you care about and one question that somebody would act on. Hand in a notebook
# that runs from the raw file to the answer, with a report of two pages.
#
# 1. Say what a node and an edge are, where the data came from, and who is missing from it. If the
#    nodes are people, make sure that you may use it, and publish nothing that identifies them.
# 2. Before fitting anything, write down the metric, the split, and the gain that would matter. Set
#    the test part aside.
# 3. Run two baselines, one without edges and one without learning, and two methods of the course.
# 4. Take one thing away from the best method, such as the features, and measure the loss.
# 5. Score the test part once, read twenty of the mistakes, and make a recommendation.
#
# | Criterion | 0 points | 2 points | 4 points |
# |---|---|---|---|
# | Question and data | No question | Nodes and edges defined | Also the purpose, the source and the gaps |
# | Split | Tuned on the test part | A held-out test part | One that mirrors real use, with leakage examined |
# | Baselines | None | Present, on the same split | Tuned with as much care as the methods |
# | Evidence | One number | Spread over seeds or folds | Also what each ingredient adds |
# | Mistakes | Not examined | Examples shown | A pattern found, and who bears its cost |
# | Report | Does not run | Runs from a fresh kernel | Also claims no more than its figures show |
#
# Aim for 18 of the 24 points, with no zero. None of them is for beating the baseline: a careful
# "the graph did not help" earns full marks.
#
# ## Take-aways
#
# - Ids, direction, repeats and weights are decisions. Check the counts against what you expect.
# - Match tables to nodes by id, never by position.
# - Degrees, components and the classes that edges join tell you much before any training.
# - A method is worth its distance from the best baseline, measured against the spread.
#
# ## Questions
#
# **1.** You build a graph that joins customers to their telephone numbers, and one node touches a
# third of all customers. What is it likely to be, and what does it do to a GCN?

# %% [markdown] tags=["answer"]
# A placeholder, such as `000000` or `unknown`. It puts all those customers within two steps of each
# other, so they receive the same meaningless message. Remove its edges.

# %% [markdown]
# **2.** The embedding was computed from the whole graph, test nodes included. Is that leakage?

# %% [markdown] tags=["answer"]
# Not for classifying nodes that are already in the graph: it used their edges, which we will have,
# and no labels. It would be for link prediction, where the edges are the answers, and for a claim
# about nodes that arrive later.

# %% [markdown]
# **3.** You have no features, so you train the GCN on the spectral embedding and save it. Next month
# you embed the grown graph and load the model. Why are its predictions poor?

# %% [markdown] tags=["answer"]
# The new embedding's columns are not the old ones: eigenvectors can flip, swap and mix when the
# graph changes. Train again, or use features that mean the same in every graph, such as degree.

# %%
cl.progress("Y")

# %% [markdown]
# ## Further reading
#
# - Shchur, Mumme, Bojchevski and Günnemann, *Pitfalls of Graph Neural Network Evaluation* (2018):
#   how the choice of split changes which model wins.
# - Huang, He, Singh, Lim and Benson, *Combining Label Propagation and Simple Models Out-performs
#   Graph Neural Networks* (2021): how far the baselines can be taken.
# - Newman, *Mixing Patterns in Networks* (2003): the measure of exercise Y.3.
# - Sen and colleagues, *Collective Classification in Network Data* (2008): the source of Cora.
