"""Turn a stored notebook into a page: offer the notebook, and drop what needs a kernel."""

import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from tools.frames import with_sliders
from tools.project import ROOT, hosted_links

TALLY = re.compile(r"cl\.progress\(\S+\)")
UNTRIED = re.compile(r"^○ Exercise \S+ not attempted yet\.\n?", re.MULTILINE)
HEADER = re.compile(r"<th>[^<]*</th>")  # may wrap at its underscores, so that more columns fit
PANDAS_STYLE = re.compile(r'<style scoped>.*?</style>| border="1"(?= class="dataframe")', re.DOTALL)


def companions(notebook: Path) -> list[Path]:
    """The scripts beside a notebook that it names, and so needs."""
    text = notebook.read_text(encoding="utf-8")
    return [script for script in sorted(notebook.parent.glob("*.py")) if script.name in text]


def _offer(file: Path, opening: str, up: str) -> str:
    """The ways to take a lesson away, less those that its ``opening`` cell has already."""
    hosts = hosted_links(file.relative_to(ROOT / "notebooks").as_posix())
    links = [
        f'<a href="{file.name}" download>Download the notebook</a>',
        *(f'<a href="{each.name}" download>and {each.name}</a>' for each in companions(file)),
        *(
            f'<a href="{url}">Open in {host}</a>'
            for host, url in hosts.items()
            if url not in opening
        ),
        f'<a href="{up}slides/{file.stem}.html">Slides</a>',
    ]
    return (
        f'<div class="take-away"><p>{" ".join(links)}</p><p>To run the code and have your answers '
        f'checked, <a href="{up}docs/install.html">install the course</a> and open the notebook in '
        "JupyterLab.</p></div>"
    )


def _tidy(output: NotebookNode) -> bool:
    """Fit an output for the page, and say whether anything is left of it."""
    if output.output_type == "stream":
        output.text = UNTRIED.sub("", output.text)
        return bool(output.text)
    if 'class="dataframe"' in output.data.get("text/html", ""):
        table = PANDAS_STYLE.sub("", output.data["text/html"])
        output.data["text/html"] = HEADER.sub(lambda th: th[0].replace("_", "_<wbr>"), table)
    return True


def lesson_page(page: str) -> NotebookNode:
    """The notebook that Sphinx reads for a page such as ``notebooks/05_gcn``."""
    file, up = ROOT / f"{page}.ipynb", "../" * page.count("/")
    notebook = nbformat.read(file, as_version=4)
    notebook.cells = [
        cell
        for cell in notebook.cells
        if "colab" not in cell.metadata.get("tags", []) and not TALLY.fullmatch(cell.source)
    ]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = list(filter(_tidy, cell.outputs))
    with_sliders(notebook, file.stem, up)
    title, _, opening = notebook.cells[0].source.partition("\n\n")
    notebook.cells[0].source = f"{title}\n\n{_offer(file, opening, up)}\n\n{opening}"
    return notebook
