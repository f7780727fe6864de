# %% [markdown]
# # 09 · When networks win
#
# Our networks have had a hard time. On Cora, a linear model on averaged words kept up with the GCN.
# In [lesson 06](06_bot_detection.ipynb), a residual network only drew level with trees that were
# given graph columns, and in [lesson 08](08_bitcoin_wallets.ipynb) nothing clearly beat the raw
# features. In those tasks, what a node needed to hear from its neighbours could be fixed in advance:
# an average, or a count. A network earns its cost when it must learn *what to send*. We end the
# course with two such tasks, a puzzle and a problem from chemistry.
#
# **You will be able to**
#
# - write any message-passing layer as a message, an aggregation and an update;
# - build a deep graph network that trains, and measure what each of its parts is worth;
# - predict a property of a molecule from its atoms and bonds, and test an explanation of it;
# - choose which method to try first on a graph of your own.
#
# **Time:** about 150 minutes, in two sittings. **You need:** AUROC from lesson 03, PyTorch Geometric
# (PyG) and averaged features from lesson 05, and GraphSAGE's layer from lesson 07. No chemistry is
# assumed. The notebook takes two to four minutes to run.

# %%
import warnings

import numpy as np
import pandas as pd
import torch
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, root_mean_squared_error
from sklearn.preprocessing import StandardScaler
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, gelu, huber_loss
from torch.optim.lr_scheduler import OneCycleLR
from torch_geometric import EdgeIndex
from torch_geometric.nn import GCNConv, GraphConv, MessagePassing, SAGEConv  # noqa: F401

import course_lib as cl
from course_lib import datasets, plots

# %% [markdown]
# ## First sitting: depth that works
#
# ### One deduction feeds the next
#
# In the game of Minesweeper, some squares of a board hold mines. A square may show a **clue**: the
# number of mines among the squares that touch it. Take the smallest board, a strip of seven squares
# numbered from 0, on which squares 0, 2 and 4 each show a 1.
#
# Square 0 touches only square 1, so that is a mine. This accounts for the clue on square 2, so
# square 3 is safe. Square 4 still needs its mine, which must be square 5. Now suppose that square 0
# had shown a 0. Every conclusion would flip, although nothing near square 5 had changed.
#
# An average of the clues loses this, because what square 2 should tell square 3 depends on what
# square 2 has just heard. We need a layer that is free to work out its messages.
#
# ### Message, aggregate, update
#
# Lesson 05 called the steps of a layer send, receive and transform. The field calls them **message**,
# **aggregate** and **update**, and lets us choose each one:
#
# $$m_{ij} = \mathrm{message}(h_i, h_j), \qquad
# a_i = \mathrm{aggregate}\{m_{ij} : j \in N(i)\}, \qquad
# h_i' = \mathrm{update}(h_i, a_i).$$
#
# Here $m_{ij}$ travels from node $j$ to node $i$. The aggregation must ignore the order of the
# messages, as a sum, a mean or a maximum does. The other two steps may be any functions, with or
# without learnt weights. In a GCN the message is the sender's vector, scaled by the degrees, and all
# the learning is in the update.
#
# PyG's class `MessagePassing` does the bookkeeping. We name the aggregation, write `message`, and
# call `propagate`. If we hand `propagate` a tensor called `h`, then `message` may ask for `h_j`,
# which has the sender's row for every edge, and for `h_i`, which has the receiver's. Here is the
# simplest such layer. It adds up the neighbours' values, so it turns mines into clues.


# %%
class Total(MessagePassing):
    def __init__(self):
        super().__init__(aggr="sum")

    def forward(self, h, edge_index):
        return self.propagate(edge_index, h=h)  # an update would go here

    def message(self, h_j):
        return h_j


# %% [markdown]
# Put mines on squares 1 and 5 of the strip, and predict all seven clues.

# %% tags=["nbval-check-output"]
strip = cl.Graph.from_edges([(i, i + 1) for i in range(6)])
strip_mines = torch.tensor([[0], [1], [0], [0], [0], [1], [0]])
print(Total()(strip_mines, strip.to_pyg().edge_index).flatten().tolist())

# %% [markdown]
# ### Exercise 9.1: predict
#
# A network is given the three clues of the strip as its features, and nothing on the other squares.
# What is the smallest number of layers with which it could tell whether square 5 is a mine?

# %%
layers_needed = ...

cl.check("9.1", layers_needed)

# %% [markdown] tags=["hint"]
# Which is the furthest clue that can change the answer? How far does news travel in one layer?

# %% [markdown] tags=["solution"]
# The answer hangs on the clue at square 0, which is five steps away. There are only three
# deductions, but each after the first takes two layers: one for a clue to hear from its squares,
# and one for them to hear back.

# %% [markdown]
# ### A large board
#
# The **Minesweeper** benchmark is synthetic: a board of 100 by 100 squares, each linked to the eight
# around it, with mines placed at random. Half of the squares show their clue, and unlike in the
# game, a mine may show one too. The features are **one-hot**: a 1 in the column for the clue, or in
# the column for "hidden". Half of the labels are for training, a quarter for validation and a
# quarter for the test.

# %%
board = datasets.real_or_stand_in(datasets.minesweeper, datasets.simulated_minesweeper)
load_board = datasets.minesweeper if board.real else datasets.simulated_minesweeper
print(f"{board.name}: {board.graph}, {board.labels.mean():.0%} mines")
board.features.head(3)

# %% [markdown]
# Before we train anything, let us play by hand-written rules. Each clue counts the mines that have
# been found around it, and the squares that are still open to doubt. If it has all its mines, it
# tells those squares that they are safe. If it needs every one of them, it tells them that they are
# mines. One round is thus two steps of message passing, to the clues and back.

# %%
shown = torch.tensor(board.features.to_numpy().argmax(axis=1) - 1)[:, None]  # -1 if hidden
exact = (shown >= 0) & (shown < 5)  # the last column means "5 or more"
board_edges = board.graph.to_pyg().edge_index


# %%
def deduce(rounds):
    total = Total()
    safe, mine = torch.zeros_like(exact), torch.zeros_like(exact)
    for _ in range(rounds):
        doubtful = ~safe & ~mine
        missing = shown - total(mine.int(), board_edges)
        says_safe = exact & (missing == 0)
        says_mine = exact & (missing == total(doubtful.int(), board_edges))
        safe = safe | (doubtful & (total(says_safe.int(), board_edges) > 0))
        mine = mine | (doubtful & (total(says_mine.int(), board_edges) > 0))
    return safe.flatten().numpy(), mine.flatten().numpy()


