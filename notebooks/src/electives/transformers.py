# %% [markdown]
# # Elective · Graph transformers
#
# In every network so far, news has travelled along the edges, one step for each layer. What if the
# answer lies far away? We build a puzzle in which distance is a dial, and turn it until message
# passing fails. A **transformer** solves it by letting every node hear every other. Then we ask what
# that costs, and whether real molecules need it.
#
# **You will be able to**
#
# - tell under-reaching from over-squashing;
# - write attention over all nodes, and give it the graph back with positional encodings;
# - get from eigenvectors to the GCN, by way of ChebNet;
# - use PyG's `GPSConv`, and test whether its attention earns its cost.
#
# **Time:** about 90 minutes. **You need:** the eigenvectors of lesson
# [02](../02_svd_embeddings.ipynb), and the networks of lesson [09](../09_when_networks_win.ipynb).

# %%
import networkx as nx
import numpy as np
import pandas as pd
import torch
from rdkit import Chem
from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import root_mean_squared_error
from torch import nn
from torch.nn.functional import cross_entropy, huber_loss, mse_loss, one_hot
from torch.optim.lr_scheduler import OneCycleLR
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import ChebConv, GINEConv, GPSConv, global_add_pool

import course_lib as cl
from course_lib import datasets, plots

# %% [markdown]
# ## A puzzle with a dial
#
# Take a tree that forks in two at every step. Each **leaf**, at the bottom, has a number and one of
# four colours. The **root**, at the top, is given a number, and must name the colour of that leaf.
# The dial is the distance from the root to the leaves. Move both sliders.


# %% tags=["fold"]
# Draw the puzzle, and what each edge must carry
def draw_puzzle(distance, layers):
    fig, ax = plots.figure(size=(8, 3.6))
    colours = np.random.default_rng(0).integers(4, size=2**distance)
    for depth in range(distance + 1):
        for place in range(2**depth):
            across, leaf = (place + 0.5) / 2**depth, depth == distance
            if depth:
                above = (place // 2 + 0.5) / 2 ** (depth - 1)
                style = {"c": "black"} if depth <= layers else {"c": plots.GREY, "ls": ":"}
                ax.plot([across, above], [depth, depth - 1], lw=2 ** (distance - depth), **style)
            face = plots.PALETTE[[5, 1, 2, 4][colours[place]]] if leaf else "white"
            text = f"{place:^2}" if leaf else "  " if depth else "1?"
            bubble = {"boxstyle": "circle", "fc": face}
            ax.text(across, depth, text, ha="center", va="center", bbox=bubble)
    crowd = f"The leaves are in reach, and all {2**distance} must share the root's one vector"
    ax.set(title=crowd if layers >= distance else "The leaves are out of reach", frame_on=False)
    ax.set(ylabel="distance from the root", yticks=range(distance + 1), xticks=[], xlim=(0, 1))
    ax.set_ylim(distance + 0.4, -0.4)
    return fig


alt = "A tree with sixteen coloured leaves, whose edges thicken towards the root."
plots.explore(draw_puzzle, alt, distance=(range(1, 5), 4), layers=(range(1, 5), 4))

# %% [markdown]
# Message passing can fail here in two ways. With fewer layers than the distance, no leaf is in the
# root's receptive field, and no training can beat a guess. That is **under-reaching**, and more
# layers cure it.
#
# The second is harder to cure. With just enough layers, the leaves' messages set off before the
# question can reach them, so every colour must make the journey. An edge's thickness shows how many
# it carries. That number doubles at each step, while the vector that holds them stays the same
# size. This is **over-squashing**. (Lesson 05's over-smoothing is a third fault, in which nodes grow
# alike.)
#
# We simulate puzzles in batches of shape (puzzles, nodes, features). The root comes first and the
# leaves last. Sixteen columns mark a node's number, and four its colour. For a control, `alone`
# blanks every leaf but the wanted one: the journey is as long, but there is no crowd.


# %%
def puzzles(distance, count, alone):
    leaves = 2**distance
    colours = torch.randint(4, (count, leaves))
    wanted = torch.randint(leaves, (count,))
    x = torch.zeros(count, 2 * leaves - 1, 20)
    x[:, 0, :16] = one_hot(wanted, 16)
    x[:, -leaves:, :16] = one_hot(torch.arange(leaves), 16)
    x[:, -leaves:, 16:] = one_hot(colours, 4)
    if alone:
        x[:, -leaves:] *= one_hot(wanted, leaves)[:, :, None]
    return x, colours[torch.arange(count), wanted]


# %% [markdown]
# The trees are small, so a dense $A$ will do. Each node makes a message, and a small network
# combines the sum of what arrives with the node's own vector.


# %%
class Messages(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.send = nn.Sequential(nn.Linear(width, width), nn.ReLU())
        self.update = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, width))

    def forward(self, h, A):
        received = A @ self.send(h)
        return self.update(torch.cat([h, received], dim=-1))


