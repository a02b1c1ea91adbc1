"""From an address, or a path, to the file of a site that serves it."""

from collections.abc import Iterator
from urllib.parse import unquote, urlsplit

from .manifest import Content


def files_for(url: str, content: Content) -> Iterator[str]:
    """The paths in the site that could serve this, the likeliest first."""
    return files_in(url, content.destination_dir, content.site_url)


def files_in(url: str, folder: str, site_url: str | None) -> Iterator[str]:
    """The same for a site of which only the folder, and perhaps the address, is known."""
    asked, served = urlsplit(url), urlsplit(site_url or "")
    path = unquote(asked.path).strip("/")
    bases = []
    if site_url and asked.hostname in (None, served.hostname):
        bases.append(unquote(served.path).strip("/"))
    if asked.hostname is None or site_url is None:
        bases.append(folder)
    for base in bases:
        if not base or f"{path}/".startswith(f"{base}/"):
            inside = path.removeprefix(base).lstrip("/")
            yield from (inside, f"{inside}/index.html".lstrip("/"), f"{inside}.html")