# %% [markdown]
# Move the slider from 0, and watch the settled ground spread out from the squares that show a 0.

# %% tags=["fold"]
# Draw a corner of the board after some rounds, and check the claims
SIDE = round(board.graph.num_nodes**0.5)
deduced = [deduce(rounds) for rounds in range(13)]
settled = [np.mean(safe | mine) for safe, mine in deduced]


def draw_rounds(rounds):
    safe, mine = deduced[rounds]
    colours = np.array([[0.92, 0.92, 0.92], [0.62, 0.81, 0.95], [0.9, 0.62, 0]])
    fig, (left, right) = plots.figure(2, size=(9.5, 4.6))
    left.imshow(colours[safe + 2 * mine].reshape(SIDE, SIDE, 3)[:16, :16])
    for (row, column), clue in np.ndenumerate(shown.reshape(SIDE, SIDE)[:16, :16]):
        left.text(column, row, clue if clue >= 0 else "", ha="center", va="center", size=9)
    left.set(title="Safe (blue), mine (orange) or in doubt (grey)", xlabel="column", ylabel="row")
    right.plot(settled, marker=".")
    right.plot(rounds, settled[rounds], "o", color=plots.PALETTE[3], markersize=9)
    right.set(xlabel="rounds", ylabel="share of the whole board that is settled", ylim=(0, 1))
    return fig


alt = "A corner of the board with its clues. The share of settled squares grows with each round."
plots.explore(draw_rounds, alt, board.name, rounds=(range(13), 4))

right_so_far = ~board.labels[deduced[-1][0]].any() & board.labels[deduced[-1][1]].all()
cl.claim("the rules make no mistake", right_so_far)
if board.real:
    cl.claim("later rounds settle more", settled[1] + 0.05 < settled[5] < settled[8] < 0.95)

# %% [markdown]
# The rules make no mistake, and they are still settling new squares after five rounds, which is ten
# layers. On Cora, the third layer had nothing to add. Here depth has work to do. The rules also
# leave many squares in doubt, where a good player would weigh the odds. Can a network learn both to
# deduce and to weigh, without being told the rules of the game?
#
# ### Exercise 9.2: a message that compares
#
# Each node of a simulated graph holds one number, and its target is the mean *distance* from its
# neighbours' numbers, that is, the mean of $|x_j - x_i|$. Write a layer that can learn this. `x` is
# `(n, inputs)`, `edge_index` lists each edge both ways, every node has a neighbour, and the result
# is `(n, outputs)`. The check trains your layer on one graph and scores it on another by $R^2$, the
# share of the target's variance that it explains. Reach 0.95.


# %%
class MyLayer(MessagePassing):
    def __init__(self, inputs, outputs):
        super().__init__(aggr="mean")
        raise NotImplementedError

    def forward(self, x, edge_index):
        raise NotImplementedError


cl.check("9.2", MyLayer)

# %% [markdown] tags=["hint"]
# Call `propagate(edge_index, x=x)`, and write `message(self, x_i, x_j)`. Join the two with
# `torch.cat([x_i, x_j], dim=1)`, and pass them through a small network with a ReLU in it.
# `nn.Sequential(first, second, third)` applies layers in turn.

# %% [markdown] tags=["solution"]
# Neighbours at −1 and 1 have the same mean as neighbours at 0 and 0, so no update can recover the
# distances once the values have been averaged. The bend has to come before the aggregation, in the
# message. Two ReLUs would be enough, since $|d| = \mathrm{ReLU}(d) + \mathrm{ReLU}(-d)$.

# %% [markdown]
# ### Making depth work
#
# In lesson 05, eight plain layers could not even fit their training labels. Lesson 06 used the
# remedies all at once, and now we take them one at a time.
#
# 1. **A weight for the node itself.** A GCN stirs a square's own clue in with those of its
#    neighbours, though the two mean quite different things. GraphSAGE's layer keeps them apart.
# 2. **A skip connection**, also called a residual connection, adds the layer's input to its output.
#    The layer need only learn a correction, and the gradient has a direct road back to the early
#    layers.
# 3. **Normalisation** stops the numbers from swelling or fading on their way up the stack. **Batch
#    normalisation** subtracts each column's mean over the nodes and divides by its standard
#    deviation, and then applies a learnt scale and shift. After `eval()`, it uses means and
#    deviations remembered from training.
# 4. **Dropout** zeroes a few entries at random during training, which makes it harder for a large
#    network to memorise its labels.
#
# Together they make one **block**. GELU is a ReLU with a rounded corner, and $PH$ is the mean over
# the neighbours:
#
# $$Z = H W_{\mathrm{own}} + P H W_{\mathrm{neighbours}} + b, \qquad
# H' = \mathrm{dropout}\big(\mathrm{GELU}(\mathrm{norm}(Z + H))\big).$$
#
# Each block sends plain vectors, but the block before has computed them. That is how a stack learns
# what to send. PyG's `GraphConv`, told to take the mean, is GraphSAGE's layer. We give each remedy a
# switch, and `nn.Identity` is a layer that does nothing.


# %%
class Block(nn.Module):
    def __init__(self, width, own=True, skip=True, norm=True, dropout=0.05):
        super().__init__()
        self.conv = GraphConv(width, width, "mean") if own else GCNConv(width, width, cached=True)
        self.skip = skip
        self.norm = nn.BatchNorm1d(width) if norm else nn.Identity()
        self.dropout = nn.Dropout(dropout)

    def forward(self, h, adjacency):
        new = self.conv(h, adjacency)
        if self.skip:
            new = new + h
        return self.dropout(gelu(self.norm(new)))


# %%
class Sweeper(nn.Module):
    def __init__(self, depth=15, width=16, **options):
        super().__init__()
        self.start = nn.Linear(7, width)
        self.blocks = nn.ModuleList([Block(width, **options) for _ in range(depth)])
        self.end = nn.Linear(width, 1)

    def forward(self, x, adjacency):
        h = self.start(x)
        for block in self.blocks:
            h = block(h, adjacency)
        return self.end(h).squeeze(1)


# %% [markdown]
# The network gives each square one raw score, and the loss is lesson 04's: the sigmoid of the score
# should be near 1 for a mine and near 0 otherwise. The learning rate follows a **one-cycle
# schedule**: it climbs to a peak and then falls almost to zero, so that training ends by settling.
# We keep the scores from the epoch with the best validation AUROC. As in lesson 06, the layers get
# a sorted `EdgeIndex`, which acts as a sparse adjacency matrix and is quicker than a list of edges.

