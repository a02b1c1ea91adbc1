"""What readback makes of each answer (rule 26)."""

from types import SimpleNamespace

import pytest

from publish_lease.model.live.judging import judge_asset, judge_page, judge_withdrawn
from publish_lease.model.live.seen import Level, Seen
from publish_lease.model.live.versions import blob_id, fresh_words, page_version
from publish_lease.model.observations import Response
from publish_lease.model.site.expectation import ExpectedAsset, ExpectedPage
from publish_lease.model.site.visible import read_page
from tests.rigs.rewriting import HABITS


def html(body, title="Feeding", head=""):
    menu = '<nav><a href="/">Home</a>\n<a href="/about/">About</a></nav>\n'
    return f"<html><head><title>{title}</title>{head}</head><body>{menu}{body}</body>".encode()


def ok(body, **more):
    return Seen(Response(status=200, body=body), **more)


def version(data):
    return page_version(blob_id(data), read_page(data))


def expecting(new, old=None, path="feeding/index.html"):
    earlier = (
        {"earlier": (version(old),), "fresh": fresh_words(*map(read_page, (new, old)))}
        if old
        else {}
    )
    return ExpectedPage(path=path, version=version(new), **earlier)


HOME = html("<p>Welcome</p>", "Bees")
LOGIN = b"<html><title>Sign in</title><form>Password</form>"
SOFT_404 = html("<p>No such page</p>", "Not found")
NOT_FOUND = Seen(Response(status=404))


def judge(seen, expected, unknown=NOT_FOUND, home=HOME):
    habits = SimpleNamespace(unknown=lambda: unknown, home=lambda: ok(home))
    return judge_page(seen, expected, expecting(HOME, path="index.html"), habits).level


MAIL = "<p>Don't wait: write to ann@example.org for {} jars.</p>"
EDITS = {
    "a word is corrected": (html(MAIL.format("fifty")), html(MAIL.format("five"))),
    "a word is taken out": (html("<p>Do not feed them.</p>"), html("<p>Do feed them.</p>")),
    "a paragraph is taken out": (html("<p>One</p><p>Two</p>"), html("<p>One</p>")),
    "a paragraph is added": (html("<p>One</p>"), html("<p>One</p><p>Second thoughts</p>")),
    "a point is moved": (html("<p>1.50 litres</p>"), html("<p>15.0 litres</p>")),
    "a list is reordered": (html("<li>One<li>Two"), html("<li>Two<li>One")),
    "the title changes": (html("<p>One</p>", "Feding"), html("<p>One</p>")),
    "Chinese is corrected": (html("<p>每群喂五十升糖浆。</p>"), html("<p>每群喂五升糖浆。</p>")),
    "an app gets another script": tuple(
        f'<title>App</title><body><div></div><script src="{name}"></script></body>'.encode()
        for name in ("main.0a1b.js", "main.4e5f.js")
    ),
    "a stylesheet gets another query": tuple(
        html("<p>One</p>", head=f'<link rel="stylesheet" href="/a.css?v={n}">') for n in (1, 2)
    ),
}


@pytest.mark.parametrize("habit", [bytes, *HABITS])
@pytest.mark.parametrize("edit", EDITS)
def test_the_new_page_is_live_and_the_old_one_is_not_whatever_the_host_does(edit, habit):
    old, new = EDITS[edit]
    assert judge(ok(habit(new)), expecting(new, old)) is Level.RIGHT
    assert judge(ok(habit(old)), expecting(new, old)) is Level.WRONG


@pytest.mark.parametrize("edit", EDITS)
def test_the_start_of_a_blob_id_is_enough_to_know_an_untouched_old_page(edit):
    old, new = EDITS[edit]
    expected = ExpectedPage(path="a.html", version=version(new), earlier=(blob_id(old)[:4],))
    assert judge(ok(old), expected) is Level.WRONG


