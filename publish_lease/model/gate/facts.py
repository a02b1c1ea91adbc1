"""All that the rules may look at: the build, what was public, and the source."""

import posixpath
from collections.abc import Callable, Collection, Container, Iterable
from datetime import date
from functools import cached_property
from typing import TypeVar

from ..document import Record
from ..fields import decode_text
from ..posts.pages import PostPages
from ..posts.plan import Plan, plan_posts, plan_without_posts
from ..posts.previous import Previous
from ..posts.routes import HOME, file_at, route_patterns
from ..posts.source import Source
from ..posts.tree import SourceTree
from ..site.derived import Derived
from ..site.options import SiteOptions
from ..site.patterns import Globs, with_contents
from .change import Change
from .dead import DeadReferences
from .links import Links, base_of, bases_of, parts, spelled_base
from .outline import Outline, references
from .redirects import READERS, Redirects

T = TypeVar("T")


class Destination(Record):
    """What the rules must know of where the build goes."""

    is_ungated: Callable[[str], bool]  # rule 21
    left_out: Container[str]  # by exclude
    holds_source: bool  # the site is built in place, on the branch that its sources are on


class Facts(Record, dict=True):
    change: Change
    previous: Previous
    tree: SourceTree
    pages: PostPages
    plan: Plan
    options: SiteOptions
    today: date
    destination: Destination
    named: Source | None = None  # by source-post

    @property
    def knows_posts(self) -> bool:
        return bool(self.options.posts or self.named)

    @cached_property
    def derived(self) -> Derived:
        offered = (translation for post in self.plan.offered for translation in post.translations)
        return Derived(self.options.derived, (*offered, *self.plan.replaced, *self.plan.withdrawn))

    @cached_property
    def removable(self) -> Globs:
        return Globs(with_contents(self.options.allow_removed))

    def is_allowed(self, path: str) -> bool:
        """Whether a setting explains that it is added."""
        return path in self._routes or path in self.derived or self.destination.is_ungated(path)

    @cached_property
    def drafts(self) -> list[Source]:
        return [source for source in self.pages.sources if source.draft]

    @cached_property
    def living(self) -> list[Source]:
        return [source for source in self.pages.sources if source.is_meant_for(self.today)]

    @cached_property
    def site_base(self) -> str | None:
        return spelled_base(*parts(self.options.site_url)) if self.options.site_url else None

    @cached_property
    def bases(self) -> set[str]:
        return self.bases_in(self.change.read(HOME)) if HOME in self.change.files else set()

    def bases_in(self, home: bytes) -> set[str]:
        outline, (links, shown) = Outline.of(home), references(home)
        every = {*links, *shown, *outline.loads, *outline.feeds, *outline.related}
        return bases_of(every, outline.canonical, self.change.known)

    def resolve(self, page: str, link: str) -> str | None:
        """The file of either build that a link leads to or, with a slash before it, its address."""
        key = ("" if link.startswith(("/", "http")) else posixpath.dirname(page), link)
        if key not in self._resolved:
            if len(self._resolved) > 50_000:
                self._resolved.clear()
            address = self._links.address(page, link)
            self._resolved[key] = (
                None if address is None else file_at(address, self.change.known) or f"/{address}"
            )
        return self._resolved[key]

    def links_from(self, page: str) -> frozenset[str]:
        """Where a page links to, less the files that both builds have. See `resolve`."""
        change = self.change
        if page not in self._links_from:
            links = (*references(change.read(page))[0], *change.outline(page).related)
            found = filter(None, (self.resolve(page, link) for link in links))
            self._links_from[page] = frozenset(
                path for path in found if path not in change.files or path not in change.old
            )
        return self._links_from[page]

    @cached_property
    def dead(self) -> DeadReferences:
        return DeadReferences(
            self.change, self.previous, self._links, self.redirects, self.destination.is_ungated
        )

    @cached_property
    def redirects(self) -> Redirects:
        """A host reads its settings from the build, or from the root of the source."""
        texts = {name: self.tree.text(name) for name in READERS if name in self.tree.files}
        texts.pop("_redirects", None)  # only ever from the build
        built = (name for name in READERS if name in self.change.files)
        return Redirects(texts | {name: decode_text(self.change.read(name)) for name in built})

    @property
    def is_built_by_host(self) -> bool:
        """Jekyll's sources are pushed, and the host makes more pages and styles from them."""
        return "_config.yml" in self.change.files and ".nojekyll" not in self.change.files

    def is_copied(self, path: str) -> bool:
        return self.tree.has_copy(path, self.change.files[path])

    def is_built(self, link: str) -> bool:
        """Whether an absolute link ends in the path of a built file, whatever its base."""
        return base_of(link, self.change.files) is not None

    def written(
        self, wanted: Collection[T], find: Callable[[bytes], set[T]], paths: Iterable[str]
    ) -> set[T]:
        """Which of these things an author wrote in one of those files of the source."""
        return found_in(map(self.tree.read, paths), wanted, find)

    @cached_property
    def _routes(self) -> Globs:
        return route_patterns(self.options.routes)

    @cached_property
    def _links(self) -> Links:
        remembered = self.previous.memory.bases if self.previous.memory else ()
        bases, folder = [*self.bases, *remembered], self.options.destination_dir
        if "CNAME" in self.change.files and (domain := self.change.start("CNAME").split()):
            bases.append(f"//{decode_text(domain[0]).lower()}/")
        if folder:  # the links of a site in a folder may well lead to the site above it
            bases = [base for base in bases if base.endswith(f"/{folder}/")]
        return Links(filter(None, (*bases, self.site_base)), shares_host=bool(folder))

    @cached_property
    def _resolved(self) -> dict[tuple[str, str], str | None]:
        return {}

    @cached_property
    def _links_from(self) -> dict[str, frozenset[str]]:
        return {}


def gather(
    change: Change,
    previous: Previous,
    tree: SourceTree,
    destination: Destination,
    options: SiteOptions,
    today: date,
) -> Facts:
    """Find each source's page, and from that the fate of each post."""
    files, sources = change.files, tree.sources(previous, change.files)
    pages = PostPages(
        sources, files, previous, options.routes, lambda page: change.outline(page).titles, today
    )
    named = next((source for source in sources if source.path == tree.named), None)
    if options.posts or named:
        plan = plan_posts(pages, named, files, previous, tree.exists, today)
    else:
        plan = plan_without_posts(files, previous)
    return Facts(
        change=change,
        previous=previous,
        tree=tree,
        pages=pages,
        plan=plan,
        options=options,
        today=today,
        destination=destination,
        named=named,
    )


def found_in(
    files: Iterable[bytes], wanted: Collection[T], find: Callable[[bytes], set[T]]
) -> set[T]:
    """Which of the wanted things are in the files. It reads no further than it must."""
    left = set(wanted)
    for data in files if left else ():
        left -= find(data)
        if not left:
            break
    return set(wanted) - left
