"""Which posts a build makes public, revises and withdraws (rules 16, 18 and 21)."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date

from msgspec.structs import replace

from .document import Record
from .manifest import PublicPost, Translation
from .patterns import Globs
from .post import EMPTY_HASH, Source, candidate_of
from .receipts import Candidate
from .routes import Router, is_page, shape
from .settings import SiteOptions
from .status import Refusal, Status
from .text import counted, folded, indented, printable


class Previous(Record):
    """What was public before this build (rule 21)."""

    paths: frozenset[str] | None  # none: nothing is known, so this build is the baseline
    posts: Mapping[str, PublicPost]
    adopts: bool  # whether a post that is not listed, but whose page is there, is public already
    inherited: Mapping[str, PublicPost]  # the candidates of a claim that is still pending
    unsettled: frozenset[str] = frozenset()  # the paths which that claim added or dropped


class Posts(Record):
    """The sources that were found, and the one that `source-post` names."""

    sources: Sequence[Source]
    named: Source | None
    exists: Callable[[str], bool]


class Plan(Record):
    public: tuple[PublicPost, ...]
    offered: tuple[PublicPost, ...]  # the candidates, as the manifest will list them
    replaced: tuple[Translation, ...] = ()  # earlier versions of revised posts
    withdrawn: tuple[Translation, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        return tuple(candidate_of(p.logical_content_id, p.translations) for p in self.offered)


def route_patterns(routes: Sequence[str]) -> Globs:
    """`routes` may be spelled as files of the build or as the paths of URLs."""
    return Globs(
        route.rstrip("/") + tail for route in routes for tail in ("", "/index.html", ".html")
    )


def plan_without_posts(paths: Collection[str], previous: Previous) -> Plan:
    """With no sources to read, a listed post stays public for as long as its pages do."""
    return _carried({**previous.posts, **previous.inherited}, paths, previous, lambda _: True)


def plan_posts(
    posts: Posts, paths: Collection[str], previous: Previous, options: SiteOptions, today: date
) -> Plan:
    known = {**previous.posts, **previous.inherited}
    built, warnings = _place(posts, paths, previous, options, today)
    named_id = posts.named.logical_id if posts.named else None

    public, offered, arrivals, new = [], [], [], []
    for logical_id, translations in built.items():
        post = PublicPost(
            logical_content_id=logical_id, candidate_id=None, translations=translations
        )
        listed = previous.posts.get(logical_id)
        already_there = previous.adopts and (
            previous.paths is None or previous.paths.issuperset(post.routes)
        )
        if listed and listed.sources == post.sources:
            public.append(replace(post, candidate_id=listed.candidate_id))
            continue
        if logical_id in known or logical_id == named_id or not already_there:
            post = replace(post, candidate_id=candidate_of(logical_id, translations).candidate_id)
            offered.append(post)
        public.append(post)
        if logical_id not in known and (post.candidate_id or previous.posts):
            arrivals.append(post)
        if logical_id not in known and not already_there:
            new.append(post)

    found = {source.logical_id for source in posts.sources}
    unseen = {key: post for key, post in known.items() if key not in found}
    carried = _carried(unseen, paths, previous, posts.exists)
    public += carried.public
    _refuse_duplicates(arrivals, public, options.allow_duplicate)
    _refuse_too_many(new, named_id, options.max_new_posts)

    living = {source.path for source in posts.sources if not source.draft}
    before = [t for key, post in known.items() if key in found for t in post.translations]
    revised = {t.source for post in offered for t in post.translations}
    return Plan(
        public=tuple(sorted(public, key=lambda post: post.logical_content_id)),
        offered=(*offered, *carried.offered),
        replaced=tuple(t for t in before if t.source in revised),
        withdrawn=(*(t for t in before if t.source not in living), *carried.withdrawn),
        warnings=warnings,
    )


def _carried(
    known: Mapping[str, PublicPost],
    paths: Collection[str],
    previous: Previous,
    exists: Callable[[str], bool],
) -> Plan:
    """The fate of posts that were listed before and whose sources were not read this time."""
    public, withdrawn = [], list[Translation]()
    for post in known.values():
        if not any(map(exists, post.sources)):
            withdrawn += post.translations
        elif all(route in paths for route in post.routes):
            public.append(post)
    return Plan(
        public=tuple(public),
        offered=tuple(post for post in public if post.logical_content_id in previous.inherited),
        withdrawn=tuple(withdrawn),
    )


def _place(
    posts: Posts, paths: Collection[str], previous: Previous, options: SiteOptions, today: date
) -> tuple[dict[str, tuple[Translation, ...]], tuple[str, ...]]:
    """Give every source that is not a draft its page, grouped by logical id."""
    router = Router(paths, posts.sources)
    found = router.pages()
    recorded = {
        translation.source: translation.routes
        for post in (*previous.posts.values(), *previous.inherited.values())
        for translation in post.translations
    }
    pinned = route_patterns(options.routes)
    was_public = paths if previous.paths is None else previous.paths
    taken = {page for pages in (*found.values(), *recorded.values()) for page in pages}
    spare = sorted(p for p in paths if is_page(p) and p not in taken and p in pinned)

    built: dict[str, tuple[Translation, ...]] = defaultdict(tuple)
    lost = []
    for source in sorted(posts.sources, key=lambda s: (s.identity.locale, s.path)):
        if source.draft:
            continue
        pages = found[source.path]
        still_there = [page for page in recorded.get(source.path, ()) if page in paths]
        day = max(source.dates, default=date.min)
        may_be_due = day <= today or source is posts.named
        is_due = day < today  # the hour is unknown, so today's post may still be in the future
        if still_there and (len(pages) != 1 or pages[0] in was_public):
            pages = still_there
        elif len(pages) != 1:
            fresh = [page for page in spare if page not in was_public] or spare
            pages = (
                [page for page in pages if page in pinned]
                or ([page for page in pages if page in was_public] if previous.adopts else [])
                or (router.narrowed(source, fresh) if may_be_due else [])
            )
        if pages:
            aliases = router.aliases(source, pages)
            placed = replace(source.identity, routes=tuple(pages), aliases=aliases)
            built[source.logical_id] += (placed,)
        elif found[source.path]:
            lost.append(f"{source.path} could be any of: {', '.join(found[source.path])}")
        elif source is posts.named or (is_due and source.path not in recorded):
            lost.append(f"{source.path} has no page named {source.identity.slug}")

    _refuse_built_drafts(posts, found, built, recorded, previous)
    if lost and options.gate == "enforce":
        raise Refusal(
            Status.GATE_FAILED,
            f"The page of {counted(len(lost), 'post')} cannot be told from the"
            f" build:{indented(lost)}\n"
            "Check that the build includes it, and name its page:\n"
            "  routes: path/to/the-page/index.html\n"
            "A file that is not a post can be left out with a !PATTERN line in posts.",
        )
    return built, tuple(map(printable, lost))


def _refuse_built_drafts(
    posts: Posts,
    found: Mapping[str, list[str]],
    built: Mapping[str, tuple[Translation, ...]],
    recorded: Mapping[str, tuple[str, ...]],
    previous: Previous,
) -> None:
    """Rule 20: no setting lets a draft's page through."""
    owned = {p for group in built.values() for t in group for p in (*t.routes, *t.aliases)}
    read = {source.path for source in posts.sources}
    owned.update(
        page
        for path, pages in recorded.items()
        if path not in read and posts.exists(path)
        for page in pages
    )
    shapes = set(map(shape, owned))

    def is_namesake(draft: Source, page: str) -> bool:
        """A tag's or a section's page, public already, that only shares the draft's name."""
        was_others = page in (previous.paths or ()) and page not in recorded.get(draft.path, ())
        return was_others and bool(shapes) and shape(page) not in shapes

    leaks = {
        page: source.path
        for source in posts.sources
        if source.draft
        for page in found[source.path]
        if page not in owned and not is_namesake(source, page)
    }
    if leaks:
        lines = [f"{draft} -> {page}" for page, draft in leaks.items()]
        raise Refusal(
            Status.GATE_FAILED,
            "The build has a page for"
            f" {counted(len(set(leaks.values())), 'draft')}:{indented(lines)}\n"
            "Build into an empty folder and without drafts, or take the post out of draft.",
            unexpected=tuple(sorted(leaks)),
        )
    if posts.named and posts.named.draft:
        raise Refusal(
            Status.GATE_FAILED,
            f"source-post {printable(posts.named.path)} is a draft. Take it out of draft first.",
        )


