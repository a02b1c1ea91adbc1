"""Finding the references of a build's pages that lead to nothing."""

import posixpath
from collections.abc import Callable, Container, Iterator
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from ..posts.previous import Previous
from ..posts.routes import file_at
from .change import Change
from .finding import mark_of
from .links import Links, is_relative, parts
from .outline import Outline, references
from .redirects import Redirects


class Role(Enum):
    LOAD = auto()  # a stylesheet or a script
    FEED = auto()
    PICTURE = auto()
    LINK = auto()


class Dead(NamedTuple):
    """A reference that leads to nothing."""

    role: Role
    target: str  # a file that the build removes, or else an address that starts with a slash
    key: str  # the same for the same mistake on another page

    @property
    def was_there(self) -> bool:
        return not self.target.startswith("/")


class DeadReferences:
    """The dead references of the new and changed pages.

    Every page is read if a file was removed, or if the manifest cannot say what was dead before.
    So it is when most pages have changed, so that the manifest can forget what was mended.
    """

    def __init__(
        self,
        change: Change,
        previous: Previous,
        links: Links,
        redirects: Redirects,
        is_ungated: Callable[[str], bool],
    ) -> None:
        self._change, self._links = change, links
        self._redirects, self._is_ungated = redirects, is_ungated
        self._remembered = previous.memory.dead if previous.memory else None
        is_unknown = self._remembered is None or previous.has_moved
        can_forget = bool(self._remembered) and 2 * len(change.fresh_pages) > len(change.pages)
        self._reads_all = bool(change.removed) or is_unknown or can_forget
        self._seen: dict[tuple[Role, str, str], Dead | None] = {}

    @cached_property
    def by_page(self) -> dict[str, list[Dead]]:
        change = self._change
        pages = change.pages if self._reads_all else change.fresh_pages
        found = ((page, self._in_build(page)) for page in pages)
        return {page: dead for page, dead in found if dead}

    @cached_property
    def new(self) -> dict[str, list[Dead]]:
        """Those that are not known to be dead on the public site already."""
        change, remembered = self._change, set(self._remembered or ())
        old_keys = {key for key in self._keys if mark_of(key) in remembered}
        for page, each in self.by_page.items():
            is_unchanged = change.old.get(page) == change.files[page]
            is_unknown = change.old.get(page) == "" and self._remembered is None
            if is_unchanged or is_unknown:
                old_keys.update(dead.key for dead in each if not dead.was_there)
        found = (
            (page, [dead for dead in each if dead.was_there or dead.key not in old_keys])
            for page, each in self.by_page.items()
        )
        return {page: dead for page, dead in found if dead}

    @property
    def marks(self) -> tuple[str, ...]:
        """What the manifest is to remember."""
        earlier = () if self._reads_all else self._remembered or ()
        return tuple(sorted({*earlier, *map(mark_of, self._keys)}))

    def keys_before(self, page: str, old: bytes) -> set[str]:
        """The keys of what was dead on the public version of a page."""
        each = _references(old, Outline.of(old))
        found = (self._judge(role, page, link, self._change.old) for role, link in each)
        return {dead.key for dead in found if dead}

    @cached_property
    def _keys(self) -> set[str]:
        return {dead.key for each in self.by_page.values() for dead in each}

    def _in_build(self, page: str) -> list[Dead]:
        if len(self._seen) > 50_000:
            self._seen.clear()
        found, folder = set(), page.rpartition("/")[0]
        for role, link in _references(self._change.read(page), self._change.outline(page)):
            asked = (role, "" if link.startswith(("/", "https:")) else folder, link)
            if asked not in self._seen:
                self._seen[asked] = self._judge(role, page, link, self._change.files)
            found.add(self._seen[asked])
        return sorted(filter(None, found), key=lambda dead: (dead.target, dead.role.value))

    def _judge(self, role: Role, page: str, link: str, files: Container[str]) -> Dead | None:
        address, (host, path) = self._links.address(page, link), parts(link)
        target = None if address is None else file_at(address, self._change.known)
        # A theme's relative link has another address on each page, and is still one mistake.
        key = (path if is_relative(link) else address or "").lstrip("./")
        if target is not None and target not in files:
            dead = Dead(role, target, key)
        elif base := self._links.wrong_base(link, files):
            # Each new bundle has a new name, so the base is the mistake to remember.
            whole = f"//{host}{path}" if host else path
            dead = Dead(role, whole, base if role is Role.LOAD else whole)
        elif target or address is None or self._links.is_others(page, link, files):
            return None
        else:
            dead = Dead(role, posixpath.normpath("/" + unquote(address).lstrip("/")), key)
        return None if self._is_served_anyway(role, dead.target.strip("/")) else dead

    def _is_served_anyway(self, role: Role, path: str) -> bool:
        """By a kept path, by another site in a folder of this one, or by the host."""
        if any(self._is_ungated(path + end) for end in ("", "/index.html", ".html")):
            return True
        return self._redirects.serves(path, is_a_page=role is Role.LINK)


def _references(data: bytes, outline: Outline) -> Iterator[tuple[Role, str]]:
    links, pictures = references(data)
    by_role = {
        Role.LOAD: outline.loads,
        Role.FEED: outline.feeds,
        Role.PICTURE: pictures,
        Role.LINK: (*links, *outline.related),
    }
    folder = outline.base[: outline.base.rfind("/") + 1]
    for role, each in by_role.items():
        for link in (link for link in each if "{" not in link):  # a template's is no address
            yield role, folder + link if folder and is_relative(link) else link
