"""The lists of versions agree, and each kind of computer gets pins that it can install, or advice."""

import re
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tools.pins import PINS, pins

PROJECT = tomllib.loads(PINS.with_name("pyproject.toml").read_text(encoding="utf-8"))["project"]
CONDA_NAMES = {
    "matplotlib-base": "matplotlib",
    "python-duckdb": "duckdb",
    "pytorch-cpu": "torch",
    "pytorch-geometric": "torch-geometric",
}


def specifiers(lines):
    needs = [Requirement(line) for line in lines if not line.startswith("#")]
    return {canonicalize_name(need.name): need.specifier for need in needs}


def versions(*computer):
    pinned = specifiers(pins(*computer).splitlines())
    return {name: str(pin).removeprefix("==") for name, pin in pinned.items()}


def test_conda_gets_the_same_bounds_as_pip():
    text = PINS.with_name("environment.yml").read_text(encoding="utf-8")
    listed = specifiers(
        re.findall(r"(?m)^  - (\w\S*)$", text.partition("dependencies:")[2].replace("- pip:", ""))
    )
    wanted = specifiers(
        [
            *PROJECT["dependencies"],
            *PROJECT["optional-dependencies"]["test"],
            "python" + PROJECT["requires-python"],
            "pip",
        ]
    )
    assert {CONDA_NAMES.get(name, name): bound for name, bound in listed.items()} == wanted


@pytest.mark.parametrize("macos", ["", "13.7.8"])
def test_every_dependency_has_a_lower_bound_and_a_pin_within_it(macos):
    pinned = versions((3, 12), macos, "arm64")
    for name, bounds in specifiers(PROJECT["dependencies"]).items():
        assert ">=" in str(bounds), name
        assert pinned[name] in bounds, name


@pytest.mark.parametrize(
    ("macos", "machine"), [("", "x86_64"), ("", "aarch64"), ("14.0", "arm64"), ("26.1", "arm64")]
)
def test_linux_and_recent_macs_get_the_pins_as_they_are(macos, machine):
    assert pins((3, 13), macos, machine) == PINS.read_text(encoding="utf-8")


@pytest.mark.parametrize("macos", ["12.0", "13.7.8"])
def test_an_older_mac_gets_an_older_torch_and_no_other_change(macos):
    assert versions((3, 11), macos, "arm64") == versions((3, 11), "", "x86_64") | {
        "torch": "2.11.0"
    }


@pytest.mark.parametrize(
    ("computer", "advice"),
    [
        (((3, 12), "15.1", "x86_64"), "Intel Macs.*environment.yml.*Apple silicon"),
        (((3, 9), "10.16", "x86_64"), "Intel Macs.*environment.yml"),
        (((3, 12), "11.7", "arm64"), "macOS 12.*environment.yml"),
        (((3, 9), "15.1", "arm64"), r"not 3\.9\..*PYTHON="),
        (((3, 14), "", "x86_64"), r"not 3\.14\..*PYTHON="),
    ],
)
def test_a_computer_that_pip_cannot_serve_is_told_what_to_do(computer, advice):
    with pytest.raises(SystemExit, match=f"(?s){advice}"):
        pins(*computer)
