"""What a command may ask of the working directory: its checkout, its posts and its build."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

from ...git.objects import Entry, Outgoing

if TYPE_CHECKING:
    from ...model.posts.source import Source
    from ...model.posts.tree import SourceTree


class Build(Protocol):
    @property
    def files(self) -> Mapping[str, Entry]: ...

    @property
    def folder(self) -> str: ...

    @property
    def in_place(self) -> bool:
        """Whether it is the checkout itself, and not a folder that a generator filled."""

    def read(self, path: str, limit: int) -> bytes:
        """A page, which is refused if it is over the limit."""

    def start(self, path: str, size: int) -> bytes:
        """The first bytes of any file. A submodule, or a link to a folder, has none."""

    def outgoing(self, paths: Iterable[str]) -> dict[str, Outgoing]: ...

    def require_writable(self) -> None: ...

    def write(self, path: str, data: bytes) -> None: ...


class Checkout(Protocol):
    """The user's clone. Only `move_on` changes it."""

    @property
    def branch(self) -> str | None:
        """The full name of the ref that is checked out."""

    def move_on(
        self, commit: str, objects: Iterable[tuple[int, bytes]], files: Mapping[str, Entry]
    ) -> str | None:
        """Make a child of HEAD, which changes these files, the branch's tip. Return why not."""

    def resolve(self, name: str) -> str | None: ...

    def parents(self, commit: str) -> Sequence[str] | None:
        """None if the commit is not in this clone."""

    def top_level(self) -> Collection[str]: ...

    def objects(self, commit: str, known: Collection[str]) -> Iterable[tuple[int, bytes]]:
        """What the commit needs, beyond what the `known` commits have."""


class Workspace(Protocol):
    @property
    def checkout(self) -> Checkout | None: ...

    def build(
        self, site_dir: str, exclude: Sequence[str] = (), *, from_disk: bool = False
    ) -> Build:
        """A branch takes a checkout's files as git stores them. A host needs them `from_disk`.

        That is the real bytes of an LFS or CRLF file, and a submodule's files as plain ones.
        """

    def sources(self, patterns: Sequence[str], named: str | None, build: Build) -> "SourceTree":
        """The files that this build was made from. `named` is a post, whatever the patterns."""

    def read_ahead(self, build: Build, sources: "SourceTree") -> Callable[[], object]:
        """Start to read them while we wait for the remote. Call the result before using either."""

    def post(self, path: str, patterns: Sequence[str] = ()) -> "Source": ...

    def exists(self, path: str) -> bool: ...

    def files_in(self, folder: str) -> list[str]:
        """The plain files below it that git does not ignore, sorted. Empty if it is not there."""

    def read_file(self, path: str) -> bytes: ...

    def path_in_checkout(self, path: str) -> str:
        """The same file's path from the checkout's root. It refuses one that is outside."""
