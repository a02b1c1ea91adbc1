"""A git server, GitHub's API, a repository and a person, for use outside one test's fixtures."""

import contextlib
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tests.rigs.cli import Cli
from tests.rigs.git_server import WRITE_TOKEN, GitServer
from tests.rigs.github_api import GitHubApi
from tests.rigs.repository import Repository


@dataclass(frozen=True)
class World:
    server: GitServer
    api: GitHubApi
    repository: Repository
    cli: Cli


@contextlib.contextmanager
def open_world() -> Iterator[World]:
    """The repository is acme/blog, with no commit yet. Everything is gone afterwards."""
    with (
        tempfile.TemporaryDirectory(prefix="publish-lease-") as folder,
        GitServer(Path(folder, "server")) as server,
        GitHubApi() as api,
    ):
        repository = Repository(server.create("acme/blog"), server.url_of("acme/blog"))
        with Cli.at(
            Path(folder, "home"),
            server_url=server.url,
            api_url=api.url,
            token=WRITE_TOKEN,
            remote=repository.url,
        ) as cli:
            yield World(server, api, repository, cli)