# %%
warnings.filterwarnings("ignore", "Sparse")  # PyTorch's notices that sparse tensors are in beta
adjacency = EdgeIndex(board_edges, is_undirected=True).sort_by("col").values
clues = torch.tensor(board.features.to_numpy())
mines = torch.tensor(board.labels.to_numpy()).float()


def auroc(scores, labels):
    return roc_auc_score(labels, scores[labels.index])


# %%
def sweep(split, seed, model=Sweeper, epochs=200, **design):
    rows, saved = split.train.index.to_list(), []
    with cl.seeded_torch(seed):
        network = model(**design)
        optimiser = torch.optim.Adam(network.parameters(), fused=True)
        schedule = OneCycleLR(optimiser, 0.05, total_steps=epochs)
        for epoch in cl.progress_bar(range(1, epochs + 1), "Epochs"):
            optimiser.zero_grad()
            scores = network.train()(clues, adjacency)
            binary_cross_entropy_with_logits(scores[rows], mines[rows]).backward()
            optimiser.step()
            schedule.step()
            if epoch % 20 == 0 or epoch == epochs:
                saved.append(network.eval()(clues, adjacency).detach().numpy())
    return max(saved, key=lambda scores: auroc(scores, split.validation))


# %% [markdown]
# We start from a two-layer GCN and make one change at a time, keeping all the earlier ones. Such a
# study is called an **ablation**. We are designing a model, so we look only at the validation
# labels. Which step do you expect to gain most, and could any step lose?

# %%
CHANGES = {
    "GCN, 2 layers": {"depth": 2, "own": False, "skip": False, "norm": False, "dropout": 0},
    "+ own weight": {"own": True},
    "+ 15 layers": {"depth": 15},
    "+ skip connections": {"skip": True},
    "+ normalisation": {"norm": True},
    "+ dropout": {"dropout": 0.05},
}

# %%
design, ladder = {}, {}
for name, change in cl.progress_bar(CHANGES.items(), "Designs"):
    design = design | change
    ladder[name] = sweep(board.split, seed=0, **design)

# %% tags=["fold"]
# Draw each step's score, and check the claims
steps = pd.Series({name: auroc(each, board.split.validation) for name, each in ladder.items()})
fig, ax = plots.figure(size=(7.5, 3.2))
plots.compare(ax, steps.to_frame().T, "validation AUROC (one run each; chance is 0.5)")
alt = "Six designs. Depth alone does harm, and depth with its remedies scores highest."
plots.show(fig, alt, board.name)

if board.real:
    plain, own_weight, deep, skipping, normalised, complete = steps
    cl.claim("the node's own weight is a large gain", own_weight > plain + 0.1)
    cl.claim("depth alone does harm", deep < own_weight - 0.02)
    repaired = normalised - deep > 0.7 * (own_weight - deep)
    cl.claim("skip connections and normalisation repair most of the harm", repaired)
    cl.claim("dropout adds several points", complete > normalised + 0.02)
    cl.claim("the complete network is well above the shallow one", complete > own_weight + 0.04)

# %% [markdown]
# The node's own weight is a large gain, for very little cost. Depth alone then does harm. Skip
# connections and normalisation together repair all or most of it, though how they share the credit
# varies with the seed. Dropout then adds several points, and only with all the remedies does the deep
# network stand well above the shallow one.
#
# Read such a ladder with care. Each step's gain depends on the steps before it, and all six runs share
# a learning rate that we chose for the complete network. It is a bold one, which normalisation makes
# safe. Had we stopped at the third bar, we would have concluded that depth is useless here.
#
# ### A fair test
#
# The strongest cheap rival gets each square's features beside their averages over one to four
# rounds, under a linear model and under trees. Validation chooses how many of the rounds to use, as
# it chose the network's design. We score the test labels of three published splits. The network for
# the first is the one that we have just trained.

# %%
averages = [cl.averaged_features(board.graph, board.features, rounds) for rounds in range(5)]


def rival(model, split, choices):
    candidates = []
    for rounds in choices:
        columns = np.hstack(averages[: rounds + 1])
        model.fit(columns[split.train.index], split.train)
        candidates.append(model.predict_proba(columns)[:, 1])
    return max(candidates, key=lambda scores: auroc(scores, split.validation))


# %%
aurocs = pd.DataFrame()
for number in cl.progress_bar(range(3), "Splits"):
    split = load_board(number).split
    trees, linear = HistGradientBoostingClassifier(max_depth=4), LogisticRegression(C=100, tol=1e-3)
    entries = {
        "own features, trees": rival(trees, split, [0]),
        "averaged features, linear": rival(linear, split, [1, 2, 4]),
        "averaged features, trees": rival(trees, split, [1, 2, 4]),
        "deep network": ladder["+ dropout"] if number == 0 else sweep(split, number, **design),
    }
    for name, scores in entries.items():
        aurocs.loc[number, name] = auroc(scores, split.test)

# %% tags=["fold"]
# Draw the test scores, and check the claims
fig, ax = plots.figure(size=(7.5, 2.7))
plots.compare(ax, aurocs, "test AUROC (one dot a split)", aurocs.columns[:-1])
plots.show(fig, "The deep network leads the averaged features on every split.", board.name)

if board.real:
    errors = 1 - aurocs
    best_rival = errors.drop(columns="deep network").min(axis=1)
    cl.claim("a square's own clue says next to nothing", aurocs["own features, trees"] < 0.56)
    cl.claim("the network more than halves the error", errors["deep network"] < best_rival / 2)
    cl.claim("the network beats the published 0.935", aurocs["deep network"] > 0.95)

# %% [markdown]
# A square's own clue says next to nothing about it, and averaged features go a long way. But this
# time the network wins on every split, by much more than the splits differ. One minus the AUROC is
# the share of pairs, a mine and a safe square, that are ranked the wrong way round, and the network
# has fewer than half as many as its best rival.
#
# The benchmark's authors report 0.935 for GraphSAGE, with up to five layers, and we have passed that.
# Luo and others reached 0.979 with twelve layers of width 64, much the same remedies and ten times our
# epochs.
#
# ### Build in what you know
#
# To go further, look again at our hand-written rules. They *count* their neighbours, they read the clues
# afresh in every round, and every round is the same. A network can do likewise: aggregate by a sum, add
# the starting vectors before each block, and let all the blocks share one `GraphConv`. With that **weight
# sharing**, thirty blocks have fewer weights to learn than our fifteen had.


