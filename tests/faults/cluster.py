"""A git server and its publishers as containers on a private network with no way out."""

import json
import os
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

from tests.faults.board import REPOSITORY, Board
from tests.rigs.cli import until
from tests.rigs.git_server import WRITE_TOKEN
from tests.rigs.image import docker

TESTS = Path(__file__).parents[1]


class Cluster:
    """Removes the containers and the network that it made, and no others, when it is left."""

    def __init__(self, board: Board, *, image: str, server_image: str) -> None:
        self._board, self._image, self._server_image = board, image, server_image
        self._publishers: dict[int, str] = {}
        self._environment: list[str] = []

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            self._cleanup = cleanup
            name = f"publish-lease-test-{secrets.token_hex(4)}"
            self._network = docker("network", "create", "--internal", name)
            cleanup.callback(docker, "network", "rm", self._network)
            self._start(self._server_image, "tests.faults.hub")
            urls = until(self._board.urls, "the server's container")
            self._environment = [
                f"--env=GITHUB_SERVER_URL={urls['git']}",
                f"--env=GITHUB_API_URL={urls['api']}",
                f"--env=GITHUB_REPOSITORY={REPOSITORY}",
                f"--env=GITHUB_TOKEN={WRITE_TOKEN}",
            ]
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def add_publisher(self, number: int, mode: str) -> None:
        self._publishers[number] = self._start(self._image, "tests.faults.bot", str(number), mode)

    def as_operator(self, *arguments: str) -> dict[str, Any]:
        """Run one command in a container of its own, and return its answer."""
        words = [f"--remote={REPOSITORY}", "--json"]
        container = self._start(self._image, "publish_lease", *arguments, *words)
        logs = subprocess.run(["docker", "logs", "--follow", container], capture_output=True)
        docker("rm", "--force", container)
        return json.loads(logs.stdout)

    def all_have_left(self) -> bool:
        """Whether every publisher has ended. One that ended badly raises."""
        states = json.loads(docker("inspect", *self._publishers.values()))
        for each in states:
            if not each["State"]["Running"] and each["State"]["ExitCode"]:
                logs = subprocess.run(["docker", "logs", each["Id"]], capture_output=True)
                raise RuntimeError(f"a publisher crashed:\n{logs.stderr.decode()[-2000:]}")
        return not any(each["State"]["Running"] for each in states)

    @contextmanager
    def suffering(self, harm: str, publisher: int) -> Iterator[None]:
        """Keep a publisher killed, paused or cut off for the length of the block."""
        container = self._publishers[publisher]
        begin, end = {
            "kill": (["kill"], ["start"]),
            "pause": (["pause"], ["unpause"]),
            "cut": (
                ["network", "disconnect", self._network],
                ["network", "connect", self._network],
            ),
        }[harm]
        docker(*begin, container)
        try:
            yield
        finally:
            docker(*end, container)

    def _start(self, image: str, module: str, *arguments: str) -> str:
        container = docker(
            "create",
            f"--network={self._network}",
            f"--user={os.getuid()}:{os.getgid()}",
            f"--volume={self._board.root}:/board",
            f"--volume={TESTS}:/project/tests:ro",
            "--workdir=/project",
            "--entrypoint=python",
            *self._environment,
            *[image, "-m", module, *arguments],
        )
        self._cleanup.callback(docker, "rm", "--force", container)
        docker("start", container)
        return container
