"""The repository's address, and the ways of opening a lesson that depend on it.

The address is ``Repository`` under ``[project.urls]`` in pyproject.toml. Without it there are no links.
"""

import tomllib
from pathlib import Path
from urllib.parse import quote, urlsplit

ROOT = Path(__file__).resolve().parents[1]


def repository() -> str | None:
    """An address such as ``https://github.com/owner/name``, if the project has one."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    address = project.get("urls", {}).get("Repository")
    return address and address.rstrip("/").removesuffix(".git")


def hosted_links(notebook: str) -> dict[str, str]:
    """Where to run a notebook such as ``electives/attention.ipynb`` without installing, by service."""
    if not (address := repository()):
        return {}
    name = urlsplit(address).path.strip("/")
    return {
        "Colab": f"https://colab.research.google.com/github/{name}/blob/main/notebooks/{notebook}",
        "Binder": f"https://mybinder.org/v2/gh/{name}/main?labpath={quote(f'work/{notebook}', safe='')}",
    }