# %%
class Repeater(Sweeper):
    def __init__(self, depth=30, width=16):
        super().__init__(depth, width)
        shared = GraphConv(width, width, "sum")
        for block in self.blocks:
            block.conv = shared

    def forward(self, x, adjacency):
        h = first = self.start(x)
        for block in self.blocks:
            h = block(h + first, adjacency)
        return self.end(h).squeeze(1)


# %% tags=["fold"]
# Check the claim
with cl.seeded_torch(0):
    sizes = [sum(map(torch.numel, model().parameters())) for model in (Repeater, Sweeper)]
cl.claim("thirty blocks that share have fewer weights than fifteen", sizes[0] < sizes[1])

# %% [markdown]
# Set `LONG_RUN = True` to train it, and allow a minute for each split. When we ran it, it passed the
# published 0.979 on all three, as [our results](../docs/results.md) record. It owes that to what we know
# of this game, where the published networks are made for any graph.

# %%
LONG_RUN = False

if LONG_RUN:
    for number in range(3):
        split = load_board(number).split
        scores = sweep(split, number, Repeater, epochs=400)
        print(f"Split {number}: test AUROC {auroc(scores, split.test):.3f}")

# %% [markdown]
# ### Exercise 9.3: a block that stacks
#
# Write a block of your own, which takes `h` of shape `(n, width)` and an `edge_index`, and returns
# the same shape. The check stacks 24 of them between two linear layers. It trains the stack to
# say whether a node's number is above the mean of its neighbours', in simulated graphs, and tests it
# on a new one. One layer could do that, so the difficulty is to survive the other 23. Reach an
# accuracy of 0.85.


# %%
class MyBlock(nn.Module):
    def __init__(self, width):
        super().__init__()
        raise NotImplementedError

    def forward(self, h, edge_index):
        raise NotImplementedError


cl.check("9.3", MyBlock)

# %% [markdown] tags=["hint"]
# Try a bare `SAGEConv` and a ReLU first, and then add the remedies one at a time. What would let a
# block that has nothing to add leave `h` as it is?

# %% [markdown] tags=["solution"]
# Here the input goes round the whole block, and only the branch is normalised, as in lesson 06 and
# in most transformers. A block whose branch gives zero passes `h` on untouched, so spare blocks do no
# harm. The lesson's own arrangement passes too.

# %% [markdown]
# ## Second sitting: edges that carry meaning
#
# If you have restarted the kernel, run the cell of imports at the top. This sitting needs nothing
# else from the first.
#
# A drug must dissolve in the blood, which is mostly water, and cross the membranes of cells, which
# are oily. So chemists measure its **lipophilicity**: they shake it with water and an oily alcohol,
# and see where it ends up. The result, **log D**, is the logarithm to base 10 of the ratio of the two
# concentrations. A molecule with a log D of 2 is a hundred times as concentrated in the oil. To
# measure that, someone must first make the molecule. We would like to predict it from a drawing.
# (Our stand-in data has log P, the same ratio for the molecule's uncharged form.)
#
# Three things are new. Each example is a *whole graph*. The target is a number, which makes this a
# **regression**. And the edges have features of their own.
#
# ### A molecule is a graph
#
# The nodes are atoms and the edges are bonds. Chemists write such a graph on one line, as a
# **SMILES** string. `CCO` is a chain of two carbons and an oxygen, which is ethanol. An `=` is a
# double bond, round brackets hold a branch, and two equal digits close a ring. Small letters mark an
# **aromatic** ring, whose bonds are midway between single and double. Square brackets hold an unusual
# atom, such as the charged `[Na+]`, and a dot parts pieces that have no bond. Hydrogen atoms are left
# out, since they fill whatever bonds remain. The library RDKit reads these strings.

# %%
from rdkit import Chem, rdBase
from rdkit.Chem import Descriptors, rdDepictor, rdFingerprintGenerator
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import GINEConv, global_add_pool, global_mean_pool  # noqa: F401

# %%
ELEMENTS = ["C", "N", "O", "F", "S", "Cl", "Br", "I", "P"]


def atom_features(atom):
    element = [atom.GetSymbol() == symbol for symbol in ELEMENTS]
    degree = [atom.GetDegree() == count for count in [1, 2, 3, 4]]
    hydrogens = [atom.GetTotalNumHs() == count for count in [0, 1, 2, 3]]
    others = [atom.GetFormalCharge(), atom.GetIsAromatic(), atom.IsInRing()]
    return element + degree + hydrogens + others


# %%
def bond_features(bond):
    order = [bond.GetBondTypeAsDouble() == number for number in [1, 1.5, 2, 3]]
    return [*order, bond.GetIsConjugated(), bond.IsInRing()]


# %% [markdown]
# An atom gets twenty numbers and a bond six. (A bond is *conjugated* if it lies in a run of
# alternating single and double bonds.) PyG keeps a graph in a `Data` object, whose `edge_attr` has a
# row of features for each column of `edge_index`. We list every bond in both directions.


# %%
def to_graph(molecule, target=0.0):
    pairs, bonds = [], []
    for bond in molecule.GetBonds():
        i, j = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        pairs += [(i, j), (j, i)]
        bonds += [bond_features(bond)] * 2
    return Data(
        x=torch.tensor([atom_features(atom) for atom in molecule.GetAtoms()]).float(),
        edge_index=torch.tensor(pairs).long().reshape(-1, 2).T,
        edge_attr=torch.tensor(bonds).float().reshape(-1, 6),
        y=torch.tensor([target]),
    )


# %% [markdown]
# Acetic acid, the sour part of vinegar, is `CC(=O)O`. How many nodes has it, and how many columns
# will its `edge_index` have?

# %% tags=["nbval-check-output"]
vinegar = to_graph(Chem.MolFromSmiles("CC(=O)O"))
print(vinegar.edge_index.numpy())
print("double:", vinegar.edge_attr[:, 2].int().numpy())

# %% [markdown]
# ### Put the bond in the message
#
# In `CC(=O)O`, both oxygens hang from the same carbon, one by a double bond and one by a single.
# Lesson 07 pooled each node's edge features beforehand. That would tell the carbon that it has a
# double bond, but not *which neighbour* is at the end of it. To keep the two together, we put the
# bond's features $e_{ij}$ inside the message:
#
# $$m_{ij} = \mathrm{ReLU}(h_j + e_{ij} W + b), \qquad
# h_i' = \mathrm{update}\Big(h_i + \sum_{j \in N(i)} m_{ij}\Big).$$
#
# This is the **GINE** layer, a graph isomorphism network with edge features. Its update is a small
# neural network, and it aggregates by a sum, so that it can count.
#
# Try it with single numbers. Let a carbon be 1 and an oxygen 3, and let the term for the bond be 0 if
# it is single and −2 if it is double. A carbon that has a single bond to a carbon and a double bond to
# an oxygen receives ReLU(1 + 0) + ReLU(3 − 2) = 2. What does it receive if the bonds change places?

