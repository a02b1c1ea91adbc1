"""One seeded history: a server, the jobs that use it, and the faults that they meet."""

import random
from collections import Counter
from itertools import count

from publish_lease.clock import Clock
from publish_lease.git.commit_builder import CommitBuilder
from publish_lease.git.remote import Move
from publish_lease.git.repository import Repository
from tests.rigs.memory_remote import MemoryRemote
from tests.rigs.memory_step_cache import MemoryStepCache
from tests.simulation.checker import Checker
from tests.simulation.process import EPOCH
from tests.simulation.records import BRANCH, HOSTED, SYNCED, Records
from tests.simulation.scheduler import Scheduler
from tests.simulation.surroundings import Host
from tests.simulation.uploads import Bucket

FAULTS_STOP = 150  # seconds into a history

# The chance of each fault at each place where it can strike. A history has about half of them.
FAULTS = {
    "crash": 0.012,
    "cancel": 0.006,
    "long pause": 0.008,
    "server error": 0.05,
    "lost reply": 0.2,
    "late push": 0.2,
    "rejection": 0.1,
    "torn listing": 0.8,
    "API error": 0.4,
    "lagging site": 0.5,
    "slow upload": 0.15,
    "failed upload": 0.12,
    "late upload": 0.6,
    "clock skew": 0.5,
}


class World:
    def __init__(self, seed, given):
        """`given` fixes some of what the seed would choose. See `unless_given`."""
        self._given = given
        self.random = random.Random(seed)
        self.scheduler = Scheduler()
        self.server = MemoryRemote()
        self.records = Records(self.server)
        self.checker = Checker(self)
        self.hosts = {BRANCH: Host(self), HOSTED: Host(self), SYNCED: Bucket()}
        self.sends_date = self.random.random() < 0.8
        # Both are costly, so only some histories have them. Jobs share the cache, and damage it.
        self.step_cache = MemoryStepCache(self.random) if self.random.random() < 0.25 else None
        self.takes_deltas = self.random.random() < 0.15
        self.revision = 0  # of the source
        self.pull_request = []  # its events so far
        self.follow_ons = {}  # by the commit that started it, each run's id and its conclusion
        self.on_deploy = None  # told each commit that a deploy pushes
        self.new_run = count(1).__next__
        self.owners = {}
        self.running = set()  # job ids, and (run id, attempt) pairs
        self.trace = []
        self.seen = Counter()
        chances = {name: chance for name, chance in FAULTS.items() if self.random.random() < 0.55}
        self._chances = self.unless_given("faults", chances)

    def unless_given(self, name, chosen):
        """A search for a planted fault fixes what that fault needs, and so ends sooner."""
        return self._given.get(name, chosen)

    def fault(self, name):
        chance = self._chances.get(name)
        strikes = chance and self.scheduler.now < FAULTS_STOP and self.random.random() < chance
        if strikes:
            self.note(name)
        return strikes

    def note(self, event, who=""):
        self.seen[event] += 1
        self.trace.append((self.scheduler.now, who, event))

    def commit_post(self):
        self.revision += 1
        return self.revision

    def has_completed(self, owner, handed_over):
        job = owner.job
        return ((job.run_id, job.attempt) if handed_over else job.job_id) not in self.running

    def push(self, process, moves, objects):
        before = dict(self.server.refs)
        if not self.takes_deltas:
            objects = [item._replace(base=None) if item.base else item for item in objects]
        rejection = self.server.push(moves, objects, timeout=0)
        if rejection is None:
            self.note(f"push by {process.command}", process.job.name)
            self.checker.after_push(process, before)
            if BRANCH.ref in moves:
                tip = self.server.refs[BRANCH.ref]
                if self.on_deploy and process.command in ("publish", "deploy"):
                    self.on_deploy(tip)
                files = self.records.files(tip)
                self.hosts[BRANCH].deploy(
                    {path: self.server.objects[sha][1] for path, sha in files.items()}
                )
        return rejection

    def push_by_hand(self, target):
        if target is BRANCH:
            self.commit_by_hand(target.ref, f"notes/{self.random.getrandbits(32)}.txt")
            self.checker.sites.others_pushed = True
            self.note("a person's push")

    def commit_by_hand(self, ref, path):
        tip, builder = (
            self.server.refs.get(ref),
            CommitBuilder(Repository(self.server, Clock()), EPOCH),
        )
        move = Move(tip, builder.commit(tip, {path: builder.file(b"by hand")}, [tip], "By hand"))
        assert self.server.push({ref: move}, list(builder.objects.values()), 0) is None
