"""Which pages of a build are worth asking for, and which files they load (rule 26)."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import TypeVar
from urllib.parse import urldefrag, urljoin

from msgspec.structs import replace

from ..site.expectation import ExpectedAsset
from ..site.manifest import Content
from ..site.page import page_url, resolved
from ..site.samples import is_error_page
from ..site.visible import Visible

HOME = "index.html"
MOST_REQUESTS = 57  # of one look, besides the marker and the two that show the host's habits
MOST_PAGES, FEWEST_PAGES, MOST_WITHDRAWN = 12, 4, 3
LONGEST_LINK = 300
_HIDDEN_NAME = re.compile("(^|/)[._]")
_NO_ADDRESS = "http://site.invalid/"

T = TypeVar("T")


def is_page(path: str) -> bool:
    return path.lower().endswith((".html", ".htm"))


def is_withheld(path: str) -> bool:
    """Some hosts do not serve a name that starts with a dot or an underscore."""
    return is_error_page(path) or bool(_HIDDEN_NAME.search(path)) or not path.isprintable()


def is_read_page(path: str) -> bool:
    return is_page(path) and not is_withheld(path)


def is_template(data: bytes) -> bool:
    """A file with front matter is a source, of which a host that runs Jekyll makes another."""
    return data.removeprefix(b"\xef\xbb\xbf").startswith((b"---\n", b"---\r\n"))


def is_asset(path: str) -> bool:
    return path.endswith((".css", ".js", ".mjs"))


def spread(items: Sequence[T], most: int) -> list[T]:
    """From all over the list, with both its ends, since a host drops whole folders."""
    if len(items) <= most or most <= 1:
        return list(items[: max(most, 0)])
    return [items[n * (len(items) - 1) // (most - 1)] for n in range(most)]


def first_of(most: int, *groups: Iterable[str]) -> list[str]:
    """Up to `most` paths. Each group gets the room that those before it have left."""
    chosen: list[str] = []
    for group in groups:
        taken = set(chosen)
        chosen += spread([path for path in group if path not in taken], most - len(chosen))
    return chosen


def newest_routes(content: Content) -> list[str]:
    translations = (each for post in content.posts for each in post.translations)
    newest = sorted(translations, key=lambda each: (each.date, each.source), reverse=True)
    return [route for each in newest for route in each.routes]


def withdrawn_routes(before: Iterable[Content], files: Container[str]) -> list[str]:
    """The pages of earlier posts at whose address the new build has nothing."""

    def is_gone(route: str) -> bool:
        stem = route.removesuffix(".html").removesuffix("/index")
        return not any(path in files for path in (route, f"{stem}.html", f"{stem}/{HOME}"))

    routes = dict.fromkeys(route for content in before for route in newest_routes(content))
    return list(filter(is_gone, routes))


def assets_of(
    path: str, page: Visible, files: Container[str], site_url: str | None
) -> Iterator[tuple[str, ExpectedAsset]]:
    """What the page loads that the site may have to serve, each with a name for its address."""
    site = resolved(site_url or _NO_ADDRESS, "")
    for load in page.loads:
        asset = ExpectedAsset(link=load.link, kind=str(load.kind), page=path, base=page.base)
        address = resolved(url_of(asset, site_url or _NO_ADDRESS), "")
        if not (site and address and address[0]) or len(page.base + load.link) > LONGEST_LINK:
            continue
        built = _built_file(address[1], site[1], files)
        if built or (path == HOME and address[0] == site[0]):
            yield "".join(address), replace(asset, path=built)


def url_of(asset: ExpectedAsset, root: str) -> str:
    return joined(joined(page_url(root, asset.page), asset.base), asset.link)


def joined(base: str, link: str) -> str:
    """Where a link leads, without its fragment. It is empty if the link is malformed."""
    try:
        return urldefrag(urljoin(base, link)).url
    except ValueError:
        return ""


def _built_file(address: str, root: str, files: Container[str]) -> str | None:
    """Where the site is served is only certain at readback, so any tail of the address will do."""
    parts = address.split("/")
    tails = (address.removeprefix(root), *("/".join(parts[n:]) for n in range(1, len(parts))))
    return next((tail for tail in tails if tail in files), None)


def is_at(url: str, root: str, path: str | None) -> bool:
    """Whether the address is that of this file of the build, on a site served at `root`."""
    address, site = resolved(url, ""), resolved(root, "")
    return bool(path and address and site and address[1] == site[1] + path)


def cost(asset: ExpectedAsset) -> int:
    """A file that has changed is also asked for at the plain address, where a cache may have it."""
    return 2 if asset.earlier else 1
