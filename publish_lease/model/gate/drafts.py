"""Drafts: their pages, their files, and what other files give away of them."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterator, Mapping
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from ..fields import decode_text
from ..posts.pages import keys_of
from ..posts.routes import folders_above, is_page, name_key, page_key
from ..posts.source import Source
from .change import is_text
from .facts import Facts, found_in
from .finding import Finding, Kind
from .outline import Outline, references
from .prose import (
    address_keys,
    addresses,
    file_names,
    last_word,
    paragraphs,
    prose_ends,
    sentence_ends,
    title_ends,
)

T = TypeVar("T")

EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"


def draft_pages(facts: Facts) -> Iterator[Finding]:
    """A draft's page is new, or stays after the post became a draft.

    A page that was public before the gate knew of the draft is not new. Nothing lets through the
    page of a draft in `posts`, unless it is noindex and nothing links to it.
    """
    if not facts.drafts:
        return
    names = {name_key(name) for source in facts.living for name in source.names + source.terms}
    previous, old = facts.previous, facts.change.old
    listed = {t.source: t for post in previous.known.values() for t in post.translations}
    for draft in facts.drafts:
        post = listed.get(draft.path)
        # An earlier release knew fewer ways to say so, and may have listed a draft.
        was_post = post and (previous.memory or post.source_hash != draft.identity.source_hash)
        for page in facts.pages.routes.get(draft.path, ()):
            is_listed = post is not None and page in post.routes
            if _is_stub(facts, page) or not (is_listed or _is_own(facts, page, draft, names)):
                continue
            is_certain = draft.is_post and (page not in old or (was_post and is_listed))
            was_public = partial(_was_public, facts)
            finding = Finding(
                kind=Kind.DRAFT_PAGE,
                path=page,
                source=draft.path,
                always_refuses=draft.is_post,
                was_in_old=None if is_certain else was_public,
            )
            is_known = previous.memory and finding.mark in previous.memory.marks
            if draft.is_post and not is_known and _is_unlisted(facts, page):
                kind = Kind.UNLISTED_DRAFT
                finding = replace(finding, kind=kind, always_refuses=False, was_in_old=was_public)
            yield finding


def draft_files(facts: Facts) -> Iterator[Finding]:
    """Added copies of a draft's source, or of the other files in its bundle."""
    tree, own = facts.tree, _files_of(facts, _hidden(facts))
    if not own:
        return
    shared = {EMPTY_BLOB, *(blob for path, blob in tree.files.items() if path not in own)}
    by_blob = {
        blob: draft for path, draft in own.items() if (blob := tree.blob(path)) not in shared
    }
    by_tail = {_from_bundle(path, draft): draft for path, draft in own.items() if path != draft}
    for path in facts.change.added:
        tails = (path.split("/", depth)[-1] for depth in range(path.count("/")))
        draft = next((by_tail[tail] for tail in tails if tail in by_tail), None)
        draft = draft or by_blob.get(facts.change.files[path])
        if draft and not (facts.destination.holds_source and path in own):
            yield Finding(kind=Kind.DRAFT_FILE, path=path, source=draft)


def draft_addresses(facts: Facts) -> Iterator[Finding]:
    """Addresses that are named after a draft, and lead to nothing in the build."""

    def in_file(path: str) -> set[str]:
        if not is_page(path):
            return addresses(facts.change.read(path))
        dead = (target for target in facts.links_from(path) if target.startswith("/"))
        return {key for target in dead for key in address_keys(target)}

    drafts = _hidden(facts)
    stubs = {page for draft in drafts for page in facts.pages.routes.get(draft.path, ())}
    taken = {page_key(page) for page in facts.change.pages if page not in stubs} if drafts else ()
    wanted = {key: d.path for d in drafts for key in keys_of(d) if key not in taken and key[3:]}
    listings = [p for p in _outputs(facts) if not p.endswith((".js", ".mjs", ".css"))]
    return _given_away(facts, Kind.DRAFT_ADDRESS, wanted, listings, in_file, addresses)


def draft_text(facts: Facts) -> Iterator[Finding]:
    """Sentences, and long titles, that only a draft has."""
    drafts = _hidden(facts)
    terms = {name_key(term) for source in facts.living for term in source.terms} if drafts else ()
    wanted = {end: d.path for d in drafts for end in prose_ends(facts.tree.text(d.path))}
    for draft in (draft for draft in drafts if name_key(draft.title) not in terms):
        wanted |= dict.fromkeys(title_ends(draft.title), draft.path)

    def in_source(data: bytes) -> set[bytes]:
        return sentence_ends(data) | title_ends(paragraphs(decode_text(data)))

    def in_file(path: str) -> set[bytes]:
        return sentence_ends(facts.change.read(path))

    return _given_away(facts, Kind.DRAFT_TEXT, wanted, _outputs(facts), in_file, in_source)


def draft_extras(facts: Facts) -> Iterator[Finding]:
    """An added attachment or tag's page that only a draft has a use for."""
    drafts = _hidden(facts) if facts.change.old and facts.change.added else []
    if not drafts:
        return
    used = {name_key(name) for source in facts.living for name in source.names + source.terms}
    tags = {name_key(t): d.path for d in drafts for t in d.identity.tags + d.identity.categories}
    attachments = {name: d.path for d in drafts for name in file_names(facts.tree.read(d.path))}
    extras = {
        path: attachments[name]
        for path in facts.change.added
        if not is_page(path) and "." in (name := last_word(path)) and name in attachments
    }
    names, own = set(map(last_word, extras)), _files_of(facts, facts.drafts)
    names -= facts.written(names, file_names, (p for p in facts.tree.authored if p not in own))
    names -= found_in(map(facts.change.read, facts.change.fresh_pages), names, file_names)
    extras = {path: draft for path, draft in extras.items() if last_word(path) in names}
    for page in filter(is_page, facts.change.added):
        if page_key(page) in tags and page_key(page) not in used:
            extras[page] = tags[page_key(page)]
    for path, draft in extras.items():
        yield Finding(kind=Kind.DRAFT_EXTRA, path=path, source=draft, only_warns=True)


