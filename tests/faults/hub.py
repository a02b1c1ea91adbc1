"""What the server's container runs: git, GitHub's API and the site's host."""

import re
import signal
import socket
from pathlib import Path

from tests.faults.board import BRANCH, Board
from tests.rigs.git_server import GitServer
from tests.rigs.github_api import Document, GitHubApi
from tests.rigs.site_host import Branch, SiteHost

BOARD = Board(Path("/board"))


class RunsOnTheBoard(GitHubApi):
    def look_up(self, path: str, query: str) -> Document | None:
        for run in map(int, re.findall(r"/runs/(\d+)", path)):
            self.set_run(run, "completed" if BOARD.is_completed(run) else "in_progress")
        return super().look_up(path, query)


def main() -> None:
    address = socket.gethostbyname(socket.gethostname())
    with (
        GitServer(BOARD.root, address) as git,
        RunsOnTheBoard(host=address) as api,
        SiteHost(Branch(BOARD.repository, BRANCH), address=address) as site,
    ):
        BOARD.announce({"git": git.url, "api": api.url, "site": site.url})
        signal.pause()


if __name__ == "__main__":
    main()
