"""The check of references: what a page loads, shows or links to, and newly cannot have."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import partial

from ..posts.pages import keys_of
from ..posts.routes import HOME, is_page
from ..posts.tree import PICTURES, file_type
from .dead import Dead, Role
from .facts import Facts
from .finding import Finding, Kind
from .outline import Outline, references
from .prose import address_keys, file_names, imports, last_word

MANY_PICTURES = 3
MANY_PAGES = 5
_IMPORTED = {"js", "mjs", "css", "json", "xml", "wasm", "woff", "woff2"}


def dead_references(facts: Facts) -> Iterator[Finding]:
    yield from _removed_files(facts)
    yield from _removed_imports(facts)
    yield from _removed_pages(facts)
    if facts.change.old and not facts.is_built_by_host:
        yield from _loads(facts)
        yield from _pictures(facts)
        yield from _links(facts)


def _removed_files(facts: Facts) -> Iterator[Finding]:
    """A file that a page loads may never go. An author may delete one that is shown or linked."""
    users: dict[str, str] = {}
    loaded: dict[str, str] = {}
    for page, each in facts.dead.new.items():
        for dead in (dead for dead in each if dead.was_there and not is_page(dead.target)):
            (loaded if dead.role in (Role.LOAD, Role.FEED) else users).setdefault(dead.target, page)
    for path, page in loaded.items():
        yield Finding(kind=Kind.NOT_LOADED, path=path, about=f"for {page}")
    # A name that no author wrote is one that the generator made, such as a thumbnail's.
    written = facts.written(set(map(last_word, users)), file_names, facts.tree.authored)
    for path, page in users.items() if not facts.tree.in_place else ():
        if posixpath.basename(path) in facts.tree.blobs_by_name:
            yield Finding(kind=Kind.SOURCE_REMAINS, path=path, about=f"for {page}")
        elif file_type(path) in PICTURES and last_word(path) not in written:
            yield Finding(kind=Kind.NOT_LOADED, path=path, about=f"for {page}")


def _removed_imports(facts: Facts) -> Iterator[Finding]:
    """A chunk, a font or an index that a script or a stylesheet still loads."""
    gone = {path for path in facts.change.removed if file_type(path) in _IMPORTED}
    for path in sorted(facts.change.files) if gone else ():
        if file_type(path) in ("js", "mjs", "css"):
            links = (
                link for link in imports(facts.change.read(path)) if "/" in link or ".css" in path
            )
            for target in gone.intersection(facts.resolve(path, link) for link in links):
                yield Finding(kind=Kind.NOT_LOADED, path=target, about=f"for {path}")


def _removed_pages(facts: Facts) -> Iterator[Finding]:
    """A tenth of the pages go. That refuses the build if they are still linked, and else warns."""
    removed = [page for page in facts.change.removed if is_page(page) and page != HOME]
    gone = {p for p in removed if p not in facts.derived and not facts.redirects.serves(p)}
    tenth = sum(map(is_page, facts.change.old)) / 10 if gone else 0
    withdrawn = {page for t in facts.plan.withdrawn for page in (*t.routes, *t.aliases)}
    linked = {dead.target for each in facts.dead.new.values() for dead in each} & gone - withdrawn
    if len(linked) >= tenth:
        yield from (Finding(kind=Kind.STILL_LINKED, path=page) for page in sorted(linked))
    if len(gone) >= max(tenth, MANY_PAGES):
        yield from (Finding(kind=Kind.PAGES_GONE, path=p, only_warns=True) for p in sorted(gone))


def _loads(facts: Facts) -> Iterator[Finding]:
    """Stylesheets and scripts that the public site does not have either."""
    wanted = (dead for dead in _all(facts, Role.LOAD) if not dead.was_there)
    for page, each in _by_first_page(facts, set(wanted)).items():
        # What a first publish replaces may be a placeholder, which says nothing of a new page.
        is_unknown = not facts.previous.publication_id and page not in facts.change.old
        yield _finding(facts, Kind.NOT_THERE, page, "it loads", each, only_warns=is_unknown)


def _pictures(facts: Facts) -> Iterator[Finding]:
    for page, each in facts.dead.new.items():
        pictures = [dead for dead in each if dead.role is Role.PICTURE and _counts(facts, dead)]
        if len(pictures) < MANY_PICTURES:
            continue
        if len(removed := [dead.target for dead in pictures if dead.was_there]) >= MANY_PICTURES:
            yield from (Finding(kind=Kind.NOT_LOADED, path=p, about=f"for {page}") for p in removed)
            continue
        yield _finding(facts, Kind.NO_PICTURES, page, "it shows", pictures, least=MANY_PICTURES)
        if facts.change.old.get(page):
            yield Finding(
                kind=Kind.PICTURES_LOST,
                path=page,
                about=_listed("it shows", pictures),
                was_in_old=partial(_did_not_show, facts, page, pictures),
            )


def _links(facts: Facts) -> Iterator[Finding]:
    """A link counts if it is on the home page, on many pages, or to a draft."""
    links = list(_all(facts, Role.LINK))
    pages = Counter(dead.key for dead in links)
    at_home = set(facts.dead.new.get(HOME, ())).intersection(links)
    drafts = {key for draft in facts.drafts if links for key in keys_of(draft)}
    wanted = {
        dead
        for dead in set(links)
        if pages[dead.key] >= MANY_PAGES or dead in at_home or drafts & address_keys(dead.target)
    }
    for page, each in _by_first_page(facts, wanted).items():
        yield _finding(facts, Kind.DEAD_LINK, page, "it links to", each)
    unbuilt = {
        key
        for post in (facts.living if at_home else ())
        if post.is_post and post.path not in facts.pages.routes
        if post.path not in facts.previous.routes
        for key in keys_of(post)
    }
    if each := [d for d in at_home if not d.was_there and unbuilt & address_keys(d.target)]:
        yield _finding(facts, Kind.NOT_BUILT, HOME, "it links to", each, only_warns=False)


def _all(facts: Facts, role: Role) -> Iterator[Dead]:
    """Each once for every page that has it."""
    every = (dead for each in facts.dead.new.values() for dead in each)
    return (dead for dead in every if dead.role is role and _counts(facts, dead))


def _counts(facts: Facts, dead: Dead) -> bool:
    return dead.target.lstrip("/") not in facts.removable


def _by_first_page(facts: Facts, wanted: Collection[Dead]) -> dict[str, list[Dead]]:
    """Name each mistake once. A page that is public comes first, since it can be compared."""
    found, named = defaultdict(list), set()
    pages = sorted(facts.dead.new, key=lambda p: (p not in facts.change.old, p != HOME, p))
    for page in pages if wanted else ():
        for dead in facts.dead.new[page]:
            if dead in wanted and dead.key not in named:
                named.add(dead.key)
                found[page].append(dead)
    return found


def _finding(
    facts: Facts,
    kind: Kind,
    page: str,
    verb: str,
    each: Collection[Dead],
    *,
    least: int = 1,
    only_warns: bool = True,
) -> Finding:
    def was_in_old(old: bytes) -> bool:
        """A blank page had no styles or links either, so filling it is a repair."""
        new = {dead.key for dead in each} - facts.dead.keys_before(page, old)
        return len(new) < least or Outline.of(old).is_blank

    return Finding(
        kind=kind,
        path=page,
        about=_listed(verb, each),
        only_warns=only_warns,
        was_in_old=None if sum(dead.was_there for dead in each) >= least else was_in_old,
    )


def _did_not_show(facts: Facts, page: str, pictures: Iterable[Dead], old: bytes) -> bool:
    """Whether the public page had too few working pictures of these names."""
    files = (facts.resolve(page, link) or "" for link in references(old)[1])
    shown = {posixpath.basename(path) for path in files if path in facts.change.old}
    return sum(posixpath.basename(dead.target) in shown for dead in pictures) < MANY_PICTURES


def _listed(verb: str, each: Collection[Dead]) -> str:
    targets = sorted({dead.target[:200] for dead in each})
    more = f" and {len(targets) - 3:,} more" if len(targets) > 3 else ""
    return f"{verb} {', '.join(targets[:3])}{more}"
