"""A real browser, and a JupyterLab of the test's own, on loopback."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "google-chrome", "chromium-browser"])), None
)
QUIET = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--LabApp.news_url=None",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


@pytest.fixture
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not CHROMIUM:
        pytest.skip("no Chromium on PATH")
    api.expect.set_options(timeout=120_000)
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    page = browser.new_page()
    page.set_default_timeout(120_000)
    return page


@pytest.fixture
def lab(tmp_path):
    """``with lab() as address`` serves ``tmp_path / "work"`` as `make lab` does, not activated.

    ``address("01_adjacency_matrices.ipynb")`` opens that file, and ``address()`` the first page.
    """
    settings = tmp_path / "settings" / "@jupyterlab" / "notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    folders = {
        "JUPYTER_RUNTIME_DIR": "run",
        "JUPYTER_DATA_DIR": "data",
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "spaces",
    }
    environment = os.environ | {name: str(tmp_path / folder) for name, folder in folders.items()}
    environment["PATH"] = os.defpath
    command = [Path(sys.executable).with_name("graph-course"), "lab", tmp_path / "work", *QUIET]

    @contextmanager
    def serve():
        with subprocess.Popen(command, env=environment) as server:
            try:
                for _ in range(1200):
                    if list(tmp_path.glob("run/jpserver-*-open.html")):
                        break
                    time.sleep(0.1)
                time.sleep(1)  # the files appear just before the server listens
                info = json.loads(next(tmp_path.glob("run/jpserver-*.json")).read_text())
                yield (
                    lambda file="": (
                        f"{info['url']}{file and 'lab/tree/'}{file}?token={info['token']}"
                    )
                )
            finally:
                server.terminate()

    return serve