# %% [markdown]
# ## Attention over all nodes
#
# The rival ignores the edges. Three learnt matrices turn each node's vector into a **query** (what I
# am looking for), a **key** (what I can be found by) and a **value** (what I have to say). Node $i$
# scores every node $j$ by the dot product of its own query with $j$'s key. A softmax turns each row
# of scores into weights that sum to 1, and the node receives the weighted mean of the values:
#
# $$Q = H W_Q, \quad K = H W_K, \quad V = H W_V, \qquad
# H' = \mathrm{softmax}\big(Q K^\top / \sqrt{k}\big)\, V.$$
#
# This is **self-attention**. Dividing by the square root of the width $k$ keeps the first scores of a wide
# layer moderate. Try it by hand, without that division. Three leaves have the rows of $I$ as keys
# and the values 10, 20 and 60. The query (0, 3, 0) scores them 0, 3 and 0, and $e^3$ is about 20, so
# the weights are about 1/22, 20/22 and 1/22. What does a query of zeros receive?

# %% tags=["nbval-check-output"]
queries = np.array([[0, 3, 0], [0, 0, 0]])
keys, values = np.eye(3), np.array([10, 20, 60])
powers = np.exp(queries @ keys.T)
weights = powers / powers.sum(axis=1, keepdims=True)
print(weights.round(2), (weights @ values).round(1), sep="\n")

# %% [markdown]
# It receives the plain mean, while the sharp query looks up nearly the one value that it wants.
# Attention *chooses before it sums*, so nothing need be squashed. In the layer, `.mT` transposes each
# puzzle's matrix.


# %%
class SelfAttention(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)

    def forward(self, h, A):  # A is not used
        scores = self.query(h) @ self.key(h).mT / h.shape[-1] ** 0.5
        return scores.softmax(dim=-1) @ self.value(h)


# %% [markdown]
# ## Turning the dial
#
# Both layers go in the same frame, with lesson 09's residual connections and normalisation. Every
# step of training draws new puzzles, so nothing can be learnt by heart.


# %%
class Solver(nn.Module):
    def __init__(self, layer, depth, width=32):
        super().__init__()
        self.first, self.last = nn.Linear(20, width), nn.Linear(width, 4)
        self.layers = nn.ModuleList(layer(width) for _ in range(depth))
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for _ in range(depth))

    def forward(self, x, A):
        h = self.first(x)
        for layer, norm in zip(self.layers, self.norms, strict=True):
            normalised = norm(h.flatten(0, 1)).view_as(h)  # over all nodes of all puzzles
            h = h + layer(normalised, A)
        return self.last(h[:, 0])  # the root answers


# %%
def solve(layer, depth, distance, seed, alone=False):
    A = torch.tensor(nx.to_numpy_array(nx.balanced_tree(2, distance))).float()
    with cl.seeded_torch(seed):
        solver = Solver(layer, depth)
        optimiser = torch.optim.Adam(solver.parameters(), lr=0.001, fused=True)
        for _ in range(500):
            x, answers = puzzles(distance, 32, alone)
            optimiser.zero_grad()
            cross_entropy(solver(x, A), answers).backward()
            optimiser.step()
        x, answers = puzzles(distance, 500, alone)
    return (solver.eval()(x, A).argmax(dim=1) == answers).float().mean().item()


# %% [markdown]
# Message passing always gets enough layers to reach the leaves. Attention gets one.

