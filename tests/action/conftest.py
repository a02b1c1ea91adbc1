"""Jobs for the Action to run in: as GitHub's runner starts them, and under act."""

import contextlib
import itertools
import sysconfig

import pytest

from tests.action.runner import Job
from tests.rigs.act import Act
from tests.rigs.git_server import WRITE_TOKEN
from tests.rigs.image import copy_of_the_action, image, job_image  # noqa: F401
from tests.rigs.package_index import PackageIndex, pin, wheel
from tests.rigs.repository import Repository
from tests.rigs.site_host import Branch, SiteHost
from tests.rigs.sites import HugoSite
from tests.rigs.tools import require

PACKAGES = sysconfig.get_path("purelib")


@pytest.fixture
def new_job(tmp_path, server, api, repository):
    """Makes a job of acme/blog. By default it is of a new run, and `inside` no image."""
    numbers = itertools.count(1)

    def make(*, run_id=None, inside=None, token=WRITE_TOKEN):
        number = next(numbers)
        variables = {
            "CI": "true",
            "GITHUB_ACTIONS": "true",
            "GITHUB_SERVER_URL": server.url,
            "GITHUB_API_URL": api.url,
            "GITHUB_REPOSITORY": "acme/blog",
            "GITHUB_REF": "refs/heads/main",
            "GITHUB_SHA": repository.tip("main"),
            "GITHUB_WORKFLOW": "publish",
            "GITHUB_ACTOR": "digest-bot",
            "GITHUB_EVENT_NAME": "push",
            "GITHUB_JOB": "deploy",
            "GITHUB_RUN_ID": str(run_id or number),
            "GITHUB_RUN_ATTEMPT": "1",
        }
        context = {
            "github.token": token,
            "job.status": "success",
            "job.check_run_id": str(9000 + number),
        }
        return jobs.enter_context(Job(tmp_path / f"job-{number}", variables, context, inside))

    with contextlib.ExitStack() as jobs:
        yield make


@pytest.fixture
def job(new_job):
    """Run 1, whose job has the id 9001."""
    return new_job()


@pytest.fixture(scope="session")
def _native_action(tmp_path_factory):
    """A copy of the action whose one locked wheel leads to the packages that the tests run on.

    The tests under act install the real lock.
    """
    action = copy_of_the_action(tmp_path_factory.mktemp("native"))
    swap = f"import sys; del sys.modules[__name__]; sys.path.insert(1, {PACKAGES!r})"
    modules = {f"{name}.py": f"{swap}; import {name}" for name in ("msgspec", "urllib3")}
    packed = wheel("stand_in", modules)
    (action / "requirements/action.txt").write_text(pin("stand-in", packed))
    return action, packed


@pytest.fixture
def index(_native_action):
    with PackageIndex() as index:
        index.wheels["stand_in-1.0-py3-none-any.whl"] = _native_action[1]
        yield index


@pytest.fixture
def native_job(new_job, _native_action, index):
    require("node")
    job = new_job()
    job.native = _native_action[0]
    job.variables["PIP_INDEX_URL"] = index.url
    return job


@pytest.fixture
def site(job):
    """Writes pages into the workspace's `public` folder."""
    return job.build


@pytest.fixture
def act(tmp_path, image, job_image, repository, server, api):  # noqa: F811
    require("act")
    with Act(tmp_path / "act", image, job_image, repository, server.url, api.url) as act:
        yield act


class Blog(HugoSite):
    """A Hugo site whose every commit is on `main` of a repository at once."""

    def __init__(self, root, repository: Repository):
        self.repository = repository
        super().__init__(root)

    def commit(self, message="Edit the site"):
        commit = super().commit(message)
        self.git("push", "--quiet", "--force", str(self.repository.path), "main")
        return commit


@pytest.fixture
def blog(tmp_path, repository):
    return Blog(tmp_path / "blog", repository)


@pytest.fixture
def host(repository):
    """Serves the gh-pages branch."""
    with SiteHost(Branch(repository.path)) as host:
        yield host
