"""Whether what a site serves is what was built. A 200 proves nothing by itself (rule 26)."""

from collections.abc import Container

from ..document import decode
from ..receipts import Page
from ..site.expectation import ExpectedAsset, ExpectedPage
from ..site.manifest import Marker
from ..site.page import same_address
from ..site.visible import AssetKind
from ..status import Unreadable
from .seen import PASSED, Habits, Judgement, Level, Seen, doubtful, failure, missing, wrong
from .versions import has_most_of, is_blob

FALLBACK = "the host answers with its page for unknown paths"
LISTING = "the host lists the folder, so the page is not there"
NEITHER = "neither the built page nor an earlier one"
_NEVER_SCRIPTS = ("image/", "audio/", "video/", "text/csv")


def judge_marker(seen: Seen, publication_ids: Container[str]) -> Judgement:
    if seen.problem:
        level = Level.WRONG if seen.status in (404, 410) else Level.UNANSWERED
        return Judgement(level=level, result=seen.problem)
    if (served := marker_of(seen)) is None:
        return wrong("what is served there is not a marker")
    return PASSED if served in publication_ids else wrong(f"it is that of {served}")


def marker_of(seen: Seen) -> str | None:
    """The publication that a served marker names."""
    try:
        return decode(Marker, seen.response.body, "the marker").publication_id
    except Unreadable:
        return None


def judge_candidate(seen: Seen, page: Page) -> Judgement:
    """A post's page must be there under its own title and address, whatever else was done to it."""
    if failed := failure(seen):
        return failed
    if page.title and seen.html.title != page.title:
        return missing(f"its title is {seen.html.title!r}, not {page.title!r}")
    if page.canonical and not (
        seen.html.canonical and same_address(seen.url, seen.html.canonical, page.canonical)
    ):
        return missing(f"its canonical URL is {seen.html.canonical!r}, not {page.canonical!r}")
    return PASSED


def judge_page(
    seen: Seen, expected: ExpectedPage, home: ExpectedPage | None, habits: Habits
) -> Judgement:
    if seen.leaves_site or seen.status == 401:
        return doubtful(f"{seen.problem}, as for a login")
    if failed := failure(seen):
        return failed
    if is_blob(expected.version, seen.blob):
        return PASSED
    if not seen.response.body:
        return wrong("it is empty")
    built = seen.reading.likeness(expected.version)
    if known := _as_earlier(seen, expected):
        return known
    could_be_home = home and (seen.reading.likeness(home.version) or ()) > (built or ())
    if built and not could_be_home:
        return PASSED
    if seen.is_listing:
        return missing(LISTING)
    if expected != home and habits.unknown().status == 429:  # so the next test would be blind
        return Judgement(level=Level.UNANSWERED, result="HTTP 429")
    if expected != home and is_fallback(seen, home, habits):
        return missing(FALLBACK)
    where = f"it leads to {seen.url}, which" if seen.is_redirected else "it"
    return doubtful(f"{where} is {NEITHER}")


def _as_earlier(seen: Seen, expected: ExpectedPage) -> Judgement | None:
    """The judgement if this is an earlier version. The one that explains most of the page wins."""
    reading, old_text = seen.reading, wrong("it still has the text that it had before")
    old_loads = wrong("it still loads the stylesheets and scripts that it loaded before")
    built = reading.likeness(expected.version)
    if any(is_blob(version, seen.blob) for version in expected.earlier):
        if built is None or built.blocks < reading.whole.blocks:
            return old_text
        if built != reading.whole:
            return old_loads
        if not seen.page.blocks:  # an app, of which nothing but its markup can be compared
            return wrong("it is still the page that it was before")
        return doubtful("it is still the earlier file, though its text is the same")
    earlier = max(filter(None, map(reading.likeness, expected.earlier)), default=None)
    if earlier is None or (built and built >= earlier):
        return None
    if built and built.blocks == earlier.blocks:
        return old_loads
    # What looks like a banner on the old page may be the new paragraph, reworded by the host.
    has_more = earlier.blocks < reading.whole.blocks
    return None if not built and has_more and has_most_of(expected.fresh, seen.page) else old_text


def is_fallback(seen: Seen, home: ExpectedPage | None, habits: Habits) -> bool:
    """Whether any name at all would get this page. A login in front of every page is not that."""
    unknown = habits.unknown()
    if unknown.problem or unknown.page.title != seen.page.title:
        return False
    if home and any(map(unknown.reading.likeness, (home.version, *home.earlier))):
        return unknown.reading.text == seen.reading.text
    return not seen.is_redirected and habits.home().page.title != seen.page.title


def is_same_answer(seen: Seen, other: Seen) -> bool:
    if seen.problem or other.problem:
        return False
    if seen.blob == other.blob:
        return True
    return seen.is_html and other.is_html and seen.reading.text == other.reading.text


def judge_asset(seen: Seen, expected: ExpectedAsset) -> Judgement:
    """Hosts minify, so other bytes are wrong only if they are an earlier file's, or a page."""
    if seen.response.is_too_large:
        return PASSED
    if seen.leaves_site:
        return doubtful(f"{seen.problem}, so it was not read")
    if failed := failure(seen):
        return failed
    if not is_blob(expected.version, seen.blob):
        if any(is_blob(version, seen.blob) for version in expected.earlier):
            return wrong("it is still the file that it was before")
        if seen.is_html:
            return wrong("the host answers with a page in its place")
        if expected.version and not seen.response.body:
            return wrong("it is empty")
    if is_refused_type(seen, expected.kind):
        return doubtful(f"it is served as {seen.response.content_type}, which browsers refuse")
    return PASSED


def is_refused_type(seen: Seen, kind: str) -> bool:
    """As the Fetch and HTML standards have it. A plain script is refused for few types."""
    served = seen.response.content_type
    if not served:
        return False
    if kind == AssetKind.STYLESHEET:
        return served != "text/css"
    if kind == AssetKind.MODULE or seen.response.forbids_sniffing:
        return not served.endswith(("javascript", "ecmascript"))
    return served.startswith(_NEVER_SCRIPTS)


def judge_file(seen: Seen, blob: str, habits: Habits) -> Judgement:
    """Hosts rewrite files, so other bytes are wrong only if any name at all would get them."""
    if seen.response.is_too_large:
        return PASSED
    if failed := failure(seen):
        return failed
    if seen.blob == blob or (unknown := habits.unknown()).problem:
        return PASSED
    is_titled_alike = (
        unknown.is_html and unknown.page.title and unknown.page.title == seen.page.title
    )
    return missing(FALLBACK) if unknown.blob == seen.blob or is_titled_alike else PASSED


def judge_withdrawn(seen: Seen, habits: Habits) -> Judgement:
    if seen.problem or seen.is_redirected or seen.is_listing or habits.unknown().is_outage:
        return PASSED
    return PASSED if is_same_answer(seen, habits.unknown()) else doubtful("it is still served")
