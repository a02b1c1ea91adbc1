"""The rows about the fenced push. Ours is the whole job: `acquire`, `publish` and `release`."""

import os
import random
from dataclasses import replace
from pathlib import Path

from benchmarks import baseline
from benchmarks.bench import TARGET, Bench, Row, Settings, interleave, open_bench, step
from tests.rigs.cli import Cost
from tests.rigs.repository import git

FILE_BYTES = 20_000
FILES_PER_POST = 10
POSTS = {"site_dir": "public", "posts": "content/posts/**/*.md"}


class Blog:
    """A checkout and its build, in which each post is one page and some other files."""

    def __init__(
        self,
        bench: Bench,
        files: int,
        file_bytes: int = FILE_BYTES,
        files_per_post: int = FILES_PER_POST,
    ) -> None:
        checkout = bench.repository.clone(bench.job.cwd / "checkout")
        self.bench = replace(bench, job=bench.job.inside(checkout))
        self.checkout, self.build = checkout, checkout / "public"
        self.file_bytes, self.files_per_post = file_bytes, files_per_post
        self.random = random.Random(0)
        self.posts = 0
        self.add_posts(max(1, files // files_per_post))

    def add_posts(self, count: int, *, commits: bool = True) -> str:
        """Return the source of the last."""
        for number in range(self.posts, self.posts + count):
            slug, year = f"post-{number}", 2000 + number // 500
            source = f"content/posts/{year}/{slug}.md"
            _write(
                self.checkout / source,
                f"---\ntitle: Post {number}\ndate: {year}-05-04\n---\n{self._text(2000)}\n",
            )
            folder = self.build / f"posts/{year}/{slug}"
            figures = [f"figure-{n}.svg" for n in range(1, self.files_per_post)]
            for figure in figures:
                _write(folder / figure, self._text(self.file_bytes))
            images = "".join(f'<img src="{figure}">' for figure in figures)
            page = f"<title>Post {number}</title>{images}<p>{self._text(self.file_bytes)}"
            _write(folder / "index.html", page)
        self.posts += count
        _write(self.build / "index.html", f"<title>Home</title>{self.posts} posts")
        if commits:
            git(self.checkout, "add", "content")
            git(self.checkout, "-c", "maintenance.auto=false", "commit", "-qm", "Write")
            git(self.checkout, "push", "-q")
        return source

    def first_pages(self, count: int) -> list[Path]:
        return sorted(self.build.glob("posts/*/*/*.html"))[:count]

    def edit_pages(self, count: int) -> None:
        """As a new post changes the lists and the links of the pages around it."""
        for page in self.first_pages(count):
            page.write_text(f"{page.read_text()}<p>See also post {self.posts}")

    def touch(self) -> None:
        """As a fresh build does, give every file the present time."""
        for path in self.build.rglob("*"):
            os.utime(path)

    def deploy(self, target: str = TARGET, **options: object) -> Cost:
        self.bench.start_job()
        return step(self.bench.job, "deploy", "published", target=target, **options)

    def publish(self, result: str = "published", **options: object) -> Cost:
        self.bench.start_job()
        holder, acquiring = self.bench.acquire()
        publishing = step(holder, "publish", result, **POSTS, **options)
        return acquiring + publishing + step(holder, "release", "released")

    def publish_a_new_post(self) -> Cost:
        self.add_posts(1)
        return self.publish()

    def _text(self, size: int) -> str:
        # Hex digits compress by half, between a site's markup and its pictures.
        return self.random.randbytes(size // 2).hex()


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def size_of(files: int, file_bytes: int = FILE_BYTES) -> str:
    return f"{files:,}-file, {files * file_bytes / 1e6:,.0f} MB"


def small_site_beside_ghp_import(settings: Settings) -> Row:
    return _beside_ghp_import(settings, files=200, most=1.5)


def large_site_beside_ghp_import(settings: Settings) -> Row:
    return _beside_ghp_import(settings, files=settings.scaled(5000), most=0.7)


def _beside_ghp_import(settings: Settings, files: int, most: float) -> Row:
    file_bytes = 10_000
    with open_bench() as bench:
        blog = Blog(bench, files, file_bytes, files_per_post=5)
        blog.deploy(site_dir="public")
        bench.repository.git("gc", "-q")  # so that the peer's fetch is not slowed by packing
        twin, requests = bench.twin(), []

        def with_deploy() -> Cost:
            blog.add_posts(1)
            blog.edit_pages(30)
            cost = blog.deploy(site_dir="public")
            requests.append(bench.traffic().requests)
            bench.start_job()
            return cost

        ours, theirs = interleave(
            settings.repeats, with_deploy, lambda: baseline.ghp_import(twin, blog.build)
        )
        their_requests = bench.traffic().requests
    ratio = ours.seconds / theirs.seconds
    return Row(
        f"`deploy` of one post and 30 edited pages in a {size_of(files, file_bytes)} site, with no "
        "`site-url` or `posts`",
        f"at most {most} times ghp-import",
        f"{ours.seconds:.2f} s ({max(requests)} requests), {ratio:.2f} times ghp-import's "
        f"{theirs.seconds:.2f} s ({their_requests} requests)",
        ratio <= most,
    )


def new_post(settings: Settings) -> Row:
    files = settings.scaled(10_000)
    with open_bench(delay=0) as bench:
        blog = Blog(bench, files)
        blog.publish()
        twin = bench.twin()
        ours, theirs = interleave(
            settings.repeats, blog.publish_a_new_post, lambda: baseline.publish(twin, blog.build)
        )
    ratio = ours.seconds / theirs.seconds
    return Row(
        f"One new post in a {size_of(files)} site, lease included, no added delay",
        "at most 0.3 of git's time; under 150 MB",
        f"{ours.seconds:.2f} s, {ratio:.2f} of git's {theirs.seconds:.2f} s; {ours.peak_mb:.0f} MB",
        ratio <= 0.3 and ours.peak_mb < 150,
    )


def new_post_in_a_large_site(settings: Settings) -> Row:
    files = settings.scaled(10_000)
    with open_bench(delay=0) as one, open_bench(delay=0) as other:
        blogs = Blog(one, files), Blog(other, 10 * files)
        for blog in blogs:
            blog.publish()
        small, large = interleave(settings.repeats, *(blog.publish_a_new_post for blog in blogs))
    time, memory = large.seconds / small.seconds, large.peak_mb / small.peak_mb
    return Row(
        f"The same in a {size_of(10 * files)} site",
        "time and memory at most 12 times",
        f"{large.seconds:.2f} s, {time:.1f} times; {large.peak_mb:.0f} MB, {memory:.1f} times",
        max(time, memory) <= 12,
    )


def first_publish(settings: Settings) -> Row:
    files, file_bytes = settings.scaled(10_000), 100_000
    with open_bench(delay=0) as bench:
        cost = Blog(bench, files, file_bytes).publish()
    return Row(
        f"The first publish of a {size_of(files, file_bytes)} site, no added delay, once",
        "under 200 MB",
        f"{cost.peak_mb:.0f} MB; {cost.seconds:.0f} s",
        cost.peak_mb < 200,
    )
