"""The questions that one readback puts to a site. Each asks, and has `model/live` judge."""

from collections.abc import Callable, Iterator
from functools import partial

from ...model.document import Record
from ...model.live import judging, sampling
from ...model.live.sampling import HOME
from ...model.live.seen import PASSED, Judgement, Level, Seen, doubtful, failure, wrong
from ...model.live.versions import is_blob, load_name
from ...model.receipts import Page
from ...model.site.expectation import Expectation, ExpectedAsset
from ...model.site.manifest import Sample
from ...model.site.page import page_url
from ...model.site.samples import is_required
from .expected import Expected
from .visitor import Visitor

MOST_ASKED_PLAINLY = 6  # pages. A cache that was not purged shows in the first few.
ROOM_FOR_TITLES = 48  # more candidates are asked for until a look has so many requests
_WITHHELD = "Hosts withhold some names, such as those that start with a dot or an underscore."


class Question(Record):
    name: str  # in the receipt
    ask: Callable[[], Judgement]
    warning: str  # for a doubtful answer, whose words replace `{}`
    asset: ExpectedAsset | None = None


class Questions:
    def __init__(self, visitor: Visitor, expected: Expected) -> None:
        self._visitor, self._expected = visitor, expected
        self._build = expected.build or Expectation()
        self._pages = {page.path: page for page in self._build.pages}
        self._plain = list(self._pages)[:MOST_ASKED_PLAINLY]
        home = (Page(path=HOME),) if expected.texts else ()
        self._candidates = {page.path: page for page in expected.candidates or home}
        self.unseen = set(expected.texts)
        self._loaded: set[str] = set()  # by the served pages that the host has rewritten
        self._as_built: set[str] = set()  # the pages that it has not

    def first(self) -> list[Question]:
        """All that a look asks, but for the candidates that there is no room for."""
        expected, build = self._expected, self._build
        assets = list(filter(None, map(self._about_asset, build.assets)))
        asked = {*self._pages, *(each.asset.path for each in assets if each.asset)}
        samples = [sample for sample in expected.samples if sample.path not in asked]
        pages, lead = list(map(self._about_page, self._pages)), len(self._plain)
        questions = [*pages[:lead], *assets, *pages[lead:]]  # those that take two requests lead
        questions += [self._about(route, partial(self._route, route)) for route in expected.routes]
        questions += map(self._about_sample, samples)
        questions += map(self._about_withdrawn, build.withdrawn)
        others = [path for path in self._candidates if path not in self._pages]
        if expected.build:
            if HOME not in self._pages and HOME not in others:
                warning = f"The build has no {HOME}, so the site has no home page: {{}}."
                questions.append(Question(name="home page", ask=self._no_home, warning=warning))
            twice = len(self._plain) + sum(bool(asset.earlier) for asset in build.assets)
            others = sampling.spread(others, ROOM_FOR_TITLES - len(questions) - twice)
        return [*map(self._about_page, others), *questions]

    def for_texts(self) -> Iterator[Question]:
        """Any candidate's page may be the one that has `expect-text`."""
        return (self._about_page(path) for path in self._candidates if self.unseen)

    def is_needed(self, asset: ExpectedAsset) -> bool:
        """A login does not load it. Nor does a page into which the host has copied it."""
        return asset.page in self._as_built or load_name(asset.link) in self._loaded

    def _about(self, path: str, ask: Callable[[], Judgement]) -> Question:
        warning = f"{page_url(self._visitor.root, path)} is not served as it was built: {{}}."
        return Question(name=f"page {path}", ask=ask, warning=warning)

    def _about_page(self, path: str) -> Question:
        return self._about(path, partial(self._page, path))

    def _page(self, path: str) -> Judgement:
        visitor, judge = self._visitor, partial(self._judge_page, path)
        url, *others = visitor.spellings(path)
        seen = visitor.ask(url)
        if not (judgement := judge(seen)).fails:
            return self._as_cached(url, judge, judgement) if path in self._plain else judgement
        is_post, is_folder = path in self._candidates, url.endswith("/")
        if not (judgement.is_missing and others) or (is_post and is_folder):
            return judgement
        other = visitor.ask(others[0])
        there = judge(other)
        if there.level is Level.DOUBTFUL:  # so it does not show that the page is there
            return judgement
        if is_folder and not there.fails:  # as on a bucket with no index documents
            return doubtful(f"{judgement.result}, and only {others[0]} has the page")
        is_forbidden = seen.status == other.status == 403 and not is_post and path != HOME
        if is_forbidden and visitor.unknown().status in (200, 404):  # to S3, 403 means missing
            return doubtful("HTTP 403, as for a login")
        return judgement if there.is_missing else there

    def _judge_page(self, path: str, seen: Seen) -> Judgement:
        expected, judgement = self._pages.get(path), PASSED
        is_as_built = bool(expected and not seen.problem and is_blob(expected.version, seen.blob))
        if path in self._candidates and not is_as_built:
            judgement = judging.judge_candidate(seen, self._candidates[path])
        if expected and not judgement.fails:
            judgement = judging.judge_page(seen, expected, self._expected.home, self._visitor)
        if judgement.fails or seen.problem:
            return judgement
        if is_as_built:
            self._as_built.add(path)
        elif expected:
            self._loaded.update([load_name(load.link) for load in seen.page.loads])
        if path in self._candidates:
            self.unseen -= {text for text in self._expected.texts if seen.html.says(text)}
        return judgement

    def _as_cached(
        self, url: str, judge: Callable[[Seen], Judgement], past: Judgement
    ) -> Judgement:
        """Ask again at the address that visitors use. A refusal to answer twice shows nothing."""
        if not self._expected.is_new:
            return past
        seen = self._visitor.ask(url, plainly=True)
        if seen.status in (200, 404, 410) and (plain := judge(seen)).level is Level.WRONG:
            result = f"at the address that visitors use, {plain.result}"
            return Judgement(level=Level.CACHED, result=result)
        return past

    def _route(self, path: str) -> Judgement:
        judgement = PASSED
        for url in self._visitor.spellings(path):
            seen = self._visitor.ask(url)
            if seen.leaves_site or seen.status in (401, 403):  # perhaps a login
                return PASSED
            judgement = failure(seen) or PASSED
            if not judgement.fails and (seen.is_listing or self._is_fallback(seen)):
                judgement = wrong(judging.LISTING if seen.is_listing else judging.FALLBACK)
            if judgement.level is not Level.WRONG:
                break
        return judgement

    def _is_fallback(self, seen: Seen) -> bool:
        home = self._expected.home
        if home is None:
            return judging.is_same_answer(seen, self._visitor.unknown()) and not seen.is_redirected
        return judging.is_fallback(seen, home, self._visitor)

    def _no_home(self) -> Judgement:
        seen = self._visitor.home()
        if seen.status in (403, 404, 410) or (not seen.problem and seen.is_listing):
            return doubtful(
                f"{self._visitor.root} answers {seen.problem or 'with a list of files'}"
            )
        return PASSED

    def _about_asset(self, asset: ExpectedAsset) -> Question | None:
        root = self._visitor.root
        url = sampling.url_of(asset, root)
        is_built = sampling.is_at(url, root, asset.path)
        if not self._visitor.is_on_site(url) or not (is_built or asset.page == HOME):
            return None
        noun = "stylesheet" if asset.kind == "stylesheet" else "script"
        page = "The home page" if asset.page == HOME else asset.page
        return Question(
            name=f"{noun} {asset.path if is_built else url}",
            ask=partial(self._asset if is_built else self._stray_asset, url, asset),
            warning=f"{page} loads the {noun} {url}, and {{}}.",
            asset=asset,
        )

    def _asset(self, url: str, asset: ExpectedAsset) -> Judgement:
        judge = partial(judging.judge_asset, expected=asset)
        judgement = judge(self._visitor.ask(url))
        if judgement.fails or not asset.earlier:
            return judgement
        return self._as_cached(url, judge, judgement)

    def _stray_asset(self, url: str, asset: ExpectedAsset) -> Judgement:
        """The build does not have it there, but the host or another site may."""
        unbuilt = ExpectedAsset(link=asset.link, kind=asset.kind, page=asset.page)
        seen = self._visitor.ask(url)
        judgement = judging.judge_asset(seen, unbuilt)
        if seen.is_outage or seen.leaves_site:
            return Judgement(level=Level.RIGHT, result=judgement.result)
        if not judgement.fails:
            return judgement
        base = f". The build has {asset.path}, so check the site's base path" if asset.path else ""
        return doubtful(f"that is neither built nor served ({judgement.result}){base}")

    def _about_sample(self, sample: Sample) -> Question:
        def ask() -> Judgement:
            seen = self._visitor.ask(page_url(self._visitor.root, sample.path))
            judgement = judging.judge_file(seen, sample.blob, self._visitor)
            if is_required(sample) or not judgement.fails:
                return judgement
            level = Level.RIGHT if seen.is_outage else Level.DOUBTFUL
            return Judgement(level=level, result=judgement.result)

        published = f"{sample.path} was published, and {self._expected.site_url}"
        warning = f"{published} does not serve it ({{}}). {_WITHHELD}"
        return Question(name=f"file {sample.path}", ask=ask, warning=warning)

    def _about_withdrawn(self, path: str) -> Question:
        url = page_url(self._visitor.root, path)
        return Question(
            name=f"withdrawn {path}",
            ask=lambda: judging.judge_withdrawn(
                self._visitor.ask(url, plainly=True), self._visitor
            ),
            warning=f"The post at {url} was withdrawn, and {{}}. Delete it on the host, and purge"
            " the host's cache.",
        )
