"""Asking a site for its files, and following only the redirects that stay on it (rule 31)."""

import threading
from collections.abc import Callable
from urllib.parse import quote, unquote, urlsplit

from ...clock import Clock
from ...model.live.sampling import joined
from ...model.live.seen import Seen
from ...model.location import origin, without_credentials
from ...model.observations import Response
from ...model.site.page import page_url, same_address

MOST_REDIRECTS = 5


class Visitor:
    """Its methods may be called side by side."""

    def __init__(self, get: Callable[[str], Response], clock: Clock, site_url: str) -> None:
        self._get, self._clock, self._site_url = get, clock, site_url
        self.root = site_url  # where the marker was found, which redirects may have changed
        self._origins = {origin(site_url)}
        self._habits: dict[str, Seen] = {}
        self._asking = threading.RLock()

    def marker(self, path: str) -> Seen:
        seen = self.ask(self._site_url + quote(path))
        if seen.problem is None and seen.url.endswith(f"/{quote(path)}"):
            self.root = seen.url.removesuffix(quote(path))
        return seen

    def spellings(self, path: str) -> list[str]:
        """Hosts differ on whether foo.html is /foo.html or /foo, and on folders' index.html."""
        url = page_url(self.root, path)
        other = url.removesuffix(".html") if url.endswith(".html") else self.root + quote(path)
        return list(dict.fromkeys((url, other)))

    def is_on_site(self, url: str) -> bool:
        return origin(url) in self._origins

    def unknown(self) -> Seen:
        return self._once("unknown", f"publish-lease-{self._clock.new_id()}")

    def home(self) -> Seen:
        return self._once("home", "")

    def forget(self) -> None:
        """The site may have changed since its habits were seen."""
        self._habits.clear()

    def ask(self, url: str, *, plainly: bool = False) -> Seen:
        """Unless it asks `plainly`, as a visitor does, it adds a query that gets past caches."""
        first, query = url, f"publish-lease={self._clock.new_id()}"
        busts = not plainly
        for _ in range(MOST_REDIRECTS):
            sent = f"{url}{'&' if '?' in url else '?'}{query}" if busts else url
            response = self._get(sent)
            if response.location is None:
                is_elsewhere = not same_address(first, urlsplit(first).path, urlsplit(url).path)
                return Seen(response, url, is_redirected=is_elsewhere)
            to = joined(url, response.location).replace(query, "").rstrip("?&")
            if not (self.is_on_site(to) or self._has_moved_to(url, to)):
                elsewhere = without_credentials(response.location).replace(query, "").rstrip("?&")
                off_site = Response(error=f"it redirects off the site, to {elsewhere[:200]}")
                return Seen(off_site, url, is_redirected=True, leaves_site=True)
            busts, url = busts and to != url, to  # some hosts redirect just to drop the query
        return Seen(Response(error="it redirects in a loop"), url, is_redirected=True)

    def _has_moved_to(self, url: str, to: str) -> bool:
        """Whether the whole site is there, as from an apex to www or to a custom domain.

        The redirect must keep the file's name, and the home page must lead to the same origin.
        """
        name = unquote(urlsplit(url).path).removeprefix(unquote(urlsplit(self.root).path))
        if origin(to) is None or not name or not unquote(urlsplit(to).path).endswith(name):
            return False
        home = self._site_url
        for _ in range(MOST_REDIRECTS):
            if not self.is_on_site(home) or (location := self._get(home).location) is None:
                break
            home = joined(home, location)
        if origin(home) == origin(to):
            self._origins.add(origin(to))
        return self.is_on_site(to)

    def _once(self, name: str, path: str) -> Seen:
        with self._asking:
            if name not in self._habits:
                self._habits[name] = self.ask(self.root + path)
            return self._habits[name]
