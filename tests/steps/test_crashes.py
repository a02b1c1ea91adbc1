"""A publisher dies, or sleeps, at the worst moment (rules 3, 8, 11, 22 and 29)."""

import signal

import pytest

from tests.rigs.git_server import is_listing, is_push, is_push_to

# What the next run finds changes only with a push, so a kill after each one covers every point.
PUSHES = ["lease", "claim", "receipt", "release"]


class Killed(Exception):
    pass


class Job:
    """Runs steps until the named point. If that is a push, it lands and is never answered."""

    def __init__(self, publisher, server, dies_at=None):
        self._cli, self._target = publisher.cli.inside(publisher.site.root), publisher.target
        self._dies_at = dies_at
        if dies_at in PUSHES:
            server.after(is_push, lambda: self._running.kill(), skip=PUSHES.index(dies_at))

    def acquire(self):
        self._cli = self._cli.holding(self.step("acquire", target=self._target))

    def reach(self, point):
        if point == self._dies_at:
            raise Killed

    def step(self, command, **options):
        self._running = self._cli.start(command, **options)
        answer = self._running.wait()
        if answer.status == -signal.SIGKILL:
            raise Killed
        assert answer.status == 0, answer
        return answer


@pytest.fixture
def kill_and_run_again(server, api, repository):
    """Returns the evidence of each publication of the post `hello`."""

    def run(publisher, workflow, point):
        with pytest.raises(Killed):
            workflow(Job(publisher.as_job(1), server, dies_at=point))
        assert (repository.holder(publisher.target) is None) == (point == "release")
        api.set_run(1, "completed")
        server.clock_skew = 3600

        workflow(Job(publisher.as_job(2), server))

        publisher("audit").expect("ok")
        ids = {c["candidate_id"] for c in repository.candidates() if c["slug"] == "hello"}
        return [p["evidence"] for p in repository.publications() if ids & set(p["candidates"])]

    return run


@pytest.mark.parametrize("point", PUSHES)
def test_after_a_kill_the_post_is_on_its_branch_with_one_deploy_and_one_receipt(
    live_blog, repository, kill_and_run_again, point
):
    post = live_blog.site.add_post("hello")

    def workflow(job):
        job.acquire()
        live_blog.site.build()
        job.step("publish", **live_blog.options)
        job.step("release")

    assert kill_and_run_again(live_blog, workflow, point) == ["live"]
    assert post.route in repository.paths("gh-pages")
    assert len(repository.commits("gh-pages")) == 2


@pytest.mark.parametrize("point", [*PUSHES, "deploy"])
def test_after_a_kill_the_post_is_at_its_host_with_one_receipt(
    hosted_blog, bucket, deploy, kill_and_run_again, point
):
    post = hosted_blog.site.add_post("hello")

    def workflow(job):
        job.acquire()
        hosted_blog.site.build()
        if job.step("stage", source_post=post.path, **hosted_blog.options)["deploy"]:
            deploy()
        job.reach("deploy")
        job.step("verify")
        job.step("release")

    assert kill_and_run_again(hosted_blog, workflow, point) == ["live"]
    assert bucket.source.read(post.route)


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
