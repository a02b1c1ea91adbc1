"""A green push proves nothing: the site is read back (rules 26, 27 and 31)."""

import pytest

from tests.rigs.cli import until
from tests.rigs.publisher import MARKER
from tests.rigs.site_host import Branch, Response, SiteHost

PAGE = "/posts/hello/"


@pytest.fixture(autouse=True)
def _new_post(live_blog):
    live_blog.site.add_post("hello", body="Fresh words.")


@pytest.fixture
def other_host(repository):
    """The same files at another origin."""
    with SiteHost(Branch(repository.path)) as host:
        yield host


def test_it_backs_off_through_stale_pages_and_403s_to_fresh_ones(live_blog, host, repository):
    host.freeze(answers=1)
    host.ignores_query, host.cache_seconds, host.poll_gap = True, 1.0, 1.5

    live_blog.publish().expect("published")

    assert repository.publications()[-1]["evidence"] == "live"
    assert len(host.requests) < 20


def test_a_site_under_a_base_path_is_read_with_no_credential(live_blog, host):
    host.base_path = "/Blog/"

    live_blog.publish(site_url=f"{host.origin}/Blog", expect_text="Fresh words.").expect(
        "published"
    )

    assert {f"/Blog/{MARKER}", f"/Blog{PAGE}"} <= {request.path for request in host.requests}
    assert not any({"authorization", "cookie"} & set(request.headers) for request in host.requests)


def test_a_200_with_the_home_page_is_not_the_post(live_blog, host):
    home = (live_blog.site.build() / "index.html").read_bytes()
    host.overrides[PAGE] = Response(200, home, {"Content-Type": "text/html"})

    refusal = live_blog.publish(verify_timeout=1).expect("not-live")

    assert "posts/hello" in refusal["message"]


def test_a_host_that_answers_200_to_everything_has_no_marker(live_blog, host):
    host.freeze()
    host.answers_everything = True

    refusal = live_blog.publish(marker_path="build.json", verify_timeout=1).expect("not-live")

    assert "not a marker" in refusal["message"]
    assert {request.status for request in host.requests} == {200}


def test_the_right_title_under_another_canonical_url_is_not_the_post(live_blog, host):
    page = b'<title>hello</title><link rel="canonical" href="https://blog.example.org/2019/hello/">'
    host.overrides[PAGE] = Response(200, page, {"Content-Type": "text/html"})

    assert "canonical" in live_blog.publish(verify_timeout=1).expect("not-live")["message"]


def test_text_that_is_expected_and_absent_is_named(live_blog):
    refusal = live_blog.publish(expect_text="Other words.", verify_timeout=1).expect("not-live")

    assert "Other words." in refusal["message"]


def test_a_live_page_over_10_mb_is_refused_by_its_address(live_blog, host):
    page = (live_blog.site.build() / "posts/hello/index.html").read_bytes()
    host.overrides[PAGE] = Response(200, page + b" " * 11_000_000, {"Content-Type": "text/html"})

    message = live_blog.publish(verify_timeout=1).expect("not-live")["message"]

    assert "posts/hello" in message
    assert "10 MB" in message


def test_a_redirect_within_the_site_is_followed(live_blog, host):
    host.overrides[PAGE] = Response(308, headers={"Location": "index.html"})

    live_blog.publish().expect("published")

    assert f"{PAGE}index.html" in [request.path for request in host.requests]


def test_a_site_that_has_moved_is_read_where_its_home_page_leads(live_blog, host, other_host):
    host.redirects["/"] = other_host.url

    live_blog.publish().expect("published")

    assert PAGE in [request.path for request in other_host.requests]


def test_a_redirect_off_the_site_is_not_followed(live_blog, host, other_host):
    host.redirects["/posts/"] = f"{other_host.url}posts/"

    refusal = live_blog.publish(verify_timeout=1).expect("not-live")

    assert other_host.origin in refusal["message"]
    assert other_host.requests == []


def test_the_marker_is_read_from_where_marker_path_puts_it(live_blog, host, repository):
    live_blog.publish(marker_path="meta/build.json").expect("published")

    assert "/meta/build.json" in [request.path for request in host.requests]
    assert "meta/build.json" in repository.paths("gh-pages")


def test_a_long_wait_for_the_site_renews_the_lease_and_ends_when_it_is_revoked(
    live_blog, host, repository
):
    host.freeze()
    live_blog.site.build()
    publish = live_blog.acquire(ttl=2).start("publish", **live_blog.options)
    until(lambda: host.requests, "the readback")
    holder = repository.holder()

    until(lambda: repository.holder()["expires_at"] > holder["expires_at"], "a renewal")
    live_blog("revoke", lease_id=holder["lease_id"], reason="Stuck").expect("revoked")
    host.thaw()

    publish.wait().expect("no-lease")
    assert len(repository.publications()) == 1
