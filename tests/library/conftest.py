"""A client in the tests' own process, whose current directory is not the checkout."""

import pytest

from publish_lease import Client
from tests.rigs.git_server import WRITE_TOKEN


@pytest.fixture
def surroundings(monkeypatch, cli):
    for name in ("HOME", "GITHUB_SERVER_URL", "GITHUB_API_URL"):
        monkeypatch.setenv(name, cli.environment[name])
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.chdir(cli.cwd)


@pytest.fixture
def client(surroundings, blog):
    """For the blog that is public on gh-pages."""
    return Client("acme/blog", directory=blog.site.root, token=WRITE_TOKEN)
