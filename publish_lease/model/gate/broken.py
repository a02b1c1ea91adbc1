"""Pages and other files that have stopped being what they were."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

from ..posts.routes import HOME
from ..posts.tree import PICTURES, file_type
from ..site.page import LARGEST_PAGE
from .facts import Facts
from .finding import Finding, Kind
from .outline import Outline, markup
from .prose import flattened, prose_ends

_ERROR = re.compile(
    r"(?i)(?:error\W*)?(?:[45]0[0-4]\W*)?(?:(?:page |file )?not found|this page could not be found"
    r"|(?:internal )?server error|bad gateway|forbidden|service unavailable|[45]0[0-4])\W*"
    r"|index of /.*|directory listing for /.*|welcome to nginx!"
)
_ERROR_PAGE = re.compile(r"(?:^|/)(?:[45]0[0-4]|_?not-found)(?:/index)?\.html$")
_TEMPLATE = re.compile(
    rb"\{(?:%-? *(?:include|if|for|block|extends)\b"
    rb"|\{-? *(?:(?:site|page)\.\w+|content\b|\.[A-Z]\w+))"
)
_SHORTCODE = re.compile(rb"\{\{ ?(?:<|&lt;|%) ?/?[a-z]")
_CODE = re.compile(r"(?s)<(pre|code|template|textarea)\b.*?(?:</\1|\Z)")
_XML_ROOT = re.compile(rb"<(rss|feed|urlset|sitemapindex)\b")
_PAGE_FAULTS: dict[str, Callable[[Outline], bool]] = {
    "it is empty": lambda page: page.is_blank and not page.is_redirect,
    "it is cut off": lambda page: page.is_cut_off,
    "it has no title": lambda page: not (page.title or page.is_redirect),
    "it is an error page": lambda page: any(map(_ERROR.fullmatch, page.titles)),
}


def broken_pages(facts: Facts) -> Iterator[Finding]:
    """A new page counts only if it has a source, and is empty, cut off or not rendered."""
    for path in facts.change.fresh_pages:
        outline, owner = facts.change.outline(path), facts.pages.owners.get(path)
        faults = {about: test for about, test in _PAGE_FAULTS.items() if test(outline)}
        if not faults or _ERROR_PAGE.search(path) or (owner and owner.draft):
            continue
        data = facts.change.read(path)
        is_raw = data.lstrip()[:3] in (b"", b"---", b"+++")
        is_ruined = owner is not None and (is_raw or (owner.is_post and outline.is_cut_off))
        for about, test in faults.items() if len(data) < LARGEST_PAGE else ():
            yield Finding(
                kind=Kind.BROKEN,
                path=path,
                about=about,
                was_in_old=partial(_page_had, test),
                may_refuse=path in facts.change.old or (is_ruined and not facts.is_copied(path)),
            )


def unrendered_pages(facts: Facts) -> Iterator[Finding]:
    """The marks of a merge, and template tags outside code.

    Tags only warn on a new page, or where an author may have meant them.
    """
    seen = {}
    for path in facts.change.fresh_pages:
        data = facts.change.read(path)
        if _has_conflict(data):
            about = "it has a merge conflict"
            yield Finding(kind=Kind.BROKEN, path=path, about=about, was_in_old=_has_conflict)
        if (tags := _template_tags(data)) and not facts.is_copied(path):
            seen[path] = tags
    quoted = facts.written(set().union(*seen.values()), _quoted_tags, facts.tree.prose)
    for path, tags in seen.items():
        is_templates = any(tag not in quoted and _TEMPLATE.match(tag) for tag in tags)
        yield Finding(
            kind=Kind.BROKEN,
            path=path,
            about="it has template tags",
            only_warns=not (is_templates and path in facts.change.old),
            was_in_old=lambda old: bool(_template_tags(old)),
            may_refuse=bool(facts.change.old),
        )


def emptied_posts(facts: Facts) -> Iterator[Finding]:
    """A post's page has none of the post's sentences."""
    for path in facts.change.fresh_pages:
        post = facts.pages.owners.get(path)
        if post and post.is_post and not (post.draft or facts.change.outline(path).is_redirect):
            ends = sorted(prose_ends(facts.tree.body(post.path)))
            lacks = partial(_lacks, ends[:: len(ends) // 50 + 1])
            if ends and lacks(facts.change.read(path)):
                about, may_refuse = (
                    "the post's text is not on it",
                    path in facts.change.old and len(ends) >= 6,
                )
                yield Finding(
                    kind=Kind.BROKEN,
                    path=path,
                    about=about,
                    was_in_old=lacks,
                    may_refuse=may_refuse,
                )


def overwritten_pages(facts: Facts) -> Iterator[Finding]:
    """The home page or a post's has become another page, byte for byte."""
    change = facts.change
    changed = [page for page in change.fresh_pages if change.old.get(page)]
    twins: dict[str, list[str]] = defaultdict(list)
    for page in change.pages if changed else ():
        if page in change.old and len(twins[change.files[page]]) < 2:
            twins[change.files[page]].append(page)
    for page in changed:
        owner, outline = facts.pages.owners.get(page), change.outline(page)
        is_watched = page == HOME or (owner and owner.is_post and not owner.draft)
        for twin in twins[change.files[page]] if is_watched and not outline.is_redirect else ():
            if change.old[twin] != change.old[page]:
                yield Finding(kind=Kind.BROKEN, path=page, about=f"it is the same as {twin}")