# %%
runs = []
for seed in cl.progress_bar(range(3), "Seeds"):
    for distance in cl.progress_bar([1, 2, 3, 4], "Distances"):
        runs.append(("message passing", distance, solve(Messages, distance, distance, seed)))
        runs.append(("attention", distance, solve(SelfAttention, 1, distance, seed)))
    runs.append(("message passing, one leaf alone", 4, solve(Messages, 4, 4, seed, alone=True)))
solved = pd.DataFrame(runs, columns=["method", "distance", "accuracy"])

# %% tags=["fold"]
# Draw accuracy against distance, and check the claims
fig, ax = plots.figure(size=(7, 3.8))
for place, (method, rows) in enumerate(solved.groupby("method")):
    mean, nudge = rows.groupby("distance")["accuracy"].mean(), 0.06 * (place - 1)
    style = {"c": plots.PALETTE[place], "marker": "osD"[place]}
    ax.plot(mean.index + nudge, mean, label=method, **style)
    ax.plot(rows["distance"] + nudge, rows["accuracy"], ".", c="black", ms=3)
ax.axhline(0.25, c=plots.GREY, ls="--", label="guessing")
ax.set(xlabel="distance from root to leaves", ylabel="accuracy (one dot a seed)", ylim=(0, 1.05))
ax.set_xticks(solved["distance"].unique())
ax.legend(loc="center left")
alt = "Message passing falls to guessing by distance 4. Attention and the control stay high."
plots.show(fig, alt, "simulated puzzles")

score = solved.groupby(["method", "distance"])["accuracy"].mean()
cl.claim("message passing solves the near puzzles", score["message passing"].loc[:2] > 0.85)
cl.claim("it is hardly better than a guess at distance 4", score["message passing", 4] < 0.4)
cl.claim("the lone leaf gets through", score["message passing, one leaf alone"] > 0.65)
cl.claim("attention solves every distance", score["attention"] > 0.95)

# %% [markdown]
# Message passing solves the near puzzles, falters at distance 3, and at 4 is hardly better than a
# guess. This is not under-reaching: the same network, on the same tree, carries a lone leaf's colour
# to the root. It fails in the crowd. One layer of attention solves every distance.
#
# Do not make much of the number 4. A vector of 32 numbers *could* hold sixteen colours, but gradient
# descent does not find the packing in the time that we allow. Alon and Yahav, whose puzzle we have
# simplified, train for far longer, and their networks too begin to fail at distances of 4 or 5.
#
# ### Exercise T.1: attention in a batch of graphs
#
# Real graphs differ in size, so PyG stacks their nodes into one `h` of shape (nodes, width), and
# `batch` gives each row's graph, in rising order. Write self-attention in which a node hears all of
# its own graph, itself included, and nothing of any other. A graph may have only one node. The check
# trains your layer on small puzzles, and wants an accuracy of 0.95.


# %%
class BatchAttention(nn.Module):
    def __init__(self, width):
        super().__init__()

    def forward(self, h, batch):
        raise NotImplementedError


cl.check("T.1", BatchAttention)

# %% [markdown] tags=["hint"]
# `batch[:, None] != batch[None, :]` marks the forbidden pairs, and `scores.masked_fill(mask, number)`
# overwrites them. Which score does a softmax turn into a weight of 0?

# %% [markdown] tags=["solution"]
# A score of 0 would still earn a weight, and zeroing weights after the softmax would spoil their
# sum. So the **mask** sets scores to $-\infty$. PyG saves work by padding each graph to the size of
# the batch's largest, and masking the padding.

# %% [markdown]
# ## Giving the graph back
#
# Our puzzle suited attention, since the edges were only an obstacle. But `SelfAttention` never reads
# $A$: to it, a molecule is a bag of atoms. A **positional encoding** is a few extra features that
# tell each node where it sits in the graph.
#
# Lesson 02 supplies one: the leading eigenvectors of $S = D^{-1/2} A D^{-1/2}$, after the first, on
# which nearby nodes have similar entries. They are also eigenvectors of the normalised Laplacian
# $I - S$, whence the name **Laplacian encoding**.
#
# Random walks supply another. With $P = D^{-1} A$, entry $(i, i)$ of $P^t$ is the chance that a
# walker from node $i$ is home after $t$ steps. Those chances, for $t = 1, 2, \ldots$, are the
# **random-walk encoding**. It describes the shape of a node's surroundings rather than its address.


