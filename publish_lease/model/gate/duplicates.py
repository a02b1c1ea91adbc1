"""A new post that repeats a public one (rule 18)."""

from collections import defaultdict
from collections.abc import Collection

from ..posts.pages import by_name
from ..posts.routes import name_key
from ..posts.source import EMPTY_HASH
from ..site.manifest import Translation
from ..status import Refusal, Status
from ..text import folded, printable
from .facts import Facts
from .finding import mark_of


def refuse_duplicates(facts: Facts) -> None:
    _refuse_shared_page(facts)
    allowed = facts.options.allow_duplicate
    owners: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    for post in facts.plan.public if facts.plan.arrivals else ():
        for translation in post.translations:
            for key in _keys(translation, allowed):
                owners[key][post.logical_content_id] = translation.source
    for post in facts.plan.arrivals:
        for translation in post.translations:
            for key in _keys(translation, allowed):
                for other, source in owners[key].items():
                    if other != post.logical_content_id:
                        raise _duplicate(translation.source, source, key)


def refuse_if_public(facts: Facts) -> None:
    """With new-post. A post that is only in a pending claim is not public yet."""
    if facts.named is None or facts.previous.paths is None:
        return
    listed = any(facts.named.path in post.sources for post in facts.previous.posts.values())
    is_adopted = facts.named.path not in facts.previous.routes and any(
        page in facts.previous.paths for page in facts.pages.routes.get(facts.named.path, ())
    )
    if listed or is_adopted:
        raise Refusal(
            Status.DUPLICATE,
            f"{printable(facts.named.path)} is public already, and new-post forbids that."
            " Give a new post a name of its own; to revise this one, leave out new-post.",
        )


def _refuse_shared_page(facts: Facts) -> None:
    """A new post has no page, because another post has the one that would suit it as well."""
    memory = facts.previous.memory
    old = set(memory.pageless) if memory else set()
    losers = [
        post
        for post in facts.living
        if post.is_post
        and post.day <= facts.today
        and post.path not in facts.pages.routes
        and post.path not in facts.previous.routes
        and mark_of(post.path) not in old
    ]
    if not losers or facts.previous.paths is None:
        return
    held = [
        page
        for page, owner in facts.pages.owners.items()
        if owner.is_post and not owner.draft
        if owner.path in facts.previous.routes or page not in facts.previous.paths
    ]
    fit, by_key = facts.pages.matcher.fit, by_name(held)
    for post in losers:
        for page in by_key.get(name_key(post.identity.slug), ())[:100]:
            owner = facts.pages.owners[page]
            if owner.logical_id != post.logical_id and fit(post, page) >= fit(owner, page):
                raise _duplicate(post.path, owner.path, ("route", page))


def _keys(translation: Translation, allowed: Collection[str]) -> list[tuple[str, ...]]:
    locale = folded(translation.locale)
    each: list[tuple[str, ...]] = [("route", route) for route in translation.routes]
    each.append(("source", translation.source_hash))
    if translation.content_hash != EMPTY_HASH:
        each.append(("content", locale, translation.content_hash))
    each.append(("slug", locale, folded(translation.slug) or translation.slug))
    return [key for key in each if key[0] not in allowed]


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
