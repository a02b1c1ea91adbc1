"""Reading the pages that differ between two builds, up to a bound, and comparing them."""

from collections.abc import Iterator, Sequence

from ...git.contents import Contents
from ...git.remote import Extent
from ...git.repository import Repository
from ...model.changes.comparison import TITLES_FIRST, Comparison, Versions, compare, reading_order
from ...model.changes.files import FileChanges
from ...model.document import MEGABYTE
from ...model.posts.routes import is_page

FIRST_PAGES = 8  # their sizes say how many more can be afforded
MOST_PAGES = 1000
MOST_BYTES = 60 * MEGABYTE
PARSED_SHARE = 1 / 6
# Listing a large site takes most of the time that there is, so the bounds shrink as it grows.
LARGE_SITE, LEAST_SHARE = 10_000, 0.15


def compare_builds(
    old: Contents, new: Contents, posts: Sequence[str] = (), both_in: Repository | None = None
) -> Comparison:
    """`posts` names the pages to read first.

    It takes two requests for each build that is in git, or two in all if `both_in` says where.
    """
    files = FileChanges.between(old.files, new.files)
    order = reading_order(files, posts)
    share = max(LEAST_SHARE, 1 - len(new.files) / LARGE_SITE)
    sizes: list[int] = []

    def read(paths: Sequence[str]) -> Iterator[Versions]:
        if both_in:
            entries = (each.files.get(path) for each in (old, new) for path in paths)
            both_in.load((entry[1] for entry in entries if entry), Extent.EVERYTHING)
        was, now = (each.read([p for p in paths if p in each.files]) for each in (old, new))
        for path in paths:
            if (path in was, path in now) == (path in old.files, path in new.files):  # or too large
                sizes.append(len(was.get(path, b"")) + len(now.get(path, b"")))
                yield Versions(path, was.get(path), now.get(path))

    def pages() -> Iterator[Versions]:
        yield from read(order[:FIRST_PAGES])
        affordable = MOST_BYTES * len(sizes) / max(1, sum(sizes))
        yield from read(order[FIRST_PAGES : int(share * min(MOST_PAGES, affordable))])

    return compare(files, pages(), posts, int(share * MOST_BYTES * PARSED_SHARE))


def titles_only(files: FileChanges, new: Contents) -> Comparison:
    """Without the old build, only the added pages can be read."""
    added = [path for path in files.added if is_page(path) and path in new.files]
    pages = (Versions(path, None, data) for path, data in new.read(added[:TITLES_FIRST]).items())
    return compare(files, pages, (), MOST_BYTES)
