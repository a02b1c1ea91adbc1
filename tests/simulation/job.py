"""One job of a workflow run, whose steps are the real commands."""

from functools import partial

from publish_lease.commands.run import run
from publish_lease.front.commands import COMMANDS, filled
from publish_lease.front.dispatch import execute
from publish_lease.front.signals import Interrupted
from publish_lease.git.repository import Repository
from publish_lease.model.owner import Job as GitHubJob
from publish_lease.model.owner import Owner
from publish_lease.model.receipts import Outcome
from publish_lease.model.status import Refusal, Status
from publish_lease.steps.context import Context
from publish_lease.steps.result import Result, refused
from publish_lease.store.layout import DEFAULT_STATE_BRANCH
from publish_lease.store.snapshot import Store
from tests.rigs.memory_pull_requests import MemoryPullRequests
from tests.rigs.memory_shell import MemoryShell
from tests.simulation.process import Killed, Process
from tests.simulation.surroundings import GitHub, workspace_at
from tests.simulation.uploads import Upload


class Job:
    """A GitHub job. Used as a context manager, it has a post step and then completes."""

    def __init__(self, world, target, run_id, attempt=1, folder="", key=None):
        self.world, self.target, self.folder, self.key = world, target, folder, key
        self.trigger = self.event = None  # of a follow-on run, and of a preview's
        job_id = len(world.owners) + 1
        self.name = f"job {job_id}"
        self.owner = world.owners[job_id] = Owner(
            job=GitHubJob(
                server="https://github.test",
                repository="acme/site",
                run_id=run_id,
                attempt=attempt,
                job_id=job_id,
            )
        )
        self.skew = world.random.uniform(-5, 5) * 3600 if world.fault("clock skew") else 0
        self.workspace = workspace_at(world.revision)
        self.lease_id = None
        self.outcome = "success"
        self.post = None

    def __enter__(self):
        self.world.running.add(self.owner.job.job_id)
        return self

    def __exit__(self, kind, *_):
        if kind is None:
            # A step that crashes leaves the runner alive more often than not.
            if self.lease_id and (self.outcome != "crashed" or self.world.random.random() < 0.6):
                outcome = Outcome("failure" if self.outcome == "crashed" else self.outcome)
                self.post = self.do("release", lease_id=self.lease_id, outcome=outcome)
            self.world.running.remove(self.owner.job.job_id)

    def do(self, command, script=None, **options):
        """Run a real command as a fresh process. Return its result, or None if it was killed."""
        given = {"target": self.target, "destination_dir": self.folder, "idempotency_key": self.key}
        request = filled(COMMANDS[command].request, given | options)
        process = Process(self.world, self, command, request, script)
        context = self._context(process)
        try:
            result = (
                run(context, request, script.under(process))
                if script
                else execute(context, request)
            )
        except Refusal as refusal:
            result = refused(refusal)
        except Interrupted:
            result = Result(result=Status.CANCELLED, message="")
        except Killed:
            self.outcome = "crashed"
            return None
        if result.exit_code:
            self.outcome = "cancelled" if result.result is Status.CANCELLED else "failure"
        self.world.note(f"{command}: {result.result}", self.name)
        self.world.checker.after_command(process, result)
        return result

    def _context(self, process):
        def remember(lease_id):
            self.lease_id = lease_id
            process.lease_id = lease_id or process.lease_id

        def get(url, timeout):
            process.step()
            return self.world.hosts[self.target].get(url)

        def look_up():
            process.step()
            return {1: self.world.pull_request[-1]}

        repository = Repository(process, process)
        return Context(
            store=Store(
                repository, DEFAULT_STATE_BRANCH, read_only=False, step_cache=self.world.step_cache
            ),
            owner=self.owner,
            runs=GitHub(process),
            workspace=self.workspace,
            get=get,
            source_repository=lambda: repository,
            say=lambda *_: None,
            warn=lambda *_: None,
            trigger=self.trigger,
            pull_requests=self.event and MemoryPullRequests(self.event, look_up, {}),
            remember=remember,
            shell=MemoryShell(partial(Upload, process)),
        )
