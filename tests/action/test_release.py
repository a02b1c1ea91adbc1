"""The release workflow's last step: a tag whose action.yml names the image by digest."""

import os
import subprocess
import sys

import pytest
import yaml

from tests.rigs.image import PROJECT
from tests.rigs.repository import git

IMAGE = f"registry.example/acme/publish-lease@sha256:{'0123456789abcdef' * 4}"
ACTION = (PROJECT / "action.yml").read_text()


@pytest.fixture
def release(tmp_path, repository):
    """Runs the step, as it stands in the workflow, in a new checkout of `main`."""
    files = ("action.yml", "scripts/pin_image.py")
    repository.push("main", {name: (PROJECT / name).read_text() for name in files})
    workflow = yaml.safe_load((PROJECT / ".github/workflows/release.yml").read_text())
    script = workflow["jobs"]["release"]["steps"][-1]["run"]
    checkout = repository.clone(tmp_path / "checkout")

    def run(tag, image=IMAGE):
        git(checkout, "switch", "--quiet", "main")
        environment = os.environ | {"TAG": tag, "IMAGE": image}
        command = ["bash", "-ec", script]
        return subprocess.run(command, cwd=checkout, env=environment, capture_output=True)

    return run


def test_the_tag_differs_from_main_only_in_naming_the_image(release, repository):
    main = repository.tip("main")
    assert release("v1.2.3").returncode == 0

    pinned = repository.read("v1.2.3", "action.yml").decode()
    assert yaml.safe_load(pinned)["runs"]["image"] == f"docker://{IMAGE}"
    assert pinned.replace(f"docker://{IMAGE}", "Dockerfile") == ACTION
    assert repository.git("diff", "--name-only", "main", "v1.2.3") == "action.yml"
    assert repository.tip("main") == main


def test_the_major_tag_follows_and_a_released_version_never_moves(release, repository):
    release("v1.2.3")
    release("v1.3.0")
    tags = repository.refs()
    assert tags["refs/tags/v1"] == tags["refs/tags/v1.3.0"] != tags["refs/tags/v1.2.3"]

    assert release("v1.2.3", IMAGE.replace("0", "f")).returncode != 0
    assert repository.refs() == tags


@pytest.mark.parametrize("image", ["acme/publish-lease:v1", "acme/publish-lease@", IMAGE.upper()])
def test_an_image_without_a_proper_digest_is_not_released(release, repository, image):
    assert b"NAME@sha256:DIGEST" in release("v1.2.3", image).stderr
    assert repository.tip("refs/tags/v1.2.3") is None


def test_an_action_that_is_pinned_already_is_refused(tmp_path):
    (action := tmp_path / "action.yml").write_text(ACTION)
    command = [sys.executable, PROJECT / "scripts/pin_image.py", IMAGE, action]
    subprocess.run(command, check=True)
    assert b"pinned already" in subprocess.run(command, capture_output=True).stderr
