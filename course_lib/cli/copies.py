"""Copy the lessons into a learner's own folder. Nothing that they have written is overwritten."""

import json
from itertools import count
from pathlib import Path

from course_lib.paths import DOCS, NOTEBOOKS
from course_lib.whole_files import draft_of

LESSONS = sorted([*NOTEBOOKS.glob("*.ipynb"), *NOTEBOOKS.glob("electives/*.ipynb")])
PAGES = ["notation.md", "cheat-sheet.md", "own-data.md", "performance.md", "results.md"]


def init(folder: Path, solutions: bool | None = None) -> None:
    """Copy in the lessons that ``folder`` lacks, and the pages of the manual that they link to."""
    files = [*LESSONS, *NOTEBOOKS.glob("electives/*.py")]
    targets = {file: folder / file.relative_to(NOTEBOOKS) for file in files}
    targets |= {DOCS / page: folder / "docs" / page for page in PAGES}
    where = f"{'' if folder.exists() else 'the new folder '}{folder.resolve()}"
    copied, solutions = 0, _has_solutions(folder) if solutions is None else solutions
    for file, target in targets.items():
        content = _content(file, solutions)
        if not target.exists() or _is_cut_short(target, content):
            _write(target, content)
            copied += 1
    kept = f" The other {len(targets) - copied} are there already, and stay as they are."
    print(f"Copied {copied} files into {where}.{kept if copied < len(targets) else ''}")


def fresh_copy(folder: Path, lesson: str, solutions: bool | None = None) -> None:
    """Put a clean copy of one lesson beside the learner's own."""
    wanted = Path(lesson).stem.zfill(2).lower()
    files = [file for file in LESSONS if wanted in file.stem]
    if len(files) != 1:
        raise ValueError(f"{lesson!r} must pick out one of: {', '.join(f.stem for f in LESSONS)}.")
    folder = _course_folder(folder.resolve())
    solutions = _has_solutions(folder) if solutions is None else solutions
    target = folder / files[0].relative_to(NOTEBOOKS)
    if target.exists():
        spares = (target.with_stem(f"{files[0].stem}_fresh{number}") for number in count(1))
        target = next(spare for spare in spares if not spare.exists())
    _write(target, _content(files[0], solutions))
    print(f"Copied {target}")


def _course_folder(folder: Path) -> Path:
    """The folder of the learner's lessons, seen from itself, from a checkout or from inside it."""
    if folder.is_dir():
        if not any(folder.iterdir()):
            return folder
        for place in (folder, folder / "work", folder.parent):
            if _lessons_in(place):
                return place
    raise ValueError(f"{folder} is not a folder of lessons. Name the one that holds yours.")


def _lessons_in(folder: Path) -> list[Path]:
    return [copy for file in LESSONS if (copy := folder / file.relative_to(NOTEBOOKS)).exists()]


def _has_solutions(folder: Path) -> bool:
    """False for a class's folder, whose lessons have hints and no solutions."""
    text = b"".join(copy.read_bytes() for copy in _lessons_in(folder))
    return b"<summary>Solution" in text or b"<summary>Hint" not in text


def _content(file: Path, solutions: bool) -> bytes:
    # The lessons are one level higher in the learner's folder than in the course's own.
    content = file.read_bytes().replace(b"../docs/", b"docs/").replace(b"](../notebooks/", b"](../")
    if solutions or file.suffix != ".ipynb":
        return content
    notebook = json.loads(content)
    notebook["cells"] = [
        cell
        for cell in notebook["cells"]
        if not {"solution", "answer"} & set(cell["metadata"].get("tags", []))
    ]
    return json.dumps(notebook, indent=1).encode()


def _is_cut_short(target: Path, content: bytes) -> bool:
    """Whether a notebook is only the beginning of ours, and so holds nothing of the learner's."""
    return (
        target.suffix == ".ipynb"
        and target.stat().st_size < len(content.rstrip())
        and content.startswith(target.read_bytes())
    )


def _write(target: Path, content: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with draft_of(target) as draft:
        draft.write_bytes(content)
