"""Print the pinned versions that suit this computer, or else say how to install the course on it.

`make setup` runs this before anything is installed, so it keeps to what any Python 3 understands.
"""

import platform
import re
import sys
from pathlib import Path

PINS = Path(__file__).resolve().parents[1] / "constraints.txt"
LAST_TORCH_BEFORE_MACOS_14 = "torch==2.11.0"
CONDA = """Install the course from conda-forge instead, with micromamba or conda:

    micromamba create -f environment.yml
    micromamba activate graph-course
    graph-course lab work"""


def pins(python: tuple, macos: str, machine: str) -> str:
    """The constraints for a Python such as (3, 12). ``macos`` is a version, or empty elsewhere."""
    release = int(macos.partition(".")[0] or 0)
    if macos and machine != "arm64":
        sys.exit(
            "PyTorch's own builds for Intel Macs stop at 2.2, which is too old. " + CONDA + "\n\n"
            "If this Mac has Apple silicon, then it is your Python that was built for Intel. "
            "Install one for arm64 and run: make lab PYTHON=path/to/python3"
        )
    if macos and release < 12:
        sys.exit("The builds of SciPy and pyarrow that pip installs need macOS 12. " + CONDA)
    if not (3, 11) <= python <= (3, 13):
        sys.exit(
            "The course needs Python 3.11, 3.12 or 3.13, not " + ".".join(map(str, python)) + ".\n"
            "Install one and run: make lab PYTHON=python3.13"
        )
    text = PINS.read_text(encoding="utf-8")
    if macos and release < 14:
        return re.sub(r"(?m)^torch==.*", LAST_TORCH_BEFORE_MACOS_14, text)
    return text


if __name__ == "__main__":
    print(pins(sys.version_info[:2], platform.mac_ver()[0], platform.machine()), end="")
