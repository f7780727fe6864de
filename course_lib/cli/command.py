"""The ``graph-course`` command: open the lessons, fetch the data, check the installation."""

import argparse
import sys
from pathlib import Path

from course_lib.cli.copies import fresh_copy, init


def fetch(names: list[str], folder: Path | None) -> None:
    """Download and verify the named data sets, or all of them."""
    from course_lib.datasets import downloads

    names = names or list(downloads.download_list()["dataset"].unique())
    for number, name in enumerate(names, start=1):
        print(f"[{number}/{len(names)}] {name} ...", end=" ", flush=True)
        downloads.fetch(name, folder=folder)
        print("verified")
    print(f"The data is in {(folder or downloads.data_folder()).resolve()}.")
    print(
        "To use a copy of that folder on another computer, set COURSE_DATA to the copy's full path."
    )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("graph-course", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    opening = commands.add_parser(
        "lab",
        help="run init, then open the folder in JupyterLab",
        epilog="Other options go to JupyterLab.",
        allow_abbrev=False,
    )
    copying = commands.add_parser(
        "init", help="copy the lessons into a folder, never over your edits"
    )
    for command in (opening, copying):
        command.add_argument("folder", type=Path)
        command.add_argument(
            "--solutions",
            action=argparse.BooleanOptionalAction,
            help="keep or leave out solutions and answers (default: as the folder's lessons do)",
        )
    copying.add_argument(
        "--fresh", metavar="LESSON", help="put a new copy of one lesson beside yours"
    )
    fetching = commands.add_parser("fetch", help="download and verify the data (about 16 MB)")
    fetching.add_argument("datasets", nargs="*", help="default: all of them")
    fetching.add_argument(
        "--to", type=Path, metavar="FOLDER", help="default: COURSE_DATA, or your cache"
    )
    commands.add_parser("doctor", help="check the versions, the data and the kernel")
    return parser


def main(arguments: list[str] | None = None) -> None:
    """Run the command, and turn an expected failure into one line."""
    parser = _parser()
    given, others = parser.parse_known_args(arguments)
    if others and given.command != "lab":
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    try:
        if given.command == "lab":
            from course_lib.cli.lab import lab

            init(given.folder, given.solutions)
            lab(given.folder, others)
        elif given.command == "init" and given.fresh is not None:
            fresh_copy(given.folder, given.fresh, given.solutions)
        elif given.command == "init":
            init(given.folder, given.solutions)
        elif given.command == "fetch":
            fetch(given.datasets, given.to)
        else:
            from course_lib.cli.doctor import doctor

            sys.exit(0 if doctor() else 1)
    except (OSError, ValueError) as error:
        sys.exit(f"graph-course: {error}")
