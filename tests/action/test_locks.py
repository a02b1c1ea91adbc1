"""The locks in requirements/ keep up with pyproject.toml. `scripts/lock` rewrites them."""

import re
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.rigs.image import PROJECT

DECLARED = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
RUNTIME = DECLARED["dependencies"]


def pins(lock):
    text = (PROJECT / f"requirements/{lock}.txt").read_text()
    return set(re.findall(r"^([\w.-]+)==(\S+)", text, re.MULTILINE))


@pytest.mark.parametrize(
    ("lock", "wanted"),
    [("action", RUNTIME), ("dev", RUNTIME + DECLARED["optional-dependencies"]["dev"])],
)
def test_a_lock_satisfies_every_declared_dependency(lock, wanted):
    for need in map(Requirement, wanted):
        versions = [version for name, version in pins(lock) if name == canonicalize_name(need.name)]
        assert versions, f"{need} is not locked"
        assert all(version in need.specifier for version in versions), need


def test_the_tests_run_on_the_versions_that_the_action_ships():
    assert pins("action") <= pins("dev")
