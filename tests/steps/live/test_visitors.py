"""A site is live when a visitor gets its pages and what they load, not only its marker."""

import pytest

from tests.rigs.hosts import ByCommand, OnBranch
from tests.rigs.publisher import MARKER, Publisher
from tests.rigs.rewriting import all_of_them
from tests.rigs.site_host import Response
from tests.rigs.sites import HugoSite, JekyllSite, MaterialSite, MkDocsSite

HTML, CSS = {"Content-Type": "text/html"}, {"Content-Type": "text/css"}
LOGIN = Response(200, b"<title>Sign in</title><form>Password</form>", HTML)


def app(version, base="/"):
    """Its page has no text but what its script draws."""
    page = f'<title>App</title><body><div id="app"></div><script src="{base}main.{version}.js">'
    return {"index.html": f"{page}</script></body>", f"main.{version}.js": f"draw({version});"}


@pytest.fixture
def deploy_live(folders, host):
    def deploy(files, **options):
        folders.build(files=files)
        return folders.deploy(**{"site_url": host.url, "verify_timeout": 0} | options)

    return deploy


@pytest.mark.parametrize("fallback", [False, True], ids=["404", "the home page"])
def test_a_script_that_was_not_uploaded_keeps_the_claim_pending(
    deploy_live, folders, host, repository, fallback
):
    deploy_live(app(1)).expect("published")
    home = Response(200, app(2)["index.html"].encode(), HTML)
    host.overrides["/main.2.js"] = home if fallback else Response(404)

    assert "script main.2.js" in deploy_live(app(2)).expect("not-live")["message"]
    folders("reconcile", verify_timeout=0).expect("not-live")
    host.overrides.clear()
    folders("reconcile").expect("reconciled")

    looked_at = {check["name"] for check in repository.publications()[-1]["checks"]}
    assert {"marker", "page index.html", "script main.2.js"} <= looked_at


def test_an_old_stylesheet_under_the_same_name_is_not_live(deploy_live, host):
    home = '<title>Bees</title><link rel="stylesheet" href="site.css?v=1">'
    deploy_live({"index.html": home, "site.css": "p { top: 0 }"}).expect("published")
    host.overrides["/site.css"] = Response(200, b"p { top: 0 }", CSS)

    answer = deploy_live({"index.html": home, "site.css": "p { top: 1px }"}).expect("not-live")

    assert "stylesheet site.css" in answer["message"]


def test_a_rollback_is_read_back_like_any_deploy(deploy_live, folders, host):
    deploy_live(app(1)).expect("published")
    deploy_live(app(2)).expect("published")
    host.overrides["/"] = Response(200, app(2)["index.html"].encode(), HTML)

    answer = folders("rollback", reason="Blank", verify_timeout=0).expect("not-live")

    assert "page index.html" in answer["message"]


@pytest.mark.parametrize("kind", [OnBranch, ByCommand])
@pytest.mark.parametrize("old", ["public", "pending"])
def test_an_old_stylesheet_is_known_though_the_pending_build_did_not_load_it(
    request, folders, kind, old
):
    place, loads_it = kind(request, folders), "<title>Bees</title><link rel=stylesheet href=a.css>"
    place.publish(files={"a.css": "/* public */"})
    place.site.overrides[f"/{MARKER}"] = Response(404)
    place.build(files={"a.css": "/* pending */"})
    place.deploy(verify_timeout=0).expect("not-live")
    place.site.overrides["/a.css"] = Response(200, f"/* {old} */".encode(), CSS)
    place.build(files={"index.html": loads_it, "a.css": "/* new */"})
    place.deploy(verify_timeout=0).expect("not-live")
    del place.site.overrides[f"/{MARKER}"]

    assert "stylesheet a.css" in place("reconcile", verify_timeout=0).expect("not-live")["message"]


def test_a_correction_that_a_rewriting_host_does_not_serve_is_not_live_after_stage(
    hosted_blog, bucket, deploy
):
    def go(body, keeps_old_page=False):
        page = bucket.source.root / hosted_blog.site.add_post("feeding", body=body).route
        hosted_blog.site.build()
        with hosted_blog.lease() as step:
            step("stage", **hosted_blog.options).expect("staged")
            old = keeps_old_page and page.read_bytes()
            deploy()
            if old:
                page.write_bytes(old)
            return step("verify", verify_timeout=0)

    bucket.rewrite = all_of_them
    go("每群喂五十升糖浆。").expect("published")
    hosted_blog.site.write("static/notes.txt", "So that the post is not in the last claim.")
    go("每群喂五十升糖浆。").expect("published")

    answer = go("每群喂五升糖浆。", keeps_old_page=True).expect("not-live")

    assert "posts/feeding/index.html: it still has the text" in answer["message"]


def test_what_a_visitor_would_miss_but_no_retry_mends_is_a_warning(deploy_live, folders, host):
    files = app(1, base="/elsewhere/") | {"members/index.html": "<title>Members</title>Hello"}
    files["index.html"] += '<link rel="stylesheet" href="a.css">'
    host.overrides["/members/"] = LOGIN
    host.overrides["/a.css"] = Response(200, b"p {}", {"Content-Type": "text/plain"})

    warnings = "\n".join(deploy_live(files | {"a.css": "p {}"}).expect("published")["warnings"])

    assert f"{host.url}members/ is not served as it was built" in warnings
    assert "elsewhere/main.1.js, and that is neither built nor served" in warnings
    assert "served as text/plain, which browsers refuse" in warnings


def test_a_site_with_no_home_page_is_warned_of(folders, host):
    (folders.build("browser/index.html") / "index.html").unlink()

    answer = folders.deploy(site_url=host.url).expect("published")

    assert any(f"{host.url} answers HTTP 404" in warning for warning in answer["warnings"])


def test_a_withdrawn_post_that_is_still_served_is_warned_of(live_blog, host):
    post = live_blog.site.add_post("retracted")
    live_blog.publish().expect("published")
    host.overrides["/posts/retracted/"] = Response(200, host.source.read(post.route), HTML)
    (live_blog.site.root / post.path).unlink()
    live_blog.site.commit()

    warnings = live_blog.publish().expect("published")["warnings"]

    assert any(f"{host.url}posts/retracted/ was withdrawn" in warning for warning in warnings)


def test_a_login_hides_the_files_that_the_page_loads_and_marker_asks_for_neither(deploy_live, host):
    host.overrides |= dict.fromkeys(("/", "/index.html", "/main.1.js"), Response(401))
    assert "login" in "".join(deploy_live(app(1)).expect("published")["warnings"])
    host.requests.clear()

    deploy_live(app(1) | {"index.html": "<title>Two</title>"}, readback="marker").expect(
        "published"
    )

    assert [request.path for request in host.requests] == [f"/{MARKER}"]


def test_a_site_whose_home_page_is_gone_is_not_already_published(deploy_live, host):
    deploy_live(app(1)).expect("published")
    host.overrides["/main.1.js"] = Response(503)
    deploy_live(app(1)).expect("already-published")
    host.overrides["/main.1.js"] = Response(404)

    assert "main.1.js" in deploy_live(app(1)).expect("not-live")["message"]


def test_a_deploy_of_many_pages_costs_a_bounded_look(deploy_live, host):
    def site(version):
        scripts = "".join(f'<script src="/js/{n}.js"></script>' for n in range(50))
        pages = {f"{'deep/' * 20}{n}.html": f"<title>{n}</title>{version}" for n in range(100)}
        files = {f"js/{n}.js": f"start({n}, {version})" for n in range(50)}
        return pages | files | {"index.html": f"<title>Home</title>{scripts}"}

    deploy_live(site(1)).expect("published")
    host.requests.clear()
    host.delay = 0.05
    deploy_live(site(2)).expect("published")

    assert 40 < len(host.requests) <= 60
    assert 1 < host.most_at_once <= 8


@pytest.mark.parametrize("kind", [HugoSite, JekyllSite, MkDocsSite, MaterialSite])
def test_a_real_build_is_live_and_has_not_drifted_on_a_host_with_every_habit(
    kind, cli, host, tmp_path
):
    site = Publisher(cli, kind(tmp_path / "site")).using(site_url=host.url)
    host.rewrite, host.has_pretty_urls, host.answers_everything = all_of_them, True, True
    host.throttles_every = 9
    site.site.build()

    published = site("deploy", **site.options).expect("published")
    checked = site("check", sample="all").expect("ok")

    assert not [warning for warning in published["warnings"] if host.origin in warning]
    assert checked["warnings"] == []
    assert checked["sites"][0]["checked"] > 1
