"""What a page newly loads, shows or links to in vain."""

import pytest
from msgspec.structs import replace

from publish_lease.model.gate.finding import Kind
from tests.rigs.gated_site import HEAD, GatedSite, page

HOME, SPRING = "index.html", "posts/spring/index.html"
NOTES = [f"note-{letter}" for letter in "abcdefghijkl"]


def script(address):
    return f'<script src="{address}"></script>'


def pictures(folder, count=3):
    return "".join(f'<img src="{folder}{n}.png">' for n in range(count))


def with_notes(site):
    for name in NOTES:
        site.add_post(name)
    site.publish()


@pytest.mark.parametrize(
    "head",
    [
        script("/js/ap.js"),
        script("js/app.js"),
        script("//js/app.js"),
        '<link rel="stylesheet" href="/css/site.css?v=2">',
        '<link rel=modulepreload href="/js/chunk.js">',
        '<base href="/js/">' + script("site.css"),
    ],
)
def test_a_page_may_not_newly_load_what_is_not_there(site, head):
    site.built[SPRING] = page("Spring", head=HEAD + head)

    outcome = site.refused()

    assert outcome.findings == {Kind.NOT_THERE: [SPRING]}
    site.publish(approve=(outcome.code,))
    site.built[SPRING] += " "
    assert site.passes().warnings == ""


@pytest.mark.parametrize("hosted", [False, True])
@pytest.mark.parametrize(
    ("base", "wrong"),
    [("/blog/", "/js/app.js"), ("https://bees.example/", "https://bees.examplejs/app.js")],
)
def test_many_right_links_do_not_outvote_one_script_at_a_wrong_base(hosted, base, wrong):
    site = GatedSite(hosted=hosted, public=False)
    site.built = {path: text.replace('="/', f'="{base}') for path, text in site.built.items()}
    site.publish()
    site.built[SPRING] = page("Spring", head=script(wrong))

    assert site.refused().findings == {Kind.NOT_THERE: [SPRING]}


@pytest.mark.parametrize(
    ("address", "files", "settings"),
    [
        ("https://cdn.example/js/gone.js", {}, {}),
        ("/_vercel/insights/script.js", {}, {}),
        ("/{{ static }}/a.js", {}, {}),
        ("/widgets/a.js", {}, {"keep": ("widgets",)}),
        ("/widgets/a.js", {}, {"allow_removed": ("widgets",)}),
        ("/shared.js", {}, {"destination_dir": "manual"}),
        ("../../../shared.js", {}, {"destination_dir": "manual"}),
        ("/stats/a.js", {"_redirects": "/stats/* https://stats.example/:splat 200\r\n"}, {}),
        ("/a.js", {"netlify.toml": '[[redirects]]\n  from = "/a.js"\n  to = "/js/app.js"'}, {}),
        ("/s/a.js", {"vercel.json": '{"rewrites": [{"source": "/s/:path*"}]}'}, {}),
        ("/s/a.js", {".htaccess": "RewriteRule ^s/(.*)$ /js/$1 [L]"}, {}),
        ("/assets/theme.js", {"_config.yml": "theme: minima"}, {}),
    ],
)
def test_what_something_else_serves_is_not_dead(site, address, files, settings):
    site.sources |= files
    site.built |= files
    site.built[SPRING] = page("Spring", head=HEAD + script(address))

    assert site.passes(**settings).warnings == ""


@pytest.mark.parametrize(
    "files",
    [
        {"_redirects": "/* /index.html 200"},
        {"_redirects": "/gone.js /404.html 404"},
        {"vercel.json": '{"headers": [{"source": "/gone.js"}]}'},
        {"vercel.json": "[not JSON"},
    ],
)
def test_a_rule_that_gives_no_script_excuses_none(site, files):
    site.sources |= files
    site.built |= files | {SPRING: page("Spring", head=script("/gone.js"))}

    assert site.refused().findings == {Kind.NOT_THERE: [SPRING]}


