# %% [markdown]
# # 06 · Bot detection
#
# The GCN of [lesson 05](05_gcn.ipynb) was given its graph, and was tested on that same graph. Here
# we start from a log with no graph in it, and test on later days. A captcha service, the "I am not
# a robot" box, must tell people from **bots**, programs that pose as people and get better at it
# every day. The blog post "浅析图卷积神经网络" (in Chinese) reports, from 30 days of a real service's
# traffic, that *a model of each event's own features decays as the bots change, while a GCN holds.*
#
# No such log is public, so **our traffic is simulated**. A simulation can show how that might
# happen or fail to happen, but it cannot overrule a report on real traffic. We end on real
# accounts.
#
# **You will be able to**
#
# - turn a log of events into graphs, and run one GCN on graphs that it has never seen;
# - test a model over time, map where it wins, and count who pays for its mistakes;
# - build a deeper network in plain PyG, and measure what the graph is worth.
#
# **Time:** two sittings of about 50 minutes. **You need:** lesson 05, and precision and recall from
# [lesson 04](04_deepwalk.ipynb).

# %%
import warnings
from collections import namedtuple
from copy import deepcopy
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import seaborn as sns
import torch
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, log_loss, roc_auc_score
from sklearn.model_selection import ParameterGrid
from sklearn.preprocessing import OneHotEncoder
from torch.nn.functional import cross_entropy, gelu
from torch_geometric import EdgeIndex
from torch_geometric.nn import GCNConv, GraphConv

import course_lib as cl
from course_lib import datasets, plots

# %% [markdown]
# ## First sitting: the claim
#
# ### From a log to a graph
#
# Each attempt at the captcha is an **event**. The log names three **entities**, things that events
# can share: the IP address, an id for the device, and the **user agent**, the name that the browser
# gives for itself. The **event graph** has a node for each event and for each entity, and links
# every event to its own entities.

# %% tags=["nbval-check-output"]
ENTITIES = ["ip", "device", "user_agent"]
toy = pd.DataFrame(index=["a", "b", "c", "d", "e"])
toy["ip"] = ["1", "1", "2", "3", "3"]
toy["device"] = ["7", "8", "8", "", ""]
toy["user_agent"] = ["Edge", "Chrome", "Chrome", "Firefox", "Safari"]
toy_graph = cl.event_graph(toy, ENTITIES)
print(toy)

# %% tags=["fold"]
# Draw the event graph


def kinds(graph):
    return pd.Series([node.partition(":")[0] for node in graph.nodes], graph.nodes)


short = cl.Graph(toy_graph.nodes.str.replace(".*:", "", regex=True), toy_graph.adjacency)
across = [1, 3, 5, 8, 10, 2, 6, 9, 0, 4, 1, 4, 8, 10]
height = [1] * 5 + [2] * 5 + [0] * 4
fig, ax = plots.figure(size=(8, 3))
places = pd.DataFrame({"x": across, "y": height}, short.nodes)
plots.draw_graph(ax, short, kinds(toy_graph).to_numpy(), places)
ax.collections[0].set_sizes([1250])
ax.margins(0.06, 0.2)
plots.show(fig, "Five events in a row, linked to their addresses, devices and user agents.")

# %% [markdown]
# No edge joins two events or two entities, which makes the graph **bipartite**. Events d and e
# share only an address: two missing device ids are not one device.
#
# ### Exercise 6.1: find the bugs
#
# This function should list the edges of a log like `toy` as pairs `(event, entity)`, under any
# names for the entities. Only the listed `columns` hold entities, and an empty cell, `""`, holds
# none. The function has two faults, and each links events that share nothing. Delete the `raise`
# line and mend it.


# %%
def event_edges(log, columns):
    raise NotImplementedError
    return [(event, value) for column in columns for event, value in log[column].items()]


cl.check("6.1", event_edges)

# %% [markdown] tags=["hint"]
# What does it do with the device cells of d and e? What if a device had the id `"2"`?

# %% [markdown] tags=["solution"]
# Skip empty cells, or "no device" becomes a hub that joins strangers. Put the column into the
# node's name, or address 2 and device 2 become one node.

# %% [markdown]
# ### Exercise 6.2: predict
#
# How many GCN layers does it take for event c's features to reach event a?

# %%
layers_needed = ...

cl.check("6.2", layers_needed)

# %% [markdown] tags=["hint"]
# One layer moves a message along one edge. Trace the route in the drawing.

# %% [markdown] tags=["solution"]
# The route is c, device 8, b, address 1, a. Each step from event to event costs two layers, so the
# three that we use below hear only from events that share an entity directly.

# %% [markdown]
# ### A simulated month
#
# A simulator can be made to prove anything, so this one's constants were fixed from a story before
# any model was trained on them.
#
# - **Behaviour is cheap to fake.** We measure two times and two properties of the pointer's path.
#   Bots start out quicker and smoother than people, and close a share `drift` of the gap by the last
#   day. A change in the data after training is called **drift**.
# - **Machines cost money.** One operator's bots reuse two addresses and four devices for six hours.
#   At first a share `rotation` of bots pay for **proxy rotation**, and borrow a stranger's address
#   and device. A share `adaptation` of the rest follow them by the last day.
# - **People share, and come back.** Three in ten sit behind the address of a campus or a mobile
#   carrier, most use a popular browser, and four in ten return within hours.
# - **No id carries the label.** Ids are random numbers, and no model sees them.
#
# One month could be a fluke, so we simulate three. Each will get its own models.

