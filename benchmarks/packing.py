"""The row about a large site on its way to GitHub Pages."""

import random

from benchmarks.bench import Row, Settings, open_bench, step
from tests.rigs.pages_api import PagesApi

FILE_BYTES = 1_000_000
SITE = {"build_type": "workflow"}  # with no address, so nothing is read back


def pages_artifact(settings: Settings) -> Row:
    """The files do not compress, so the upload is as large as the site."""
    files, noise = settings.scaled(1000), random.Random(0)
    with open_bench(delay=0) as bench:
        (site := bench.job.cwd / "public").mkdir()
        (site / "index.html").write_text("<title>Home</title>")
        for number in range(files):
            (site / f"photo-{number}.jpg").write_bytes(noise.randbytes(FILE_BYTES))
        bench.api.pages = pages = PagesApi(bench.api.url, bench.repository.path, None, SITE)
        job, target = bench.job.with_env(**pages.variables), "environment:github-pages"
        cost = step(job, "deploy", "published", target=target, site_dir="public")
        sent = len(pages.artifacts[0]) / 1e6
    return Row(
        f"The first `deploy` to Pages of a {files * FILE_BYTES / 1e6:,.0f} MB site, kept build"
        " included, no added delay, once",
        "under 200 MB",
        f"{cost.peak_mb:.0f} MB; {cost.seconds:.0f} s; an artifact of {sent:,.0f} MB",
        cost.peak_mb < 200,
    )