# %%
def walk_encoding(A, steps=8):
    P = A / np.maximum(1, A.sum(axis=1, keepdims=True))
    chances = [np.linalg.matrix_power(P, t).diagonal() for t in range(1, steps + 1)]
    return np.column_stack(chances)


# %% [markdown]
# Here are two molecules of ten carbon atoms: two rings of six that share a bond, and two rings of
# five joined by one.

# %%
skeletons, encodings = {}, {}
for name, smiles in {"decalin": "C1CCC2CCCCC2C1", "bicyclopentyl": "C1CCC(C1)C1CCCC1"}.items():
    A = Chem.GetAdjacencyMatrix(Chem.MolFromSmiles(smiles)).astype(float)
    skeletons[name] = cl.Graph.from_matrix(A)
    S = cl.normalised_adjacency(skeletons[name].adjacency).toarray()
    vectors = np.linalg.eigh(S).eigenvectors  # the leading one comes last
    walks = walk_encoding(A)
    encodings[name] = {
        "second eigenvector": vectors[:, -2],
        "home after 2 steps": walks[:, 1],
        "home after 5 steps": walks[:, 4],
    }

# %% tags=["fold"]
# Draw the encodings on the two molecules, and check the claims
fig, axes = plots.figure(3, 2, size=(10, 4.8))
for row, (name, skeleton) in zip(axes, skeletons.items(), strict=True):
    points = plots.layout(skeleton).to_numpy()
    points = points @ np.linalg.svd(points - points.mean(axis=0)).Vh.T  # lay it on its side
    for ax, (title, entries), limit in zip(
        row, encodings[name].items(), [0.7, 1, 0.1], strict=True
    ):
        for ends in skeleton.edge_rows:
            ax.plot(*points[ends].T, c=plots.GREY, zorder=1)
        ax.scatter(*points.T, 750, entries, cmap="coolwarm", vmin=-limit, vmax=limit)
        for point, entry in zip(points, entries, strict=True):
            ax.text(*point, f"{entry:z.2f}", ha="center", va="center", size=8)
        ax.margins(0.12, 0.2)
        ax.set_title(f"{name}: {title}")
        ax.set_axis_off()
plots.show(
    fig, "The eigenvector runs from end to end. Only rings of five allow a five-step return."
)

in_five = {name: each["home after 5 steps"] for name, each in encodings.items()}
cl.claim("no walker in decalin is home after five steps", in_five["decalin"] == 0)
cl.claim("any walker in bicyclopentyl may be", in_five["bicyclopentyl"] > 0)

# %% [markdown]
# The eigenvector is a coordinate from one end of the molecule to the other. But its sign is
# arbitrary, so the same molecule may arrive with left and right swapped. Networks that use it are
# often trained with random flips of sign.
#
# The walks have no such trouble, and five steps tell these molecules apart at once. Plain message
# passing never can, at any depth. In both, each atom has the same computation tree as its
# counterpart, because a tree does not show when a walk has come back to its start.
#
# ### Exercise T.2: predict
#
# One graph is a ring of six nodes and another a ring of eight. What is the smallest number of steps
# at which their random-walk encodings differ?

# %%
first_difference = ...

cl.check("T.2", first_difference)

# %% [markdown] tags=["hint"]
# A walker gets home either by taking as many steps left as right, or by going all the way round.

# %% [markdown] tags=["solution"]
# The walks with as many steps left as right are the same on both rings. The first other way home is
# a whole lap of the smaller. So an encoding of eight steps can notice rings of up to eight atoms.

