"""The working directory: its checkout, its posts and its build. Each is read only if needed."""

import os
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from ..model.status import Invalid
from ..model.text import printable
from .names import relative as relative

if TYPE_CHECKING:
    from ..model.posts.source import Source
    from ..model.posts.tree import SourceTree
    from .build import Build
    from .checkout import Checkout

_OUT_OF_SIGHT = (
    " In the Docker action, the container sees only the workspace and the runner's temporary"
    " folder, so build into one of those."
)


class Built(Protocol):
    @property
    def files(self) -> Collection[str]: ...

    @property
    def folder(self) -> str: ...

    @property
    def in_place(self) -> bool: ...


class Workspace:
    def __init__(
        self, site_dir: str | None, say: Callable[[str], None], directory: str = "."
    ) -> None:
        self.directory = directory
        self._site_dir = site_dir
        self._say = say

    @cached_property
    def checkout(self) -> "Checkout | None":
        """The clone that we are in or, failing that, the one that the build is in."""
        root = _work_tree_around(self.directory) or _work_tree_around(
            self.on_disk(self._site_dir or ".")
        )
        return _open(root) if root else None

    def build(self, site_dir: str, exclude: Sequence[str] = ()) -> "Build":
        from ..model.site.patterns import Globs, at_any_depth, with_contents
        from .build import Build

        folder = os.path.realpath(self.on_disk(site_dir))
        if not os.path.isdir(folder):
            problem = "is not a folder" if os.path.exists(folder) else "does not exist"
            hint = _OUT_OF_SIGHT if relative(site_dir, self.directory).startswith("..") else ""
            raise Invalid(
                f"site-dir {printable(site_dir)} {problem}. Build the site first, or name the"
                f" folder that the build writes to.{hint}"
            )
        left_out = Globs(with_contents(at_any_depth(exclude)))
        if self.checkout and self.checkout.root == folder:
            return Build(folder, self.checkout, True, self._say, left_out)
        work_tree = _open(folder) if _is_work_tree(folder) else None
        return Build(folder, work_tree, False, self._say, left_out)

    def sources(self, patterns: Sequence[str], named: str | None, build: Built) -> "SourceTree":
        from ..model.posts.tree import SourceTree
        from .sources import committed_files, find_posts, loose_files, read_other, read_post

        here = self.directory
        posts = dict.fromkeys((*find_posts(here, patterns), *filter(None, [named])))
        root, output = _work_tree_around(here), relative(build.folder, here)
        committed = committed_files(here, self.checkout) if self.checkout and root else None
        files = loose_files(here, ".", output) if committed is None else committed
        return SourceTree(
            files={path: blob for path, blob in files.items() if not path.startswith(f"{output}/")},
            posts=list(posts),
            patterns=patterns,
            read=lambda path: read_post(here, path) if path in posts else read_other(here, path),
            exists=self.exists,
            named=named,
            has_commit=committed is not None,
            in_place=build.in_place or output == ".",
        )

    def read_ahead(self, build: Built, sources: "SourceTree") -> Callable[[], object]:
        """An error is dropped here. It comes again, in its turn, when the same is asked for."""
        from concurrent.futures import ThreadPoolExecutor

        return ThreadPoolExecutor(1).submit(lambda: (build.files, sources.others)).exception

    def post(self, path: str, patterns: Sequence[str] = ()) -> "Source":
        from ..model.posts.source import read_source
        from .sources import read_post

        return read_source(path, read_post(self.directory, path), patterns)

    def exists(self, path: str) -> bool:
        return os.path.isfile(self.on_disk(path))

    def on_disk(self, path: str) -> str:
        """Where a path that starts from the working directory is, for `open` and its like."""
        return os.path.join(self.directory, path)


def _open(root: str) -> "Checkout":
    from .checkout import Checkout

    return Checkout(root)


def _is_work_tree(folder: str) -> bool:
    dot_git = os.path.join(folder, ".git")
    return os.path.isfile(dot_git) or os.path.isdir(os.path.join(dot_git, "objects"))


def _work_tree_around(path: str) -> str | None:
    folder = os.path.realpath(path)
    while not _is_work_tree(folder):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder
