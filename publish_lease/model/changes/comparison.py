"""Comparing two builds page by page, so that a change which many pages share is told once."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from ..document import Record
from ..posts.routes import is_page
from ..site.visible import Visible, read_page
from .edits import Edit, edits_between, identity, without_clock
from .files import FileChanges
from .listings import FEWEST_PAGES, have_moved_along, is_numbered

TITLES_FIRST = 30  # so many added and removed pages are read before the changed ones

_TAG = re.compile(rb"<[^<>]*>")


class PageChange(Record):
    change: Literal["added", "removed", "moved", "changed"]
    paths: tuple[str, ...]  # several, if they all changed in this way
    title: str = ""
    moved_from: str | None = None
    edits: tuple[Edit, ...] = ()
    is_listing: bool = False  # a numbered page, whose entries moved along


class Comparison(Record):
    files: FileChanges
    pages: tuple[PageChange, ...]
    markup_only: int  # changed pages whose words are the same
    unread: int  # changed pages that were not compared
    is_partial: bool = False  # the old build is gone, so more files may have changed


class Versions(NamedTuple):
    """A page before and after. It is none in a build that lacks it."""

    path: str
    old: bytes | None
    new: bytes | None


def reading_order(files: FileChanges, posts: Sequence[str]) -> list[str]:
    """The pages that differ. Those that tell the most come first, since not all may be read."""
    added, removed, changed = (
        list(filter(is_page, paths)) for paths in (files.added, files.removed, files.changed)
    )
    changed.sort(key=lambda path: (is_numbered(path), path.count("/")))
    rest = dict.fromkeys([*added[:TITLES_FIRST], *removed[:TITLES_FIRST], *changed])
    rest |= dict.fromkeys([*added, *removed])
    return list(dict.fromkeys([*(path for path in posts if path in rest), *rest]))


def compare(
    files: FileChanges, pages: Iterable[Versions], posts: Sequence[str], bytes_to_parse: int
) -> Comparison:
    """`pages` may leave some out. `posts` has the pages of the posts that are new or revised."""
    come: dict[str, Visible] = {}
    gone: dict[str, Visible] = {}
    edits: dict[str, list[Edit]] = {}
    known: dict[Hashable, list[Edit]] = {}
    for path, old, new in pages:
        key = (_difference(old, new) if old is not None and new is not None else None) or path
        if key not in known and bytes_to_parse > 0:
            bytes_to_parse -= len(old or b"") + len(new or b"")
            if old is None:
                come[path] = read_page(new or b"")
            elif new is None:
                gone[path] = read_page(old)
            else:
                known[key] = edits_between(read_page(old), read_page(new))
        if key in known:
            edits[path] = known[key]
    return Comparison(
        files=files,
        pages=(*_come_and_gone(files, come, gone), *_changed(edits, set(posts))),
        markup_only=sum(not each for each in edits.values()),
        unread=sum(map(is_page, files.changed)) - len(edits),
    )


def _difference(old: bytes, new: bytes) -> Hashable | None:
    """The text between tags that went and came, or none if the rest has changed its order.

    This is many times quicker than parsing. Of the pages that agree in it, only one is parsed.
    """
    before, after = (list(filter(None, map(bytes.strip, _TAG.split(data)))) for data in (old, new))
    both = set(before).intersection(after)
    if [text for text in before if text in both] != [text for text in after if text in both]:
        return None
    return tuple(
        tuple(without_clock(text.decode("latin-1")) for text in texts if text not in both)
        for texts in (before, after)
    )


def _come_and_gone(
    files: FileChanges, come: Mapping[str, Visible], gone: Mapping[str, Visible]
) -> Iterator[PageChange]:
    moves = _moves(come, gone)
    moved_away = set(moves.values())

    def titled(page: Visible | None) -> str:
        return (page.title or next(iter(page.blocks), ""))[:100] if page else ""

    for path in filter(is_page, files.added):
        if path not in moves:
            yield PageChange(change="added", paths=(path,), title=titled(come.get(path)))
    for path in filter(is_page, files.removed):
        if path not in moved_away:
            yield PageChange(change="removed", paths=(path,), title=titled(gone.get(path)))
    for path, old in moves.items():
        edits = tuple(edits_between(gone[old], come[path]))
        yield PageChange(
            change="moved", paths=(path,), title=titled(come[path]), moved_from=old, edits=edits
        )


def _moves(come: Mapping[str, Visible], gone: Mapping[str, Visible]) -> dict[str, str]:
    """A page has moved if it kept all its text, or a title of its own and half of its text."""
    by_text = {(page.title, page.blocks): path for path, page in gone.items() if page.blocks}
    by_title = defaultdict(list)
    for path, page in gone.items():
        by_title[page.title].append(path)
    moves: dict[str, str] = {}
    for path, page in come.items():
        old, namesakes = by_text.get((page.title, page.blocks)), by_title[page.title]
        if old is None and page.title and len(namesakes) == 1:
            kept = set(page.blocks).intersection(gone[namesakes[0]].blocks)
            old = namesakes[0] if kept and 2 * len(kept) >= len(set(page.blocks)) else None
        if old and old not in moves.values():
            moves[path] = old
    return moves


def _changed(edits: Mapping[str, list[Edit]], posts: set[str]) -> list[PageChange]:
    """One entry for each set of pages that have edits in common."""
    sharing: dict[Hashable, dict[str, list[Edit]]] = defaultdict(lambda: defaultdict(list))
    # A listing repeats a post's words, and its address is the shorter. The post is the example.
    for path in sorted(edits, key=lambda path: (path not in posts, -path.count("/"), path)):
        for edit in edits[path]:
            sharing[identity(edit)][path].append(edit)
    entries: dict[tuple[str, ...], list[Edit]] = defaultdict(list)
    for pages in sharing.values():
        entries[tuple(pages)] += next(iter(pages.values()))

    def rank(paths: tuple[str, ...]) -> tuple[int, bool, int]:
        """An edit by a person is small and on few pages. A generator's is large or on many."""
        return len(paths) // 5, paths[0] not in posts, len(entries[paths])

    numbered = {paths for paths in entries if all(map(is_numbered, paths))}
    of_numbered = (edit for paths in numbered for edit in entries[paths])
    is_shift = len(numbered) >= FEWEST_PAGES and have_moved_along(of_numbered)
    return [
        PageChange(
            change="changed",
            paths=paths,
            edits=tuple(entries[paths]),
            is_listing=is_shift and paths in numbered,
        )
        for paths in sorted(entries, key=rank)
    ]
