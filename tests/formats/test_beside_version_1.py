"""The release that wrote format version 1, run from this repository's history beside this code."""

from dataclasses import replace

import pytest

from tests.rigs.leases import join_queue
from tests.rigs.releases import VERSION_1, unpack_release


@pytest.fixture(scope="module")
def old_code(tmp_path_factory):
    return unpack_release(VERSION_1, tmp_path_factory.mktemp("version-1"))


@pytest.fixture
def old(new_blog, old_code):
    return replace(new_blog, cli=new_blog.cli.with_env(PYTHONPATH=old_code))


def test_what_it_left_opens_whole_and_is_carried_on_from(old, new_blog, repository, host):
    old = old.using(site_url=host.url)
    first = old.publish().expect("published")
    new_blog.to("other").publish().expect("published")
    host.freeze()
    old.site.add_post("second")
    pending = old.publish(verify_timeout=0).expect("not-live")
    held = old.to("slot:held")("acquire").expect("acquired")
    old.to("slot:paused")("pause", reason="freeze").expect("ok")

    status = {each["target"]: each for each in new_blog.cli("status").expect("ok")["targets"]}
    assert status["gh-pages"]["publication_id"] == first["publication_id"]
    assert status["gh-pages"]["pending"][0]["publication_id"] == pending["publication_id"]
    assert status["slot:held"]["holder"].items() >= held["holder"].items()
    assert status["slot:paused"]["paused"]
    assert new_blog("history")["runs"] == old("history")["runs"]
    new_blog.cli("audit").expect("ok")

    host.thaw()
    again = new_blog.publish(site_url=host.url).expect("already-published")
    assert again["publication_id"] == pending["publication_id"]
    new_blog.cli("audit").expect("ok")
    repository.validate()


def test_its_run_in_flight_finishes_whatever_this_release_does_meanwhile(old, new_blog, repository):
    step = old.acquire()
    new_blog.to("other").publish().expect("published")
    waiter = join_queue(new_blog.cli, repository)
    new_blog("pause").expect("ok")
    waiter.wait().expect("paused")
    new_blog("resume").expect("ok")

    step("publish", **old.options).expect("published")
    old.site.add_post("second")
    old.site.build()
    # As in a workflow whose steps were not all upgraded at once.
    step.with_env(PYTHONPATH=None)("stage", **old.options).expect("staged")
    step("release", outcome="failure").expect("released")

    old("audit").expect("ok")
    new_blog.cli("audit").expect("ok")


def test_where_it_meets_newer_data_it_says_to_upgrade_before_it_deploys(old, new_blog, repository):
    new_blog.publish().expect("published")
    before = repository.refs()

    for answer in (
        old.cli.inside(old.site.root)("run", "--", "touch", "deployed", target="gh-pages"),
        old("acquire"),
        old("reconcile", reset=True, reason="it says corrupt"),
    ):
        assert "Upgrade" in answer.expect("corrupt")["message"]

    assert repository.refs() == before
    assert not (old.site.root / "deployed").exists()
    old.to("other").publish().expect("published")
