"""What the book holds, in order. A page is named by its path in the repository, less the suffix."""

from tools.project import ROOT

LESSONS = [
    *(f"notebooks/{source.stem}" for source in sorted(ROOT.glob("notebooks/src/[0-9][0-9]_*.py"))),
    "notebooks/appendix_pytorch",
]
ELECTIVES = [
    "notebooks/electives/your_own_graph",
    "notebooks/electives/graph_classification",
    "notebooks/electives/knowledge_graphs",
    "notebooks/electives/attention",
    "notebooks/electives/recommenders",
    "notebooks/electives/transformers",
    "notebooks/electives/scaling_up",
]
NOTEBOOKS = [*LESSONS, *ELECTIVES]
USING = ["docs/install", "docs/notation", "docs/cheat-sheet", "docs/own-data"]
TEACHING = ["docs/teaching"]
ABOUT = ["docs/results", "docs/performance", "data/README", "CONTRIBUTING", "CHANGELOG"]
MANUAL = [*USING, *TEACHING, *ABOUT]
MENU = {
    "Lessons": LESSONS,
    "Electives": ELECTIVES,
    "Manual": [*USING, "docs/api", *TEACHING, "slides/index", *ABOUT],
}


def menu() -> str:
    """The menu, as MyST for the front page."""
    return "\n".join(
        "\n".join(["```{toctree}", ":hidden:", f":caption: {caption}", "", *pages, "```\n"])
        for caption, pages in MENU.items()
    )
