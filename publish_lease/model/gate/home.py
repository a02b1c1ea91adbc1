"""The home page, and whether search engines may see the site."""

import math
import re
from collections.abc import Collection, Iterator
from functools import partial

from ..posts.routes import HOME, is_page
from .facts import Facts
from .finding import Finding, Kind, mark_of
from .outline import Outline, references

# A site of fewer posts may well do without a stylesheet, or a list of posts, from one day on.
MANY_POSTS = 5
MANY_LINKS = 8


def bare_home(facts: Facts) -> Iterator[Finding]:
    """The home page has lost its styles or its posts."""

    def has_no_posts(home: bytes) -> bool:
        owners = (
            facts.pages.owners.get(facts.resolve(HOME, link) or "") for link in references(home)[0]
        )
        return not any(owner and owner.is_post for owner in owners)

    def has_no_styles(home: bytes) -> bool:
        return not Outline.of(home).is_styled

    files, old = facts.change.files, facts.change.old
    if HOME not in files or facts.change.outline(HOME).is_redirect:
        return
    may_refuse = HOME in old and len(facts.previous.posts) >= MANY_POSTS
    for about, test in (("it links to no post", has_no_posts), ("it has no styles", has_no_styles)):
        if test(facts.change.read(HOME)):
            yield Finding(
                kind=Kind.BROKEN, path=HOME, about=about, was_in_old=test, may_refuse=may_refuse
            )


def replaced_home(facts: Facts) -> Iterator[Finding]:
    """The home page has become a redirect, or has lost half of its links to pages that stay."""
    change, memory = facts.change, facts.previous.memory
    if HOME not in change.files:
        return
    remembered = memory.home_links if memory and not facts.previous.has_moved else None
    can_tell = HOME in change.old and (bool(change.old[HOME]) or remembered is not None)
    if change.outline(HOME).is_redirect:
        yield Finding(
            kind=Kind.HOME_REPLACED,
            path=HOME,
            about="it is a redirect",
            was_in_old=lambda old: Outline.of(old).is_redirect,
            may_refuse=can_tell,
        )
        return
    if can_tell and change.old[HOME] != change.files[HOME]:
        yield from _lost_links(facts, remembered)


def _lost_links(facts: Facts, remembered: Collection[str] | None) -> Iterator[Finding]:
    """It only warns if other links have taken their place, as in a list that is drawn at random."""
    change = facts.change
    if remembered is not None and len(remembered) < MANY_LINKS:
        return
    now = set(home_links(facts, change.read(HOME)))
    if remembered is not None and 2 * len(now.intersection(remembered)) > len(remembered):
        return
    staying = {mark_of(page) for page in change.pages if page in change.old and page != HOME}

    def has_lost_half(links: Collection[str], most_left: float) -> bool:
        """New posts push old ones off the page. With those, any link makes up for a lost one."""
        before = staying.intersection(links)
        kept = now & before if now <= staying else now
        is_half = len(before) >= max(MANY_LINKS, 2 * len(kept))
        return is_half and len(now) <= most_left * len(before)

    def was_in_old(most_left: float, old: bytes) -> bool:
        return not has_lost_half(home_links(facts, old), most_left)

    may_have_lost_half = len(staying) >= MANY_LINKS and 2 * len(staying - now) >= MANY_LINKS
    for most_left, only_warns in ((0.75, False), (math.inf, True)):
        if may_have_lost_half if remembered is None else has_lost_half(remembered, most_left):
            yield Finding(
                kind=Kind.HOME_REPLACED,
                path=HOME,
                about="it has lost half of its links",
                detail=f"{change.old[HOME]} {most_left}",  # no answer holds for another old page
                only_warns=only_warns,
                was_in_old=partial(was_in_old, most_left) if remembered is None else None,
            )


def home_links(facts: Facts, home: bytes) -> list[str]:
    """The marks of the pages that a home page links to."""
    found = {facts.resolve(HOME, link) or "" for link in references(home)[0]} - {HOME}
    return sorted(mark_of(path) for path in found if is_page(path) and path[0] != "/")


def hidden_site(facts: Facts) -> Iterator[Finding]:
    """`noindex` on the home page or on most pages, or a robots.txt that forbids all."""
    outlines = ((path, facts.change.outline(path)) for path in facts.change.fresh_pages)
    hidden = [path for path, page in outlines if page.is_noindex and not page.is_redirect]
    posts = [path for path in hidden if path in facts.pages.owners]
    for path in posts if 2 * len(posts) > max(len(facts.pages.owners), MANY_POSTS) else ():
        yield Finding(
            kind=Kind.HIDDEN,
            path=path,
            was_in_old=_was_hidden,
            may_refuse=path in facts.change.old,
        )
    if HOME in hidden:
        yield Finding(kind=Kind.HIDDEN, path=HOME, about="noindex", was_in_old=_was_hidden)
    if "robots.txt" in facts.change.files and _forbids_all(facts.change.read("robots.txt")):
        may_refuse = not facts.is_copied("robots.txt")
        yield Finding(
            kind=Kind.HIDDEN, path="robots.txt", was_in_old=_forbids_all, may_refuse=may_refuse
        )


def _was_hidden(old: bytes) -> bool:
    page = Outline.of(old)
    return page.is_noindex or page.is_redirect


def _forbids_all(robots: bytes) -> bool:
    return bool(re.search(rb"(?im)^user-agent: *\*\s+disallow: */ *\r?$", robots))
