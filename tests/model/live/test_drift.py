"""What `check` calls drift, and what it leaves to the host."""

import random
from types import SimpleNamespace

import pytest

from publish_lease.model.live.checked_files import choose, is_checked
from publish_lease.model.live.drift import Published, compare, hand_edits
from publish_lease.model.live.seen import Level, Seen
from publish_lease.model.live.versions import blob_id
from publish_lease.model.observations import Response
from tests.rigs.rewriting import HABITS

HOME = b"<html><title>Bees</title><body><p>Welcome</p></body>"
PAGE = """<html><title>Feeding</title><link rel="stylesheet" href="a.css"><body>
<p>Don't give fifty litres.</p>\n<p>Ask ann@example.org first.</p><p>喂五</p></body>""".encode()
STYLE = b"/* Colours */\n" + b"p {\n  color: #ffffff;\n}\n" * 3
SCRIPT = b"function start(longName) {\n  show(longName);\n}\n" * 3


def found(path, built, served):
    habits = SimpleNamespace(unknown=lambda: Seen(Response(status=200, body=HOME)))
    published = Published(path=path, version=blob_id(built), data=built)
    return compare(Seen(Response(status=200, body=served)), published, habits)


@pytest.mark.parametrize("habit", HABITS)
def test_what_a_host_does_to_every_page_is_no_drift(habit):
    findings = {"a.html": found("a.html", PAGE, habit(PAGE))}
    findings["index.html"] = found("index.html", HOME, habit(HOME))
    assert {each.judgement.level for each in findings.values()} == {Level.RIGHT}
    assert hand_edits(findings) == {}


@pytest.mark.parametrize("habit", [bytes, HABITS[-1]])
@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("fifty", "five", 'it says "five" in place of "fifty"'),
        (" fifty", "", 'it has lost "fifty"'),
        ("喂", "给", 'it says "给" in place of "喂"'),
        ("Feeding", "Hacked", 'its title is "Hacked", not "Feeding"'),
        ("a.css", "b.css", "it no longer loads a.css"),
        ("litres.</p>", "litres.</p><p>Buy pills</p>", 'it has gained "Buy pills"'),
        ("litres.", "litres. Or do.", 'it has gained "Or do."'),
    ],
)
def test_an_edit_is_named_by_its_words(old, new, said, habit):
    served = habit(PAGE.replace(old.encode(), new.encode()))
    findings = {"a.html": found("a.html", PAGE, served)}
    findings["index.html"] = found("index.html", HOME, habit(HOME))
    judgement = hand_edits(findings).get("a.html", findings["a.html"].judgement)
    assert judgement.level is Level.WRONG
    assert said in judgement.result


def test_the_home_page_in_place_of_a_page_is_a_lost_page():
    assert "unknown paths" in found("a.html", PAGE, HOME).judgement.result


@pytest.mark.parametrize(
    ("path", "built", "served", "level"),
    [
        ("a.css", STYLE, b"p{color:#fff}" * 3, Level.RIGHT),
        ("a.js", SCRIPT, b"function start(a){show(a)}" * 3, Level.RIGHT),
        ("a.css", STYLE, STYLE.replace(b"ffffff", b"ff0000"), Level.WRONG),
        ("a.js", SCRIPT, SCRIPT + b"steal();", Level.WRONG),
        ("a.js", SCRIPT, SCRIPT[:20], Level.WRONG),
        ("a.js", SCRIPT, HOME, Level.WRONG),
        ("feed.xml", b"<a>1</a>", b"<a>2</a>", Level.WRONG),
        ("robots.txt", b"Allow: /", b"# The host's own rules\nAllow: /", Level.RIGHT),
    ],
)
def test_a_file_may_be_minified_but_not_edited(path, built, served, level):
    assert found(path, built, served).judgement.level is level


def test_files_that_hosts_read_or_withhold_are_not_asked_for():
    asked = ["a/index.html", "_static/a.css", ".well-known/security.txt", "notes.md"]
    others = ["404.html", "_headers", "CNAME", ".htaccess", "a/.DS_Store", "vercel.json", "a.php"]
    assert [p for p in asked + others if is_checked(p, may_run_jekyll=False)] == asked
    assert [p for p in asked + others if is_checked(p, may_run_jekyll=True)] == asked[:1]


def test_each_sample_has_the_home_page_and_other_files_than_the_last():
    paths, chance = ["index.html", *(f"{n}.html" for n in range(500))], random.Random(1).random
    one, other = (choose(paths, None, 20, chance) for _ in range(2))
    assert (one[0], len(set(one))) == ("index.html", 20)
    assert len({*one, *other}) > 30