# %% tries={"adaptation=0.5": "adaptation=0", "SEEDS = [0, 1, 2]": "SEEDS = [7]"}
DATA = "simulated traffic"
SEEDS = [0, 1, 2]
logs = {}
for seed in SEEDS:
    logs[seed] = datasets.simulated_traffic(drift=0.8, rotation=0.2, adaptation=0.5, seed=seed)
log = logs[SEEDS[0]]
print(f"{len(log):,} simulated events in the first month, {log['bot'].mean():.0%} of them by bots")
log.head(4)

# %% [markdown]
# `bot` is the label, and we keep `shared_ip` for an audit. Here is what three addresses sent in two
# hours of day 1, with user agents left out.

# %% tags=["fold"]
# Draw the events at three addresses
noon = log[(log["day"] == 1) & log["time"].dt.hour.isin([12, 13])]
busy = noon.groupby("ip").agg(n=("bot", "size"), bots=("bot", "mean"), shared=("shared_ip", "any"))
addresses = {
    "One person, who comes back": busy.query("bots == 0 and not shared")["n"].idxmax(),
    "A shared address": (busy.query("shared")["n"] - 22).abs().idxmin(),
    "Bots at a rented address": busy.query("bots == 1")["n"].idxmax(),
}
fig, axes = plots.figure(3, size=(10, 3.6))
for ax, (title, ip) in zip(axes, addresses.items(), strict=True):
    piece = cl.event_graph(noon[noon["ip"] == ip], ["ip", "device"])
    plots.draw_graph(ax, piece, kinds(piece), legend=ax is axes[-1])
    ax.collections[0].set_sizes([110])
    for name in ax.texts:
        name.set_visible(False)
    ax.set_title(title)
plots.show(fig, "Three busy addresses, with one device, many devices and a few devices.", DATA)

# %% [markdown]
# All three are busy, so "busy means bot" will not do. Nor will "a device seen twice is a bot".
#
# We cut each month into **time windows** of two hours, each with a graph of its own. We also
# standardise the logarithms of the four measurements. The scale comes from day 1 alone, because the
# rest is the future.

# %%
BEHAVIOUR = ["solve_time", "page_time", "wobble", "speed_spread"]


def prepare(log):
    events = log.assign(window=log["time"].dt.floor("2h"))
    values = np.log(log[BEHAVIOUR])
    first = values[log["day"] == 1]
    events[BEHAVIOUR] = (values - first.mean()) / first.std()
    return events


# %% [markdown]
# Every node needs a row of $X$. Events bring their four measurements, entities get zeros there, and
# four more columns mark the kind of node. A `Batch` holds what one step of training needs: the
# network's inputs, the rows that have labels, and those labels. `cl.event_graph` lists events first.

# %%
KINDS = ["event", *ENTITIES]
Batch = namedtuple("Batch", ["graph", "inputs", "rows", "y"])


def batch_of(events):
    graph, rows = cl.event_graph(events, ENTITIES), np.arange(len(events))
    x = np.zeros((graph.num_nodes, 8), np.float32)
    x[rows, :4] = events[BEHAVIOUR]
    for column, kind in enumerate(KINDS, start=4):
        x[:, column] = graph.nodes.str.startswith(kind)
    inputs = torch.tensor(x), cl.gcn_matrix(graph)
    return Batch(graph, inputs, rows, torch.tensor(events["bot"].to_numpy(int)))


# %%
def windows_of(events):
    return [batch_of(part) for _, part in cl.progress_bar(events.groupby("window"), "Graphs")]


# %%
months = {seed: prepare(logs[seed]) for seed in SEEDS}
windows = {seed: windows_of(months[seed]) for seed in SEEDS}
print(len(windows[SEEDS[0]]), "graphs a month, such as", windows[SEEDS[0]][0].graph)

# %% [markdown]
# ### Two detectors
#
# The network reads the chosen `columns` of $X$. It has three graph layers, of widths 128, 64 and 64,
# and a linear layer that scores "person" and "bot". The weights belong to features, not to nodes, so
# it runs on any graph. As written it is plain PyG, and `edges` is an `edge_index`.


# %%
class Detector(torch.nn.Module):
    def __init__(self, columns, layer=GCNConv):
        super().__init__()
        self.columns = list(columns)
        self.layers = torch.nn.ModuleList([layer(len(columns), 128), layer(128, 64), layer(64, 64)])
        self.output = torch.nn.Linear(64, 2)

    def embed(self, x, edges):
        h = x[:, self.columns]
        for layer in self.layers:
            h = layer(h, edges).relu()
        return h

    def forward(self, x, edges):
        return self.output(self.embed(x, edges))


# %% [markdown]
# A network stopped too soon loses comparisons that it should win. So we measure the validation loss
# every five epochs (`log_loss` is scikit-learn's cross-entropy), and keep the best weights. We stop
# when `patience` epochs have brought nothing better: the loss has reached a **plateau**.


# %%
@torch.no_grad()
def scores_of(network, batches):
    """Each labelled node's probability of class 1."""
    outputs = [network.eval()(*batch.inputs)[batch.rows] for batch in batches]
    return torch.cat(outputs).double().softmax(dim=1)[:, 1].numpy()