def broken_files(facts: Facts) -> Iterator[Finding]:
    """Stylesheets, scripts, pictures, feeds and indexes, unless the source has them as they are."""
    for path in facts.change.fresh:
        kind = file_type(path)
        fault: Callable[[bytes], str]
        if kind in ("xml", "json"):
            fault, data = partial(_data_fault, "/" not in path), facts.change.read(path)
        elif kind == "css":
            fault, data = _style_fault, facts.change.read(path)
        elif kind in PICTURES or kind == "js":
            fault, data = _asset_fault, facts.change.start(path)
        else:
            continue
        if (about := fault(data)) and not facts.is_copied(path):
            was_in_old, is_old = partial(_had, fault, about), path in facts.change.old
            yield Finding(
                kind=Kind.BROKEN, path=path, about=about, was_in_old=was_in_old, may_refuse=is_old
            )


def _page_had(has_fault: Callable[[Outline], bool], old: bytes) -> bool:
    return has_fault(Outline.of(old))


def _had(fault: Callable[[bytes], str], about: str, old: bytes) -> bool:
    return fault(old) == about


def _lacks(ends: list[bytes], page: bytes) -> bool:
    text = flattened(page)
    return not any(end in text for end in ends)


def _has_conflict(data: bytes) -> bool:
    return b"<<<<<<< " in data and b"\n>>>>>>> " in data


def _template_tags(data: bytes) -> set[bytes]:
    if not ((b"{{" in data or b"{%" in data) and _quoted_tags(data)):
        return set()
    return _quoted_tags(_CODE.sub("", markup(data)).encode(errors="replace"))


def _quoted_tags(data: bytes) -> set[bytes]:
    return {*_TEMPLATE.findall(data), *_SHORTCODE.findall(data)}


def _asset_fault(data: bytes) -> str:
    if data[:100].lstrip().lower().startswith((b"<!doctype html", b"<html")):
        return "it is a web page"
    return "" if data else "it is empty"


def _style_fault(data: bytes) -> str:
    if data.startswith((b"---\n", b"/* Error: ")):  # Jekyll's header, and what Sass writes
        return "it was not compiled"
    is_open = data.rfind(b"{") > data.rfind(b"}") and not data.rstrip().endswith(b"*/")
    return "it is cut off" if is_open and len(data) < LARGEST_PAGE else _asset_fault(data)


def _data_fault(is_the_sites: bool, data: bytes) -> str:
    """A tag's feed may run empty. The whole site's does not."""
    text, root = data.strip(), _XML_ROOT.search(data[:2000])
    if len(data) >= LARGEST_PAGE:
        return ""
    if root and b"</" + root[1] not in text[-2000:] and not text.endswith(b"/>"):
        return "it is cut off"
    if text[:1] in (b"[", b"{") and text[-1:] not in (b"]", b"}"):
        return "it is cut off"
    has_no_entry = root and not re.search(rb"<(?:item|entry|url|sitemap)\b", text)
    return "it is empty" if not text or (is_the_sites and has_no_entry) else ""
