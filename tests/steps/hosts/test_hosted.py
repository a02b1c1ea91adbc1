"""Stage, the user's own deploy, then verify: in one job or across two (rules 14, 22 and 28)."""

import json
from dataclasses import replace

import pytest

from tests.rigs.publisher import MARKER


@pytest.fixture(autouse=True)
def _built(hosted_blog):
    hosted_blog.site.build()


def test_the_claim_comes_before_the_deploy_and_the_receipt_after_it(
    hosted_blog, deploy, repository
):
    with hosted_blog.lease() as step:
        step("verify").expect("ok")
        staged = step("stage", **hosted_blog.options).expect("staged")
        assert staged["deploy"] is True
        assert (len(repository.claims()), repository.publications()) == (1, [])
        deploy()
        step("verify").expect("published")

    marker = json.loads((hosted_blog.site.output / MARKER).read_text())
    [publication] = repository.publications()
    assert marker["publication_id"] == publication["publication_id"] == staged["publication_id"]
    assert publication["evidence"] == "live"
    assert hosted_blog.dry_run().expect("already-published")["deploy"] is False


@pytest.mark.parametrize(("outcome", "publications"), [("success", 1), ("failure", 0)])
def test_release_verifies_a_staged_claim_after_success_only(
    hosted_blog, deploy, repository, outcome, publications
):
    step = hosted_blog.acquire()
    step("stage", **hosted_blog.options).expect("staged")
    deploy()

    step("release", outcome=outcome).expect("released")

    assert len(repository.publications()) == publications
    assert len(repository.claims()) == 1 - publications


def test_with_no_site_url_the_jobs_word_is_the_evidence(hosted_blog, repository):
    step = hosted_blog.acquire()
    step("stage", **hosted_blog.using(site_url=None).options).expect("staged")

    step("verify").expect("published")

    assert repository.publications()[0]["evidence"] == "reported"


def test_publish_has_nowhere_to_push_and_points_to_stage(hosted_blog):
    assert "stage" in hosted_blog.publish().expect("invalid")["message"]


def test_a_users_own_push_to_a_branch_is_verified_like_any_deploy(blog, host, repository):
    blog.site.add_post("hello")
    output = blog.site.build()

    with blog.lease() as step:
        step("stage", site_url=host.url, **blog.options).expect("staged")
        files = (file for file in output.rglob("*") if file.is_file())
        tip = repository.push(
            "gh-pages", {str(f.relative_to(output)): f.read_bytes() for f in files}
        )
        step("verify").expect("published")

    assert repository.publications()[-1]["production_sha"] == tip
    blog.dry_run().expect("already-published")


@pytest.fixture
def failed_deploy(hosted_blog):
    """The id that a build job handed to a deploy job, which took it up and failed."""
    build = hosted_blog.as_job(7, job="build").acquire(hand_over=True)
    build("stage", **hosted_blog.options).expect("staged")
    handed = build("release").expect("handed-over")["lease_id"]
    deploy = hosted_blog.as_job(7, job="deploy").acquire(lease_id=handed)
    deploy("release", outcome="failure").expect("released")
    return handed


def test_re_running_the_failed_job_takes_over_the_claim_and_verifies_the_first_artifact(
    hosted_blog, failed_deploy, deploy, repository
):
    [claim] = repository.claims()
    job = hosted_blog.cli.as_job(7, attempt=2, job="deploy")
    lease = job("acquire", target=hosted_blog.target, lease_id=failed_deploy).expect("acquired")
    deploy()

    verified = job.holding(lease)("verify").expect("published")

    assert verified["publication_id"] == claim["publication_id"]
    assert len(repository.publications()) == 1


def test_the_re_run_is_superseded_once_a_later_build_was_claimed(hosted_blog, failed_deploy):
    hosted_blog.site.add_post("later")
    hosted_blog.site.build()
    later = hosted_blog.as_job(8).acquire()
    later("stage", **hosted_blog.options).expect("staged")
    later("release", outcome="failure").expect("released")

    re_run = hosted_blog.as_job(7, attempt=2, job="deploy")
    re_run("acquire", lease_id=failed_deploy).expect("superseded")


def test_a_job_with_nothing_to_deploy_releases_instead_of_handing_over(blog, repository):
    build = blog.as_job(7, job="build").acquire(hand_over=True)
    build("stage", **blog.options).expect("already-published")

    build("release").expect("released")

    assert repository.holder() is None


def test_a_build_folder_that_cannot_take_the_marker_leaves_no_claim(new_blog, repository):
    new_blog.site.build()
    step = new_blog.to("slot:live").acquire()
    full_disk = ("sh", "-c", '(ulimit -f 0; exec "$@") | cat', "-", *step.program)

    answer = replace(step, program=full_disk)("stage", site_dir="public")

    assert answer["result"] == "invalid"
    assert repository.claims() == []