# %% tags=["nbval-check-output"]
atoms = torch.tensor([[1.0], [1.0], [3.0]])  # our carbon, another carbon, an oxygen
inward = torch.tensor([[1, 2], [0, 0]])
no_update = GINEConv(nn.Identity())
for name, terms in {"C-C=O": [[0.0], [-2.0]], "C=C-O": [[-2.0], [0.0]]}.items():
    received = no_update(atoms, inward, torch.tensor(terms))[0] - atoms[0]
    print(f"{name}: the middle carbon receives {received.item():g}")

# %% [markdown]
# The neighbours are the same and the bonds are the same, yet the totals differ. Without the ReLU both
# would be 2. As in exercise 9.2, the bend before the aggregation does the work.
#
# ### Split by scaffold
#
# Our data is 4,200 molecules with a measured log D. Chemists make molecules in families: they keep a
# core of rings, the **scaffold**, and vary what hangs from it. A random split would put close
# relatives of the test molecules into training, like the chains of wallets in lesson 08. We want to
# know how a model fares on a *new* family, so the loader keeps each scaffold whole within one part.

# %%
compounds = datasets.real_or_stand_in(datasets.lipophilicity, datasets.nci_compounds)
table = compounds.table
molecules = [Chem.MolFromSmiles(text) for text in table["smiles"]]
target = table["target"].to_numpy()
graphs = [to_graph(molecules[i], float(target[i])) for i in range(len(table))]
train, validation, test = (table.index[table["part"] == p] for p in ["train", "validation", "test"])
mean_target = float(target[train].mean())
table.groupby("part").agg(molecules=("smiles", "size"), scaffolds=("scaffold", "nunique"))


# %% tags=["fold"]
# Define how to draw a molecule
def draw_molecule(ax, molecule, colours="white", **style):
    molecule = Chem.Mol(molecule)
    rdDepictor.Compute2DCoords(molecule)
    places = molecule.GetConformer().GetPositions()[:, :2]
    for bond in molecule.GetBonds():
        ends = places[[bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()]]
        order, across = bond.GetBondTypeAsDouble(), (ends[1] - ends[0])[::-1] * [0.12, -0.12]
        for line in range(int(np.ceil(order))):
            shifted = ends + (line - (np.ceil(order) - 1) / 2) * across
            ax.plot(*shifted.T, ":" if line + 1 > order else "-", color="#444444", lw=1, zorder=1)
    dots = ax.scatter(*places.T, c=colours, **{"s": 130} | style)
    for atom, place in zip(molecule.GetAtoms(), places, strict=True):
        ax.text(*place, atom.GetSymbol(), ha="center", va="center", size=8)
    ax.update_datalim([places.min(axis=0) - 0.7, places.max(axis=0) + 0.7])
    ax.set_aspect("equal", "datalim")
    ax.axis("off")
    return dots


