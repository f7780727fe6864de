"""Build the stored notebooks from their sources in notebooks/src.

python -m tools.build_notebooks             run and store every notebook
python -m tools.build_notebooks 03 gcn      only those whose names hold "03" or "gcn"
python -m tools.build_notebooks --text 03   refresh the prose and keep the outputs
"""

import argparse
import os
import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import jupytext
import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from course_lib.exercises.grading import find
from course_lib.jupyter import drop_widgets
from course_lib.source_code import source_of
from tools.frames import FRAMES, number_figures
from tools.project import ROOT, hosted_links, repository

NOTEBOOKS = ROOT / "notebooks"
SOURCES = sorted((NOTEBOOKS / "src").rglob("*.py"))
FOLDS = {"hint": "Hint", "solution": "Solution", "answer": "Answer"}
CHECK = re.compile(r'^cl\.check\("(\w\.\d)", (\w+)\)', re.MULTILINE)
PAGES = {"Notation and terms": "notation.md", "Cheat sheet": "cheat-sheet.md"}
COLAB = """# On Colab, install the course
import os
import subprocess
import sys

if "google.colab" in sys.modules:
    course_address = "git+{address}"
    subprocess.run([sys.executable, "-m", "pip", "install", course_address], check=True)
    subprocess.run(["graph-course", "init", "/content/course"], check=True)
    os.chdir("/content/course/{folder}")"""
RECORD = """import sys
sys.path.insert(0, {root!r})
__import__("tools.frames").frames.record({folder!r})"""
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def stored_path(source: Path) -> Path:
    """Where the notebook built from ``source`` is kept."""
    return NOTEBOOKS / source.relative_to(NOTEBOOKS / "src").with_suffix(".ipynb")


def convert(source: Path) -> NotebookNode:
    """Read a source, fold its hints and answers, and put the tested code into its solutions."""
    notebook = jupytext.reads(source.read_text(encoding="utf-8"), fmt="py:percent")
    notebook.metadata, code = nbformat.from_dict(METADATA), ""
    _add_links(notebook, stored_path(source).relative_to(NOTEBOOKS))
    for position, cell in enumerate(notebook.cells):
        tags = cell.metadata.get("tags", [])
        cell.id, cell.metadata = f"cell-{position}", nbformat.from_dict(_metadata(cell))
        if cell.cell_type == "code" and (call := CHECK.search(cell.source)):
            solution = find(call[1]).solution
            code = (
                source_of(solution)
                if callable(solution)
                else f"```python\n{call[2]} = {solution!r}\n```"
            )
        for tag in FOLDS.keys() & set(tags):
            body = f"{code}\n\n{cell.source}" if tag == "solution" else cell.source
            cell.source = f"<details>\n<summary>{FOLDS[tag]}</summary>\n\n{body}\n\n</details>"
    return notebook


def _add_links(notebook: NotebookNode, path: Path) -> None:
    """Link the reference pages under the title, and Colab and Binder if they can find the course."""
    links = {title: f"{'../' * len(path.parts)}docs/{page}" for title, page in PAGES.items()}
    links |= {f"Open in {host}": url for host, url in hosted_links(path.as_posix()).items()}
    line = " · ".join(f"[{title}]({url})" for title, url in links.items())
    title, _, rest = notebook.cells[0].source.partition("\n\n")
    notebook.cells[0].source = f"{title}\n\n{line}\n\n{rest}"
    if address := repository():
        first = next(at for at, cell in enumerate(notebook.cells) if cell.cell_type == "code")
        code = COLAB.format(address=address, folder=path.parent.name)
        notebook.cells.insert(first, new_code_cell(code, metadata={"tags": ["colab", "fold"]}))


def _metadata(cell: NotebookNode) -> dict[str, Any]:
    """A cell's tags and invited changes. One tagged "fold" shows only its first line, a comment."""
    kept = {key: cell.metadata[key] for key in ("tags", "tries") if cell.metadata.get(key)}
    if "fold" in kept.get("tags", []):
        title = cell.source.partition("\n")[0].removeprefix("# ")
        kept["tags"] = [*kept["tags"], "hide-input"]  # for the site
        kept["mystnb"] = {"code_prompt_show": title, "code_prompt_hide": title}
        kept["jupyter"] = {"source_hidden": True}
    return kept


def execute(client: NotebookClient) -> None:
    """Run a notebook with strict claims, in a folder of its own, so that it leaves no files."""
    with TemporaryDirectory() as folder:
        for script in NOTEBOOKS.glob("electives/*.py"):
            shutil.copy(script, folder)
        client.execute(cwd=folder, env=os.environ | {"COURSE_STRICT": "1"})


def run(notebook: NotebookNode, frames: Path) -> None:
    """Run every cell, keep the outputs that need no kernel, and save the sliders' ``frames``."""
    notebook.cells.append(new_code_cell(RECORD.format(root=str(ROOT), folder=str(frames))))
    client = NotebookClient(
        notebook, timeout=900, record_timing=False, store_widget_state=False, coalesce_streams=True
    )
    execute(client)
    notebook.cells.pop()
    notebook.metadata = nbformat.from_dict(METADATA)
    number_figures(notebook, frames)
    drop_widgets(notebook)
    notebook.cells = nbformat.from_dict(notebook.cells)
    for cell in notebook.cells:
        _describe_picture(cell)


def _describe_picture(cell: NotebookNode) -> None:
    """Copy a figure's alt text to where the site looks for it."""
    for output in cell.get("outputs", []):
        if alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
            cell.metadata.setdefault("mystnb", {})["image"] = {"alt": alt}


def keep_outputs(notebook: NotebookNode, stored: NotebookNode) -> None:
    """Carry the stored outputs over to a notebook whose code has not changed."""
    new, old = ([c for c in each.cells if c.cell_type == "code"] for each in (notebook, stored))
    if [cell.source for cell in new] != [cell.source for cell in old]:
        sys.exit("The code has changed, so the notebook must be run: leave out --text.")
    for cell, was in zip(new, old, strict=True):
        cell.outputs, cell.execution_count = was.outputs, was.execution_count
        _describe_picture(cell)


def build(source: Path) -> None:
    """Run a lesson, and replace its stored notebook and frames if all went well."""
    notebook, target = convert(source), stored_path(source)
    with TemporaryDirectory() as temporary:
        run(notebook, frames := Path(temporary, "frames"))
        if "Stand-in data" in str([cell.get("outputs") for cell in notebook.cells]):
            sys.exit(
                f"{target.name} ran on stand-in data and was not stored. Run `make fetch` first."
            )
        shutil.rmtree(FRAMES / source.stem, ignore_errors=True)
        if frames.exists():
            shutil.copytree(frames, FRAMES / source.stem)
    nbformat.write(notebook, target)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("names", nargs="*", default=[""])
    parser.add_argument("--text", action="store_true")
    arguments = parser.parse_args()
    sources = [s for s in SOURCES if any(name in s.stem for name in arguments.names)]
    if not sources:
        sys.exit(f"No source in notebooks/src matches {' or '.join(arguments.names)}.")
    for source in sources:
        target = stored_path(source)
        if arguments.text:
            keep_outputs(notebook := convert(source), nbformat.read(target, as_version=4))
            nbformat.write(notebook, target)
        else:
            build(source)
        print("built", target.relative_to(NOTEBOOKS.parent), flush=True)


if __name__ == "__main__":
    main()
