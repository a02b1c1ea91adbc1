"""The release that wrote format version 2, run from this repository's history beside this code."""

from dataclasses import replace

import pytest

from tests.rigs.hosts import HOSTED
from tests.rigs.releases import VERSION_1, VERSION_2, unpack_release


@pytest.fixture(scope="module")
def releases(tmp_path_factory):
    return [
        unpack_release(each, tmp_path_factory.mktemp("code")) for each in (VERSION_1, VERSION_2)
    ]


@pytest.fixture
def old(new_blog, releases):
    return replace(new_blog, cli=new_blog.cli.with_env(PYTHONPATH=releases[1]))


def test_the_two_take_turns_on_a_branch_and_settle_each_others_claims(
    old, new_blog, repository, host
):
    def deploy(publisher, slug, **options):
        publisher.site.add_post(slug)
        publisher.site.build()
        return publisher("deploy", **publisher.options, site_url=host.url, **options)

    deploy(old, "first").expect("published")
    for slug, one, other in (("second", new_blog, old), ("third", old, new_blog)):
        host.freeze()
        pending = deploy(one, slug, verify_timeout=0).expect("not-live")
        host.thaw()
        again = other("deploy", **other.options, site_url=host.url).expect("already-published")
        assert again["publication_id"] == pending["publication_id"]
    new_blog("check").expect("ok")
    new_blog("rollback").expect("rolled-back")
    old("rollback").expect("rolled-back")

    assert "posts/second/index.html" not in repository.paths("gh-pages")
    assert "posts/first/index.html" in repository.paths("gh-pages")
    old("audit").expect("ok")
    new_blog("audit").expect("ok")
    repository.validate()


def test_a_hosted_target_is_shared_until_this_release_delivers_to_it(
    old, new_blog, releases, repository, bucket, deploy
):
    new_blog.site.build()
    site = {**new_blog.options, "site_url": bucket.url}
    with new_blog.to(HOSTED).lease() as step:
        step("stage", **site).expect("staged")
        deploy()
    new_blog.site.add_post("second")
    new_blog.site.build()
    step = old.to(HOSTED).acquire()
    staged = step("stage", **site).expect("staged")
    deploy()
    step("release", outcome="failure").expect("released")
    new_blog.site.add_post("third")
    new_blog.site.build()

    upload = f'cp -R "$PUBLISH_LEASE_SITE_DIR/." {bucket.source.root}; false'
    new_blog.to(HOSTED)("deploy", deploy_command=upload, **site).expect("deploy-failed")

    assert repository.publications()[-1]["publication_id"] == staged["publication_id"]
    before = repository.refs()
    for code in releases:
        cli = new_blog.cli.with_env(PYTHONPATH=code)
        for command, options in (
            ("acquire", {}),
            ("reconcile", {}),
            ("reconcile", {"reset": True, "reason": "it says corrupt"}),
        ):
            assert "Upgrade" in cli(command, target=HOSTED, **options).expect("corrupt")["message"]
    assert repository.refs() == before
    old.publish().expect("published")
