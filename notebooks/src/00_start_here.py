# %% [markdown]
# # 00 · Start here
#
# Who should be friends with whom? Is this visitor a person or a bot? Which wallet will spend next
# month? In each case the best evidence lies in *connections*, and ordinary machine learning wants
# a table. This course teaches you to turn the one into the other, and to find out honestly whether
# it helped.
#
# **In this notebook you will** check your installation, see what the course builds, and try an
# exercise.
#
# **Time:** about 10 minutes. **You need:** Python, NumPy and first-year linear algebra, and to have
# trained a scikit-learn model once. You need nothing about graphs or PyTorch.
#
# ## Does it run?
#
# In JupyterLab, click the next cell and press **Shift + Enter**, and then again for the one after.
# They load two large libraries that later lessons use, gensim and PyTorch Geometric (PyG), so the
# first run may take a while.

# %%
import gensim
import pandas as pd
from sklearn.linear_model import LogisticRegression

import course_lib as cl
from course_lib import datasets, plots

print(f"Loaded the course, with gensim {gensim.__version__}.")

# %%
import torch_geometric

print(f"Ready, with PyG {torch_geometric.__version__}.")

# %% [markdown]
# If you got an error, run `graph-course doctor` in a terminal (in JupyterLab: *File > New >
# Terminal*). It checks the versions, the data and the kernel, and names the cure for each problem.
#
# `course_lib` is the course's own small package. Each method is first built by hand in a lesson,
# and only then taken from the package.
#
# ## What the course builds
#
# Here are some research papers on machine learning, and the citations between them. We call the
# papers **nodes**, the citations **edges**, and the whole a **graph**. This one comes with the
# course, so it needs no download.

# %%
cora = datasets.shipped_cora()
cora.graph

# %% [markdown]
# Each paper is on one of seven topics. We reveal the topics of just 20 papers of each, and try to
# name the topics of 1,000 others, the test papers. Three models compete. The first reads only the
# words in each paper. The second reads those words averaged with the words of linked papers. The
# third, a *graph convolutional network* (GCN), learns how to combine words and links. Do not worry
# about the details: you will write all this yourself in lesson 05.

# %% tries={"PER_TOPIC = 20": "PER_TOPIC = 3"}
PER_TOPIC = 20

words = pd.DataFrame(cora.features.toarray(), cora.graph.nodes)
averaged = cl.averaged_features(cora.graph, words)
runs = []
for seed in cl.progress_bar(range(3), "Splits"):
    known, _, test = cl.split_labels(cora.labels, per_class=PER_TOPIC, seed=seed)
    run = {"always the commonest topic": test.value_counts(normalize=True).max()}
    for name, table in [("words alone", words), ("words averaged over citations", averaged)]:
        model = LogisticRegression().fit(table.loc[known.index], known)
        run[name] = model.score(table.loc[test.index], test)
    gcn = cl.GCNClassifier(seed=seed).fit(cora.graph, cora.features, known)
    run["GCN"] = gcn.score(cora.graph, cora.features, test)
    runs.append(run)
scores = pd.DataFrame(runs)

# %% [markdown]
# The next cell is **folded**: you see only its title. Code that merely draws a figure or checks the
# text is put away like this, so that what stays in view is the idea. Run a folded cell like any
# other, and click its title if you want to read it.

# %% tags=["fold"]
# Draw the scores, and check the claims
fig, ax = plots.figure(size=(7, 2.6))
plots.compare(ax, scores, "share of topics named correctly", baselines=scores.columns[:3])
plots.show(fig, "Four bars. The two that use citations are far longer than the others.", "Cora")

mean = scores.mean()
cl.claim("the citations are worth a great deal", mean["GCN"] > mean["words alone"] + 0.1)
cl.claim(
    "plain averaging gets about as far as the GCN",
    abs(mean["GCN"] - mean["words averaged over citations"]) < 0.04,
)

# %% [markdown]
# You will see this kind of chart in most lessons. Grey bars are **baselines**, cheap methods that a
# clever one has to beat, and each dot is one run, so that you can tell a real gap from luck. The
# citations are worth a great deal. But plain averaging gets about as far as the GCN, and part of
# the course is learning when a network earns its cost.
#
# The folded cell also checked those two conclusions, with lines such as
# `cl.claim("the citations are worth a great deal", condition)`. A **claim** that holds is silent.
# If you change a setting and it stops holding, it prints a note and the lesson carries on: nothing
# is broken, and you have found a case that the text does not cover.
#
# **Try it.** Set `PER_TOPIC = 3` above, and run that cell and the chart again. Which model suffers
# most from having so few examples?
#
# On the way to its answer, the GCN describes each paper by a short list of numbers. Such a vector
# is called an **embedding**, and making good ones is the subject of the course. We take one for
# each paper, and draw the test papers twice, placing those with similar vectors near each other.

# %%
embedding = gcn.transform(cora.graph, cora.features)
embedding.shape