# %% [markdown]
# ## From eigenvectors to the GCN
#
# Eigenvectors offer another way to reach far, which came before the GCN. Put all those of $S$ in the
# columns of $U$, so that $S = U \Lambda U^\top$ with the eigenvalues on the diagonal of $\Lambda$.
# Then $U^\top x$ says how much of each pattern a column of features $x$ contains. A **spectral
# filter** multiplies each amount by a factor $g(\lambda)$, and puts the patterns back together:
# $U g(\Lambda) U^\top x$.
#
# That can join any two nodes of a connected graph, but finding $U$ takes about $n^3$ operations.
# Now notice that $U^\top U = I$ gives $S^2 = U \Lambda^2 U^\top$, and likewise for every power. So if
# $g$ is a *polynomial*, the filter is just $g(S)\,x$, and needs no eigenvectors at all. **ChebNet**
# learns such a filter, as a sum of **Chebyshev polynomials**:
#
# $$T_0 = I, \quad T_1 = S, \quad T_{j+1} = 2 S T_j - T_{j-1}, \qquad
# H' = \sum_{j=0}^{\text{degree}} T_j H W_j.$$
#
# Plain powers could express the same filters, but high powers look much alike, which makes their
# weights hard to learn. Let us imitate a filter that keeps only the smoothest patterns, and apply it
# to a single 1 in the middle of a path.

# %%
path = cl.Graph.from_networkx(nx.path_graph(25))
S_path = cl.normalised_adjacency(path.adjacency).toarray()
spectrum, U = np.linalg.eigh(S_path)
spike = np.eye(25)[12]

factors = np.exp(12 * (spectrum - 1))
filtered = U @ (factors * (U.T @ spike))


# %%
def chebyshev_filter(theta, x):
    terms = [x, S_path @ x]
    while len(terms) < len(theta):
        terms.append(2 * S_path @ terms[-1] - terms[-2])
    return np.column_stack(terms) @ theta


# %% tags=["fold"]
# Draw the filter and its polynomial, and check the claims
def draw_filter(degree):
    fitted = np.polynomial.Chebyshev.fit(spectrum, factors, degree, domain=[-1, 1])
    fig, (left, right) = plots.figure(2, size=(9, 3.4))
    left.plot(spectrum, factors, "o", c=plots.GREY, label="with eigenvectors")
    left.plot(*fitted.linspace(), label=f"polynomial of degree {degree}")
    left.set(xlabel=r"eigenvalue $\lambda$", ylabel=r"factor $g(\lambda)$", xticks=[-1, 0, 1])
    left.legend()
    right.plot(np.arange(-12, 13), filtered, "o", c=plots.GREY)
    right.bar(np.arange(-12, 13), chebyshev_filter(fitted.coef, spike))
    right.set(xlabel="steps from the middle of the path", ylabel="filtered value")
    return fig


alt = "A cubic roughly follows the filter, and spreads the spike exactly three steps each way."
plots.explore(draw_filter, alt, degree=(range(1, 11), 3))

theta = np.array([0.5, -1, 2, 3])
cubic = chebyshev_filter(theta, spike)
by_vectors = U @ (np.polynomial.Chebyshev(theta)(spectrum) * (U.T @ spike))
with cl.seeded_torch(0):
    theirs = ChebConv(1, 1, K=4, bias=False)
for power, linear in enumerate(theirs.lins):
    nn.init.constant_(linear.weight, theta[power] * (-1) ** power)
by_pyg = theirs(torch.tensor(spike).float()[:, None], path.to_pyg().edge_index).detach().ravel()
cl.claim("a polynomial filter needs no eigenvectors", np.allclose(cubic, by_vectors))
cl.claim("degree 3 reaches three steps", abs(np.flatnonzero(cubic) - 12).max() == 3)
cl.claim("ChebConv is the same filter of -S", np.allclose(cubic, by_pyg, atol=1e-5))

# %% [markdown]
# Raise the degree, and the bars approach the dots. But a polynomial of degree 3 reaches exactly three
# steps: the cheap spectral filter has turned out to be message passing. Go down to degree 1 and let
# both terms share their weights, and the layer is $(I + S) H W$. Kipf and Welling replaced $I + S$,
# whose eigenvalues reach 2, by the tamer $\hat A$, and that is the GCN.
#
# ### Exercise T.3: write ChebNet's layer
#
# Write the layer $H' = \sum_j T_j H W_j$, without a ReLU. `x` has the shape (nodes, inputs), `S` is a
# dense tensor, and the degree is 1 or more. The check measures how far your layer reaches, trains it
# to imitate a hidden filter, and looks at its polynomials.


