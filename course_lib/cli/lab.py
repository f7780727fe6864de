"""Open a learner's folder in JupyterLab."""

import os
import sys
from pathlib import Path

from jupyterlab.labapp import LabApp

from course_lib.cli.copies import LESSONS


def lab(folder: Path, options: list[str]) -> None:
    """Start at Start here, with the course's commands at hand in JupyterLab's terminals."""
    commands = Path(sys.argv[0]).resolve().parent
    os.environ["PATH"] = os.pathsep.join([str(commands), *os.get_exec_path()])
    settings = [f"--LabApp.default_url=/lab/tree/{LESSONS[0].name}"]
    if os.name == "posix":  # Jupyter may otherwise start a login shell, which can reset PATH
        shell = {"shell_command": [os.environ.get("SHELL", "sh")]}
        settings.append(f"--ServerApp.terminado_settings={shell!r}")
    os.chdir(folder)  # terminals start where the server runs
    LabApp.launch_instance([os.getcwd(), *settings, *options])
