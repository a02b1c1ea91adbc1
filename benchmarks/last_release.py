"""A deploy to a branch, side by side with the last release, from this repository's history."""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.bench import Row, Settings, interleave, open_bench
from benchmarks.publishing import POSTS, Blog, size_of
from tests.rigs.cli import Cost
from tests.rigs.repository import git

PROJECT = Path(__file__).parents[1]
RELEASE = "86dd963"
FILE_BYTES = 10_000


def small_site(settings: Settings) -> Row:
    return _beside_the_last_release(settings, files=200)


def large_site(settings: Settings) -> Row:
    return _beside_the_last_release(settings, files=settings.scaled(5000))


def _beside_the_last_release(settings: Settings, files: int) -> Row:
    with tempfile.TemporaryDirectory() as old, open_bench() as one, open_bench() as other:
        git(PROJECT, "-c", "safe.directory=*", "archive", "-o", f"{old}/code.tar", RELEASE)
        subprocess.run(["tar", "-xf", "code.tar"], cwd=old, check=True)
        benches = one.with_env(PYTHONPATH=PROJECT), other.with_env(PYTHONPATH=old)
        blogs = [Blog(bench, files, FILE_BYTES, files_per_post=5) for bench in benches]
        for blog in blogs:
            blog.deploy(**POSTS)
        ours, theirs = interleave(settings.repeats, *(partial(_new_post, each) for each in blogs))
        requests, their_requests = one.traffic().requests, other.traffic().requests
    ratio = ours.seconds / theirs.seconds
    return Row(
        f"`deploy` to a branch of one post and 30 edited pages in a {size_of(files, FILE_BYTES)} "
        "site, with `posts` and no `site-url`",
        f"no more requests than release {RELEASE}, and at most 1.05 of its time",
        f"{ours.seconds:.2f} s ({requests} requests), {ratio:.2f} of its {theirs.seconds:.2f} s "
        f"({their_requests} requests)",
        requests <= their_requests and ratio <= 1.05,
    )


def _new_post(blog: Blog) -> Cost:
    blog.add_posts(1)
    blog.edit_pages(30)
    return blog.deploy(**POSTS)
