"""What a deploy to the root costs on a branch that also holds many previews."""

from benchmarks.bench import TARGET, Bench, Row, Settings, Traffic, open_bench
from benchmarks.publishing import POSTS, Blog

PAGES = 200
KB_FOR_A_PREVIEW = 0.2  # its entries in two folders' listings


def root_deploy(settings: Settings) -> Row:
    count = settings.scaled(100)
    with open_bench(delay=0) as bench:
        bench.repository.git("config", "receive.autogc", "false")  # which would outlive the run
        blog = Blog(bench, files=PAGES, file_bytes=200)
        blog.deploy(**POSTS)
        alone = _traffic_of_a_post(bench, blog)
        for number in range(1, count + 1):
            _add_preview(bench, number)
        beside = _traffic_of_a_post(bench, blog)
    return Row(
        f"`deploy` of a post to the root, alone and beside {count} previews of {PAGES} pages",
        f"At most {KB_FOR_A_PREVIEW} KB more down for each preview",
        f"{alone.kb_down:.0f} KB in {alone.requests} requests; "
        f"{beside.kb_down:.0f} KB in {beside.requests}",
        beside.kb_down <= alone.kb_down + max(count * KB_FOR_A_PREVIEW, 5),
    )


def _traffic_of_a_post(bench: Bench, blog: Blog) -> Traffic:
    blog.add_posts(1)
    blog.deploy(**POSTS)
    return bench.traffic()


def _add_preview(bench: Bench, number: int) -> None:
    """No two previews share a page, as when each has its own address in its links."""
    folder = bench.job.cwd.parent / "preview"
    for page in range(PAGES):
        (file := folder / f"public/page-{page}/index.html").parent.mkdir(
            parents=True, exist_ok=True
        )
        file.write_text(f"<title>Page {page} of pull request {number}</title>")
    options = {"site_dir": "public", "destination_dir": f"pr-preview/pr-{number}"}
    bench.job.inside(folder)("deploy", target=TARGET, **options).expect("published")
