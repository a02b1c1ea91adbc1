"""Secrets, and files that were not meant for the site."""

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from ..posts.routes import folders_above, is_page
from ..posts.tree import FONTS, PICTURES, PROSE, file_type
from ..text import counted
from .change import START, is_text
from .facts import Facts, found_in
from .finding import Finding, Kind
from .prose import file_names, last_word

_BEGINNINGS = {
    "a private key": (
        Kind.SECRET,
        rb"(?s)(?:Bag Attributes.{0,400}|-----BEGIN (?:CERTIFICATE|EC PARAMETERS).{0,8000})?"
        rb"-----BEGIN [A-Z ]*PRIVATE KEY|PuTTY-User-Key-File|AGE-SECRET-KEY-"
        rb'|\{.{0,400}"private_key": ?"-----BEGIN',
    ),
    "a database dump": (
        Kind.SECRET,
        rb"[-/*!M\s\d\\a-z]{0,80}(?:(?:MySQL|MariaDB|phpMyAdmin SQL|Adminer .{0,20}) [Dd]ump"
        rb"|PostgreSQL database (?:cluster )?dump)|PGDMP|PRAGMA foreign_keys=OFF;\s+BEGIN",
    ),
    "": (Kind.POINTER, rb"version https://git-lfs\.github\.com/spec/"),
}
_TOKEN_STARTS = (b"ghp_", b"gho_", b"ghs_", b"github_pat_", b"sk_live_", b"xoxb-", b"xoxp-")
_TOKEN = re.compile(rb"\b(?:%b)[\w-]{24,255}" % b"|".join(_TOKEN_STARTS))
_ASSETS = PICTURES | FONTS | {"css", "js", "mjs"}
# Hosts, browsers and crawlers ask for these by name.
_BY_CONVENTION = re.compile(
    r"(?i)(?:^|/)(?:\.well-known/.*|_headers|_redirects|\.htaccess|objects\.inv|\.buildinfo"
    r"|(?:robots|humans|ads|llms[\w-]*|.*licen[sc]es?)\.txt|.*\.webmanifest"
    r"|[\w-]*(?:sitemap|feed|rss|atom|search|manifest)[\w-]*\.(?:xml|json|xsl))$"
)


def secret_files(facts: Facts) -> Iterator[Finding]:
    for path in facts.change.fresh:
        start = facts.change.start(path)
        for about, (kind, pattern) in _BEGINNINGS.items():
            if _begins(pattern, start):
                # A dump may be made anew by each build. Another key is another secret.
                key = start if about == "a private key" else b""
                was_in_old = partial(_begins, re.escape(key.lstrip()) or pattern)
                yield Finding(
                    kind=kind, path=path, about=about, detail=key.hex(), was_in_old=was_in_old
                )


def tokens(facts: Facts) -> Iterator[Finding]:
    """An access token that the build put in. One that a post quotes is an example."""
    seen = {
        path: found
        for path in facts.change.fresh_text
        if (found := _tokens(facts.change.read(path)))
    }
    quoted = facts.written(set().union(*seen.values()), _tokens, facts.tree.prose)
    for path, found in seen.items():
        if secret := found - quoted:
            was_in_old = partial(_has_tokens, secret)
            about, detail = "an access token", repr(sorted(secret))
            yield Finding(
                kind=Kind.SECRET, path=path, about=about, detail=detail, was_in_old=was_in_old
            )


def published_sources(facts: Facts) -> Iterator[Finding]:
    """Most of the source's private files, and of its prose, are added under their own paths."""
    if facts.tree.in_place or not facts.change.added:
        return
    tails = {path.partition("/")[2]: path for path in facts.change.added}
    added = tails | {path: path for path in facts.change.added}
    private = [p for p in facts.tree.files if p not in facts.change.old and not p.startswith(".")]
    prose = [path for path in private if file_type(path) in PROSE]
    there = [path for path in private if path in added]
    if 2 * len(there) > len(private) and 2 * sum(p in added for p in prose) > max(len(prose), 1):
        about = f"one of {counted(len(there), 'file')}"
        yield from (Finding(kind=Kind.SOURCES, path=added[path], about=about) for path in there)


def leftovers(facts: Facts) -> Iterator[Finding]:
    change = facts.change
    if not (
        suspects := [p for p in change.added if not is_page(p) and file_type(p) not in _ASSETS]
    ):
        return
    usual = set(map(file_type, change.old))
    blobs = set(facts.tree.files.values())
    suspects = [
        path
        for path in suspects
        if file_type(path) not in usual
        and posixpath.basename(path) not in facts.tree.blobs_by_name
        and change.files[path] not in blobs
        and not (_BY_CONVENTION.search(path) or _is_a_twin(facts, path) or facts.is_allowed(path))
        and not (facts.destination.holds_source and file_type(path) in PROSE)
    ]
    widgets = _widgets(facts) if suspects else set()
    suspects = [path for path in suspects if widgets.isdisjoint(folders_above(path))]
    others = sorted(filter(is_text, change.files.keys() - suspects)) if suspects else []
    others.sort(key=lambda path: change.files[path] == change.old.get(path))
    named = found_in(map(change.read, others), set(map(last_word, suspects)), file_names)
    yield from (Finding(kind=Kind.LEFTOVER, path=p) for p in suspects if last_word(p) not in named)


def _widgets(facts: Facts) -> set[str]:
    """New folders from which a page loads a script. It works out the other files' names itself."""
    loaded = {path for page in facts.change.fresh_pages for path in facts.leads(page).loads}
    folders = {posixpath.dirname(path) for path in loaded.intersection(facts.change.added)}
    return folders - set(map(posixpath.dirname, facts.change.old))


def _is_a_twin(facts: Facts, path: str) -> bool:
    """Another form of a page, such as its Markdown or its feed, or a compressed file."""
    stem, files = posixpath.splitext(path)[0], facts.change.files
    if file_type(path) in ("gz", "br", "zst"):
        return stem in files
    return is_text(path) and any(f"{stem}{end}" in files for end in (".html", "/index.html", ""))


def _begins(pattern: bytes, data: bytes) -> bool:
    return re.match(pattern, data[:START].removeprefix(b"\xef\xbb\xbf").lstrip()) is not None


def _tokens(data: bytes) -> set[bytes]:
    return set(_TOKEN.findall(data)) if any(start in data for start in _TOKEN_STARTS) else set()


def _has_tokens(secret: set[bytes], old: bytes) -> bool:
    return secret <= _tokens(old)
