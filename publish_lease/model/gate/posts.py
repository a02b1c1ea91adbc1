"""Findings and warnings about the posts themselves (rule 16)."""

from collections.abc import Iterator
from datetime import timedelta

from ..posts.source import Source
from .facts import Facts
from .finding import Finding, Kind


def named_post(facts: Facts) -> Iterator[Finding]:
    """source-post must have a page, and no other post may be new."""
    if (named := facts.named) is None:
        return
    if named.draft:
        yield Finding(kind=Kind.NAMED_DRAFT, path=named.path, always_refuses=True)
    elif named.path not in facts.pages.routes:
        yield Finding(kind=Kind.NO_PAGE, path=named.path)
    for post in facts.plan.new:
        if post.logical_content_id != named.logical_id:
            yield Finding(
                kind=Kind.UNNAMED_POST, path=post.translations[0].source, always_refuses=True
            )


def too_many_posts(facts: Facts) -> Iterator[Finding]:
    """Committed posts are meant, so only a setting limits those."""
    new = [] if facts.named else [post.translations[0].source for post in facts.plan.new]
    most = facts.options.max_new_posts
    if most is not None or facts.options.gate == "enforce":
        about = f"{len(new)} are new, and the limit is {1 if most is None else most}"
        for path in new if len(new) > (1 if most is None else most) else ():
            yield Finding(
                kind=Kind.TOO_MANY, path=path, about=about, always_refuses=most is not None
            )
    elif len(loose := [path for path in new if not facts.tree.is_committed(path)]) > 1:
        yield from (Finding(kind=Kind.UNCOMMITTED, path=path) for path in loose)


def future_posts(facts: Facts) -> Iterator[Finding]:
    """A day's grace covers every time zone."""
    offered = {t.source for post in facts.plan.offered for t in post.translations}
    for post in facts.living:
        pages = facts.pages.routes.get(post.path, ()) if post.is_post else ()
        is_news = post.path in offered or any(page not in facts.change.old for page in pages)
        if pages and is_news and post.day > facts.today + timedelta(days=1):
            yield Finding(kind=Kind.FUTURE, path=post.path, about=f"dated {post.day}")


def unplaced_posts(facts: Facts) -> Iterator[Finding]:
    """In any other mode this is a warning."""
    for post in pageless_posts(facts) if facts.options.gate == "enforce" else ():
        yield Finding(kind=Kind.NO_PAGE, path=post.path)


def pageless_posts(facts: Facts) -> list[Source]:
    """Posts that are due and were never built. The index of a folder of posts may be no page of its
    own, and nor may the other files of a post's bundle."""
    posts = [post for post in facts.living if post.is_post]
    pageless = [
        post
        for post in posts
        if post.path not in facts.pages.routes
        and post.path not in facts.previous.routes
        and post.day < facts.today
        and not (post is facts.named or post.is_partial)
    ]
    ids = {post.logical_id for post in posts if pageless}
    folders = {name.removesuffix("/index").rpartition("/")[0] for name in ids}
    return [
        post
        for post in pageless
        if (folder := post.logical_id.rpartition("/")[0]) not in folders
        or f"{folder}/index" not in ids
    ]
