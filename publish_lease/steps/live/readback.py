"""Reading the live site back. A 200 proves nothing by itself (rules 26 and 31)."""

from collections.abc import Callable
from functools import cached_property
from typing import Self
from urllib.parse import quote, urljoin

from msgspec.structs import replace

from ...git.objects import BLOB, object_id
from ...model.document import Record, decode
from ...model.location import origin, without_credentials
from ...model.observations import Response
from ...model.receipts import Check, Page
from ...model.site.manifest import Claim, Content, Marker, Sample
from ...model.site.page import Html, page_url, same_address
from ...model.site.samples import is_required
from ...model.status import Unreadable
from ...model.text import duration, printable
from ..context import Context
from ..lease.keeping_alive import Keeper

PASSED = "passed"
MOST_REDIRECTS = 5
LONGEST_PAUSE = 30
CHECKS_KEPT = 50


class Expected(Record):
    """What the live site is to serve."""

    site_url: str
    marker_path: str
    publication_id: str
    pages: tuple[Page, ...] = ()
    samples: tuple[Sample, ...] = ()
    texts: tuple[str, ...] = ()

    @classmethod
    def of_public(cls, content: Content, site_url: str) -> Self:
        name = content.publication_id
        return cls(site_url=site_url, marker_path=content.marker_path, publication_id=name)

    @classmethod
    def of_claim(cls, claim: Claim, site_url: str) -> Self:
        marker = cls.of_public(claim, site_url)
        return replace(marker, pages=claim.pages, samples=claim.samples, texts=claim.expect_text)


class Readback:
    """The checks of one build. A page that has passed is not asked for again."""

    def __init__(self, context: Context, expected: Expected, timeout: float = 15) -> None:
        self._context, self._expected, self._timeout = context, expected, timeout
        self._site_url = expected.site_url
        self._results: dict[str, str] = {}
        self._unseen = set(expected.texts)
        self._retry_after = 0.0
        self.has_answered = False  # whether the host said what it has in the marker's place

    @property
    def checks(self) -> tuple[Check, ...]:
        """The failures first, and no more than a receipt has room for."""
        ordered = sorted(self._results.items(), key=lambda item: item[1] == PASSED)
        return tuple(Check(name=name, result=result) for name, result in ordered[:CHECKS_KEPT])

    def until(self, deadline: float, keeper: Keeper) -> bool:
        clock, pause = self._context.clock, 0.5
        while not self.look(keeper.renew_if_due):
            left = deadline - clock.monotonic()
            if left <= 0:
                return False
            first = self.checks[0]
            self._context.say(
                f"Not live yet ({first.name}: {first.result}). {duration(left)} left."
            )
            keeper.sleep(min(left, max(pause, self._retry_after)))
            pause = min(pause * 2, LONGEST_PAUSE)
        return True

    def look(self, between: Callable[[], None] = lambda: None) -> bool:
        """Look once. It stops at the first thing that is not right, to spare the host."""
        self._retry_after = 0
        self._results["marker"] = self._marker()
        if self._results["marker"] != PASSED:
            return False
        home = (Page(path="index.html"),) if self._expected.texts else ()
        for page in self._expected.pages or home:
            name = f"page {page.path}"
            if self._results.get(name) != PASSED or self._unseen:
                between()
                self._results[name] = self._page(page)
                if self._results[name] != PASSED:
                    return False
        if self._expected.texts:
            absent = printable(", ".join(map(repr, sorted(self._unseen))))[:300]
            self._results["expect-text"] = f"no page says {absent}" if absent else PASSED
        return not self._unseen and self._has_samples(between)

    def _has_samples(self, between: Callable[[], None]) -> bool:
        """Those that must be there come first. The rest are asked for once, when all else is."""
        for sample in self._expected.samples:
            name = f"file {sample.path}"
            if self._results.get(name) == PASSED:
                continue
            between()
            self._results[name] = result = self._file(sample)
            if result != PASSED and is_required(sample):
                return False
            if result != PASSED:
                self._context.warn(
                    f"{printable(sample.path)} was published, and {self._site_url} does not serve"
                    f" it ({result}). Hosts withhold some names, such as those that start with a"
                    " dot or an underscore."
                )
        return True

    def _file(self, sample: Sample) -> str:
        response = self._get(page_url(self._site_url, sample.path))
        if problem := _problem(response):
            return PASSED if response.is_too_large else problem
        if object_id(BLOB, response.body) == sample.blob:
            return PASSED
        # Hosts rewrite files, so other bytes are wrong only if any name at all would get them.
        nowhere = self._get(self._site_url + f"publish-lease-{self._context.clock.new_id()}")
        title = Html(nowhere.body).title
        is_fallback = nowhere.status == 200 and (
            nowhere.body == response.body or (title and title == Html(response.body).title)
        )
        return "the host answers with its page for unknown paths" if is_fallback else PASSED

    def _marker(self) -> str:
        response = self._get(self._site_url + quote(self._expected.marker_path))
        self.has_answered = response.status in (200, 404, 410)
        if problem := _problem(response):
            return problem
        try:
            served = decode(Marker, response.body, "the marker").publication_id
        except Unreadable:
            return "what is served there is not a marker"
        return PASSED if served == self._expected.publication_id else f"it is that of {served}"

    def _page(self, page: Page) -> str:
        url = page_url(self._site_url, page.path)
        result = self._served(url, page)
        # Hosts differ on whether foo.html is /foo.html or /foo.
        if (
            result != PASSED
            and url.endswith(".html")
            and self._served(url.removesuffix(".html"), page) == PASSED
        ):
            return PASSED
        return result

    def _served(self, url: str, page: Page) -> str:
        response = self._get(url)
        if problem := _problem(response):
            return problem
        html = Html(response.body)
        if page.title and html.title != page.title:
            return printable(f"its title is {html.title!r}, not {page.title!r}")
        if page.canonical and not (
            html.canonical and same_address(url, html.canonical, page.canonical)
        ):
            return printable(f"its canonical URL is {html.canonical!r}, not {page.canonical!r}")
        self._unseen = {text for text in self._unseen if not html.says(text)}
        return PASSED

    def _get(self, url: str) -> Response:
        url += f"?publish-lease={self._context.clock.new_id()}"  # gets past most caches
        response, _ = self._follow(
            url, lambda to: origin(to) == origin(self._site_url) or origin(to) == self._home
        )
        self._retry_after = max(self._retry_after, response.retry_after)
        return response

    @cached_property
    def _home(self) -> object:
        """The origin that the home page leads to, as from an apex to www or to a custom domain."""
        return origin(self._follow(self._site_url, lambda _: True)[1])

    def _follow(self, url: str, may_go: Callable[[str], bool]) -> tuple[Response, str]:
        for _ in range(MOST_REDIRECTS):
            response = self._context.get(url, self._timeout)
            if response.location is None:
                return response, url
            try:
                to = urljoin(url, response.location)
            except ValueError:
                to = ""
            if origin(to) is None or not may_go(to):
                elsewhere = without_credentials(response.location)[:200]
                return Response(error=f"it redirects off the site, to {elsewhere}"), url
            url = to
        return Response(error="it redirects in a loop"), url


def _problem(response: Response) -> str | None:
    if response.error:
        return printable(response.error)
    return None if response.status == 200 else f"HTTP {response.status}"
