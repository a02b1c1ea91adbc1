"""Eight publishers add posts to one site while they are killed, paused and cut off.

    python -m tests.faults.fault_run --posts 500 --faults 60
    python -m tests.faults.fault_run --posts 500 --faults 60 --no-lease

The seed chooses the faults, their order and their delays. The scheduling of the containers is
real, so two runs with one seed still differ. The exit status is 1 if a promise was broken.
"""

import argparse
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Literal, TypeVar

from tests.faults.board import BRANCH, RUNS_EACH, Board
from tests.faults.cluster import Cluster
from tests.rigs.cli import until
from tests.rigs.image import build_image, build_job_image
from tests.rigs.repository import Document, Repository

PUBLISHERS = range(1, 9)
#: Seconds in which something must happen. A waiter asks GitHub only once a minute.
STALL = 300

T = TypeVar("T")


@dataclass(frozen=True)
class Fault:
    """A holder that is given up on, by proof or by revoke, comes back after it was replaced."""

    harm: Literal["kill", "pause", "cut"]
    victim: Literal["holder", "anyone"]
    given_up_by: Literal["proof", "revoke"] | None = None


EVERY_FAULT = [
    *(Fault(harm, "holder", by) for harm in ("kill", "pause", "cut") for by in ("proof", "revoke")),
    *(Fault(harm, "holder") for harm in ("pause", "cut")),
    *(Fault(harm, "anyone") for harm in ("kill", "pause", "cut")),
]


@dataclass(frozen=True)
class Report:
    seconds: int
    faults: Counter[str]
    acknowledged: int
    lost: list[str]
    #: The rest is known only under the lease.
    not_published_exactly_once: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    leases: Counter[str] = field(default_factory=Counter)
    publish_results: Counter[str] = field(default_factory=Counter)
    audit: str | None = None

    @property
    def kept_its_promises(self) -> bool:
        broken = self.lost or self.not_published_exactly_once or self.errors
        return not broken and self.audit in ("ok", None)

    def __str__(self) -> str:
        def shown(value: object) -> object:
            match value:
                case Counter():
                    return ", ".join(f"{count} {name}" for name, count in value.most_common())
                case list():
                    return f"{len(value)} {' '.join(value[:3])}"
            return value

        known = fields(self) if self.audit else fields(self)[:4]
        values = {each.name.replace("_", " "): getattr(self, each.name) for each in known}
        return "\n".join(f"{name:28}{shown(value)}" for name, value in values.items())


class FaultRun:
    def __init__(self, folder: Path, *, seed: int, lease: bool = True) -> None:
        self._board, self._random, self._lease = Board(folder), random.Random(seed), lease
        self._repository = Repository.create(self._board.repository)
        self._cluster = Cluster(self._board, image=build_image(), server_image=build_job_image())
        self._inflicted: Counter[str] = Counter()

    def __call__(self, posts: int, faults: Sequence[Fault]) -> Report:
        """Spread `faults` over the first `posts` publishes, and go on until both are done."""
        first = {"posts/first.md": "The first post.\n", "posts/first.html": "<title>First</title>"}
        self._repository.push(BRANCH, first, "Start the blog")
        started = time.monotonic()
        with self._cluster as cluster:
            for number in PUBLISHERS:
                cluster.add_publisher(number, "lease" if self._lease else "no-lease")
            for index, fault in enumerate(self._random.sample(faults, len(faults))):
                self._wait_for_posts(1 + index * posts // len(faults))
                while not self._inflict(fault):
                    pass
            self._wait_for_posts(posts)
            self._board.call_time()
            self._wait(cluster.all_have_left, "the publishers to finish")
            return self._report(round(time.monotonic() - started))

    def _inflict(self, fault: Fault) -> bool:
        """False if it was meant for the holder, and that had released in the meantime."""
        aimed = self._lease and fault.victim == "holder"
        holder = self._next_holder() if aimed else None
        victim = _run_of(holder) // RUNS_EACH if holder else self._random.choice(PUBLISHERS)
        # Anywhere from the checkout, through the push and the readback, to the release.
        time.sleep(self._random.uniform(0, 1.5))
        with self._cluster.suffering(fault.harm, victim):
            self._inflicted[fault.harm] += 1
            hit = holder is not None and self._holder_id() == holder["lease_id"]
            if holder and hit and fault.given_up_by:
                self._give_up(holder, fault.given_up_by)
            elif fault.harm != "kill":
                time.sleep(self._random.uniform(1, 8))
            if fault.harm == "kill":
                self._board.complete(self._board.latest_run(victim))
        return hit or not aimed

    def _give_up(self, holder: Document, by: str) -> None:
        if by == "proof":
            self._board.complete(_run_of(holder))
        else:
            lease = [f"--target={BRANCH}", f"--lease-id={holder['lease_id']}"]
            self._cluster.as_operator("revoke", *lease, "--reason=It does not answer")
        self._wait(lambda: self._holder_id() not in (None, holder["lease_id"]), "a successor")

    def _holder_id(self) -> str | None:
        holder = self._repository.holder(BRANCH)
        return holder["lease_id"] if holder else None

    def _next_holder(self) -> Document:
        present = self._holder_id()

        def another() -> Document | None:
            holder = self._repository.holder(BRANCH)
            return holder if holder and holder["lease_id"] != present else None

        return self._wait(another, "the next holder")

    def _wait_for_posts(self, count: int) -> None:
        while (done := len(self._board.acknowledged())) < count:
            self._wait(lambda: len(self._board.acknowledged()) > done, f"post {done + 1}")

    def _wait(self, condition: Callable[[], T | None], what: str) -> T:
        try:
            return until(condition, what, STALL)
        except TimeoutError as error:
            self._cluster.all_have_left()
            for number in PUBLISHERS:
                error.add_note(str(self._board.journal(number)[-3:]))
            raise

    def _report(self, seconds: int) -> Report:
        repository, acknowledged = self._repository, self._board.acknowledged()
        public = set(repository.paths(BRANCH))
        lost = sorted(post for post in acknowledged if f"posts/{post}.html" not in public)
        if not self._lease:
            return Report(seconds, self._inflicted, len(acknowledged), lost)

        slugs = {each["candidate_id"]: each.get("slug") for each in repository.candidates()}
        receipts = Counter(slugs[c] for p in repository.publications() for c in p["candidates"])
        journal, audit = self._board.journal(), self._cluster.as_operator("audit")
        return Report(
            seconds,
            self._inflicted,
            len(acknowledged),
            lost,
            sorted(post for post in acknowledged if receipts[post] != 1),
            [each["message"] for each in journal if each["result"] in ("error", "corrupt")],
            Counter(run["outcome"] for run in repository.runs()),
            Counter(each["result"] for each in journal if each["step"] == "publish"),
            "ok" if audit["result"] == "ok" else audit["message"],
        )


def _run_of(holder: Document) -> int:
    return int(holder["owner_run_id"].removeprefix("github-run-"))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--posts", type=int, default=500, help="acknowledged posts, at least")
    parser.add_argument("--faults", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-lease", action="store_true", help="push with force instead")
    parser.add_argument("--keep", type=Path, help="a new folder for the repository and journals")
    options = parser.parse_args()
    faults = [EVERY_FAULT[index % len(EVERY_FAULT)] for index in range(options.faults)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        run = FaultRun(folder, seed=options.seed, lease=not options.no_lease)
        report = run(options.posts, faults)
    print(report)
    return 0 if report.kept_its_promises else 1


if __name__ == "__main__":
    sys.exit(main())
