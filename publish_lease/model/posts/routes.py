"""The names and addresses of pages."""

import posixpath
import re
import unicodedata
from collections.abc import Container, Iterator, Sequence
from urllib.parse import unquote

from ..site.patterns import Globs

HOME = "index.html"
LANGUAGE_SUFFIX = re.compile(
    r"\.((?:ar|bg|bn|ca|cs|da|de|el|en|eo|es|et|eu|fa|fi|fr|gl|he|hi|hr|hu|id|it|ja|ko|lt|lv|nb|nl"
    r"|nn|no|pl|pt|ro|ru|sk|sl|sr|sv|ta|th|tr|uk|ur|vi|zh)(?:[-_][A-Za-z]{2,4})?)$"
)
_NOT_A_LETTER = re.compile(r"[\W_]+")


def is_page(path: str) -> bool:
    return path.lower().endswith((".html", ".htm"))


def page_name(path: str) -> str:
    """The X of `X.html` or `X/index.html`, with its folders."""
    return posixpath.splitext(path)[0].removesuffix("/index")


def folders_above(path: str) -> Iterator[str]:
    """Nearest first, and without the root."""
    while path := path.rpartition("/")[0]:
        yield path


def name_key(name: str) -> str:
    """What is left of a name by every way of making a slug: its letters, with no accents."""
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKD", name).casefold()) or name


def page_key(path: str) -> str:
    return name_key(posixpath.basename(page_name(path)))


def shape(path: str) -> str:
    """The folders above a page, with numbers blanked: posts of one site share a few shapes."""
    return re.sub("[0-9]+", "0", posixpath.dirname(page_name(path)))


def file_at(address: str, paths: Container[str]) -> str | None:
    """The file that a host serves for an address within the site."""
    path = posixpath.normpath("/" + unquote(address).lstrip("/")).lstrip("/")
    spellings = (path, f"{path}/index.html", f"{path}.html") if path else (HOME,)
    return next((p for s in spellings for p in (s, s.lower()) if p in paths), None)


def route_patterns(routes: Sequence[str]) -> Globs:
    """`routes` may be spelled as files of the build or as the paths of URLs."""
    return Globs(
        route.rstrip("/") + tail for route in routes for tail in ("", "/index.html", ".html")
    )
