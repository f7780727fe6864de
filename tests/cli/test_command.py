import json
import re
from pathlib import Path

import nbformat
import pytest

from course_lib.cli.command import main
from course_lib.paths import NOTEBOOKS

FIRST = "01_adjacency_matrices.ipynb"


def run(*arguments):
    main([str(argument) for argument in arguments])


def code(path):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]


def test_init_copies_every_notebook_and_no_source(tmp_path):
    run("init", tmp_path / "my course")
    copies = {path.name: code(path) for path in tmp_path.rglob("*.ipynb")}
    originals = [*NOTEBOOKS.glob("*.ipynb"), *NOTEBOOKS.glob("electives/*.ipynb")]
    assert copies == {path.name: code(path) for path in originals}
    assert not (tmp_path / "my course" / "src").exists()


@pytest.mark.parametrize("options", [[], ["--no-solutions"], ["--fresh", "1"]])
def test_init_never_overwrites_an_edit(tmp_path, options):
    (tmp_path / FIRST).write_text("my work")
    run("init", tmp_path, *options)
    assert (tmp_path / FIRST).read_text() == "my work"


def test_each_fresh_copy_gets_a_name_of_its_own(tmp_path):
    (tmp_path / FIRST).write_text("my work")
    run("init", tmp_path, "--fresh", "01")
    (tmp_path / "01_adjacency_matrices_fresh1.ipynb").write_text("more work")
    run("init", tmp_path, "--fresh", FIRST)
    mine, first, second = sorted(tmp_path.iterdir())
    assert (mine.read_text(), first.read_text()) == ("my work", "more work")
    assert code(second) == code(NOTEBOOKS / FIRST)


@pytest.mark.parametrize("standing", [".", "work", "work/electives"])
def test_a_fresh_copy_lands_beside_mine_from_wherever_i_stand(tmp_path, monkeypatch, standing):
    run("init", tmp_path / "work")
    monkeypatch.chdir(tmp_path / standing)
    run("init", ".", "--fresh", "01")
    run("init", ".", "--fresh", "attention")
    assert sorted(tmp_path.rglob("*_fresh*")) == [
        tmp_path / "work/01_adjacency_matrices_fresh1.ipynb",
        tmp_path / "work/electives/attention_fresh1.ipynb",
    ]


@pytest.mark.parametrize("folder", ["wrok", "."])
def test_a_fresh_copy_is_not_left_where_there_are_no_lessons(tmp_path, folder):
    (tmp_path / "README.md").touch()
    with pytest.raises(SystemExit, match="not a folder of lessons"):
        run("init", tmp_path / folder, "--fresh", "01")
    assert [path.name for path in tmp_path.iterdir()] == ["README.md"]


def test_init_says_when_it_makes_the_folder(tmp_path, capsys):
    for new in (True, False):
        run("init", tmp_path / "wrok")
        assert ("the new folder" in capsys.readouterr().out) == new


def test_a_full_disk_leaves_no_half_notebook(tmp_path, monkeypatch):
    def fill_the_disk(path, content):
        path.write_text(content[:100].decode())
        raise OSError("No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(SystemExit, match="No space"):
        run("init", tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("kept", [0, 5000])
def test_a_notebook_that_was_cut_short_is_made_whole(tmp_path, kept):
    run("init", tmp_path)
    whole = (tmp_path / FIRST).read_bytes()
    (tmp_path / FIRST).write_bytes(whole[:kept])
    run("init", tmp_path)
    assert (tmp_path / FIRST).read_bytes() == whole


def test_every_link_in_the_learners_folder_leads_to_a_file_in_it(tmp_path):
    run("init", tmp_path)
    for path in [*tmp_path.rglob("*.ipynb"), *tmp_path.rglob("*.md")]:
        text = path.read_text(encoding="utf-8")
        if path.suffix == ".ipynb":
            cells = nbformat.reads(text, as_version=4).cells
            text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
            assert "docs/notation.md)" in text and "docs/cheat-sheet.md)" in text
        for link in re.findall(r"\]\((?!https?:)([\w./-]+\.\w+)[#)]", text):
            target = (path.parent / link).resolve()
            assert target.is_file() and target.is_relative_to(tmp_path), (path.name, link)


def test_an_unknown_lesson_gets_the_list(tmp_path):
    with pytest.raises(SystemExit, match="01_adjacency_matrices"):
        run("init", tmp_path, "--fresh", "99")


def test_a_class_copy_keeps_hints_and_drops_solutions(tmp_path):
    run("init", tmp_path, "--no-solutions")
    for path in tmp_path.rglob("*.ipynb"):
        notebook = nbformat.read(path, as_version=4)
        nbformat.validate(notebook)
        text = "".join(cell.source for cell in notebook.cells)
        assert "<summary>Hint" in text
        assert "<summary>Solution" not in text
        assert "<summary>Answer" not in text


@pytest.mark.parametrize("options", [[], ["--solutions"]])
def test_a_class_folder_gets_solutions_only_when_asked(tmp_path, options):
    run("init", tmp_path, "--no-solutions")
    (tmp_path / FIRST).unlink()
    run("init", tmp_path, "--fresh", "03", *options)
    run("init", tmp_path, *options)
    for name in (FIRST, "03_friend_recommendation_fresh1.ipynb"):
        assert (b"<summary>Solution" in (tmp_path / name).read_bytes()) == bool(options)


def test_doctor_names_the_cure_for_data_and_kernel(tmp_path, monkeypatch, capsys):
    (tmp_path / "facebook").mkdir()
    (tmp_path / "facebook" / "facebook_combined.txt.gz").write_text("<html>")
    kernel = tmp_path / "kernels" / "python3"
    kernel.mkdir(parents=True)
    spec = {"argv": [str(tmp_path / "gone")], "display_name": "Old", "language": "python"}
    (kernel / "kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("COURSE_DATA", str(tmp_path))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    with pytest.raises(SystemExit, match="1"):
        run("doctor")
    report = capsys.readouterr().out
    assert "ok       torch " in report
    assert "PROBLEM  facebook data is damaged\n         Delete" in report
    assert "PROBLEM  bitcoin data is not in" in report
    assert "ipykernel install" in report
    assert report.count("PROBLEM") == 11  # ten data sets, and the kernel
