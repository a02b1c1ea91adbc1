"""A quick look at a page. Every expression here takes linear time, whatever the page holds."""

import re
from functools import lru_cache
from html import unescape
from itertools import islice
from sys import intern
from typing import Self

from ..document import Record
from ..fields import decode_text

_UNSEEN = re.compile(
    r"<(?:!--(?:[^-]++|-(?!->))*+(?:-->)?|((script|style)\b[^<>]*+>)(?:[^<]++|<(?!/\2))*+)",
    re.IGNORECASE,
)
_TAG = re.compile(r"<[^<>]*+>")
_TITLE = re.compile(r"<title\b[^<>]*+>([^<]{0,500})", re.IGNORECASE)
_H1 = re.compile(r"<h1\b[^<>]*+>((?:[^<]|<(?!/h1)){0,500}+)", re.IGNORECASE)
_HEAD_TAG = re.compile(r"<(link|script|meta|base)\s([^<>]*+)>", re.IGNORECASE)
_VALUE = r"""\s*+=\s*+(?:"([^"<]*+)"|'([^'<]*+)'|([^\s<>"']++))"""
_ATTRIBUTE = re.compile(rf"(?<![\w:-])([\w:-]++){_VALUE}")
_LINK = re.compile(rf"<(?:a|area|iframe|frame)(?=\s)[^<>]*?\s(?:href|src){_VALUE}", re.IGNORECASE)
_SHOWN = re.compile(rf"<(?:img|source|video|audio)(?=\s)[^<>]*?\ssrc{_VALUE}", re.IGNORECASE)
_LAZY = re.compile(rf"<img(?=\s)[^<>]*?\sdata-src{_VALUE}", re.IGNORECASE)
_CONTENT = re.compile(r"<(?:script|img|iframe|frame|svg|video|embed|object|canvas)\b|>\s*+[^<\s]")
_TITLE_PARTS = re.compile(r" [|·•–—»:/-]+ |[|｜]")


class Outline(Record):
    title: str
    headings: tuple[str, ...]
    canonical: str
    base: str  # what <base> says that relative links start from
    loads: tuple[str, ...]  # stylesheets and scripts
    feeds: tuple[str, ...]
    related: tuple[str, ...]  # what other <link> tags name
    is_redirect: bool
    is_noindex: bool
    is_styled: bool
    is_blank: bool
    is_cut_off: bool

    @classmethod
    def of(cls, data: bytes) -> Self:
        text = markup(data)
        lower = text.lower()
        canonical, base, refresh, is_noindex = "", "", "", False
        loads, feeds, related = [], [], []
        for tag, attributes in _HEAD_TAG.findall(text):
            has = {n.lower(): _chosen(value) for n, *value in _ATTRIBUTE.findall(attributes)}
            rel, link = has.get("rel", "").lower().split(), has.get("href") or has.get("src", "")
            if tag.lower() == "meta":
                if has.get("http-equiv", "").lower() == "refresh":
                    refresh = refresh or has.get("content", "")
                is_for_robots = has.get("name", "").lower() in ("robots", "googlebot")
                is_noindex |= is_for_robots and "noindex" in has.get("content", "").lower()
            elif tag.lower() == "base":
                base = base or link
            elif "canonical" in rel:
                canonical = canonical or link
            elif tag.lower() == "script" or "stylesheet" in rel or "modulepreload" in rel:
                loads.append(link)
            elif "+xml" in has.get("type", ""):
                feeds.append(link)
            else:
                related.append(link)
        title = _TITLE.search(text.partition("<svg")[0]) or _TITLE.search(
            text.partition("</head")[0]
        )
        headings = (_TAG.sub("", h1[1]) for h1 in islice(_H1.finditer(text), 3))
        return cls(
            title=_plain(title[1]) if title else "",
            headings=tuple(map(_plain, headings)),
            canonical=canonical,
            base=base,
            loads=tuple(map(intern, filter(None, loads))),
            feeds=tuple(map(intern, filter(None, feeds))),
            related=tuple(filter(None, related)),
            is_redirect=_is_only_a_redirect(refresh, lower)
            or (len(data) < 2000 and b"window.location" in data),
            is_noindex=is_noindex,
            is_styled="stylesheet" in lower or "<style" in lower,
            is_blank=not _CONTENT.search(">" + _body(lower)),
            is_cut_off=_is_cut_off(lower),
        )

    @property
    def titles(self) -> set[str]:
        """What the title of its source may be: themes add the site's name before or after."""
        marks = list(_TITLE_PARTS.finditer(self.title))
        before = (self.title[: mark.start()] for mark in marks)
        after = (self.title[mark.end() :] for mark in marks)
        return {self.title, *before, *after, *self.headings} - {""}


@lru_cache(maxsize=1)  # a page's outline and its references are asked for in turn
def markup(data: bytes) -> str:
    """The page without its comments, and with its scripts and styles emptied."""
    return _UNSEEN.sub(lambda unseen: f"<{unseen[1]}" if unseen[1] else "", decode_text(data))


def references(data: bytes) -> tuple[set[str], set[str]]:
    """What a page links to, and the pictures and other media that it shows."""
    text = markup(data)
    shown = _SHOWN.findall(text) + (_LAZY.findall(text) if "data-src" in text else [])
    return set(map(_chosen, set(_LINK.findall(text)))), set(map(_chosen, shown))


def _body(page: str) -> str:
    """An empty body may have a full head."""
    for boundary in ("<body", "</head", "</title"):
        if (at := page.find(boundary)) >= 0:
            return page[at:]
    return page


def _is_only_a_redirect(refresh: str, page: str) -> bool:
    """A page that shows its content for a while, or only reloads, is still a page."""
    delay, *address = re.split("[;,]", refresh, maxsplit=1)
    return bool(address) and (delay.strip() == "0" or len(_plain(_TAG.sub("", _body(page)))) < 300)


def _is_cut_off(page: str) -> bool:
    """End tags are optional, but a minifier that drops </body> drops </head> too."""
    if "</html" in page or "</body" in page:
        return False
    is_open = any(page.count(f"<{tag}") > page.count(f"</{tag}") for tag in ("div", "main", "nav"))
    return is_open or "</head>" in page or page.rfind("<") > page.rfind(">")


def _chosen(spellings: list[str] | tuple[str, ...]) -> str:
    return unescape("".join(spellings)).strip()


def _plain(text: str) -> str:
    return " ".join(unescape(text).split())
