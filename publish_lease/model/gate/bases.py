"""Links that lead away from where the site is served."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import partial

from ..fields import decode_text
from ..posts.routes import HOME
from .facts import Facts
from .finding import Finding, Kind
from .links import parts
from .outline import references

_DEV_HOST = re.compile(
    r"(?:(?:[\w-]+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\]|192\.168\.\d+\.\d+)(?::\d+)?"
)
_LIVE_RELOAD = re.compile(r"/livereload\.js|/@vite/client|/browser-sync-client|/reload-client\.js")
_LISTED = re.compile(r"<(?:loc|link)>\s*+(https?://[^/<]++)")
_HOST = re.compile(r"//([\w.:\[\]-]++)")


def dev_servers(facts: Facts) -> Iterator[Finding]:
    """In the home page's links, in any page's canonical URL and styles, and in sitemaps and feeds.

    A plain link that a post's author wrote is to the reader's own server.
    """
    named, linked = {}, {}
    for path in facts.change.fresh_pages:
        page = facts.change.outline(path)
        own_files = [
            link for link in (*page.loads, *page.feeds) if _is_dev(link) and facts.is_built(link)
        ]
        named[path] = _dev_hosts((page.canonical, *own_files))
        if any(map(_LIVE_RELOAD.search, page.loads)) and not facts.is_copied(path):
            about, was_in_old = "it has a live-reload script", _has_live_reload
            yield Finding(kind=Kind.DEV_SERVER, path=path, about=about, was_in_old=was_in_old)
        data = facts.change.read(path)
        if path == HOME or b"//localhost" in data or b"//127." in data:
            links = filter(_is_dev, set().union(*references(data)))
            linked[path] = _dev_hosts(
                link for link in links if path == HOME or facts.is_built(link)
            )
    written = facts.written(set().union(*linked.values()), _hosts, facts.tree.prose)
    for path, hosts in linked.items():
        named[path] |= hosts - written
    if HOME in named:
        links = filter(_is_dev, set().union(*references(facts.change.read(HOME))))
        named[HOME] |= _dev_hosts(filter(facts.is_built, links))
    for path in facts.change.fresh_text:
        if path.endswith(".xml"):
            named[path] = _dev_hosts(set(_LISTED.findall(decode_text(facts.change.read(path)))))
    for path, hosts in named.items():
        for host in sorted(hosts - {parts(facts.options.site_url or "")[0]}):
            yield Finding(
                kind=Kind.DEV_SERVER, path=path, about=host, was_in_old=partial(_names, host)
            )


def wrong_bases(facts: Facts) -> Iterator[Finding]:
    """A base of the home page that neither site-url, the settings nor the old home page has."""

    def was_in_old(base: str, old: bytes) -> bool:
        before = facts.bases_in(old)
        is_placeholder = not before and not facts.previous.publication_id
        return is_placeholder or _is_right(facts, base, before)

    memory = facts.previous.memory
    for base in sorted(facts.bases):
        if not _is_dev(base) and not (
            (memory or base != "/") and _is_right(facts, base, memory.bases if memory else ())
        ):
            yield Finding(
                kind=Kind.WRONG_BASE,
                path=HOME,
                about=base,
                was_in_old=partial(was_in_old, base),
                may_refuse=HOME in facts.change.old,
            )


def _is_right(facts: Facts, base: str, before: Collection[str]) -> bool:
    host, folder = parts(base)
    known = [parts(other) for other in (*before, facts.site_base) if other]
    if any(folder == old_folder and host in ("", old_host) for old_host, old_folder in known):
        return True
    if host and host not in dict(known) and not _is_set(facts, host):
        return False
    if folder != "/":
        return _is_set(facts, folder.rstrip("/"))
    # Has a site that is served from a folder lost that part of its links?
    folders = {parts(old)[1] for old in before} - {"/"}
    if facts.site_base:
        return parts(facts.site_base)[1] not in folders
    return not any(_is_set(facts, old.rstrip("/")) for old in folders)


def _is_set(facts: Facts, part: str) -> bool:
    """Whether the settings have this host or folder, the second perhaps with no slash before it."""
    ways = rf"{re.escape(part)}|(?:base|prefix)\w*\W+{re.escape(part.lstrip('/'))}"
    return re.search(rf"(?i)(?:{ways})(?![\w-])", facts.tree.settings) is not None


def _is_dev(link: str) -> bool:
    return _DEV_HOST.fullmatch(parts(link)[0]) is not None


def _dev_hosts(links: Iterable[str]) -> set[str]:
    return {parts(link)[0] for link in links if _is_dev(link)}


def _hosts(data: bytes) -> set[str]:
    return set(_HOST.findall(decode_text(data).lower()))


def _names(host: str, old: bytes) -> bool:
    return host in _hosts(old)


def _has_live_reload(old: bytes) -> bool:
    return _LIVE_RELOAD.search(decode_text(old)) is not None