def locked_text(facts: Facts) -> Iterator[Finding]:
    """Sentences of a post that has a password. Its title and its summary are meant to be seen."""
    locked = [source for source in facts.living if source.is_locked]
    wanted = {end: s.path for s in locked for end in prose_ends(facts.tree.body(s.path))}
    for source in locked:
        for end in title_ends(
            facts.tree.text(source.path).removesuffix(facts.tree.body(source.path))
        ):
            wanted.pop(end, None)

    def in_file(path: str) -> set[bytes]:
        return sentence_ends(facts.change.read(path))

    leaks = _given_away(facts, Kind.LOCKED_TEXT, wanted, _outputs(facts), in_file, sentence_ends)
    return (replace(finding, only_warns=True) for finding in leaks)


def _given_away(
    facts: Facts,
    kind: Kind,
    wanted: Mapping[T, str],
    paths: Collection[str],
    in_file: Callable[[str], set[T]],
    find: Callable[[bytes], set[T]],
) -> Iterator[Finding]:
    """`wanted` has the draft that each thing is of. What another source has too is no secret."""
    seen = {path: hits for path in paths if wanted and (hits := wanted.keys() & in_file(path))}
    if not seen:
        return
    own = {*_files_of(facts, facts.drafts), *wanted.values()}
    others = (path for path in facts.tree.authored if path not in own)
    common = facts.written(set().union(*seen.values()), find, others)
    for path, hits in seen.items():
        by_draft = defaultdict(set)
        for hit in hits - common:
            by_draft[wanted[hit]].add(hit)
        for draft in sorted(by_draft):
            was_in_old = partial(_has_any, find, by_draft[draft])
            yield Finding(kind=kind, path=path, source=draft, was_in_old=was_in_old)


def _hidden(facts: Facts) -> list[Source]:
    """The drafts with no page. Of one that has a page, there is no more to give away."""
    shown = {finding.source for finding in draft_pages(facts)}
    return [draft for draft in facts.drafts if draft.path not in shown]


def _outputs(facts: Facts) -> list[str]:
    sources = set(facts.tree.prose) if facts.destination.holds_source else ()
    return [path for path in facts.change.fresh_text if path not in sources]


def _files_of(facts: Facts, drafts: Collection[Source]) -> dict[str, str]:
    """The draft of each file: `x/index.md` and, as Hexo has it, `x.md` own what is in `x/`."""
    own = {draft.path: draft.path for draft in drafts}
    bundles = {draft.logical_id.removesuffix("/index"): draft.path for draft in drafts}
    for source in facts.living if bundles else ():
        for folder in folders_above(source.path) if source.path in facts.pages.routes else ():
            bundles.pop(folder, None)
    for path in facts.tree.files if bundles else ():
        if draft := next((bundles[f] for f in folders_above(path) if f in bundles), None):
            own.setdefault(path, draft)
    return own


def _from_bundle(path: str, draft: str) -> str:
    """A file's path, starting with the name of the draft's folder."""
    depth = draft.count("/") - posixpath.basename(draft).startswith("index.")
    return path.split("/", depth)[-1]


def _is_stub(facts: Facts, page: str) -> bool:
    """Quarto leaves a blank page for a draft, and an author may redirect a post's old address."""
    outline = facts.change.outline(page)
    return (
        page in facts.change.old if outline.is_redirect else outline.is_blank and not outline.title
    )


def _is_unlisted(facts: Facts, page: str) -> bool:
    """Whether it is noindex, and no other page, feed, sitemap or index has its address."""
    change = facts.change
    if not change.outline(page).is_noindex:
        return False
    drafts = {p for draft in facts.drafts for p in facts.pages.routes.get(draft.path, ())}
    keys = address_keys(page)
    for path in (path for path in change.files if is_text(path) and path not in drafts):
        if is_page(path):
            if page in (facts.resolve(path, link) for link in references(change.read(path))[0]):
                return False
        elif path != "robots.txt" and keys & addresses(change.read(path)):
            return False
    return True


def _is_own(facts: Facts, page: str, draft: Source, others: Container[str]) -> bool:
    """Where a name could mislead, the page must show the draft's title or its text."""
    change, is_in_its_folder = facts.change, facts.pages.matcher.fit(draft, page).shared > 0
    if page not in change.old and (is_in_its_folder or page_key(page) not in others):
        return True
    if name_key(draft.title or draft.identity.slug) in map(name_key, change.outline(page).titles):
        return True
    sentences = prose_ends(facts.tree.text(draft.path))
    return not sentences.isdisjoint(sentence_ends(change.read(page)))


def _was_public(facts: Facts, old: bytes) -> bool:
    return facts.previous.memory is None and not Outline.of(old).is_blank


def _has_any(find: Callable[[bytes], set[T]], things: set[T], old: bytes) -> bool:
    return not things.isdisjoint(find(old))