def _refuse_duplicates(
    arrivals: Sequence[PublicPost], public: Sequence[PublicPost], allowed: Collection[str]
) -> None:
    def keys(translation: Translation) -> list[tuple[str, ...]]:
        locale = folded(translation.locale)
        each: list[tuple[str, ...]] = [("route", route) for route in translation.routes]
        each.append(("source", translation.source_hash))
        if translation.content_hash != EMPTY_HASH:
            each.append(("content", locale, translation.content_hash))
        each.append(("slug", locale, folded(translation.slug) or translation.slug))
        return [key for key in each if key[0] not in allowed]

    owners: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    for post in public if arrivals else ():
        for translation in post.translations:
            for key in keys(translation):
                owners[key][post.logical_content_id] = translation.source
    for post in arrivals:
        for translation in post.translations:
            for key in keys(translation):
                others = [s for other, s in owners[key].items() if other != post.logical_content_id]
                if others:
                    raise _duplicate(translation.source, others[0], key)


def _duplicate(source: str, other: str, key: tuple[str, ...]) -> Refusal:
    kind = key[0]
    what = f"route ({key[1]})" if kind == "route" else kind
    setting = f"\nIf it is meant, set:\n  allow-duplicate: {kind}"
    return Refusal(
        Status.DUPLICATE,
        printable(f"{source} has the same {what} as {other}.")
        + " If it is a retry of that post, delete it; if it is another post, make it differ."
        + (setting if kind in ("content", "slug") else ""),
    )


def _refuse_too_many(new: Sequence[PublicPost], named_id: str | None, most: int) -> None:
    if named_id:
        surplus = [post for post in new if post.logical_content_id != named_id]
        problem = "With source-post, no other post may be new, but these are:"
        fix = "Publish them first, make them drafts, or leave out source-post."
    else:
        surplus = list(new) if len(new) > most else []
        problem = f"{counted(len(new), 'post')} would be new, and max-new-posts is {most}:"
        fix = f"If all of them are meant to go out, set:\n  max-new-posts: {len(new)}"
    if surplus:
        raise Refusal(
            Status.GATE_FAILED,
            f"{problem}{indented([post.translations[0].source for post in surplus])}\n{fix}",
            unexpected=tuple(sorted(route for post in surplus for route in post.routes)),
        )
