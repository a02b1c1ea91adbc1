"""The one account of what a deploy removes or overwrites that it did not publish (rule 21)."""

from collections import Counter
from collections.abc import Collection, Container, Sequence

from ..document import Record
from ..text import counted
from .sameness import SiteFiles

MOST_LINES = 30


class Losses(Record):
    """Each has paths from the site's folder, sorted."""

    deleted: tuple[str, ...] = ()
    overwritten: tuple[str, ...] = ()
    restored: tuple[str, ...] = ()  # someone took these down, and the build brings them back

    @property
    def paths(self) -> tuple[str, ...]:
        return (*self.deleted, *self.overwritten, *self.restored)


class Published(Record):
    """What a publication or a pending claim left on the branch."""

    files: SiteFiles  # the folder as it was then, with others' files too
    listed: Container[str] | None  # its own paths, unless a step of the job's deployed it

    def may_replace(self, path: str, blob: str, *, by_deleting: bool) -> bool:
        """Without a list, a file that the build has too is taken for the site's own."""
        is_unchanged = path in self.files and self.files[path][1] == blob
        return is_unchanged and (not by_deleting if self.listed is None else path in self.listed)

    def had(self, path: str) -> bool:
        return path in self.files and (self.listed is None or path in self.listed)


def count_losses(there: SiteFiles, after: SiteFiles, ours: Sequence[Published]) -> Losses:
    """`there` is the branch before the deploy. `ours` has the latest record first."""
    deleted: list[str] = []
    overwritten: list[str] = []
    for path, (_, blob) in there.items():
        is_gone = path not in after
        if (is_gone or after[path][1] != blob) and not any(
            each.may_replace(path, blob, by_deleting=is_gone) for each in ours
        ):
            (deleted if is_gone else overwritten).append(path)
    restored = filter(ours[0].had, after.keys() - there.keys()) if ours else ()
    return Losses(
        deleted=tuple(sorted(deleted)),
        overwritten=tuple(sorted(overwritten)),
        restored=tuple(sorted(restored)),
    )


def condensed(paths: Collection[str], most: int = MOST_LINES) -> list[str]:
    """One line for each path. Where they are too many, the fullest folders get one line each.

    So 240 charts cannot push a lone workflow file out of the list.
    """
    lines = set(paths)
    tops = Counter(path.partition("/")[0] + "/" for path in paths if "/" in path)
    for top, count in tops.most_common():
        if len(lines) <= most or count == 1:
            break
        inside = sorted(path for path in paths if path.startswith(top))
        lines.difference_update(inside)
        lines.add(f"{top} ({counted(count, 'file')}, from {inside[0]} on)")
    return sorted(lines)