OLD, NEW = html("<p>One</p>"), html("<p>One</p><p>Built on DATE by our own kind bees</p>")
OFF_SITE = Seen(Response(error="it redirects off the site"), is_redirected=True, leaves_site=True)
ANSWERS = {
    "404": (NOT_FOUND, {}, Level.WRONG),
    "an empty file": (ok(b""), {}, Level.WRONG),
    "a list of the folder": (ok(b"<title>Index of /feeding/</title>"), {}, Level.WRONG),
    "the home page, as for any path": (ok(HOME), {"unknown": ok(HOME)}, Level.WRONG),
    "an error page with 200": (ok(SOFT_404), {"unknown": ok(SOFT_404)}, Level.WRONG),
    "429": (Seen(Response(status=429)), {}, Level.UNANSWERED),
    "no answer": (Seen(Response(error="timed out")), {}, Level.UNANSWERED),
    "401": (Seen(Response(status=401)), {}, Level.DOUBTFUL),
    "a login on another host": (OFF_SITE, {}, Level.DOUBTFUL),
    "a login at every path": (ok(LOGIN), {"unknown": ok(LOGIN), "home": LOGIN}, Level.DOUBTFUL),
    "a redirect to a login": (
        ok(LOGIN, is_redirected=True),
        {"unknown": ok(LOGIN)},
        Level.DOUBTFUL,
    ),
    "a redirect to a language": (
        ok(html("Eins", "Füttern"), is_redirected=True),
        {},
        Level.DOUBTFUL,
    ),
    "work done after stage": (ok(NEW.replace(b"DATE", b"Monday")), {}, Level.DOUBTFUL),
}


@pytest.mark.parametrize("answer", ANSWERS)
def test_a_missing_page_fails_and_one_that_is_neither_old_nor_new_is_doubtful(answer):
    seen, habits, level = ANSWERS[answer]
    assert judge(seen, expecting(NEW, OLD), **habits) is level


def test_an_old_file_that_reads_the_same_is_only_doubtful_unless_it_has_no_text():
    old, new = (html(f"<p>One</p><!-- {n} -->") for n in (1, 2))
    assert judge(ok(old), expecting(new, old)) is Level.DOUBTFUL
    old, new = (f"<title>App</title><script>draw({n})</script>".encode() for n in (1, 2))
    assert judge(ok(old), expecting(new, old)) is Level.WRONG


@pytest.mark.parametrize(
    ("kind", "response", "level"),
    [
        ("script", {"body": b"start( 2 );"}, Level.RIGHT),
        ("script", {"body": b"start(2)"}, Level.RIGHT),
        ("script", {"body": b"start( 1 );"}, Level.WRONG),
        ("script", {"body": b""}, Level.WRONG),
        ("script", {"body": HOME}, Level.WRONG),
        ("script", {"status": 404}, Level.WRONG),
        ("script", {"error": "too large", "is_too_large": True}, Level.RIGHT),
        ("script", {"content_type": "text/plain"}, Level.RIGHT),
        ("script", {"content_type": "text/plain", "forbids_sniffing": True}, Level.DOUBTFUL),
        ("module", {"content_type": "application/octet-stream"}, Level.DOUBTFUL),
        ("module", {"content_type": "application/x-javascript"}, Level.RIGHT),
        ("stylesheet", {"content_type": "text/plain"}, Level.DOUBTFUL),
        ("stylesheet", {"content_type": "text/css"}, Level.RIGHT),
    ],
)
def test_a_stylesheet_or_script_may_be_minified_but_not_old_or_missing(kind, response, level):
    old, new = blob_id(b"start( 1 );"), blob_id(b"start( 2 );")
    asset = ExpectedAsset(link="a", kind=kind, page="", path="a", version=new, earlier=(old,))
    seen = Seen(Response(**{"status": 200, "body": b"start( 2 );"} | response))
    assert judge_asset(seen, asset).level is level


@pytest.mark.parametrize(
    ("seen", "level"),
    [
        (ok(OLD), Level.DOUBTFUL),
        (NOT_FOUND, Level.RIGHT),
        (ok(HOME), Level.RIGHT),
        (ok(NEW, is_redirected=True), Level.RIGHT),
    ],
)
def test_a_withdrawn_post_is_doubtful_only_while_its_own_page_is_served(seen, level):
    assert judge_withdrawn(seen, SimpleNamespace(unknown=lambda: ok(HOME))).level is level