# %%
def train(network, training, validation, learning_rate, patience, loss=log_loss):
    optimiser = torch.optim.Adam(network.parameters(), lr=learning_rate, fused=True)
    truth, losses = torch.cat([batch.y for batch in validation]), {}
    for epoch in cl.progress_bar(range(5, 2001, 5), "Training"):
        for batch in training * 5:
            optimiser.zero_grad()
            cross_entropy(network.train()(*batch.inputs)[batch.rows], batch.y).backward()
            optimiser.step()
        losses[epoch] = loss(truth, scores_of(network, validation))
        best_epoch = min(losses, key=losses.get)
        if best_epoch == epoch:
            best = deepcopy(network)
        if epoch - best_epoch >= patience:
            break
    return best, pd.Series(losses)


# %% [markdown]
# Nine of day 1's twelve windows train, and three validate. We swap in `cl.GCNLayer`, which does the
# same sum as `GCNConv` but takes $\hat A$ ready-made. (`partial` fills in its `seed`.)

# %%
HELD_OUT = [2, 6, 10]


def fit_gcn(seed, columns):
    training = [windows[seed][n] for n in range(12) if n not in HELD_OUT]
    validation = [windows[seed][n] for n in HELD_OUT]
    with cl.seeded_torch(seed):
        network = Detector(columns, partial(cl.GCNLayer, seed=np.random.default_rng(seed)))
    network, losses = train(network, training, validation, learning_rate=0.001, patience=60)
    print(f"Seed {seed}: best at epoch {losses.idxmin()} of {losses.index[-1]}")
    return network


# %%
gcns = {seed: fit_gcn(seed, columns=range(8)) for seed in SEEDS}

# %% [markdown]
# The rival is lesson 03's gradient boosting, *the trees* for short, given the same four
# measurements. A **grid search** tries every combination of a few settings. It uses the same
# windows and the same loss.


# %%
def grid_search(model, grid, training, validation, loss=log_loss):
    """`training` and `validation` are pairs of features and labels."""
    fitted = [clone(model).set_params(**each).fit(*training) for each in ParameterGrid(grid)]
    x, y = validation
    losses = [loss(y, each.predict_proba(x)[:, 1]) for each in fitted]
    return fitted[np.argmin(losses)]


