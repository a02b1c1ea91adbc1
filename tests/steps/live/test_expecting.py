"""From a build to its claim to the requests, with the site in memory."""

from datetime import UTC, datetime
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import pytest
from msgspec.structs import replace

from publish_lease.clock import Clock
from publish_lease.model.document import decode, encode
from publish_lease.model.live.versions import blob_id
from publish_lease.model.observations import Response
from publish_lease.model.receipts import Page, Run
from publish_lease.model.site.manifest import Claim
from publish_lease.steps.live.expecting import expectation
from publish_lease.steps.live.readback import Expected, Readback

URL = "https://example.org/blog/"
RUN = Run(lease_id="a", owner_run_id="a", fence=1)


def contents(files):
    return SimpleNamespace(
        files={path: (0o100644, blob_id(text.encode())) for path, text in files.items()},
        read=lambda paths: {path: files[path].encode() for path in paths},
    )


def claim_of(files, *before, old=None, **fields):
    claim = Claim(
        publication_id="000001-0123abcd",
        target="slot:live",
        destination_dir="",
        serial=1,
        run=RUN,
        claimed_at=datetime(2026, 1, 1, tzinfo=UTC),
        candidates=(),
        paths=tuple(sorted(files)),
        **fields,
    ).upgraded()
    kept = old is not None
    expected = expectation(
        claim, contents(files), old and contents(old), before=before, is_kept=kept
    )
    return decode(Claim, encode(replace(claim, expected=expected)), "the claim")


def read_back(claim, files):
    """The names of the checks that fail, and the addresses that were asked for."""
    files, asked = files | {claim.marker_path: encode(claim.marker).decode()}, []

    def get(url, timeout):
        asked.append(url)
        path = unquote(urlsplit(url).path).removeprefix("/blog/")
        text = files.get(path + "index.html" * (path[-1:] in "/"))
        return Response(status=404) if text is None else Response(status=200, body=text.encode())

    context = SimpleNamespace(get=get, side_by_side=map, clock=Clock(), warn=lambda _: None)
    readback = Readback(context, Expected.of_claim(claim, URL))
    assert readback.look() == (not readback.failures)
    return [check.name for check in readback.failures], asked


def pages(count, text="Words", folder=""):
    many = {f"{folder}{n}/index.html": f"<title>{n}</title><p>{text}" for n in range(count)}
    return many | {"index.html": "<title>Home</title>"}


@pytest.mark.parametrize("site_url", [URL, None], ids=["known", "given to verify"])
@pytest.mark.parametrize(
    ("markup", "path"),
    [
        ('<script src="../js/a.js?v=2#x"></script>', "js/a.js"),
        ('<script src="/blog/js/a.js"></script>', "js/a.js"),
        ('<script src="https://example.org/blog/js/a.js"></script>', "js/a.js"),
        ('<script src="//example.org/blog/js/a.js"></script>', "js/a.js"),
        ('<base href="/blog/"><script src="js/a.js"></script>', "js/a.js"),
        ('<base href="../js/"><script src="a.js"></script>', "js/a.js"),
        ('<script src="../脚本/my%20app.js"></script>', "脚本/my app.js"),
    ],
)
def test_a_script_is_found_however_the_page_spells_it(markup, path, site_url):
    files = {"news/index.html": markup, path: "start()"}
    claim = claim_of(files, site_url=site_url)

    assert read_back(claim, files)[0] == []
    assert read_back(claim, {"news/index.html": markup})[0] == [f"script {path}"]


def test_no_other_host_is_asked_and_a_malformed_link_is_passed_over():
    links = ("https://cdn.example.net/a.js", "http://[bad/a.js", "data:,start()")
    files = {
        "index.html": "".join(f'<script src="{link}"></script>' for link in links),
        "a.js": "a",
    }

    failed, asked = read_back(claim_of(files, site_url=URL), files)

    assert failed == []
    assert all(url.startswith(URL) for url in asked)


@pytest.mark.parametrize("is_kept", [True, False])
def test_the_one_page_that_changed_among_a_thousand_is_asked_for(is_kept):
    old = pages(1000)
    new = old | {"777/index.html": "<title>777</title><p>Other words"}
    claim = claim_of(new, claim_of(old), old=old if is_kept else None)

    assert read_back(claim, new)[0] == []
    assert read_back(claim, old)[0] == ["page 777/index.html"]


def test_the_home_page_of_a_few_builds_ago_or_of_a_pending_one_is_not_live():
    builds = [{"index.html": f"<title>Home</title>Edition {n}"} for n in range(4)]
    public = claim_of(builds[1], claim_of(builds[0]))
    claim = claim_of(builds[3], claim_of(builds[2], public), public)

    assert [read_back(claim, build)[0] for build in builds] == [["page index.html"]] * 3 + [[]]


@pytest.mark.parametrize("folder", ["", "long-name/" * 20], ids=["short paths", "long paths"])
def test_thousands_of_changed_posts_cost_60_requests_and_20_kb(folder):
    def site(edition):
        scripts = {f"{folder}{n}.js": f"start({edition}, {n})" for n in range(40)}
        home = "".join(f'<script src="{path}"></script>' for path in scripts)
        return pages(2500, f"Edition {edition}", folder) | scripts | {"index.html": home}

    posts = tuple(Page(path=f"{folder}{n}/index.html", title=str(n)) for n in range(2500))
    claim = claim_of(site(2), claim_of(site(1)), pages=posts)

    failed, asked = read_back(claim, site(2))

    assert (failed, 30 < len(asked) <= 60) == ([], True)
    assert len(encode(claim)) - len(encode(replace(claim, expected=None))) <= 20_000


def test_expect_text_is_looked_for_in_posts_beyond_the_sample():
    files = pages(200) | {"101/index.html": "<title>101</title>The needle"}
    posts = tuple(Page(path=f"{n}/index.html") for n in range(200))

    assert read_back(claim_of(files, pages=posts, expect_text=("The needle",)), files)[0] == []


def test_a_claim_of_an_older_release_is_read_back_by_its_marker_and_its_titles():
    files = pages(3)
    claim = replace(claim_of(files, pages=(Page(path="1/index.html", title="1"),)), expected=None)

    assert read_back(claim, {"1/index.html": "<title>1</title>"})[0] == []
    assert read_back(claim, {"1/index.html": "<title>2</title>"})[0] == ["page 1/index.html"]
