#!/usr/bin/env python3
"""Compares the image with one made by a plain `pip install`: build time, size and a step's time.

Run it as `.venv/bin/python scripts/measure_image.py`. The two take turns, on the same base and with
no layer cache, as on a hosted runner. Pulling the base is the same for both and is not counted.
"""

import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.rigs.git_server import WRITE_TOKEN, GitServer
from tests.rigs.image import PROJECT, base_image, docker

BUILDS, STEPS = 3, 25

PLAIN = """
ARG BASE
FROM $BASE
COPY . /source
RUN pip install /source
ENTRYPOINT ["python", "-I", "-m", "publish_lease.action", "main"]
"""


def medians(rounds: int, work: dict[str, Callable[[], object]]) -> dict[str, float]:
    seconds: dict[str, list[float]] = {name: [] for name in work}
    for _ in range(rounds):
        for name, do in work.items():
            start = time.perf_counter()
            do()
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(values) for name, values in seconds.items()}


def plain_context(folder: Path) -> Path:
    for name in ("publish_lease", "schemas"):
        shutil.copytree(PROJECT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(PROJECT / name, folder)
    (folder / "Dockerfile").write_text(PLAIN)
    return folder


def acquire(image: str, server: GitServer) -> None:
    variables = {
        "GITHUB_SERVER_URL": server.url,
        "GITHUB_API_URL": server.url,
        "GITHUB_REPOSITORY": "acme/blog",
        "GITHUB_RUN_ID": 1,
        "INPUT_TOKEN": WRITE_TOKEN,
        "INPUT_TARGET": f"slot:{len(server.requests)}",
    }
    docker("run", "--rm", "--network=host", *(f"-e{k}={v}" for k, v in variables.items()), image)


def megabytes(image: str) -> float:
    return int(docker("image", "inspect", "--format={{.Size}}", image)) / 1e6


def main() -> None:
    base = base_image()
    build = ("build", "--no-cache", "--network=host", f"--build-arg=BASE={base}", "--tag")
    with tempfile.TemporaryDirectory() as scratch, GitServer(Path(scratch, "git")) as server:
        server.create("acme/blog")
        contexts = {"plain": plain_context(Path(scratch, "plain")), "dockerfile": PROJECT}
        tags = {name: f"publish-lease-test/measured:{name}" for name in contexts}
        builds = medians(
            BUILDS,
            {name: partial(docker, *build, tags[name], str(contexts[name])) for name in tags},
        )
        steps = medians(STEPS, {name: partial(acquire, tags[name], server) for name in tags})

    print(f"Base: {base}, {megabytes(base):.0f} MB\n")
    print(
        "| Image | Build | Added to the base | `acquire`, with its container |\n|---|---|---|---|"
    )
    for name, tag in tags.items():
        added = megabytes(tag) - megabytes(base)
        print(f"| {name} | {builds[name]:.1f} s | {added:.0f} MB | {steps[name]:.2f} s |")
    docker("image", "rm", *tags.values())


if __name__ == "__main__":
    main()