@pytest.mark.parametrize("hosted", [False, True])
@pytest.mark.parametrize("is_remembered", [False, True])
@pytest.mark.parametrize("address", ["/js/never.js", "js/never.js"])
def test_a_new_post_may_repeat_its_themes_old_mistake(hosted, is_remembered, address):
    site = GatedSite(hosted=hosted, public=False)
    site.built[SPRING] = page("Spring", head=script(address))
    site.publish()
    if not is_remembered:  # as an earlier release leaves it
        memory = replace(site.manifest.gate, dead=None, home_links=None)
        site.manifest = replace(site.manifest, gate=memory)
    site.add_post("winter")
    site.built["posts/winter/index.html"] = page("Winter", head=script(address))

    assert site.passes().warnings == ""
    assert site.downloads == []


def test_a_mistake_that_was_mended_is_new_when_it_comes_back(site):
    right = site.built
    wrong = {path: text.replace("/site.css", "/style.css") for path, text in right.items()}
    site.built = wrong
    site.publish(gate="report")
    site.built = right
    site.publish()
    site.built = wrong

    assert site.refused().findings == {Kind.NOT_THERE: [HOME]}


def test_at_the_first_publish_the_old_page_shows_what_was_dead_already():
    site = GatedSite(public=False)
    site.built[SPRING] = page("Spring", head=script("/never.js"))
    site.deploy_by_other_means()
    site.built[SPRING] += " "
    site.passes()

    site.built[SPRING] += script("/nor-this.js")
    assert site.refused().findings == {Kind.NOT_THERE: [SPRING]}


@pytest.mark.parametrize(("count", "is_named"), [(2, False), (3, True)])
def test_three_pictures_that_never_were_there_are_a_warning(site, count, is_named):
    site.add_post("winter", pictures("/img/", count))

    outcome = site.passes()

    assert ("posts/winter/index.html (it shows /img/0.png" in outcome.warnings) == is_named
    assert (outcome.result.checks[0].result, outcome.result.difference.unexpected) == ("passed", ())


def test_three_pictures_that_were_there_may_not_go_or_be_misspelled():
    site, files = GatedSite(), {f"img/{n}.png": f"Picture {n}" for n in range(3)}
    site.built |= files
    site.add_post("spring", pictures("/img/"))
    site.publish()
    site.add_post("spring", pictures("img/"))
    assert site.refused().findings == {Kind.PICTURES_LOST: [SPRING]}

    site.add_post("spring", pictures("/img/"))
    site.built = {path: text for path, text in site.built.items() if path not in files}
    assert site.refused().findings == {Kind.NOT_LOADED: list(files)}


@pytest.mark.parametrize(("pages", "is_named"), [(NOTES[:4], False), (NOTES[:5], True)])
def test_a_link_that_is_dead_on_five_pages_is_a_warning_once(site, pages, is_named):
    for name in pages:
        site.add_post(name, f'About {name}. <a href="/shop/">Shop</a>')

    assert ("it links to /shop" in site.publish().warnings) == is_named
    site.built = {path: f"{text} " for path, text in site.built.items()}
    assert site.passes().warnings == ""


def test_a_link_of_the_home_page_that_dies_is_a_warning_unless_it_is_redirected(site):
    with_notes(site)
    site.built["shop/index.html"] = page("Shop")
    site.write_home('<a href="/shop/">Shop</a>')
    site.publish()
    del site.built["shop/index.html"]
    assert "index.html (it links to shop/index.html)" in site.passes().warnings

    site.built["_redirects"] = "/shop https://shop.example/ 301"
    assert site.passes().warnings == ""


def test_a_tenth_of_the_pages_that_go_with_no_redirect_are_a_warning(site):
    site.built |= {f"pt-BR/{name}.html": page(name) for name in NOTES[:5]}
    site.publish(gate="report")
    site.built = {path.replace("pt-BR", "pt-br"): text for path, text in site.built.items()}
    assert "no redirect:\n  pt-BR/note-a.html" in site.passes().warnings

    site.built["_redirects"] = "/pt-BR/* /pt-br/:splat"
    assert site.passes().warnings == ""


