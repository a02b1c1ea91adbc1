"""Reading a ref from its first commit on."""

from collections.abc import Iterator
from typing import NamedTuple

from .objects import FOLDER, SUBMODULE, Entry
from .remote import Extent
from .repository import Repository


class FileChange(NamedTuple):
    path: str
    old: str | None
    new: str | None


def lineage(repository: Repository, tip: str | None, extent: Extent) -> list[str]:
    """The commits on the way to the tip, oldest first, fetched in one request."""
    commits = []
    if tip:
        repository.fetch([tip], None, extent)
    while tip:
        commits.append(tip)
        tip = next(iter(repository.commit(tip).parents), None)
    return commits[::-1]


def changes(repository: Repository, old: str | None, new: str | None) -> Iterator[FileChange]:
    """The files that differ between two commits."""
    return _changes(repository, repository.entry(old, ""), repository.entry(new, ""), "")


def _changes(
    repository: Repository, old: Entry | None, new: Entry | None, path: str
) -> Iterator[FileChange]:
    old_file, new_file = (
        e[1] if e and e[0] not in (FOLDER, SUBMODULE) else None for e in (old, new)
    )
    if old_file != new_file:
        yield FileChange(path, old_file, new_file)
    before, after = (repository.tree(e[1]) if e and e[0] == FOLDER else {} for e in (old, new))
    for name in sorted({name for name, _ in before.items() ^ after.items()}):
        yield from _changes(
            repository, before.get(name), after.get(name), f"{path}/{name}" if path else name
        )
