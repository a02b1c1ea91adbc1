"""A build's files beside those of the public site."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Self

from ..posts.routes import is_page
from ..posts.tree import file_type
from ..site.page import LARGEST_PAGE
from ..site.sameness import PLAIN_FILE, SiteFiles
from .outline import Outline

START = 10_000  # bytes, by which a file's kind is told
_TEXT = {"html", "htm", "xml", "rss", "atom", "json", "txt", "md", "js", "mjs", "css", "ics"}


class Change:
    """Both have blob ids by path. An old one is empty where only the path is known."""

    def __init__(
        self, files: Mapping[str, str], old: Mapping[str, str], read: Callable[[str, int], bytes]
    ) -> None:
        self.files, self.old, self._read = files, old, read
        self.added = sorted(files.keys() - old.keys())
        self.removed = sorted(old.keys() - files.keys())
        self.fresh = sorted(path for path, blob in files.items() if old.get(path) != blob)
        self.fresh_pages = list(filter(is_page, self.fresh))
        self.fresh_text = list(filter(is_text, self.fresh))
        self._outlines: dict[str, Outline] = {}

    @classmethod
    def between(
        cls,
        built: SiteFiles,
        on_branch: SiteFiles,
        listed: Iterable[str] | None,
        is_kept: Callable[[str], bool],
        read: Callable[[str, int], bytes],
    ) -> Self:
        """With nothing on a branch, the old paths are the `listed` ones."""
        old = {path: blob for path, (_, blob) in on_branch.items()} or dict.fromkeys(
            listed or (), ""
        )
        old = {path: blob for path, blob in old.items() if path in built or not is_kept(path)}
        return cls({path: blob for path, (_, blob) in built.items()}, old, read)

    def beside(
        self, others: SiteFiles, listed: Iterable[str] | None, is_kept: Callable[[str], bool]
    ) -> Self:
        """The same build, beside other old files."""
        built = {path: (PLAIN_FILE, blob) for path, blob in self.files.items()}
        return self.between(built, others, listed, is_kept, self._read)

    @cached_property
    def pages(self) -> list[str]:
        return sorted(filter(is_page, self.files))

    @cached_property
    def known(self) -> set[str]:
        return {*self.files, *self.old}

    def read(self, path: str) -> bytes:
        """Rule 33: of a larger file, the rest is not looked at."""
        return self._read(path, LARGEST_PAGE)

    def start(self, path: str) -> bytes:
        return self._read(path, START)

    def outline(self, page: str) -> Outline:
        if page not in self._outlines:
            self._outlines[page] = Outline.of(self.read(page))
        return self._outlines[page]


def is_text(path: str) -> bool:
    return file_type(path) in _TEXT
