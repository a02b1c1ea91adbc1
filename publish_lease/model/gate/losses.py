"""What the build has lost, though the source or the rest of the site still wants it."""

import posixpath
from collections.abc import Iterator
from functools import partial

from ..posts.matching import Place
from ..posts.pages import by_name, keys_of
from ..posts.routes import HOME, is_page
from ..posts.source import Source
from ..posts.tree import PICTURES, file_type
from .facts import Facts
from .finding import Finding, Kind
from .outline import Outline
from .prose import address_keys, addresses, file_names, imports, last_word

_IMPORTED = {"js", "mjs", "css", "json", "xml", "wasm", "woff", "woff2"}


def lost_home(facts: Facts) -> Iterator[Finding]:
    if HOME in facts.change.old and HOME not in facts.change.files:
        yield Finding(kind=Kind.NO_HOME, path=HOME)


def lost_posts(facts: Facts) -> Iterator[Finding]:
    """A living post had a page, and has none. So it is too when every post's source is gone."""
    removed, today = set(facts.change.removed), facts.today
    if not (removed and facts.knows_posts):
        return
    withdrawn = {translation.source for translation in facts.plan.withdrawn}
    days = {source.path: source.day for source in facts.pages.sources}
    for path, routes in facts.previous.routes.items():
        if path not in withdrawn and path not in facts.pages.routes:
            about = f"dated {days[path]}" if days.get(path, today) > today else ""
            for page in removed.intersection(routes):
                yield Finding(kind=Kind.POST_LOST, path=page, source=path, about=about)


def lost_pages(facts: Facts) -> Iterator[Finding]:
    """A page is gone, and a source that has no other is named like it, in the same folders."""

    def match_score(source: Source, page: str, _: object) -> tuple[int, ...] | None:
        own = {*Place.of_source(source).folders, *keys_of(source), source.identity.locale.lower()}
        is_within = all(f in own or f.isdigit() for f in Place.of_page(page).folders)
        return () if is_within else None

    gone = {page for t in facts.plan.withdrawn for page in t.routes} | {HOME}
    if pages := by_name(p for p in facts.change.removed if is_page(p) and p not in gone):
        unbuilt = (s for s in facts.living if s.path not in facts.pages.routes and not s.is_partial)
        sources = ((source, keys_of(source)) for source in unbuilt)
        for source, page in facts.pages.matcher.pair(sources, pages, match_score).items():
            yield Finding(kind=Kind.SOURCE_REMAINS, path=page, source=source)


def lost_assets(facts: Facts) -> Iterator[Finding]:
    """A file that a page still loads, shows or links to, unless an author deleted it."""
    left = {path for path in facts.change.removed if not is_page(path)}
    used: dict[str, str] = {}
    for page in facts.change.pages:
        if not left:
            break
        leads = facts.leads(page)
        for path in left & leads.loads:
            yield Finding(kind=Kind.NOT_LOADED, path=path, about=f"for {page}")
        used |= dict.fromkeys(left & (leads.shows | leads.links), f"for {page}")
        left -= leads.loads | leads.shows | leads.links
    # A name that no author wrote is one that the generator made, such as a thumbnail's.
    written = facts.written(set(map(last_word, used)), file_names, facts.tree.authored)
    for path, about in used.items() if not facts.tree.in_place else ():
        if posixpath.basename(path) in facts.tree.blobs_by_name:
            yield Finding(kind=Kind.SOURCE_REMAINS, path=path, about=about)
        elif file_type(path) in PICTURES and last_word(path) not in written:
            yield Finding(kind=Kind.NOT_LOADED, path=path, about=about)


def lost_imports(facts: Facts) -> Iterator[Finding]:
    """A chunk, a font or an index that a script or a stylesheet still loads."""
    gone = {path for path in facts.change.removed if file_type(path) in _IMPORTED}
    for path in sorted(facts.change.files) if gone else ():
        if file_type(path) in ("js", "mjs", "css"):
            links = (
                link for link in imports(facts.change.read(path)) if "/" in link or ".css" in path
            )
            for target in gone.intersection(facts.resolve(path, link) for link in links):
                yield Finding(kind=Kind.NOT_LOADED, path=target, about=f"for {path}")


def unbuilt_assets(facts: Facts) -> Iterator[Finding]:
    """The home page loads a new bundle that is not there, and files of its type were removed."""
    if HOME not in facts.change.files:
        return
    types = set(map(file_type, facts.change.removed))
    for link in facts.change.outline(HOME).loads:
        if (target := facts.resolve(HOME, link)) and target.startswith("/"):
            yield Finding(
                kind=Kind.NOT_LOADED,
                path=HOME,
                about=f"it loads {target}",
                was_in_old=partial(_loads, link),
                may_refuse=file_type(target) in types & {"css", "js", "mjs"},
            )


def lost_while_linked(facts: Facts) -> Iterator[Finding]:
    withdrawn = {page for t in facts.plan.withdrawn for page in (*t.routes, *t.aliases)}
    gone = {p for p in facts.change.removed if is_page(p) and p not in withdrawn and p != HOME}
    gone = {page for page in gone if page not in facts.derived}
    pages = sum(map(is_page, facts.change.old)) if gone else 0
    if gone and 10 * len(gone) >= pages:
        linked = {
            target for page in facts.change.pages for target in facts.leads(page).links & gone
        }
        if 10 * len(linked) >= pages:
            yield from (Finding(kind=Kind.STILL_LINKED, path=page) for page in sorted(linked))


def unbuilt_posts(facts: Facts) -> Iterator[Finding]:
    """The home page links to a post that has never had a page."""
    unbuilt = [s for s in facts.living if s.is_post and s.path not in facts.pages.routes]
    posts = {
        key: s.path for s in unbuilt if s.path not in facts.previous.routes for key in keys_of(s)
    }
    for target in sorted(facts.leads(HOME).links) if posts and HOME in facts.change.files else ():
        for key in address_keys(target) & posts.keys() if target.startswith("/") else ():
            was_in_old = partial(_links_to, key)
            yield Finding(kind=Kind.NOT_BUILT, path=HOME, about=posts[key], was_in_old=was_in_old)


def others_files(facts: Facts) -> Iterator[Finding]:
    """What was pushed to the branch since the last publish is nobody's to drop unasked."""
    if facts.knows_posts and not facts.destination.holds_source:
        for path in facts.previous.foreign.intersection(facts.change.removed):
            yield Finding(kind=Kind.OTHERS, path=path)


def _loads(link: str, old: bytes) -> bool:
    return link in Outline.of(old).loads


def _links_to(key: str, old: bytes) -> bool:
    return key in addresses(old)
