"""A publisher dies, or sleeps, at the worst moment (rules 3, 8, 11, 22 and 29)."""

import signal

import pytest

from tests.rigs.git_server import is_listing, is_push, is_push_to


class Killed(Exception):
    pass


@pytest.fixture
def doomed(server):
    """Makes a runner of steps that kills the step which makes the run's nth push, once landed."""

    def runner(nth_push):
        push = server.after(is_push, lambda: steps[-1].kill(), skip=nth_push - 1)
        steps = []

        def run(cli, command, **options):
            steps.append(cli.start(command, **options))
            answer = steps[-1].wait()
            if push.hits:
                raise Killed
            assert answer.status == 0, answer
            return answer

        return run

    return runner


@pytest.fixture
def next_run(server, api):
    def after_the_dead_one(publisher):
        api.set_run(1, "completed")
        server.clock_skew = 3600
        return publisher.as_job(2)

    return after_the_dead_one


def receipts_for(slug, repository):
    ids = {c["candidate_id"] for c in repository.candidates() if c["slug"] == slug}
    return [each for each in repository.publications() if ids & set(each["candidates"])]


# Only a push changes what the next run finds, so these are all the points there are.
@pytest.mark.parametrize("nth_push", [1, 2, 3, 4], ids=["lease", "site", "receipt", "release"])
def test_after_a_kill_the_post_is_on_its_branch_once(
    live_blog, repository, doomed, next_run, nth_push
):
    post = live_blog.site.add_post("hello")
    live_blog.site.build()
    job, run = live_blog.cli.as_job(1).inside(live_blog.site.root), doomed(nth_push)

    def workflow():
        step = job.holding(run(job, "acquire", target="gh-pages"))
        run(step, "publish", **live_blog.options)
        run(step, "release")

    with pytest.raises(Killed):
        workflow()
    assert next_run(live_blog).publish().status == 0

    assert post.route in repository.paths("gh-pages")
    assert len(repository.commits("gh-pages")) == 2
    assert [each["evidence"] for each in receipts_for("hello", repository)] == ["live"]
    live_blog("audit").expect("ok")


@pytest.mark.parametrize(
    "point", [1, 2, "deploy", 3, 4], ids=["lease", "claim", "deploy", "receipt", "release"]
)
def test_after_a_kill_the_post_is_at_its_host_with_one_receipt(
    hosted_blog, bucket, deploy, repository, doomed, next_run, point
):
    post = hosted_blog.site.add_post("hello")
    options = hosted_blog.options | {"source_post": post.path}

    def workflow(job, run, dies_after_deploy=False):
        job = job.inside(hosted_blog.site.root)
        step = job.holding(run(job, "acquire", target=hosted_blog.target))
        hosted_blog.site.build()
        if run(step, "stage", **options)["deploy"]:
            deploy()
        if dies_after_deploy:
            raise Killed
        run(step, "verify")
        run(step, "release")

    with pytest.raises(Killed):
        workflow(
            hosted_blog.cli.as_job(1), doomed(99 if point == "deploy" else point), point == "deploy"
        )
    workflow(next_run(hosted_blog).cli, doomed(99))

    assert bucket.source.read(post.route)
    assert [each["evidence"] for each in receipts_for("hello", repository)] == ["live"]
    hosted_blog("audit").expect("ok")


def test_a_push_whose_reply_is_lost_is_not_made_twice(blog, server, repository):
    blog.site.add_post("hello")
    lost = server.drop_reply(is_push_to("refs/heads/gh-pages"))

    blog.publish().expect("published")

    assert lost.hits == 1
    assert len(repository.commits("gh-pages")) == len(repository.publications()) == 2


@pytest.mark.parametrize(
    ("request_kind", "answered"),
    [(is_listing, True), (is_push_to("refs/heads/gh-pages"), False)],
    ids=["after it read the refs", "with its push on the wire"],
)
@pytest.mark.parametrize("successor", ["has published", "only holds"])
def test_a_holder_that_was_stopped_revoked_and_replaced_moves_nothing(
    blog, server, repository, request_kind, answered, successor
):
    blog.site.add_post("hello")
    blog.site.build()
    step = blog.acquire()
    request = server.hold(request_kind, landed=answered)
    sleeper = step.start("publish", **blog.options)
    request.wait()
    sleeper.signal(signal.SIGSTOP)
    blog("revoke", lease_id=repository.holder()["lease_id"], reason="Stuck").expect("revoked")
    if successor == "has published":
        blog.publish(build=False).expect("published")
    else:
        blog.acquire()
    before = repository.refs()

    request.release()
    sleeper.signal(signal.SIGCONT)

    sleeper.wait().expect("no-lease")
    assert repository.refs() == before
