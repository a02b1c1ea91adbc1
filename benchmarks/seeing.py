"""What it costs to see what changed, on a large site and in a long history."""

import random

from benchmarks.bench import DELAY, TARGET, Bench, Row, Settings, interleave, open_bench, step
from benchmarks.history import grow_history
from tests.rigs.cli import Cost

VOCABULARY = [f"word{number}" for number in range(2000)]


def _deploy(bench: Bench, pages: int, edition: int) -> None:
    """Pages of 8 kB. Each edition changes the menu of all, and a word of each one's own."""
    choose = random.Random(0).choices
    menu = "".join(f'<li><a href="/{n}/">Part {n}</a></li>' for n in range(40 + edition))
    for number in range(pages):
        text = "".join(f"<p>{' '.join(choose(VOCABULARY, k=60))}</p>" for _ in range(12))
        file = bench.job.cwd / "public" / (f"posts/{number}" if number else "") / "index.html"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"<title>{number}</title><ul>{menu}</ul>{text}<p>Note {number}.{edition}")
    step(bench.job, "deploy", "published", target=TARGET, site_dir="public", gate="report")


def diff(settings: Settings) -> Row:
    pages, answers = settings.scaled(10_000), []

    def run() -> Cost:
        bench.start_job()
        answer, cost = bench.job.measure("diff", target=TARGET)
        answers.append(answer.expect("ok"))
        return cost

    with open_bench(delay=0) as bench:
        for edition in range(2):
            _deploy(bench, pages, edition)
        bench.repository.git("gc", "-q")  # as a host's own maintenance would leave it
        bench.server.delay = DELAY
        [cost] = interleave(settings.repeats, run)
        requests = bench.traffic().requests
    assert len(answers[-1]["changed"]) == pages
    return Row(
        f"`diff` of {pages:,} pages that all changed",
        "at most 8 requests, 3 s and 200 MB",
        f"{requests} requests, {cost.seconds:.1f} s, {cost.peak_mb:.0f} MB; "
        f"{pages - answers[-1]['unread']:,} pages read",
        requests <= 8 and cost.seconds < 3 and cost.peak_mb < 200,
    )


def page_history(settings: Settings) -> Row:
    """One page is in every publication. The other is new, so every receipt has to be read."""
    size, requests = settings.scaled(10_000), []
    with open_bench(delay=0) as bench:
        grow_history(bench, size)
        for edition in range(2):
            _deploy(bench, 20, edition)
        for url in ("/", "/posts/7/"):
            bench.start_job()
            assert len(bench.job("history", target=TARGET, url=url).expect("ok")["page"]) >= 2
            requests.append(bench.traffic().requests)
    return Row(
        f"`history --url` of an old page and of a new one, at {size:,} publications",
        "at most 8 requests each",
        ", ".join(map(str, requests)),
        max(requests) <= 8,
    )
