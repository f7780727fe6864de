"""Build the book in site/ from the stored notebooks, the README and the manual. No lesson is run."""

import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from sphinx.cmd.build import build_main

from tools import build_slides
from tools.book.api import api_page
from tools.book.contents import MANUAL, NOTEBOOKS, menu
from tools.book.lessons import companions, lesson_page
from tools.project import ROOT


def _copy(file: Path, folder: Path) -> None:
    """Copy a file of the repository to the same place under ``folder``."""
    copy = folder / file.relative_to(ROOT)
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(file, copy)


def write_sources(source: Path) -> None:
    """Gather the listed pages for Sphinx, which publishes a picture only if a page shows it."""
    for file in [*(ROOT / f"{page}.md" for page in MANUAL), *ROOT.glob("docs/*.png")]:
        _copy(file, source)
    front = (ROOT / "README.md").read_text(encoding="utf-8")
    written = {
        "index.md": f"{front}\n{menu()}",
        "docs/api.rst": api_page(),
        "slides/index.md": "# Slides",  # holds a place in the menu for the decks' own index
        **{f"{page}.ipynb": nbformat.writes(lesson_page(page)) for page in NOTEBOOKS},
    }
    for name, text in written.items():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text(text, encoding="utf-8")


def add_lesson_files(book: Path) -> None:
    """Put each notebook beside its page, and its sliders' pictures in ``frames``."""
    for page in NOTEBOOKS:
        notebook = ROOT / f"{page}.ipynb"
        for file in [notebook, *companions(notebook)]:
            _copy(file, book)
            twin = f"saveFile(...{json.dumps([file.name, file.read_bytes().decode()])});"
            (book / f"{file.relative_to(ROOT)}.js").write_text(
                twin, encoding="utf-8"
            )  # see book.js
        if (frames := ROOT / "docs" / "frames" / notebook.stem).exists():
            shutil.copytree(frames, book / "frames" / notebook.stem)


def build(site: Path) -> int:
    """Replace ``site`` by a new book and return 0. On any warning, leave it as it is."""
    with TemporaryDirectory() as temporary:
        source, book = Path(temporary, "source"), Path(temporary, "book")
        write_sources(source)
        options = ["-q", "-W", "-c", str(ROOT / "docs"), "-d", f"{temporary}/cache"]
        failed = build_main([*options, str(source), str(book)])
        if failed := failed or build_slides.build(book / "slides"):
            return failed
        add_lesson_files(book)
        shutil.rmtree(site, ignore_errors=True)
        shutil.move(book, site)
    return 0


if __name__ == "__main__":
    if build(ROOT / "site"):
        sys.exit("The build failed, and site/ is as it was.")
    print("Open site/index.html.")