# %%
def fit_on_day_1(model, grid, table, columns):
    first = table[table["day"] == 1]
    held_out = (first["time"].dt.hour // 2).isin(HELD_OUT)
    x, y = first[columns], first["bot"]
    return grid_search(model, grid, (x[~held_out], y[~held_out]), (x[held_out], y[held_out]))


# %%
TREES = GradientBoostingClassifier(subsample=0.5, max_features="sqrt", random_state=0)
GRID = {"max_depth": [2, 4, 6], "n_estimators": [40, 120]}
trees = {seed: fit_on_day_1(TREES, GRID, months[seed], BEHAVIOUR) for seed in SEEDS}

# %% [markdown]
# ### Average precision
#
# An event's **score** is the model's probability that it comes from a bot. Accuracy needs a
# **threshold**, a score above which we block; we use 0.5. It also flatters when bots are rare,
# because blocking nobody is mostly right.
#
# **Average precision** (AP) judges the ranking instead. Go down the events from the most
# suspicious. At each bot, note the precision so far, and average those notes. If the order is bot,
# person, bot, bot, person, person, then
#
# $$\mathrm{AP} = \frac{1}{3}\left(\frac{1}{1} + \frac{2}{3} + \frac{3}{4}\right) \approx 0.806.$$

# %% tags=["nbval-check-output"]
print(f"{average_precision_score([1, 0, 1, 1, 0, 0], [0.9, 0.8, 0.6, 0.4, 0.3, 0.1]):.3f}")

# %% [markdown]
# A perfect ranking scores 1. A random one scores about the share of bots, which is AP's **chance
# level**. For lesson 03's AUROC, that level is 0.5 however rare bots are.
#
# ### Exercise 6.3: average precision
#
# Compute AP from a Boolean array `bot` and a matching array of `scores`, which are unsorted, may be
# negative, and never tie. Anything from one event to all of them may be bots.


# %%
def average_precision(bot, scores):
    raise NotImplementedError


cl.check("6.3", average_precision)

# %% [markdown] tags=["hint"]
# Put the labels in order of falling score. `np.cumsum` then counts the bots found so far.

# %% [markdown] tags=["solution"]
# Bots found, divided by events read, is the precision at every place. We keep it at the places that
# hold a bot.

# %% [markdown]
# ### Thirty days
#
# We freeze both models after day 1, and score the whole month. Before you look, sketch the curves
# that the post predicts.

# %%
scored = {}
for seed in SEEDS:
    scored[seed] = months[seed].copy()
    scored[seed]["GCN"] = scores_of(gcns[seed], windows[seed])
    scored[seed]["trees"] = trees[seed].predict_proba(months[seed][BEHAVIOUR])[:, 1]
    scored[seed]["block nobody"] = 0.0


# %%
def daily(tables, models):
    rows = []
    for seed, model in product(SEEDS, models):
        for day, events in tables[seed][["bot", model]].groupby(tables[seed]["day"]):
            accuracy = np.mean((events[model] > 0.5) == events["bot"])
            ap = average_precision_score(events["bot"], events[model])
            rows.append([model, seed, day, accuracy, ap])
    return pd.DataFrame(rows, columns=["model", "seed", "day", "accuracy", "average precision"])


# %%
duel = daily(scored, ["GCN", "trees", "block nobody"])

# %% tags=["fold"]
# Draw both measures over the month, and check the claims


def draw_days(ax, results, metric, colours):
    shown = results[results["model"].isin(list(colours))]
    style = {"hue": "model", "palette": colours, "errorbar": ("pi", 100)}
    sns.lineplot(shown, x="day", y=metric, ax=ax, **style)
    ax.legend(title="mean and range over seeds", loc="upper right")


fig, axes = plots.figure(2, size=(10, 3.8))
colours = {"GCN": plots.PALETTE[0], "trees": plots.PALETTE[1], "block nobody": plots.GREY}
for ax, metric in zip(axes, ["accuracy", "average precision"], strict=True):
    draw_days(ax, duel, metric, colours)
plots.show(fig, "Both measures fall over 30 days for both models, with the GCN's AP on top.", DATA)

ap = duel.pivot_table("average precision", "day", "model")
accuracy = duel.pivot_table("accuracy", "day", "model").loc[24:].mean()
margin = (ap["GCN"] - ap["trees"]).loc[2:].rolling(3).mean().dropna()
cl.claim("the GCN ranks better than the trees all month", margin > 0.01)
cl.claim("both models decay", (ap.loc[30] < ap.loc[2] - 0.4)[["GCN", "trees"]])
cl.claim("both end about as accurate as blocking nobody", accuracy.max() - accuracy.min() < 0.02)
cl.claim("both still rank above chance", ap.loc[24:, ["GCN", "trees"]].mean() > 0.2)

# %% [markdown]
# **In this simulation, half of the claim comes true.** The trees decay, and the GCN ranks better
# all month. But it does not hold: it only falls later. By the last week both are about as accurate
# as blocking nobody, although they still rank above chance. (Day 1 is the training data.)
#
# Move the slider through the first month to watch it happen.

# %% tags=["fold"]
# Draw one day's behaviour and scores


def draw_day(day):
    events = scored[SEEDS[0]].query(f"day == {day}")
    events = events.assign(behaviour=events[BEHAVIOUR].mean(axis=1))
    fig, axes = plots.figure(3, size=(10, 3.2))
    for ax, column in zip(axes, ["behaviour", "trees", "GCN"], strict=True):
        bins = np.linspace(-3, 2, 26) if column == "behaviour" else np.linspace(0, 1, 21)
        for name, bot in [("bots", True), ("people", False)]:
            values = events.loc[events["bot"] == bot, column]
            shares = np.histogram(values, bins)[0] / len(values)
            ax.stairs(shares, bins, fill=True, alpha=0.6, label=name)
        if column != "behaviour":
            caught = (events.loc[events["bot"], column] > 0.5).mean()
            ax.axvline(0.5, color="black", linestyle=":")
            ax.set(title=f"{column}: {caught:.0%} of bots caught", xlabel="score", ylim=(0, 1))
    axes[0].set(title=f"Day {day}", xlabel="mean of the four measurements", ylim=(0, 0.27))
    axes[0].set_ylabel("share of the group")
    axes[0].legend(loc="upper left")
    return fig


alt = "On day 7, bots overlap people in behaviour, and both models give many bots low scores."
plots.explore(draw_day, alt, DATA, day=(range(1, 31), 7))

# %% [markdown]
# The bots slide into the people, and their scores drain to the left of the dotted threshold.
# Nothing raises an alarm: the service simply seems to have fewer bots.
#
# ### Day 7, as each model sees it
#
# The GCN describes an event by its last hidden layer. The trees have an embedding too. Each tree
# sends the event to one **leaf**, the end of a path of questions, so we give every leaf a column
# that is 1 for its members. We map a sample of both with t-SNE.

# %%
seed = SEEDS[0]
seventh = months[seed].query("day == 7")
with torch.no_grad():
    hidden = np.vstack([gcns[seed].embed(*b.inputs)[b.rows] for b in windows_of(seventh)])
leaves = trees[seed].apply(seventh[BEHAVIOUR].to_numpy())[:, :, 0]
membership = OneHotEncoder(sparse_output=False).fit_transform(leaves)
sample = np.random.default_rng(0).choice(len(seventh), 800, replace=False)
maps = plots.tsne(hidden[sample], steps=250), plots.tsne(membership[sample], steps=250)

# %% tags=["fold"]
# Draw the two maps, and check the claim
who = np.where(seventh["bot"], "bot", "person")[sample]
fig, axes = plots.figure(2, size=(10, 4.2))
titles, together = ["The GCN's last hidden layer", "The trees' leaf membership"], []
for ax, points, title in zip(axes, maps, titles, strict=True):
    plots.scatter(ax, points, who, size=12, legend=ax is axes[-1])
    ax.set_title(title)
    distances = np.linalg.norm(points.to_numpy()[who == "bot", None] - points.to_numpy(), axis=2)
    together.append(np.mean(who[distances.argsort()[:, 1:11]] == "bot"))
plots.show(
    fig, "Two maps of day 7. Bots gather more tightly in the GCN's than in the trees'.", DATA
)
cl.claim("bots keep together better in the GCN's map", together[0] > together[1] + 0.1)

# %% [markdown]
# Bots keep together better in the GCN's map. A likely reason is that it averages over events that
# share an entity. The mean of $t$ independent measurements has only $1/\sqrt{t}$ of their noise, so
# a crowd of bots can show even when each could pass for a person.
#
# ### Exercise 6.4: the company that an event keeps
#
# For each event, return the mean of `values` over the *other* events with the same `ip`, or 0 if
# there are none. Both arrays have one entry an event, and addresses are whole numbers in any order.


# %%
def crowd_mean(ip, values):
    raise NotImplementedError


cl.check("6.4", crowd_mean)

# %% [markdown] tags=["hint"]
# Find the sum and the number of events at each address, then take the event itself out of both.

# %% [markdown] tags=["solution"]
# `np.bincount` sends the values to their address, and indexing by `crowd` sends the totals back:
# two rounds of message passing, with no weights to learn.

# %% [markdown]
# ## Second sitting: what is the graph worth?
#
# If you have closed the notebook, first run all the cells above.
#
# ### Fairer rivals
#
# So far only one model could see the graph. An engineer would give the others lesson 05's averaged
# features, with a round for each of the GCN's layers, and **count features**: how many events in
# the window share this one's address, its device and its user agent.

# %%
AVERAGED = [f"averaged {column}" for column in BEHAVIOUR + KINDS]
COUNTS = [f"events on {entity}" for entity in ENTITIES]


def with_graph_columns(events, batches):
    table, averages = events.copy(), []
    for graph, (x, _), rows, _ in batches:
        averages.append(cl.averaged_features(graph, x.numpy(), rounds=3).to_numpy()[rows])
    table[AVERAGED] = np.vstack(averages)
    for entity, count in zip(ENTITIES, COUNTS, strict=True):
        sharing = table.groupby(["window", entity])["day"].transform("size")
        table[count] = np.log1p(sharing.fillna(0))
    return table


# %%
tables = {seed: with_graph_columns(scored[seed], windows[seed]) for seed in SEEDS}

# %% [markdown]
# We also suspect the GCN of leaning on behaviour, the easiest clue on day 1. So we run an
# **ablation**, which removes one thing: both the GCN and the trees get a *blind* twin, which sees
# the structure and none of the four measurements.

# %%
LINEAR, PENALTIES = LogisticRegression(max_iter=1000), {"C": [0.1, 1, 10, 100]}
RIVALS = {
    "trees + graph": (TREES, GRID, BEHAVIOUR + AVERAGED + COUNTS),
    "linear + graph": (LINEAR, PENALTIES, BEHAVIOUR + AVERAGED + COUNTS),
    "blind trees": (TREES, GRID, COUNTS),
}

# %%
rivals = {seed: {"trees": trees[seed]} for seed in SEEDS}
for seed, name in product(SEEDS, RIVALS):
    model, grid, columns = RIVALS[name]
    rivals[seed][name] = fit_on_day_1(model, grid, tables[seed], columns)

# %%
blind_gcns = {seed: fit_gcn(seed, columns=range(4, 8)) for seed in SEEDS}

# %%
MODELS = ["trees", "GCN", "trees + graph", "linear + graph", "blind GCN", "blind trees"]


def score_all(seed, table, batches):
    result = table[["day", "bot", "shared_ip"]].copy()
    result["GCN"] = scores_of(gcns[seed], batches)
    result["blind GCN"] = scores_of(blind_gcns[seed], batches)
    for name, model in rivals[seed].items():
        result[name] = model.predict_proba(table[model.feature_names_in_])[:, 1]
    return result


# %%
verdicts = {seed: score_all(seed, tables[seed], windows[seed]) for seed in SEEDS}
field = daily(verdicts, MODELS)

# %% tags=["fold"]
# Draw every model over the month, and check the claims
fig, axes = plots.figure(2, size=(10, 3.8), sharey=True)
colour = dict(zip(["GCN", "trees", *MODELS[2:]], plots.PALETTE, strict=False))
panels = {"With behaviour": MODELS[:4], "Without it, beside the GCN": ["GCN", *MODELS[4:]]}
for ax, (title, names) in zip(axes, panels.items(), strict=True):
    draw_days(ax, field, "average precision", {name: colour[name] for name in names})
    ax.set(title=title, ylim=(0, 1))
plots.show(fig, "Every model decays. The blind ones start lowest and fall least.", DATA)

ap = field.pivot_table("average precision", "day", "model")
early, late = ap.loc[2:5].mean(), ap.loc[24:].mean()
cl.claim(
    "the linear model keeps up with the GCN", abs(ap["GCN"] - ap["linear + graph"]).mean() < 0.03
)
cl.claim("the graph lifts the trees early on", early["trees + graph"] > early["trees"] + 0.05)
cl.claim("the blind models start far behind", early[MODELS[4:]].max() < early["trees"] - 0.1)
cl.claim("the blind models decay too", (early - late)[MODELS[4:]] > 0.05)
cl.claim("the blind GCN ends about level with the GCN", abs(late["blind GCN"] - late["GCN"]) < 0.07)
cl.claim(
    "the blind GCN beats the counts", (ap["blind GCN"] - ap["blind trees"]).loc[2:].mean() > 0.03
)

# %% [markdown]
# **The GCN's early lead came from the graph, not from the network.** The new columns lift the
# trees, and a linear model on them is so close to the GCN that their curves overlap.
#
# The blind models start far behind, and decay too, as the bots give up their machines. Yet by the
# last week the blind GCN is about level with the one that sees everything. It also beats the blind
# trees, so it has found something that three counts miss. That took hundreds of epochs.
#
# **Try it.** Set `adaptation=0` where the months are simulated, so that bots keep their machines,
# and run everything below it. Which curves should now stay level? To wait less, set `SEEDS = [7]`
# too.
#
# ### Where the GCN wins, and where it loses
#
# All of this rests on one guess at how bots change. So we keep the trained models, and test them on
# single days with every mixture of drift and rotation, from none to total.

# %%
LEVELS, trials = [0, 0.33, 0.67, 1], {}
for drift, rotation, seed in cl.progress_bar(list(product(LEVELS, LEVELS, SEEDS)), "Sweep"):
    settings = {"drift": drift, "rotation": rotation, "adaptation": 0, "seed": 100 + seed}
    events = prepare(datasets.simulated_traffic(days=2, **settings)).query("day == 2")
    batches = windows_of(events)
    result = score_all(seed, with_graph_columns(events, batches), batches)
    trials[drift, rotation, seed] = [
        average_precision_score(result["bot"], result[m]) for m in MODELS
    ]
swept = pd.DataFrame(trials, MODELS).T.rename_axis(["drift", "rotation", "seed"])

# %% tags=["fold"]
# Draw the GCN's lead over three rivals, and check the claims
fig, axes = plots.figure(3, size=(10, 3.8))
for ax, name in zip(axes, ["trees", "linear + graph", "blind GCN"], strict=True):
    cells = (swept["GCN"] - swept[name]).groupby(["rotation", "drift"])
    text = cells.agg(lambda runs: f"{round(runs.mean(), 2) + 0:.2f}\n±{runs.std(ddof=0):.2f}")
    style = {"cmap": "RdBu", "vmin": -0.6, "vmax": 0.6, "fmt": "", "cbar": False}
    sns.heatmap(cells.mean().unstack(), annot=text.unstack(), ax=ax, **style)
    ax.set_title(f"Lead over {name}")
    ax.invert_yaxis()
alt = (
    "Three grids of rotation by drift. The blind GCN beats the GCN at high drift and low rotation."
)
plots.show(fig, alt, f"{DATA}; mean ± standard deviation over seeds")

mean = swept.groupby(["drift", "rotation"]).mean()
lead = mean.rsub(mean["GCN"], axis=0)
cl.claim("the GCN wins or ties against plain trees", lead["trees"] > -0.03)
cl.claim("the linear model is close to it everywhere", abs(lead["linear + graph"]) < 0.07)
cl.claim("the GCN beats its twin without drift", lead.loc[0, "blind GCN"] > 0.1)
cl.claim("the blind GCN wins where bots keep their machines", lead.loc[(1, 0), "blind GCN"] < -0.4)
cl.claim("every model falls to chance in the top right corner", abs(mean.loc[(1, 1)] - 0.15) < 0.04)

# %% [markdown]
# Each square is the GCN's AP minus a rival's, so blue means that the GCN leads. Against plain trees
# it wins or ties everywhere, while the linear model is close to it everywhere. Its blind twin loses
# badly without drift, and wins where bots act like people but keep their machines. There **a GCN
# that relies on structure does hold**, while the trees collapse, which is one way for the post's
# result to come about.
#
# In the top right corner, every model falls to chance. That checks the simulator: there bots differ
# from people in nothing, so a higher score would mean a leak.
#
# ### Exercise 6.5: challenge
#
# `past` is day 1 of a new simulated log, and `today` has changed as much as day 30. Both have the
# columns of `log`, except that neither has `shared_ip` and `today` has no `bot`. Return a score for
# each row of `today`, higher for likelier bots, and reach an average precision of 0.33. Our three
# counts fall short, so find what they miss.


# %%
def suspicion(past, today):
    raise NotImplementedError


cl.check("6.5", suspicion)

# %% [markdown] tags=["hint"]
# Look again at the three addresses. How many *different* devices does each use, and how many
# addresses does each device use?

# %% [markdown] tags=["solution"]
# Leave out behaviour, which is about to change, and describe the crowd. A person has one device and
# one address, a campus has many devices, and an operator moves a few devices between addresses.
# Rotated bots still escape, which caps any method that uses structure alone.

# %% [markdown]
# ### Who pays for the mistakes?
#
# A graph model judges you by your company, which you did not choose. We count the people wrongly
# blocked in the last week. A model that blocks nobody would look harmless, so each must block its
# most suspicious 15% of events.

# %%
audits = {}
for seed in SEEDS:
    week = verdicts[seed].query("day >= 24")
    blocked = week[MODELS].rank(method="first", pct=True) > 0.85
    address = week["shared_ip"].map({False: "own address", True: "shared address"})
    audits[seed] = 1000 * blocked[~week["bot"]].groupby(address).mean()
rates = pd.concat(audits, names=["seed", "address"])

# %% tags=["fold"]
# Draw the rates, and check the claims
bars = rates.reset_index().melt(["seed", "address"], var_name="model")
fig, ax = plots.figure(size=(10, 3.4))
style = {"palette": [plots.GREY, plots.PALETTE[4]], "errorbar": ("pi", 100)}
sns.barplot(bars, x="model", y="value", hue="address", ax=ax, **style)
ax.set_ylabel("blocked, per 1,000 events by people")
ax.legend(title="mean and range over seeds", loc="center left", bbox_to_anchor=(1, 0.5))
plots.show(
    fig, "The two blind models block people several times as often at shared addresses.", DATA
)

by_address = rates.groupby("address").mean()
ratio = by_address.loc["shared address"] / by_address.loc["own address"]
cl.claim("the plain trees treat both groups alike", 0.85 < ratio["trees"] < 1.15)
cl.claim("the blind models are more than twice as hard on shared addresses", ratio[MODELS[4:]] > 2)

# %% [markdown]
# The plain trees treat both groups alike. The blind models, which judge by company alone, are
# more than twice as hard on people at a shared address. No overall score showed this. A real
# service should measure it, and answer a doubtful event with a second puzzle before it refuses
# anyone.
#
# ### Real accounts
#
# **Tolokers** records the workers on one project of a crowdsourcing platform. Two are linked if
# they did the same task, and the question is who was banned. Ten features give each worker's rates
# of approved, skipped, expired and rejected work, education and English. There is no clock here, so
# we use three published splits, which each train on half of the workers.

# %%
SPLITS = [0, 1, 2]
workers = datasets.real_or_stand_in(datasets.tolokers, datasets.simulated_workers)
load = datasets.tolokers if workers.real else datasets.simulated_workers
splits = {number: load(number).split for number in SPLITS}
print(f"{workers.name}: {workers.graph}, {workers.labels.mean():.0%} banned")

# %% [markdown]
# The rates are skewed, so every model also gets their ranks. For the cheap rivals we add averaged
# features, the degree, and the mean and spread of the neighbours' features. Each is tuned by
# validation AUROC.

# %%
ranks = workers.features.filter(like="rate").rank()
profile = pd.concat([ranks, workers.features], axis=1)
own = ((profile - profile.mean()) / profile.std()).to_numpy(np.float32)
degree = workers.graph.degree.to_numpy()

# %%
around = cl.mean_over_neighbours(workers.graph.adjacency, own)
variance = cl.mean_over_neighbours(workers.graph.adjacency, own**2) - around**2
averaged = cl.averaged_features(workers.graph, own)
hand_made = np.column_stack([own, averaged, np.log1p(degree), around, np.sqrt(variance.clip(0))])


# %%
def misranked(y, scores):
    return 1 - roc_auc_score(y, scores)


def table_auroc(model, grid, x, split):
    training, validation, test = [(x[part.index], part) for part in split]
    best = grid_search(model, grid, training, validation, loss=misranked)
    return roc_auc_score(split.test, best.predict_proba(test[0])[:, 1])


# %%
QUICK_TREES = HistGradientBoostingClassifier(learning_rate=0.05, max_features=0.3, random_state=0)
SIZES = {"max_leaf_nodes": [8, 31], "max_iter": [100, 250]}
contenders = {
    "trees, own features": (QUICK_TREES, SIZES, own),
    "linear + graph": (LINEAR, PENALTIES, hand_made),
    "trees + graph": (QUICK_TREES, SIZES, hand_made),
}
cheap = pd.DataFrame(index=SPLITS)
for name, contender in contenders.items():
    cheap[name] = [table_auroc(*contender, splits[number]) for number in SPLITS]

# %% [markdown]
# The network gets only the workers' own features and the edges. It uses the three remedies with
# which lesson 05 ended. PyG's `GraphConv` has **a separate weight for the node itself**. **Layer
# normalisation** standardises each node's vector before it is sent. And a **skip connection** adds
# the result to the block's input, so that a block need only learn a correction:
#
# $$G = \mathrm{LayerNorm}(H), \qquad H' = H + \mathrm{GELU}(G W_1 + S G W_2).$$
#
# Here $S = D^{-1/2} A D^{-1/2}$ is lesson 02's normalised adjacency matrix, and GELU is a ReLU
# with a rounded corner. The code adds a bias and dropout.


# %%
class ResidualBlock(torch.nn.Module):
    def __init__(self, width):
        super().__init__()
        self.norm = torch.nn.LayerNorm(width)
        self.conv = GraphConv(width, width)
        self.dropout = torch.nn.Dropout(0.5)

    def forward(self, h, edges, weights):
        return h + self.dropout(gelu(self.conv(self.norm(h), edges, weights)))


# %%
class ResidualGCN(torch.nn.Module):
    def __init__(self, inputs, width=32, depth=3):
        super().__init__()
        self.start = torch.nn.Linear(inputs, width)
        self.blocks = torch.nn.ModuleList([ResidualBlock(width) for _ in range(depth)])
        self.end = torch.nn.Sequential(torch.nn.LayerNorm(width), torch.nn.Linear(width, 2))

    def forward(self, x, edges, weights):
        h = gelu(self.start(x))
        for block in self.blocks:
            h = block(h, edges, weights)
        return self.end(h)


# %% [markdown]
# Given a plain `edge_index`, a layer copies a vector for each of a million messages. PyG's
# `EdgeIndex`, sorted by receiver, is a sparse adjacency matrix, and `GraphConv` multiplies by it
# instead, which is several times quicker. The `weights` are the entries of $S$.

# %%
warnings.filterwarnings("ignore", "Sparse")  # PyTorch's notices that sparse tensors are in beta
edge_index = workers.graph.to_pyg().edge_index
adjacency = EdgeIndex(edge_index, is_undirected=True).sort_by("col").values
senders, receivers = adjacency.as_tensor().numpy()
entries = 1 / np.sqrt(degree[senders] * degree[receivers], dtype=np.float32)
worker_inputs = torch.tensor(own), adjacency, torch.tensor(entries)

# %% [markdown]
# We chose the network's settings by validation AUROC, which also decides when it stops.


# %%
def batches_of(labels):
    """One batch: the whole graph, with the loss on these workers."""
    return [Batch(workers.graph, worker_inputs, list(labels.index), torch.tensor(list(labels)))]


# %%
def network_auroc(split, seed):
    training, validation, test = [batches_of(part) for part in split]
    with cl.seeded_torch(seed):
        network = ResidualGCN(inputs=own.shape[1])
        network, losses = train(network, training, validation, 0.02, patience=30, loss=misranked)
    print(f"Split {seed}: best at epoch {losses.idxmin()} of {losses.index[-1]}")
    return roc_auc_score(split.test, scores_of(network, test))


# %%
deep = [network_auroc(splits[number], seed=number) for number in SPLITS]

# %% tags=["fold"]
# Draw the test scores, and check the claims
aurocs = cheap.assign(**{"residual GCN": deep})
fig, ax = plots.figure(size=(7.5, 2.6))
plots.compare(ax, aurocs, "test AUROC (a dot for each split; chance is 0.5)", list(cheap))
alt = (
    "Trees with graph columns and the residual GCN score alike, far above trees without the graph."
)
plots.show(fig, alt, workers.name)

auroc = aurocs.mean()
if workers.real:
    gain = auroc[["trees + graph", "residual GCN"]] - auroc["trees, own features"]
    cl.claim("the graph is worth about ten points", gain.between(0.07, 0.13))
    gap = auroc["residual GCN"] - auroc["trees + graph"]
    cl.claim("the network and the trees with graph columns are about level", abs(gap) < 0.015)
    cl.claim(
        "the linear model gets only part of the way",
        auroc["linear + graph"] < auroc["residual GCN"] - 0.015,
    )

# %% [markdown]
# **On the real accounts the graph is worth about ten points of AUROC.** The linear model gets only
# part of the way. The network is about level with the trees, and found unaided what our hand-made
# columns hold. For scale, Platonov and others report 0.730 without the graph and 0.836 for their
# GCN, over all ten splits. If you know which columns to make, trees are the cheaper route. If not,
# a network can find them.
#
# ### Exercise 6.6: a network that counts
#
# Write a graph network that finds bots from structure alone. `x` is `(n, 4)` and marks only the
# kind of each node. `edge_index` lists each edge both ways, and `forward` returns raw scores of
# shape `(n, 2)`. The check trains it for 150 steps on a simulated day's event graphs, joined as one
# graph, and tests it on another's. Reach an average precision of 0.3, twice the chance level.


# %%
class BotNetwork(torch.nn.Module):
    def __init__(self):
        super().__init__()
        raise NotImplementedError

    def forward(self, x, edge_index):
        raise NotImplementedError


cl.check("6.6", BotNetwork)

# %% [markdown] tags=["hint"]
# All events have the same features, so their mean says nothing. Without `weights`, `GraphConv` adds
# its messages up. How many layers does a count need to reach an event?

# %% [markdown] tags=["solution"]
# The first sum gives each entity its count, and the second brings it to the events. With
# `aggr="mean"` the network stays at chance: the choice of **aggregation** decides what it can see.
# For a higher score, tame the hubs by giving each node the logarithm of its degree.

# %% [markdown]
# ## What this cannot tell us
#
# Our bots follow a script, while real ones probe the detector. Our labels are perfect, while real
# ones come late and are often wrong. And we score a window once it has closed, while a live service
# must decide at once, among far larger hubs. [Lesson 07](07_graphsage.ipynb) shows how to score a
# node from a small sample of its surroundings.
#
# ## Take-aways
#
# - Any log with shared entities is a graph. `cl.event_graph` also reads your own file.
# - When the world moves, train on the past and test day by day. With a rare class, report average
#   precision beside its chance level.
# - A model lasts as long as the clues that it leans on. Seeing the structure does not make it rely
#   on the structure.
# - Give the baseline the graph too, train to a plateau, and ask who bears the errors.
#
# ## Questions
#
# **1.** Why not link two events directly whenever they share an entity?

# %% [markdown] tags=["answer"]
# An entity with $d$ events would need $d(d-1)/2$ edges in place of $d$, which is ruinous for a
# popular user agent. A plain edge would also forget what is shared.

# %% [markdown]
# **2.** Why not shuffle the month's events, train on 80% and test on the rest?

# %% [markdown] tags=["answer"]
# The model would train on the last day's tricks, which hides the decay that we set out to measure.
# Retraining each day on *earlier* labels is fair, and is the usual remedy for drift.

# %% [markdown]
# **3.** Could DeepWalk take the GCN's place on the traffic?

# %% [markdown] tags=["answer"]
# No. It learns a vector for each node, and every window has new nodes. Run afresh, it gives
# coordinates unrelated to those on which the classifier was trained.

# %% [markdown]
# **4.** How can the blind GCN tell a busy address from a quiet one, if it only averages?

# %% [markdown] tags=["answer"]
# $\hat A$ is not quite an average. It weights an edge by $1/\sqrt{(d_i + 1)(d_j + 1)}$, so the column
# that marks addresses reaches an event more faintly the busier its address is. The network must
# learn to decode a count that the trees were simply given.

# %%
cl.progress(6)

# %% [markdown]
# ## Further reading
#
# - "浅析图卷积神经网络" (a blog post, in Chinese): the study that the first sitting follows.
# - Liu and others, *Heterogeneous Graph Neural Networks for Malicious Account Detection* (2018):
#   graphs of accounts and devices at Alipay.
# - Platonov and others, *A Critical Look at the Evaluation of GNNs under Heterophily* (2023): our
#   splits of Tolokers, whose data come from Likhobaba, Pavlichenko and Ustalov (2023).
# - Tang and others, *GADBench: Revisiting and Benchmarking Supervised Graph Anomaly Detection*
#   (2023): graph networks against trees that are given summaries of their neighbours.
# - Pendlebury and others, *TESSERACT: Eliminating Experimental Bias in Malware Classification across
#   Space and Time* (2019): how to test a detector over time.
