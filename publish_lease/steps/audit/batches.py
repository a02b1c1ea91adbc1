"""Going through the state's history with only a few of its manifests and claims at hand."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ...git.history import FileChange
from ...git.remote import Extent
from ...git.repository import Repository
from ...store import layout

BYTES_AT_ONCE = 150_000_000
MOST_AT_ONCE = 32  # a size is known only once it has been fetched, so this bounds a surprise
SECONDS_BETWEEN_LINES = 10


class CommitDiff(NamedTuple):
    """One commit, its parent, and what differs."""

    old: str | None
    new: str | None
    changed: list[FileChange]

    def files(self, *, large: bool) -> list[str]:
        folders = (layout.MANIFESTS, layout.CLAIMS)
        return [c.new for c in self.changed if c.new and c.path.startswith(folders) == large]


def with_files(
    repository: Repository, steps: Sequence[CommitDiff], say: Callable[[str], None]
) -> Iterator[CommitDiff]:
    """Each step, while the files that it wrote are at hand. It says how far it has come."""
    cache, clock = repository.cache, repository.clock
    repository.load((sha for step in steps for sha in step.files(large=False)), Extent.EVERYTHING)
    start, count, said_at = 0, 4, clock.monotonic()
    while start < len(steps):
        end, large = start, list[str]()
        while end < len(steps) and len(large) < count:
            large += steps[end].files(large=True)
            end += 1
        with cache.temporarily():
            repository.load(large, Extent.EVERYTHING)
            largest = max((cache.size(sha) for sha in large if sha in cache), default=0)
            yield from steps[start:end]
        start, count = end, min(MOST_AT_ONCE, BYTES_AT_ONCE // (largest + 1) + 1)
        if clock.monotonic() - said_at >= SECONDS_BETWEEN_LINES:
            say(f"Checked {end:,} of {len(steps):,} commits of the state branch.")
            said_at = clock.monotonic()