# %%
class Chebyshev(nn.Module):
    def __init__(self, inputs, outputs, degree):
        super().__init__()

    def forward(self, x, S):
        raise NotImplementedError


cl.check("T.3", Chebyshev)

# %% [markdown] tags=["hint"]
# Build the list of terms as `chebyshev_filter` does. How many are there? Each needs its own weights.

# %% [markdown] tags=["solution"]
# One `Linear` on the terms placed side by side is the sum of a product for each. We never form
# $T_j$ itself, so a sparse $S$ would stay sparse. PyG's `ChebConv` takes the number of terms, `K`,
# and uses $-S$, which only flips the sign of every other $W_j$.

# %% [markdown]
# ## Both at once, and the bill
#
# A practical **graph transformer** keeps its message passing. PyG's `GPSConv` (for "general,
# powerful, scalable") runs a layer of your choice beside self-attention, adds their results, and
# passes the sum through a small network, with residual connections and normalisation throughout. Its
# attention has several **heads**, each with its own queries, keys and values.
#
# Message passing sends one message each way along an edge. Attention computes a score for every pair
# of nodes. Here is one head of one layer, at four bytes a score.

# %% tags=["nbval-check-output"]
bill = pd.DataFrame(
    {"nodes": [30, 3_000, 1_000_000], "mean degree": [2, 4, 10]},
    index=["a molecule", "a citation graph", "a social network"],
)
bill["messages"] = bill["nodes"] * bill["mean degree"]
bill["scores"] = bill["nodes"] ** 2
bill["bytes of scores"] = 4 * bill["scores"]
bill.map("{:,}".format)

# %% [markdown]
# Careful code avoids holding all the scores at once, but must still compute them. Large graphs need
# an approximation, such as `GPSConv`'s `attn_type="performer"`. Molecules are small enough for the
# real thing.
#
# ## Does it help on molecules?
#
# We return to lesson 09's task: predict a molecule's lipophilicity, and test on scaffolds never seen
# in training. Atoms and bonds are described as they were there, and each atom also gets its
# random-walk encoding.

# %%
ELEMENTS = ["C", "N", "O", "F", "S", "Cl", "Br", "I", "P"]


def atom_features(atom):
    element = [atom.GetSymbol() == symbol for symbol in ELEMENTS]
    degree = [atom.GetDegree() == count for count in range(1, 5)]
    hydrogens = [atom.GetTotalNumHs() == count for count in range(4)]
    others = [atom.GetFormalCharge(), atom.GetIsAromatic(), atom.IsInRing()]
    return element + degree + hydrogens + others


# %%
def bond_features(bond):
    order = [bond.GetBondTypeAsDouble() == each for each in (1, 1.5, 2, 3)]
    return [*order, bond.GetIsConjugated(), bond.IsInRing()]


