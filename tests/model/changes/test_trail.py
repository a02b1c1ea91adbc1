"""What one publication did to one page."""

from types import SimpleNamespace

import pytest

from publish_lease.model.changes.trail import by_contents, by_receipt
from publish_lease.model.receipts import Changed

MANY = [f"{n:03}.html" for n in range(150)]


@pytest.mark.parametrize(
    ("changed", "routes", "effect"),
    [
        (Changed.of(["page.html"], [], []), (), "added"),
        (Changed.of([], ["page.html"], []), (), "removed"),
        (Changed.of([], [], ["page.html"]), (), "changed"),
        (Changed.of(["a.html"], ["b.html"], ["c.html"]), (), None),
        (Changed.of([], [], [*MANY, "page.html"]), (), "unknown"),
        (Changed.of(MANY, [], []), (), "unknown"),
        (Changed.of(["a.html"], []), (), "unknown"),  # an older release lists no edits
        (Changed.of([], []), ("page.html",), "changed"),
        (None, (), "unknown"),
    ],
)
def test_a_receipt_clears_a_publication_only_if_its_lists_are_whole(changed, routes, effect):
    receipt = SimpleNamespace(changed=changed, routes=routes, removes=False)

    assert by_receipt(receipt, "page.html") == effect


@pytest.mark.parametrize(
    ("old", "new", "effect"),
    [
        ("<p>Ten", "<p>Two", "changed"),
        ("<p>10", "<p>12", "changed"),
        ('<a href="/a">Here</a>', '<a href="/b">Here</a>', "changed"),
        ('<img src="a.png">', '<img src="b.png">', "changed"),
        ('<link href="1.css"><p>Ten<!-- 1 -->', '<link href="2.css"><p>Ten<!-- 2 -->', "markup"),
        ("<p>Built 2026-12-01 10:00:01", "<p>Built 2026-12-02 11:30:59", "markup"),
    ],
)
def test_words_links_and_pictures_count_and_a_builds_stamp_does_not(old, new, effect):
    assert by_contents(old.encode(), new.encode())[0] == effect
