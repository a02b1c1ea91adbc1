"""Where a link leads in the build, though the site's own address may be unknown."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Container, Iterable
from urllib.parse import unquote

from ..posts.routes import HOME, file_at

_URL = re.compile(r"(?:(?:https?:)?//([^/?#]*+)|([a-z][a-z0-9+.-]*+:))?([^?#]*+)", re.IGNORECASE)
_DEEPEST_BASE = 6


def parts(link: str) -> tuple[str, str]:
    """The host, if there is one, and the path. A link of another scheme has neither."""
    url = _URL.match(link[:2000])
    if url is None or url[2]:
        return "", ""
    return (url[1].lower(), url[3] or "/") if url[1] else ("", url[3])


def is_relative(link: str) -> bool:
    path = parts(link)[1]
    return bool(path) and not path.startswith("/")


def base_of(link: str, paths: Container[str]) -> str | None:
    """What stands before the path of a built file in an absolute link: `//host/blog/` or `/`."""
    host, path = parts(link)
    folders = path.split("/")
    for depth in range(1, min(len(folders), _DEEPEST_BASE)) if path.startswith("/") else ():
        if (rest := "/".join(folders[depth:])) and file_at(rest, paths) not in (None, HOME):
            return spelled_base(host, "/".join(folders[:depth]))
    return None


def spelled_base(host: str, path: str) -> str:
    folder = path.removesuffix(HOME).rstrip("/") + "/"
    return f"//{host}{folder}" if host else folder


def bases_of(links: Collection[str], canonical: str, paths: Container[str]) -> set[str]:
    """The bases that a home page uses. Another site may have a path of ours by chance."""
    votes = Counter(base for link in links if (base := base_of(link, paths)))
    own = votes.total() + sum(not parts(link)[0] and not link.startswith("/") for link in links)
    hosted = [base for base, n in votes.most_common() if base[:2] == "//" and 4 * n >= max(own, 5)]
    bare = [base for base, _ in votes.most_common() if base[:2] != "//"]
    if parts(canonical)[0]:
        host, path = parts(canonical)
        hosted.insert(0, base_of(canonical, paths) or spelled_base(host, path))
    return {*hosted[:2], *bare[:1]}


class Links:
    """`bases` are where the site is served. `shares_host` says that a site may lie above it."""

    def __init__(self, bases: Iterable[str], *, shares_host: bool = False) -> None:
        known = {parts(base) for base in bases}
        self._hosts = {host for host, _ in known} | {""}
        self._folders = tuple({unquote(folder) for _, folder in known})
        self._shares_host = shares_host
        known |= {("", path) for _, path in known} | {("", "/")}
        self._bases = sorted(known, key=lambda base: -len(base[1]))

    def is_others(self, page: str, link: str, paths: Container[str]) -> bool:
        """Whether a link that finds no file of the build may find one outside it."""
        path = parts(link)[1]
        if is_relative(link):
            climbs = posixpath.normpath(f"{posixpath.dirname(page)}/{path}".lstrip("/"))[:2] == ".."
            return climbs and (self._shares_host or "/" not in (self._folders or "/"))
        if not self._folders:  # any start of the path may be the site's own
            return self._shares_host or base_of(link, paths) is not None
        return not unquote(f"{path}/").startswith(self._folders)

    def wrong_base(self, link: str, paths: Container[str]) -> str | None:
        """What stands in place of the site's base, in a link that ends in one of its files."""
        host, path = parts(link)
        if host not in self._hosts:  # a slash too many or too few: //css/a.css, //example.comcss/
            folders = (host.removeprefix(own) for own in self._hosts)
            is_ours = any("." not in folder and folder + path in paths for folder in folders)
            return f"//{host}/" if is_ours else None
        if self._shares_host or not self._folders or is_relative(link):
            return None
        return None if unquote(f"{path}/").startswith(self._folders) else base_of(link, paths)

    def address(self, page: str, link: str) -> str | None:
        """The address within the site, or None for a link that leaves it."""
        host, path = parts(link)
        if not path.startswith("/"):
            return posixpath.join(posixpath.dirname(page), path) if path else None
        for own_host, base in self._bases:
            if host == own_host and unquote(f"{path}/").startswith(unquote(base)):
                return "/".join(path.split("/")[base.count("/") :])
        return None