# %% tags=["fold"]
# Draw the papers by their words and by their embeddings
fig, (left, right) = plots.figure(2, size=(10, 4))
plots.scatter(left, plots.tsne(words.loc[test.index]), test, size=12, legend=False)
plots.scatter(right, plots.tsne(embedding.loc[test.index]), test, size=12)
left.set_title("Papers described by their words")
right.set_title("The same papers, embedded by a GCN")
plots.show(fig, "Topics are mixed on the left, and form separate regions on the right.", "Cora")

# %% [markdown]
# On the left the topics are jumbled. On the right they have largely come apart, although the model
# was told the topic of none of these papers. (The axes have no units. Lesson 03 explains t-SNE,
# the method that draws such maps.)
#
# | Lesson | What it adds |
# |---|---|
# | [01 Adjacency matrices](01_adjacency_matrices.ipynb) | A graph as numbers |
# | [02 SVD embeddings](02_svd_embeddings.ipynb) | Short vectors, from linear algebra |
# | [03 Friend recommendation](03_friend_recommendation.ipynb) | A case study, and a fair test |
# | [04 DeepWalk](04_deepwalk.ipynb) | Vectors learnt from random walks |
# | [05 GCN](05_gcn.ipynb) | What a node says, joined with where it sits |
# | [06 Bot detection](06_bot_detection.ipynb) | A case study in which the data changes |
# | [07 GraphSAGE](07_graphsage.ipynb) | Large graphs and new nodes |
# | [08 Bitcoin wallets](08_bitcoin_wallets.ipynb) | A study of real transfers, and its audit |
# | [09 When networks win](09_when_networks_win.ipynb) | Deep networks that beat the baselines |
#
# If PyTorch is new to you, read the [appendix](appendix_pytorch.ipynb) before lesson 05. The folder
# `electives` goes further, beginning with [your own graph](electives/your_own_graph.ipynb).
#
# ## How exercises work
#
# An exercise is a cell with a gap in it and a call to `cl.check`. Fill the gap and run the cell.
# The check tries your answer on several inputs, accepts any correct method, and says in words what
# is wrong. Under it are a hint and, unless a teacher has left it out, a solution, folded until you
# click them. No later cell depends on your answer, so you can skip an exercise and come back.
#
# ### Exercise 0.1: count the friends
#
# `pairs` lists each friendship once, like `[("Ada", "Ben"), ("Moe", "Ada")]`. Return the number of
# friends that `name` has, which is 0 for a name in no pair. To see how the check talks, first try
# the wrong answer `return len(pairs)` in place of the `raise` line.


# %%
def count_friends(pairs, name):
    raise NotImplementedError


cl.check("0.1", count_friends)

# %% [markdown] tags=["hint"]
# `name in pair` is true whichever side the name is on.

# %% [markdown] tags=["solution"]
# Each pair that holds the name adds one friend, and Python's `sum` counts `True` as 1. Lesson 01
# calls this number the node's *degree*.

# %% [markdown]
# ### Exercise 0.2: predict
#
# Some exercises ask for a value and no code. Five people are all friends with each other. How many
# friendships is that? Replace the dots with a number.

# %%
friendships = ...

cl.check("0.2", friendships)

# %% [markdown] tags=["hint"]
# Each person has four friends. How many people does one friendship belong to?

# %% [markdown] tags=["solution"]
# Five people with four friends each make 20 ends, and a friendship has two ends. Among $n$ people
# there are $n(n-1)/2$ possible pairs, a number that grows so quickly that it will trouble us
# throughout the course.

# %% [markdown] tags=["remove-cell"]
# Every lesson closes with your tally. It counts the checks run since the kernel started.

# %%
cl.progress(0)

# %% [markdown]
# ## Good to know
#
# - **Every lesson stands alone.** Open it and choose *Run > Run All Cells*. In JupyterLab a figure's
#   sliders appear when its cell runs. A lesson that you save and reopen keeps the pictures, and gets
#   the sliders back when you run it again.
# - **Two pages are worth keeping open.** [Notation and terms](../docs/notation.md) defines every
#   symbol, and the [cheat sheet](../docs/cheat-sheet.md) has every method and call. Each lesson
#   links to both, under its title.
# - **Real data is downloaded on first use**, about 16 MB in all. Without a network, a lesson
#   carries on with a substitute, and says so in a banner.
# - **Play freely.** Once a lesson has run, you can change a setting and run any cell again. Then
#   choose *Run > Run Selected Cell and All Below* to bring the later figures up to date.
# - **If training crawls**, another program is probably using a core, and PyTorch's threads are
#   waiting for each other. Close it, or run `import torch; torch.set_num_threads(1)` in a new cell.
# - **Your copies are yours.** Nothing overwrites them. For a clean copy of lesson 03 beside the one
#   that you have edited, run `graph-course init . --fresh 03` in JupyterLab's terminal.
#
# Now open [lesson 01](01_adjacency_matrices.ipynb).
