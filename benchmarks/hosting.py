"""The rows about a host that `deploy-command` uploads to."""

import os
import shlex
import subprocess
import time

from benchmarks.bench import Bench, Row, Settings, interleave, open_bench, step
from benchmarks.publishing import POSTS, Blog, size_of
from tests.rigs.cli import Cost
from tests.rigs.site_host import Folder, SiteHost

HOSTED = "environment:production"
MOST_FULL_SYNCS = 3  # each takes about a minute


def rsync_to(bench: Bench) -> tuple[str, Folder]:
    """The command, and the folder that it fills."""
    root = bench.job.cwd / "www"
    return f'rsync -a --delete "$PUBLISH_LEASE_SITE_DIR/" {shlex.quote(str(root))}', Folder(root)


def beside_aws_s3_sync(settings: Settings) -> Row:
    from tests.rigs.s3 import AWS_ENVIRONMENT, open_bucket  # only this row needs moto

    files, file_bytes = settings.scaled(5000), 10_000
    with (
        open_bench() as bench,
        open_bucket() as ours,
        open_bucket() as theirs,
        SiteHost(ours) as host,
    ):
        blog = Blog(bench.with_env(**AWS_ENVIRONMENT), files, file_bytes, files_per_post=5)
        options = {"deploy_command": ours.sync_command(flags="--quiet"), "site_url": host.url}
        blog.deploy(HOSTED, **POSTS, **options)

        def with_deploy() -> Cost:
            blog.add_posts(1)
            blog.edit_pages(30)
            blog.touch()
            return blog.deploy(HOSTED, **POSTS, **options)

        def bare() -> Cost:
            blog.touch()
            command = theirs.sync_command(shlex.quote(str(blog.build)), "--quiet")
            started = time.perf_counter()
            subprocess.run(command, shell=True, check=True, env=blog.bench.job.environment)
            return Cost(time.perf_counter() - started, peak_mb=0)

        deploy, sync = interleave(min(settings.repeats, MOST_FULL_SYNCS), with_deploy, bare)
        for page in (*blog.first_pages(30), blog.build / "index.html"):
            assert ours.read(page.relative_to(blog.build).as_posix()) == page.read_bytes()
    ratio = deploy.seconds / sync.seconds
    return Row(
        f"`deploy` to S3, with readback, of one post and 30 edited pages in a freshly built "
        f"{size_of(files, file_bytes)} site",
        "at most 0.25 of a bare `aws s3 sync`",
        f"{deploy.seconds:.1f} s, {ratio:.2f} of the bare sync's {sync.seconds:.1f} s",
        ratio <= 0.25,
    )


def requests(settings: Settings) -> Row:
    with open_bench(delay=0) as bench:
        command, folder = rsync_to(bench)
        blog = Blog(bench, files=30, file_bytes=200)
        with SiteHost(folder) as host:
            for _ in range(2):
                blog.add_posts(1)
                blog.deploy(HOSTED, **POSTS, deploy_command=command, site_url=host.url)
        traffic = bench.traffic()
    return Row(
        "`deploy` to a host, with readback",
        "at most 8 git requests",
        f"{traffic.requests}, of which {traffic.pushes} are pushes",
        traffic.requests <= 8,
    )


def keeping(settings: Settings) -> Row:
    posts = settings.scaled(2000)
    with open_bench(delay=0) as bench:
        blog = Blog(bench, posts, file_bytes=200, files_per_post=1)
        for _ in range(2):
            blog.add_posts(1)
            blog.deploy(HOSTED, **POSTS, deploy_command=rsync_to(bench)[0])
        kb_up = bench.traffic().kb_up
    return Row(
        f"Keeping a build with one new post among {posts:,}, lease included",
        "under 40 kB up",
        f"{kb_up:.0f} kB",
        kb_up < 40,
    )


def writing_out(settings: Settings) -> Row:
    files, file_bytes, largest = settings.scaled(10_000), 91_000, settings.scaled(90_000_000)
    with open_bench(delay=0) as bench:
        blog = Blog(bench, files, file_bytes)
        (blog.build / "film.bin").write_bytes(os.urandom(largest))
        blog.deploy(HOSTED, **POSTS, deploy_command="true")
        built = {path: path.stat().st_size for path in blog.build.rglob("*") if path.is_file()}
        blog.add_posts(1)
        blog.deploy(HOSTED, **POSTS, deploy_command="true")

        bench.start_job()
        sizes = bench.job.cwd / "sizes"
        command = f'find "$PUBLISH_LEASE_SITE_DIR" -type f -printf "%s\\n" >{sizes.name}'
        cost = step(bench.job, "rollback", "rolled-back", target=HOSTED, deploy_command=command)
        written = sorted(map(int, sizes.read_text().split()))
        assert len(written) == len(built) + 1, "it should have every file, and the marker"
        assert written[-1] == max(built.values())
    return Row(
        f"`rollback` to a kept build of {len(built):,} files and {sum(written) / 1e6:,.0f} MB, one "
        f"of them {largest / 1e6:.0f} MB, no added delay, once",
        "under 200 MB",
        f"{cost.peak_mb:.0f} MB; {cost.seconds:.0f} s",
        cost.peak_mb < 200,
    )


def commit_post(settings: Settings) -> Row:
    added = []
    for target in ("gh-pages", HOSTED):
        with open_bench(delay=0) as bench:
            blog, counts = Blog(bench, files=30, file_bytes=200), []
            options = {**POSTS, "deploy_command": rsync_to(bench)[0] if target == HOSTED else None}
            blog.deploy(target, **options)
            for commits in (False, True):
                post = blog.add_posts(1, commits=not commits)
                blog.deploy(target, **options, source_post=post, commit_post=commits)
                counts.append(bench.traffic().requests)
            assert post in bench.repository.paths("main")
            added.append(counts[1] - counts[0])
    return Row(
        "`commit-post` in a `deploy` to a branch; to a host",
        "at most 2 more git requests",
        f"{added[0]} more; {added[1]} more",
        max(added) <= 2,
    )
