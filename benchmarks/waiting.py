"""The rows about the queue."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.bench import LONGEST_COMMAND, TARGET, Bench, Row, Settings, open_bench, step
from tests.rigs.cli import until
from tests.rigs.git_server import is_push, is_push_to
from tests.rigs.repository import lock_ref, queue_ref

QUIET_SECONDS = 20


def next_waiter(settings: Settings) -> Row:
    with open_bench() as bench:
        # Spread the releases evenly over the waiter's one-second rhythm.
        gaps = [_gap(bench, 2 + turn / settings.repeats) for turn in range(settings.repeats)]
    median = statistics.median(gaps)
    return Row(
        "From a release landing to the next waiter's `acquire` returning",
        "median under 2 s",
        f"{median:.2f} s; {max(gaps):.2f} s at worst",
        median < 2,
    )


def _gap(bench: Bench, hold_for: float) -> float:
    holder, _ = bench.acquire()
    tickets = bench.repository.tip(queue_ref())
    landed: list[float] = []
    with ThreadPoolExecutor() as pool:
        waiter = pool.submit(lambda: (bench.acquire()[0], time.monotonic()))
        until(lambda: bench.repository.tip(queue_ref()) != tickets, "the waiter's ticket")
        time.sleep(hold_for)
        bench.server.after(is_push_to(lock_ref()), lambda: landed.append(time.monotonic()))
        step(holder, "release", "released")
        successor, holding = waiter.result()
    step(successor, "release", "released")
    return holding - landed[0]


def crowd(settings: Settings) -> Row:
    """All arrive at once behind a holder, wait a while, then each deploys nothing and leaves."""
    size = settings.scaled(50)
    with open_bench() as bench, ThreadPoolExecutor(size) as pool:
        server, repository = bench.server, bench.repository
        holder, _ = bench.acquire()
        server.requests.clear()
        started = time.monotonic()
        turns = [
            pool.submit(lambda: step(bench.acquire()[0], "release", "released"))
            for _ in range(size)
        ]
        until(lambda: len(repository.commits(queue_ref())) >= size, "tickets", LONGEST_COMMAND)
        queue = [ticket["lease_id"] for ticket in bench.job("status", target=TARGET)["queue"]]
        full = time.monotonic()
        time.sleep(QUIET_SECONDS)
        step(holder, "release", "released")
        for turn in turns:
            turn.result()
        seconds = time.monotonic() - started
        served = [run["publish_lease"]["lease_id"] for run in repository.runs()[1:]]
        reads = [request.arrived for request in server.requests if not is_push(request)]
        pushes = len(server.pushes) / size
    in_order = served == queue
    overall = len(reads) / seconds
    waiting = sum(full <= moment < full + QUIET_SECONDS for moment in reads) / QUIET_SECONDS
    return Row(
        f"{size} waiters that arrive at once",
        "all served in ticket order; at most 8 push attempts a lease; under 15 reads a second",
        f"{len(served)} served {'in' if in_order else 'out of'} order in {seconds:.0f} s; "
        f"{pushes:.1f} push attempts a lease; {overall:.1f} reads a second "
        f"({waiting:.1f} while all wait)",
        in_order and pushes <= 8 and max(overall, waiting) < 15,
    )
