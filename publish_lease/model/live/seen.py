"""What a site answered at one address, and what a judge makes of it."""

import re
from enum import IntEnum
from functools import cached_property
from typing import Protocol

from ..document import Record
from ..observations import Response
from ..site.page import Html
from ..site.visible import Visible, read_page
from ..text import printable
from .versions import Reading, blob_id

_HTML_START = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|head|title)\b", re.IGNORECASE)
_LISTING = re.compile("(Index of|Directory listing for) /")


class Seen:
    """The last answer, after any redirects. It is parsed only if its bytes do not settle things."""

    def __init__(
        self,
        response: Response,
        url: str = "",
        *,
        is_redirected: bool = False,
        leaves_site: bool = False,
    ) -> None:
        self.response, self.url, self.status = response, url, response.status
        self.is_redirected = is_redirected  # to another page, and not to another spelling
        self.leaves_site = leaves_site

    @property
    def problem(self) -> str | None:
        if self.response.error:
            return printable(self.response.error)
        return None if self.status == 200 else f"HTTP {self.status}"

    @property
    def is_throttled(self) -> bool:
        return self.status in (429, 503)

    @property
    def is_outage(self) -> bool:
        """The host has said nothing of what it has there."""
        if self.response.error:
            return not (self.response.is_too_large or self.is_redirected)
        return self.status in (408, 429) or self.status >= 500

    @property
    def is_html(self) -> bool:
        return _HTML_START.match(self.response.body) is not None

    @property
    def is_listing(self) -> bool:
        """Some servers list a folder that has lost its index.html."""
        return _LISTING.match(self.page.title) is not None

    @cached_property
    def blob(self) -> str:
        return blob_id(self.response.body)

    @cached_property
    def html(self) -> Html:
        return Html(self.response.body)

    @cached_property
    def page(self) -> Visible:
        return read_page(self.response.body)

    @cached_property
    def reading(self) -> Reading:
        return Reading(self.page)


class Habits(Protocol):
    """Two more answers, which show how a host behaves. A judge asks for them only in doubt."""

    def unknown(self) -> Seen:
        """The answer for a path that no site has."""

    def home(self) -> Seen: ...


class Level(IntEnum):
    """The worst comes first."""

    WRONG = 0  # the site is not live
    UNANSWERED = 1  # the site is not known to be live
    CACHED = 2  # right at the host, and old at the address that visitors use
    DOUBTFUL = 3  # worth a warning
    RIGHT = 4


class Judgement(Record):
    level: Level
    result: str  # as a receipt has it
    is_missing: bool = False  # as against there, and different

    @property
    def fails(self) -> bool:
        return self.level <= Level.UNANSWERED


PASSED = Judgement(level=Level.RIGHT, result="passed")


def wrong(result: str) -> Judgement:
    return Judgement(level=Level.WRONG, result=printable(result))


def missing(result: str) -> Judgement:
    return Judgement(level=Level.WRONG, result=printable(result), is_missing=True)


def doubtful(result: str) -> Judgement:
    return Judgement(level=Level.DOUBTFUL, result=printable(result))


def failure(seen: Seen) -> Judgement | None:
    """The judgement on anything but a whole answer with the status 200."""
    if seen.problem is None:
        return None
    if seen.is_outage:
        return Judgement(level=Level.UNANSWERED, result=seen.problem)
    return missing(seen.problem)
