"""What Run All costs: `make bench-lessons`, or `make bench-lessons ONLY=03`."""

import sys
import time
from itertools import pairwise
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from tools.build_notebooks import SOURCES, convert, execute
from tools.doc_tables import publish

# Runs in the lesson's kernel after its last cell: moves every slider to both ends.
PROBE = """
import sys, time
sys.path.insert(0, {root!r})
from benchmarks.job import peak_megabytes
from tools.frames import panels
slowest = 0.0
for panel in panels():
    for control in panel.children[:-1]:
        for value in (control.options[0], control.options[-1]):
            start = time.perf_counter()
            control.value = value
            slowest = max(slowest, time.perf_counter() - start)
print(peak_megabytes(), slowest)
"""


class Stopwatch(NotebookClient):
    """Notes when each message arrives from the kernel: an output, or a progress bar's move."""

    def __init__(self, notebook: Any) -> None:
        super().__init__(notebook, timeout=900)
        self.heard: list[tuple[float, int]] = []

    def process_message(self, msg: dict[str, Any], cell: Any, cell_index: int) -> Any:
        if cell_index < len(self.nb.cells) - 1:
            self.heard.append((time.perf_counter(), cell_index))
        return super().process_message(msg, cell, cell_index)


def run(source: Path) -> list[str]:
    notebook = convert(source)
    notebook.cells.append(
        nbformat.v4.new_code_cell(PROBE.format(root=str(Path(__file__).parents[1])))
    )
    client, start = Stopwatch(notebook), time.perf_counter()
    execute(client)
    megabytes, slider = map(float, notebook.cells[-1].outputs[-1].text.split())
    silence, cell = max((b - a, at) for (a, _), (b, at) in pairwise(client.heard))
    seconds = client.heard[-1][0] - start
    row = [
        source.stem,
        f"{seconds:.0f} s",
        f"{megabytes:,.0f} MB",
        f"{silence:.1f} s",
        f"{slider:.2f} s" if slider else "",
    ]
    print(" | ".join(row), f"(the longest silence is in cell {cell})", flush=True)
    return row


if __name__ == "__main__":
    rows = [run(s) for s in SOURCES if any(word in s.stem for word in sys.argv[1:] or [""])]
    header = ["Notebook", "Run All", "Peak memory", "Longest silence", "Slowest slider"]
    publish("performance.md", "lessons", header, rows)