# %% tags=["fold"]
# Draw three molecules of one family
small = table.loc[train].query("12 < scaffold.str.len() < 24 and smiles.str.len() < 36")
family = small[small["scaffold"] == small["scaffold"].mode()[0]].sort_values("target").index
fig, axes = plots.figure(3, size=(10, 3))
for ax, row in zip(axes, family[[0, len(family) // 2, -1]], strict=True):
    core = molecules[row].GetSubstructMatch(Chem.MolFromSmiles(table["scaffold"][row]))
    shades = ["#BFE0F5" if i in core else "white" for i in range(molecules[row].GetNumAtoms())]
    draw_molecule(ax, molecules[row], shades)
    ax.set_title(f"{'log D' if compounds.real else 'log P'} = {target[row]:.1f}")
plots.show(fig, "Three molecules with the same rings and different side groups.", compounds.name)

# %% [markdown]
# These three share the scaffold in blue, and the atoms around it move log D a long way. A dotted
# line marks an aromatic bond.
#
# ### Exercise 9.4: hold out whole scaffolds
#
# Given a NumPy array with each molecule's scaffold as a string, in no particular order, return an
# array that is `True` for the molecules to hold out. No scaffold may be on both sides, and between 15%
# and 25% of the *molecules* must be held out. Most families are small, but one may hold a third of
# all the molecules.


# %%
def hold_out(scaffolds):
    raise NotImplementedError


cl.check("9.4", hold_out)

# %% [markdown] tags=["hint"]
# Go through the distinct scaffolds, and take each one's molecules if there is still room for them all.

# %% [markdown] tags=["solution"]
# We choose among families, but count molecules. The same few lines split patients by hospital, or
# accounts by household: whenever examples come in groups, hold out the groups.

# %% [markdown]
# ### From atoms to one number
#
# Five GINE layers, each with a skip connection and normalisation, give every atom a vector that
# describes its surroundings. (SiLU is another ReLU with a rounded corner.) **Pooling**, or *readout*,
# then turns a molecule's vectors into one. Like an aggregation it must ignore their order. We take the
# sum, because each oily or watery group of atoms adds roughly its own share to log D. A last small
# network turns that sum into the prediction.
#
# To handle many molecules at once, PyG joins them into one graph with no edges between them, a
# `Batch`. Its vector `batch.batch` says which molecule each atom belongs to, so pooling can part them
# again.


# %%
def gine(width):
    update = nn.Sequential(nn.Linear(width, width), nn.BatchNorm1d(width), nn.SiLU())
    return GINEConv(update, edge_dim=6)


# %%
class MoleculeNetwork(nn.Module):
    def __init__(self, width=48, depth=5, atom_columns=20, bonds=True):
        super().__init__()
        self.atom_columns, self.bonds = atom_columns, bonds  # switches for an ablation
        self.start = nn.Linear(atom_columns, width)
        self.convs = nn.ModuleList([gine(width) for _ in range(depth)])
        self.end = nn.Sequential(nn.Linear(width, width), nn.SiLU(), nn.Linear(width, 1))

    def atoms(self, batch):
        h = self.start(batch.x[:, : self.atom_columns])
        edge_attr = batch.edge_attr if self.bonds else torch.zeros_like(batch.edge_attr)
        for conv in self.convs:
            h = h + conv(h, batch.edge_index, edge_attr)
        return h

    def readout(self, total):
        return mean_target + self.end(total / 25).squeeze(1)

    def forward(self, batch):
        return self.readout(global_add_pool(self.atoms(batch), batch.batch))


# %% [markdown]
# Dividing by 25, about the number of atoms in a molecule, keeps the sums moderate, and adding the
# training mean lets the network start from a sensible guess. The **Huber loss** grows like the square
# of a small error but only in proportion to a large one, so that a few odd measurements cannot
# dominate. AdamW is Adam with weight decay, and the schedule is one cycle again.
#
# The loader deals new batches in every epoch. That matters here: batch normalisation lets a molecule's
# companions affect its vectors, and a network can come to rely on companions that never change.


# %%
def fit_molecules(seed, epochs=36, **design):
    loader = DataLoader([graphs[i] for i in train], batch_size=64, shuffle=True, drop_last=True)
    with cl.seeded_torch(seed):
        network = MoleculeNetwork(**design)
        optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
        schedule = OneCycleLR(optimiser, 0.006, total_steps=epochs * len(loader))
        for _ in cl.progress_bar(range(epochs), "Epochs"):
            for batch in loader:
                optimiser.zero_grad()
                huber_loss(network(batch), batch.y).backward()
                optimiser.step()
                schedule.step()
    return network.eval().requires_grad_(False)


# %%
networks = [fit_molecules(seed) for seed in cl.progress_bar(range(3), "Seeds")]

# %% [markdown]
# We judge a regression by its **root mean squared error** (RMSE). If two predictions are off by 1 and
# by 7, the mean of the squares is (1 + 49) / 2 = 25 and the RMSE is 5. It has the units of the target,
# it weighs large errors heavily, and lower is better.


# %%
def rmse(network, rows):
    predicted = network(Batch.from_data_list([graphs[i] for i in rows]))
    return root_mean_squared_error(target[rows], predicted)


print("Validation RMSE:", [round(rmse(network, validation), 3) for network in networks])

# %% [markdown]
# ### Three rivals
#
# Each rival turns a molecule into a fixed row of numbers. **Averaged features** are the course's usual
# baseline. We average the atoms' features for up to two rounds, pool each column by its sum, its mean
# and its maximum, and fit boosted trees.

# %%
everything = Batch.from_data_list(graphs)
bonded = cl.Graph.from_edges(everything.edge_index.T.numpy(), nodes=range(everything.num_nodes))
smoothed = np.hstack([cl.averaged_features(bonded, everything.x.numpy(), r) for r in range(3)])
by_molecule = pd.DataFrame(smoothed).groupby(everything.batch.numpy())
pooled = by_molecule.agg(["sum", "mean", "max"]).to_numpy()

boosted = HistGradientBoostingRegressor(max_iter=400, max_leaf_nodes=15, max_bins=63)
by_averages = boosted.fit(pooled[train], target[train]).predict(pooled[test])

# %% [markdown]
# A **Morgan fingerprint** lists every fragment that lies within two bonds of some atom, and counts the
# fragments in 1,024 columns. It is message passing with a fixed code in place of learnt weights. We tame
# the large counts with `arcsinh`, which is like a logarithm but accepts any number.

# %%
morgan = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=1024)
fingerprints = np.arcsinh([morgan.GetCountFingerprintAsNumPy(molecule) for molecule in molecules])

# %% [markdown]
# **Descriptors** are what chemists have found worth computing over decades: weight, polar surface,
# counts of acids and so on. One is itself a formula for lipophilicity, fitted to other measurements.
# We take RDKit's two hundred or so, less nine slow ones, and put them on a common scale.

# %%
quick = [compute for name, compute in Descriptors.descList if not name.startswith(("qed", "BCUT"))]
computed = []
for each in cl.progress_bar(molecules, "Molecules"):
    computed.append([compute(each) for compute in quick])
tamed = np.arcsinh(np.nan_to_num(computed))  # a few are undefined, and become 0
descriptors = StandardScaler().fit(tamed[train]).transform(tamed)

# %% [markdown]
# On these two, **kernel ridge regression** did better than trees. It predicts by a weighted sum of a
# molecule's similarities to the training molecules, where similarity fades with the distance between
# their rows. Given two blocks of columns, we let each count equally in that distance.


# %%
def by_similarity(*blocks):
    columns = np.hstack([block / np.sqrt(block[train].var(axis=0).sum()) for block in blocks])
    model = KernelRidge(alpha=0.03, kernel="rbf", gamma=0.75 / len(blocks))
    model.fit(columns[train], target[train] - mean_target)
    return mean_target + model.predict(columns[test])


# %% [markdown]
# The settings of the network and of its rivals were chosen by scores on the other molecules. Now
# everyone meets the test molecules.

# %%
guesses = {
    "the training mean": np.full(len(test), mean_target),
    "averaged features": by_averages,
    "fingerprint": by_similarity(fingerprints),
    "descriptors and fingerprint": by_similarity(descriptors, fingerprints),
}
rmses = {name: root_mean_squared_error(target[test], guess) for name, guess in guesses.items()}
rmses["network"] = [rmse(network, test) for network in networks]

# %% tags=["fold"]
# Draw the errors, and check the claims
results = pd.DataFrame(rmses)
fig, ax = plots.figure(size=(7.5, 2.8))
plots.compare(ax, results, "RMSE on new scaffolds (lower is better; one dot a seed)", list(guesses))
alt = "The network and the descriptors have the lowest errors, and the fingerprint comes next."
plots.show(fig, alt, compounds.name)

if compounds.real:
    lead = results.mean() - results["network"].mean()
    cl.claim("the network clearly beats averaged features", lead["averaged features"] > 0.06)
    cl.claim("the network beats the fingerprint", lead["fingerprint"] > 0.03)
    cl.claim("it about ties the descriptors", abs(lead["descriptors and fingerprint"]) < 0.07)

# %% [markdown]
# The network clearly beats averaged features, and it beats the fingerprint. The gap between it and
# the chemists' descriptors, with the fingerprint beside them, is too small for a few hundred test
# molecules to settle, so call that a tie.
#
# So from a few thousand examples, and the bare facts about atoms and bonds, it has learnt
# features as useful as those that a whole field designed. Where such features exist, use them. For
# most graphs, nobody has designed any.
#
# The dots show only how the network varies with its seed. Another choice of test scaffolds would move
# all the bars, and published figures on this data use other splits.
#
# ### What do the bonds add?
#
# We hide the bonds' features, and train again. But our atoms already say much about their bonds: an
# oxygen with one neighbour and no hydrogen nearly always has a double bond. So we also try atoms that
# know only their element. These are short runs of a small network,
# to be compared only with each other.

# %%
ablation = pd.DataFrame()
for row, count in {"elements only": len(ELEMENTS), "all atom features": 20}.items():
    for column, bonds in {"without bond features": False, "with bond features": True}.items():
        short = fit_molecules(0, epochs=12, width=32, depth=3, atom_columns=count, bonds=bonds)
        ablation.loc[row, column] = rmse(short, validation)
ablation.round(2).rename_axis(columns="validation RMSE")

# %% tags=["fold"]
# Check the claims
if compounds.real:
    gain = ablation["without bond features"] - ablation["with bond features"]
    cl.claim("bond features help atoms that know only their element", gain["elements only"] > 0.04)
    cl.claim("they add far less to the full atom features", gain.iloc[1] < gain.iloc[0] / 2)

# %% [markdown]
# On the real set, bond features clearly help when the atoms know only their element. Beside the full
# atom features they add far less, because the same facts arrive by another road. An ablation measures
# what a part adds *to the rest*. Edge features matter most when nothing on the nodes gives them away,
# as with the amounts of payments.
#
# ### Exercise 9.5: challenge
#
# In these simulated molecules, only the edges know. Each atom is one of three elements and each bond
# is single or double, all at random. The target is the number of double bonds that join an atom of the
# first element to one of the second. Write a model of whole graphs. `x` is `(n, 3)` and `edge_attr` is
# `(edges, 2)`, both one-hot, `edge_index` lists each bond both ways, and `batch` numbers each atom's
# molecule. Return one number a molecule. The check trains it for 600 steps. Reach an $R^2$ of 0.9 on
# new molecules, which vary in size.


# %%
class MyModel(nn.Module):
    def __init__(self):
        super().__init__()
        raise NotImplementedError

    def forward(self, x, edge_index, edge_attr, batch):
        raise NotImplementedError


cl.check("9.5", MyModel)

# %% [markdown] tags=["hint"]
# Widen the atoms' features, and use `GINEConv(update, edge_dim=2)`. The target is a count: could
# `global_mean_pool` tell a molecule from one twice its size?

# %% [markdown] tags=["solution"]
# The message can pick out "a double bond from the second element", and the update can keep it if the
# receiver is of the first. Adding over the atoms gives the count. Pool by a sum when the target grows
# with the graph.

# %% [markdown]
# ### The atoms behind a prediction
#
# A chemist will ask *why* a molecule is predicted to be oily, and what to change. One simple answer is
# to leave each atom's vector out of the pooling in turn, and see how far the prediction falls. We call
# that fall the atom's **attribution**, and average it over our three networks.


# %%
def explain(molecule):
    graph, predictions, attributions = to_graph(molecule), [], []
    for network in networks:
        h = network.atoms(graph)
        total = h.sum(dim=0, keepdim=True)
        whole, without = network.readout(total), network.readout(total - h)  # row i lacks atom i
        predictions.append(whole.item())
        attributions.append((whole - without).numpy())
    return np.mean(predictions), np.mean(attributions, axis=0)


# %% [markdown]
# The figure starts at paracetamol. Pick the next example, which has a chlorine in place of its `(O)`,
# and watch the prediction. In a running notebook you can also add to this list, or type any string into
# the box and press Enter. (Empty the box to see all the examples.)

# %% tries={"c1ccc(Cl)cc1": "c1ccc(Br)cc1"}
EXAMPLES = [
    "CC(=O)Nc1ccc(O)cc1",  # paracetamol
    "CC(=O)Nc1ccc(Cl)cc1",  # the same, with a chlorine
    "Cn1cnc2c1c(=O)n(C)c(=O)n2C",  # caffeine
    "CC(C)Cc1ccc(cc1)C(C)C(=O)O",  # ibuprofen: an oily tail and an acid
    "[Na+].[Cl-]",  # table salt
    "C1CCCCCCCCCCC1",  # a ring of twelve carbons
    "C1CCCCC1.C1CCCCC1",  # two rings of six
]

# %% tags=["fold"]
# Draw a molecule, its prediction and its atoms' attributions
from ipywidgets import Combobox


def draw_explanation(smiles):
    fig, ax = plots.figure(size=(7.5, 3.8))
    formula, *name = smiles.replace('"', " ").replace("'", " ").split() or [""]
    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(formula)
    if molecule is None or not 2 <= molecule.GetNumAtoms() <= 150:
        advice = "Please type a SMILES string of 2 to 150 atoms, such as CCO, with no spaces.\n"
        advice += "Brackets and ring digits come in pairs, and no atom may have too many bonds."
        ax.text(0.5, 0.5, advice, ha="center", va="center")
        ax.axis("off")
        return fig
    prediction, pushes = explain(molecule)
    limit = 1.5 * max(0.2, abs(pushes).max())
    dots = draw_molecule(ax, molecule, pushes, s=260, cmap="RdBu_r", vmin=-limit, vmax=limit)
    fig.colorbar(dots, label="attribution (red: towards oil)")
    unknown = any(atom.GetSymbol() not in ELEMENTS for atom in molecule.GetAtoms())
    caution = " (with an element that the network cannot name)" if unknown else ""
    caution += "\nWhat follows the first space is taken as a name." if name else ""
    ax.set_title(f"Prediction: {prediction:.2f}{caution}")
    return fig


alt = "A molecule, at first paracetamol, with each atom coloured by how it moves the prediction."
box = Combobox(value=EXAMPLES[0], options=EXAMPLES, description="SMILES", layout={"width": "28em"})
plots.explore(draw_explanation, alt, compounds.name, smiles=box)

# %% [markdown]
# A red atom raises the prediction, and a blue one lowers it.
# Such pictures are persuasive whether or not they are true, so we test this one. If an atom really
# holds the prediction up, then the molecule *without* it should get a lower one. From each validation
# molecule we remove one atom that has a single neighbour, and run the networks on what is left.

# %%
edits = []
for row in validation:
    tips = [atom for atom in molecules[row].GetAtoms() if atom.GetDegree() == 1]
    tips = [atom for atom in tips if atom.GetNeighbors()[0].GetSymbol() == "C"]
    if tips:
        tip, edited = tips[0], Chem.RWMol(molecules[row])
        edited.RemoveAtom(tip.GetIdx())
        with rdBase.BlockLogs():
            smaller = Chem.MolFromSmiles(Chem.MolToSmiles(edited))
        if smaller is not None:  # some removals leave no valid molecule
            before, attribution = explain(molecules[row])
            edits.append([tip.GetSymbol(), attribution[tip.GetIdx()], before - explain(smaller)[0]])
edits = pd.DataFrame(edits, columns=["element", "attribution", "fall"])

# %% tags=["fold"]
# Draw the attributions against the real changes, and check the claims
from matplotlib.ticker import AutoLocator

agreement = edits["attribution"].corr(edits["fall"])
kinds = edits["element"].where(edits["element"].isin(["C", "N", "O"]), "others, such as F and Cl")
fig, ax = plots.figure(size=(7.5, 4))
ax.axhline(0, color=plots.GREY, lw=0.8)
ax.axline((0, 0), slope=1, color=plots.GREY, ls=":")
plots.scatter(ax, edits[["attribution", "fall"]], kinds, size=16)
ax.set(xlabel="the atom's attribution", ylabel="fall in the prediction when it is removed")
ax.set_title(f"Correlation {agreement:.2f} (on the dotted line the two are equal)")
for axis in (ax.xaxis, ax.yaxis):
    axis.set_major_locator(AutoLocator())
plots.show(fig, "The fall tends to grow with the attribution, with wide scatter.", compounds.name)

if compounds.real:
    cl.claim("attributions are a rough guide to the change", 0.3 < agreement < 0.9)
    cl.claim("real changes are larger", edits["fall"].std() > 1.5 * edits["attribution"].std())

# %% [markdown]
# The attributions are a rough guide: they tend to point the right way, but the scatter is wide and the
# real changes are larger. Five layers have spread the news of each atom to its neighbours, so leaving
# out its own vector removes only part of its influence. Use the colours to choose an edit, and then run
# the model on the edited molecule. Even that explains only the *model*. Whether the molecule agrees is
# a question for the laboratory.
#
# ## What these networks cannot do
#
# They answer for any input, however unlike their training data: pick table salt, `[Na+].[Cl-]`, and
# you still get a number. Our graphs hold no three-dimensional shape, so mirror-image molecules get the
# same prediction. And news travels one edge a layer, through vectors of a fixed width, so a distant
# fact may never arrive. The elective on [transformers](electives/transformers.ipynb) measures that
# limit, and lets every node attend to every other.
#
# ## Which method, when?
#
# We set out to turn a node into a vector that ordinary machine learning can use. Here is what the
# course's own experiments suggest. Each row rests on one or two data sets, so take it as an order in
# which to try things.
#
# | You have | Try first | Move on when |
# |---|---|---|
# | 1. Edges and some labels | Label propagation | You need vectors: spectral, then DeepWalk |
# | 2. Links to suggest | Mutual friends, hubs discounted | You can train on several clues at once |
# | 3. Features, and like neighbours | A linear model on averaged features | A network wins on validation |
# | 4. Accounts and their behaviour | Trees, with columns from the graph | You keep inventing columns |
# | 5. A history of transfers | A linear model on each node's past | The edges help in an ablation |
# | 6. Chains of local deductions | A deep network of our blocks | What matters is too many steps away |
# | 7. Small graphs with edge features | The field's descriptors and fingerprints | There are none: use GINE |
#
# The evidence, row by row:
#
# 1. On Cora, label propagation and the spectral embedding drew level with DeepWalk (lesson 04).
# 2. Counting mutual friends beat the SVD recipe, and trees that combine clues did better (lesson 03).
# 3. Averaged words were level with the GCN on Cora, and with GraphSAGE on new pages (lessons 05 and 07).
# 4. On real accounts the graph was worth about ten points of AUROC, to trees and network alike (lesson 06).
# 5. In choosing a forecast, nothing clearly beat the raw features with timing (lesson 08).
# 6. On Minesweeper, the network made less than half the errors of averaged features.
# 7. On molecules, the network beat general-purpose features, and about tied the chemists' own.
#
# Whichever row is yours, split the data as the future will, run the cheap method first, and make the
# network beat it. From here, [recommenders](electives/recommenders.ipynb) takes on graphs with several
# kinds of node and edge, and [your own graph](electives/your_own_graph.ipynb) starts from a file of
# yours.
#
# ## Take-aways
#
# - A layer is a message, an aggregation and an update. A network wins when the messages must be learnt.
# - Depth pays when the task has chains of steps, given skip connections, normalisation and dropout.
#   If the steps are all alike, let them share their weights.
# - Edge features go inside the message, before the bend, so that each stays with its neighbour.
# - Pooling turns nodes into a graph's vector. Hold out whole families, and face the field's own best
#   features.
# - An explanation is a prediction about a change. Make the change, and see.
#
# ## Questions
#
# **1.** On the Minesweeper board, a mine's neighbours are no likelier to be mines than any other
# squares. How would label propagation do?

# %% [markdown] tags=["answer"]
# No better than chance, since it assumes that neighbours share labels. The edges are still vital, but
# what they carry is the neighbours' *features*. A graph can be useful without homophily.

# %% [markdown]
# **2.** Would lesson 05's GCN on Cora gain as much from fifteen of our blocks?

# %% [markdown] tags=["answer"]
# No. The remedies let a deep network train, but they give it nothing new to find. A paper's topic shows
# in the words of the papers near it, and Cora's 140 training labels could not teach many more weights.

# %% [markdown]
# **3.** Every atom of a ring of six carbons has the same features as every atom of a ring of twelve.
# Can our molecule network tell the two apart? Can it tell the ring of twelve from *two* rings of six?

# %% [markdown] tags=["answer"]
# Every atom receives the same messages in every layer, so all end with the same vector. The sum tells
# six of those from twelve, which a mean could not. But two rings of six have the same sum as one of
# twelve: compare the last two examples in the SMILES box. The elective on
# [graph classification](electives/graph_classification.ipynb) explores this limit.

# %%
cl.progress(9)

# %% [markdown]
# ## Further reading
#
# - Gilmer and others, [Neural Message Passing for Quantum Chemistry](https://arxiv.org/abs/1704.01212)
#   (2017): messages, updates and readout as one framework.
# - Platonov and others,
#   [A Critical Look at the Evaluation of GNNs under Heterophily](https://arxiv.org/abs/2302.11640)
#   (2023): the Minesweeper benchmark.
# - Luo, Shi and Wu, [Classic GNNs are Strong Baselines](https://arxiv.org/abs/2406.08993) (2024): what
#   normalisation, dropout, skip connections and depth are worth.
# - Hu and others, [Strategies for Pre-training Graph Neural Networks](https://arxiv.org/abs/1905.12265)
#   (2020): the GINE layer.
# - Wu and others, [MoleculeNet](https://arxiv.org/abs/1703.00564) (2018): the lipophilicity data, which
#   come from ChEMBL, and splits by scaffold.
