"""One run of one real command: its clock, its network, and the faults that befall it."""

from datetime import UTC, datetime, timedelta

from greenlet import GreenletExit

from publish_lease.clock import Clock
from publish_lease.front.signals import Interrupted
from publish_lease.git.remote import Listing, NoAnswer

EPOCH = datetime(2026, 1, 1, tzinfo=UTC)


class Killed(BaseException):
    """Once it has been raised, whatever else the process tries raises it again."""


class Process(Clock):
    """Both the `Clock` and the `Remote` of a command."""

    url = "memory://site"

    def __init__(self, world, job, command, request, script):
        self.world, self.job, self.command, self.request = world, job, command, request
        self.script, self.lease_id = script, request.lease_id
        self.keys_at_start = dict(world.checker.sites.keys)
        self.acknowledged_at_start = set(world.checker.deliveries.acknowledged)
        self.held_keys_at_start = set(world.checker.deliveries.held_keys)
        self.landed = []  # what its pushes did, in the checker's words
        self.is_dead = self._is_interrupted = False

    @property
    def is_repair(self):
        """Whether it may take a lease while the target is paused."""
        is_closing = self.job.event is not None and self.job.event.is_closed
        return is_closing or self.command in ("reconcile", "rollback", "remove")

    def now(self):
        return EPOCH + timedelta(seconds=self.world.scheduler.now + self.job.skew)

    def monotonic(self):
        return self.world.scheduler.now

    def jitter(self):
        return self.world.random.random()

    def new_id(self):
        return f"{self.world.random.getrandbits(64):016x}"

    def sleep(self, seconds):
        if self.is_dead:
            raise Killed
        try:
            self.world.scheduler.sleep(seconds)
        except GreenletExit:  # a history that failed is being thrown away
            self.is_dead = True
            raise

    def step(self):
        """Time passes, and anything can happen."""
        world = self.world
        self.sleep(
            world.random.uniform(20, 120)
            if world.fault("long pause")
            else world.random.uniform(0.01, 0.1)
        )
        if world.fault("crash"):
            self.is_dead = True
            raise Killed
        if not self._is_interrupted and world.fault("cancel"):
            self._is_interrupted = True
            raise Interrupted

    def list_refs(self, *, to_write, timeout, only=()):
        world = self.world
        self._reach()
        early = dict(world.server.refs)
        self.step()
        refs = dict(world.server.refs)
        if refs != early and world.fault("torn listing"):
            stale = world.random.choice(("refs/heads/", "refs/heads/", "refs/publish-"))
            refs = {ref: sha for ref, sha in refs.items() if not ref.startswith(stale)}
            refs |= {ref: sha for ref, sha in early.items() if ref.startswith(stale)}
        if only:
            refs = {ref: sha for ref, sha in refs.items() if ref.startswith(tuple(only))}
        date = EPOCH + timedelta(seconds=int(world.scheduler.now))
        return Listing(refs, date if world.sends_date else None)

    def fetch(self, wants, depth, extent, into, timeout):
        self._reach()
        self.world.server.fetch(wants, depth, extent, into, timeout)

    def push(self, moves, objects, timeout):
        world = self.world
        self._reach()
        if world.fault("rejection"):
            return "failed to update ref"
        if world.fault("late push"):
            world.scheduler.at(
                world.random.expovariate(1 / 3), lambda: world.push(self, moves, objects)
            )
            self.step()
            raise NoAnswer("timed out")
        rejection = world.push(self, moves, objects)
        self.step()
        if world.fault("lost reply"):
            raise NoAnswer("connection reset")
        return rejection

    def _reach(self):
        self.step()
        if self.world.fault("server error"):
            raise NoAnswer("HTTP 503")