@pytest.mark.parametrize(
    "home",
    [
        '<meta http-equiv="refresh" content="0; url=/posts/spring/">',
        page("Home", '<a href="/posts/spring/">Posts</a>'),
    ],
    ids=["a redirect", "one link"],
)
def test_the_home_page_may_not_stop_leading_to_the_pages(site, home):
    with_notes(site)
    site.built[HOME] = home

    outcome = site.refused(posts=(), gate="auto")

    assert outcome.findings == {Kind.HOME_REPLACED: [HOME]}
    site.publish(posts=(), gate="auto", approve=(outcome.code,))
    site.built[HOME] += " "
    site.passes()


def test_the_old_home_page_is_read_where_the_manifest_lacks_its_links():
    site = GatedSite(public=False)
    for name in NOTES:
        site.add_post(name)
    site.deploy_by_other_means()
    site.built[HOME] = page("Home", '<a href="/posts/spring/">Posts</a>')

    assert site.refused().findings == {Kind.HOME_REPLACED: [HOME]}


def test_a_home_page_that_swaps_its_links_for_as_many_others_is_a_warning(site):
    for name in NOTES:
        site.add_post(name)
        site.add_post(f"more-{name}")
    site.built[HOME] = page("Home", "".join(f'<a href="/posts/{n}/">A</a>' for n in NOTES))
    site.publish(gate="report")
    site.built[HOME] = site.built[HOME].replace("/posts/", "/posts/more-")

    assert "it has lost half of its links" in site.passes().warnings


def test_the_domain_in_cname_is_the_sites_own(site):
    site.built["CNAME"] = "Bees.example\r\n"
    site.built[SPRING] = page("Spring", head=script("https://bees.example/gone.js"))

    assert site.refused(keep=("CNAME",)).findings == {Kind.NOT_THERE: [SPRING]}


def test_new_posts_may_push_the_old_ones_off_the_home_page(site):
    with_notes(site)
    for name in NOTES:
        site.add_post(f"new-{name}")
    site.built[HOME] = page("Home", "".join(f'<a href="/posts/new-{n}/">A</a>' for n in NOTES))

    assert site.passes().warnings == ""
    assert site.downloads == []


def test_the_hosts_own_file_is_missed_while_the_source_has_it(site):
    site.sources["static/_headers"] = site.built["_headers"] = "/*\n  X-Frame-Options: DENY"
    site.publish()
    del site.built["_headers"]
    assert "its source remains:\n  _headers" in site.passes().warnings

    del site.sources["static/_headers"]
    assert site.passes().warnings == ""


def test_a_script_may_bring_a_search_that_works_out_its_own_files_names(site):
    site.built |= {"finder/finder.js": "run()", "finder/index/en_3f.pf_index": "Words."}
    assert Kind.LEFTOVER in site.refused().findings

    site.built["js/app.js"] = 'box.onfocus = () => import("/finder/finder.js")'
    site.passes()


def test_a_shortcode_that_was_not_rendered_is_a_warning_outside_code(site):
    site.add_post("winter", "<code>{{&lt; note &gt;}}</code>")
    assert site.passes().warnings == ""

    site.add_post("winter", "{{&lt; note &gt;}}")
    assert "posts/winter/index.html (it has template tags)" in site.passes().warnings


@pytest.mark.parametrize("piece", ["<img data-src ", "<base href=", "<img src='/%", "/*:( "])
@pytest.mark.parametrize("path", [SPRING, "site.css", "_redirects", ".htaccess"])
def test_a_large_malformed_file_is_judged(piece, path):
    """An expression that backtracked would take hours over these."""
    site = GatedSite()
    site.built[path] = piece * (300_000 // len(piece))
    del site.built["js/app.js"]

    assert site.refused().findings[Kind.NOT_LOADED] == ["js/app.js"]
