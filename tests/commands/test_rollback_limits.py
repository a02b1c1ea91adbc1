"""A rollback is held to the same rules as a publish: the fence (24) and readback (26)."""

import pytest


@pytest.fixture
def regretted(live_blog):
    live_blog.site.add_post("mistake")
    live_blog.publish().expect("published")
    return live_blog


def test_a_rollback_that_never_goes_live_is_not_live_and_has_no_receipt(
    regretted, host, repository
):
    published = repository.publications()
    host.freeze()

    answer = regretted("rollback", verify_timeout=0).expect("not-live")

    assert answer["paused"]
    assert repository.publications() == published
    [claim] = repository.claims()
    assert claim["restores"] == published[0]["publication_id"]


def test_a_rollback_does_not_overwrite_a_push_that_was_made_under_its_lease(regretted, repository):
    step = regretted.acquire()
    theirs = repository.push("gh-pages", {"index.html": "Mended by hand"})

    step("rollback").expect("target-moved")

    assert repository.tip("gh-pages") == theirs
    assert repository.claims() == []