# %%
def as_graph(smiles, target):
    molecule = Chem.MolFromSmiles(smiles)
    bonds = list(molecule.GetBonds())
    ends = torch.tensor([(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in bonds]).T
    return Data(
        x=torch.tensor([atom_features(atom) for atom in molecule.GetAtoms()]).float(),
        edge_index=torch.cat([ends, ends.flip(0)], dim=1),  # each bond, both ways
        edge_attr=torch.tensor([bond_features(bond) for bond in bonds] * 2).float(),
        walks=torch.tensor(walk_encoding(Chem.GetAdjacencyMatrix(molecule))).float(),
        y=torch.tensor([target]),
    )


# %%
compounds = datasets.real_or_stand_in(datasets.lipophilicity, datasets.nci_compounds)
parts = {}
for part, rows in compounds.table.groupby("part"):
    parts[part] = list(map(as_graph, rows["smiles"], rows["target"]))
mean_target = float(compounds.table.query("part == 'train'")["target"].mean())

# %% [markdown]
# We climb from lesson 09's `GINEConv` network to a transformer, changing one thing at a time. First
# come the walks. Then the last layer is wrapped in `GPSConv`, but told that every atom is a graph of
# its own, so that it has all the extra weights and attends to nobody else. Last, we let it attend to
# the whole molecule. (The published GPS attends in every layer. One is enough to join every pair
# of atoms, and is cheaper.)

# %%
MODELS = {
    "GINE": {},
    "+ walks": {"walks": True},
    "+ GPSConv, atoms alone": {"walks": True, "gps": True},
    "+ attention to all atoms": {"walks": True, "gps": True, "attend": True},
}


# %%
def gine(width):
    update = nn.Sequential(nn.Linear(width, width), nn.BatchNorm1d(width), nn.SiLU())
    return GINEConv(update, edge_dim=6)


# %%
class Chemist(nn.Module):
    def __init__(self, width, depth, walks=False, gps=False, attend=False):
        super().__init__()
        self.walks, self.gps, self.attend = walks, gps, attend
        self.first = nn.Linear(20, width)
        self.position = nn.Sequential(nn.BatchNorm1d(8), nn.Linear(8, width))
        self.layers = nn.ModuleList(gine(width) for _ in range(depth - 1))
        self.top = GPSConv(width, gine(width), heads=2) if gps else gine(width)
        self.last = nn.Sequential(nn.Linear(width, width), nn.SiLU(), nn.Linear(width, 1))

    def forward(self, data):
        h = self.first(data.x)
        if self.walks:
            h = h + self.position(data.walks)
        for layer in self.layers:
            h = h + layer(h, data.edge_index, data.edge_attr)
        if self.gps:
            groups = data.batch if self.attend else torch.arange(len(h))
            h = self.top(h, data.edge_index, groups, edge_attr=data.edge_attr)
        else:
            h = h + self.top(h, data.edge_index, data.edge_attr)
        return mean_target + self.last(global_add_pool(h, data.batch) / 25)[:, 0]


# %% [markdown]
# We train the networks side by side, on the same batches, in lesson 09's manner. They share no weights,
# so the sum of their losses gives each its own gradient. To keep the wait short, they are smaller than
# that lesson's network and train for fewer epochs.

# %% tries={"WIDTH, DEPTH, EPOCHS = 32, 3, 16": "WIDTH, DEPTH, EPOCHS = 48, 5, 36"}
WIDTH, DEPTH, EPOCHS = 32, 3, 16


def train(seed):
    loader = DataLoader(parts["train"], batch_size=64, shuffle=True, drop_last=True)
    with cl.seeded_torch(seed):
        networks = nn.ModuleList(Chemist(WIDTH, DEPTH, **options) for options in MODELS.values())
        optimiser = torch.optim.AdamW(networks.parameters(), weight_decay=0.1, fused=True)
        schedule = OneCycleLR(optimiser, 0.012, total_steps=EPOCHS * len(loader))
        for _ in cl.progress_bar(range(EPOCHS), "Epochs"):
            for batch in loader:
                optimiser.zero_grad()
                sum(huber_loss(network(batch), batch.y) for network in networks).backward()
                optimiser.step()
                schedule.step()
    return networks.eval().requires_grad_(False)


# %%
test = Batch.from_data_list(parts["test"])
errors = pd.DataFrame()
for seed in cl.progress_bar(range(3), "Seeds"):
    for name, network in zip(MODELS, train(seed), strict=True):
        errors.loc[seed, name] = mse_loss(network(test), test.y).sqrt().item()

# %% [markdown]
# One of lesson 09's cheap rivals, kernel ridge regression on Morgan fingerprints, keeps us in proportion.

# %%
morgan = GetMorganGenerator(radius=2, fpSize=1024)
molecules = map(Chem.MolFromSmiles, compounds.table["smiles"])
counts = np.arcsinh([morgan.GetCountFingerprintAsNumPy(molecule) for molecule in molecules])
known, unseen = (compounds.table["part"] == part for part in ["train", "test"])

ridge = KernelRidge(alpha=0.03, kernel="rbf", gamma=0.75 / counts[known].var(axis=0).sum())
ridge.fit(counts[known], compounds.table["target"][known] - mean_target)
by_ridge = root_mean_squared_error(test.y, mean_target + ridge.predict(counts[unseen]))

# %% tags=["fold"]
# Draw the errors, and check the claims
by_mean = (test.y - mean_target).square().mean().sqrt().item()
rivals = pd.DataFrame({"always the mean": [by_mean], "fingerprints": [by_ridge]})
fig, ax = plots.figure(size=(7.5, 3.4))
plots.compare(
    ax, pd.concat([rivals, errors]), "test RMSE, lower is better (one dot a seed)", rivals
)
plots.show(fig, "The four networks and the fingerprints have similar errors.", compounds.name)

if compounds.real:
    error = errors.mean()
    gain = -error.diff()
    cl.claim("every network is far better than the mean", error < by_mean - 0.2)
    cl.claim("the walks change little", abs(gain["+ walks"]) < 0.04)
    cl.claim("attention brings no clear gain", gain["+ attention to all atoms"] < 0.04)
    cl.claim("the networks are about level with the fingerprints", abs(error - by_ridge) < 0.06)

# %% [markdown]
# On the real molecules, every network is far better than the mean, and at this size they are about
# level with the fingerprints. The walks change little, perhaps because the features already say which
# atoms lie in rings. The last two networks have the same design, but for whom an atom may hear.
# **Attention brings no clear gain**: the gap is no larger than those between one network's seeds.
#
# Small networks and short training could hide a gain. So we also ran the ladder at the full size of
# lesson 09's network, as [our results](../../docs/results.md) record. All four then beat the
# fingerprints, and the one with attention was no better than the rest.
#
# That is plausible chemistry. Lipophilicity is largely a sum of contributions from small groups of
# atoms, which a few layers can see and pooling can add up. But three runs on one split cannot
# rule out a small gain, nor speak for far larger networks, more molecules or other properties.
#
# **Try it.** Set `WIDTH, DEPTH, EPOCHS = 48, 5, 36` to repeat the full-size test, and run the cells from
# there, which takes about four minutes. Which is worth more, the longer training of a larger network or
# any step of the ladder?
#
# ## Take-aways
#
# - Under-reaching is too few layers. Over-squashing is too many messages for one vector, and it
#   remains when the layers suffice.
# - Self-attention joins every pair of nodes in one step, at the price of $n^2$ scores.
# - It is blind to edges. Give it positional encodings, and message passing beside it.
# - A polynomial spectral filter is message passing, and the GCN is about the simplest one.
# - A transformer layer changes many things. Switch off the attention alone before you credit it.
#
# ## Questions
#
# **1.** The GAT of the elective on [attention](attention.ipynb) also weighs its senders. Why is it no
# cure for our puzzle?

# %% [markdown] tags=["answer"]
# It chooses only among neighbours. A node just above the leaves must choose in the first layer, and
# in a deep tree the root's question has not reached it by then.

# %% [markdown]
# **2.** A **virtual node** is an extra node joined to all the others, so that any two are at most two
# steps apart, at the price of only $n$ edges. Which fault does it cure?

# %% [markdown] tags=["answer"]
# Under-reaching. It is a bottleneck itself, since everything passes through its one vector. That
# does no harm if the nodes need one summary, or ask one question between them, but it does if each
# has a question of its own.

# %% [markdown]
# **3.** Why not use each node's row number as its positional encoding, as a language model uses a
# word's place in the sentence?

# %% [markdown] tags=["answer"]
# The order of words means something, and the order of rows does not. The same molecule, with its
# atoms listed in another order, would get a different prediction.

# %%
cl.progress("T")

# %% [markdown]
# ## Further reading
#
# - Alon and Yahav, [On the Bottleneck of Graph Neural Networks and its Practical
#   Implications](https://arxiv.org/abs/2006.05205) (2021): over-squashing.
# - Defferrard, Bresson and Vandergheynst, [Convolutional Neural Networks on Graphs with Fast
#   Localized Spectral Filtering](https://arxiv.org/abs/1606.09375) (2016): ChebNet.
# - Rampášek and others, [Recipe for a General, Powerful, Scalable Graph
#   Transformer](https://arxiv.org/abs/2205.12454) (2022): GPS, and a survey of encodings.
# - Tönshoff, Ritzert, Rosenbluth and Grohe, [Where Did the Gap Go?](https://arxiv.org/abs/2309.00367)
#   (2023): on several long-range benchmarks, the transformer's lead vanished once message passing
#   was tuned with like care.
