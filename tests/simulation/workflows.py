"""The workflows that publish. Each method is one run of one, with its re-run if it has one."""

from publish_lease.model.observations import PullRequest, Trigger
from publish_lease.model.status import Status
from tests.simulation.job import Job
from tests.simulation.records import BRANCH, SYNCED, require
from tests.simulation.surroundings import (
    FOLLOW_ON,
    POSTS,
    PREVIEW,
    Script,
    page_of,
    revision_id,
    workspace_at,
)

LONG_WAIT = 3000
PUBLIC = (Status.PUBLISHED, Status.ALREADY_PUBLISHED)


class Workflows:
    def __init__(self, world):
        self.world, self.random = world, world.random
        choice = self.random.choice
        self.folders = choice([[""]] * 4 + [["", "docs"], ["", "docs"], ["docs", "v2"]])
        keys = choice([[None]] * 3 + [["monday"], ["monday", "monday", "tuesday", None]])
        self.keys = world.unless_given("keys", keys)
        self.has_follow_on = world.unless_given("has_follow_on", self.random.random() < 0.08)
        self._is_read_back = self.random.random() < 0.7

    def options(self, folder="", target=BRANCH):
        return self.host_options(target) | {
            "site_dir": "public",
            "site_url": f"https://site.test/{folder}".rstrip("/") + "/"
            if self._is_read_back
            else None,
            "posts": (POSTS,),
            "max_new_posts": 100,
            "keep": ("notes",),
        }

    def checkout(self):
        return workspace_at(self.world.revision)

    def host_options(self, target):
        return {"deploy_command": "sync", "keep_builds": 2} if target is SYNCED else {}

    def publish(self, target):
        """`deploy`, or `acquire` and `publish`. A bot writes its post once it has the lease."""
        world, choice = self.world, self.random.choice
        folder = choice(self.folders) if target is BRANCH else ""
        key, is_one_step = choice(self.keys), choice((True, False))
        written = None if key else world.commit_post()

        def attempt(run_id, number):
            with Job(world, target, run_id, number, folder, key) as job:
                if not (is_one_step or self._acquire(job)):
                    return job.outcome == "success"
                revision = written or world.commit_post()
                job.workspace = workspace_at(choice((revision, world.revision)))
                options = self.options(folder, target) | self._verification(target)
                if is_one_step:
                    result = self._in_line(job, "deploy", **options)
                else:
                    result = job.do("publish", lease_id=job.lease_id, **options)
                if result:
                    if target is BRANCH:
                        self._check_follow_on(result)
                    # With a key, a run may finish another's work in place of its own.
                    may_finish = result.result is Status.ALREADY_PUBLISHED or target is SYNCED
                    if result.result in PUBLIC and not (key and may_finish):
                        self._acknowledge(target, f"{folder}/{page_of(revision)}".lstrip("/"))
            return job.outcome == "success"

        self._attempts(attempt)

    def hand_over(self, target):
        """A build job hands over to a deploy job. A re-run repeats only what failed."""
        world, key = self.world, self.random.choice(self.keys)
        artifact, handed = workspace_at(world.commit_post()), []

        def attempt(run_id, number):
            if not handed:
                with Job(world, target, run_id, number, key=key) as build:
                    build.workspace = artifact
                    if self._acquire(build, hand_over=True):
                        build.do("stage", lease_id=build.lease_id, **self.options())
                if not (build.post and build.post.result is Status.HANDED_OVER):
                    return build.outcome == "success"
                handed.append(build.lease_id)
                world.scheduler.sleep(self.random.uniform(0, 5))
            with Job(world, target, run_id, number) as deploy:
                if self._acquire(deploy, lease_id=handed[0]):
                    if self.random.random() < 0.2:
                        deploy.outcome = "failure"
                    else:
                        world.hosts[target].deploy(dict(artifact.built))
                        if self.random.random() < 0.8:  # or else the post step verifies
                            deploy.do("verify", lease_id=deploy.lease_id, verify_timeout=10)
            return deploy.outcome == "success"

        self._attempts(attempt)

    def lease_only(self, target):
        """A script of the user's deploys, after `acquire` or under `run`."""
        world, key, is_run = self.world, self.random.choice(self.keys), self.random.random() < 0.5

        def attempt(run_id, number):
            with Job(world, target, run_id, number, key=key) as job:
                if is_run:
                    self._in_line(job, "run", script=Script(world, target))
                elif self._acquire(job):
                    self._push_by_hand(job)
            return job.outcome == "success"

        self._attempts(attempt)

    def follow_on(self, commit):
        """Our push has started it. It asks for the lease that its starter may hold, and pushes."""
        world = self.world
        run_id = world.new_run()
        world.follow_ons[commit] = (run_id, None)
        with Job(world, BRANCH, run_id) as job:
            job.trigger = Trigger(workflow=FOLLOW_ON, commit=commit, ref=BRANCH.ref)
            if self._acquire(job):
                world.note("a follow-on run got in")
                self._push_by_hand(job)
        world.follow_ons[commit] = (run_id, job.outcome)

    def preview(self, target, *, is_closed):
        """The pull request gets a new head, which may be an older commit, or it is closed."""
        world, events = self.world, self.world.pull_request
        revision = (3, 1, 2)[len(events)]
        event = PullRequest(number=1, head=revision_id(revision), is_closed=is_closed)
        events.append(event)
        world.scheduler.sleep(self.random.choice((0, 0, 8)))  # until it gets a runner

        def attempt(run_id, number):
            with Job(world, target, run_id, number, PREVIEW) as job:
                job.event, job.workspace = event, workspace_at(revision)
                options = self.options() | {"destination_dir": "", "posts": ()}
                self._in_line(job, "preview", **options, verify_timeout=10)
            return job.outcome == "success"

        self._attempts(attempt)

    def _acknowledge(self, target, page):
        checker = self.world.checker
        (checker.sites if target is BRANCH else checker.deliveries).acknowledged.add(page)

    def _attempts(self, attempt):
        """Run a workflow, and perhaps re-run it if it fails."""
        run_id = self.world.new_run()
        for number in (1, 2):
            self.world.running.add((run_id, number))
            succeeded = attempt(run_id, number)
            self.world.running.remove((run_id, number))
            if succeeded and self.random.random() < 0.85:
                return

    def _in_line(self, job, command, **options):
        wait = self.random.choice((0, 5, *[LONG_WAIT] * 8))
        result = job.do(command, ttl=self.random.choice((2, 10, 30)), wait=wait, **options)
        if result and wait == LONG_WAIT:
            require(result.result is not Status.BUSY, "a live waiter was never served")
        return result

    def _acquire(self, job, **options):
        result = self._in_line(job, "acquire", **options)
        return result is not None and result.result is Status.ACQUIRED

    def _push_by_hand(self, job):
        self.world.scheduler.sleep(self.random.uniform(0, 4))
        renewed = job.do("renew", lease_id=job.lease_id)
        if renewed and not renewed.exit_code:
            self.world.push_by_hand(job.target)

    def _verification(self, target):
        on_failure = self.random.choice(("keep", "keep", "keep", "rollback"))
        if self.has_follow_on and target is BRANCH:  # it waits for longer than any fault lasts
            return {"on_failure": on_failure, "follow_on": (FOLLOW_ON.name,), "verify_timeout": 600}
        return {"on_failure": on_failure, "verify_timeout": 10}

    def _check_follow_on(self, result):
        require("still running" not in result.message, "a holder and its follow-on run deadlocked")
        publication = result.details.publication
        if self.has_follow_on and result.result is Status.PUBLISHED:
            _, conclusion = self.world.follow_ons.get(publication.initiating_sha, (0, None))
            require(conclusion == "success", "it was published before its follow-on run passed")
