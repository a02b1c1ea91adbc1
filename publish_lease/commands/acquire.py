"""Waiting in line for a lease, and taking it (rules 7, 9, 11, 14 and 25)."""

from datetime import datetime, timedelta

from msgspec.structs import replace

from ..model import queue
from ..model.hold import describe_hold
from ..model.lease import Ended, Lock, Progress
from ..model.owner import Proof
from ..model.receipts import Candidate, Holder, Outcome
from ..model.result import Result
from ..model.status import Refusal, Status
from ..model.target import Site
from ..model.text import counted, duration, moment, short
from ..store.snapshot import Snapshot
from ..store.transact import Write, transact
from .context import Context
from .ending import ending, give_up
from .request import Request
from .source import SourceHistory, named_post

DEFAULT_TTL = 15 * 60
SECONDS_BETWEEN_QUESTIONS = 60
SECONDS_BETWEEN_LINES = 15
LEAST_PATIENCE = 10

Answer = Lock | Refusal | None  # None: go on waiting
Decision = Write[Answer] | Answer


def acquire(context: Context, request: Request, *, for_repair: bool = False) -> Result:
    """`for_repair` is for `reconcile` and `rollback`, which need a lease even while paused."""
    applicant = _Applicant(context, request, for_repair)
    lease_id, writes = applicant.lease_id, context.store.possible_writes
    context.remember(lease_id)
    try:
        lock = applicant.wait_for_lease()
        if applicant.finds_claims and lock.is_held_by(lease_id):
            from .settle import settle_live_claims

            settle_live_claims(context, applicant.target, lease_id)
    except BaseException as error:
        if context.store.possible_writes == writes or give_up(
            context, applicant.target, lease_id, error
        ):
            context.remember(None)
        raise
    assert lock.holder
    if not lock.is_held_by(lease_id):
        message = f"Entered under the lease of {lock.holder.owner}, which waits for this run."
    else:
        waited = lock.progress.waited_seconds
        message = (
            f"Acquired {applicant.target}{f' after {duration(waited)}' if waited else ''}: lease"
            f" {lease_id}, fence {lock.fence}, until {moment(lock.holder.expires_at)}."
        )
    return Result.of_lease(Status.ACQUIRED, message, lock, lease_id)


class _Applicant:
    """One `acquire`, with what it has seen so far."""

    def __init__(self, context: Context, request: Request, for_repair: bool) -> None:
        self.context, self.request, self.for_repair = context, request, for_repair
        self.target = request.site.target
        self.clock = context.clock
        self.history = SourceHistory(context)
        self.source_revision = self.history.resolve(request.source_revision, "source-revision")
        self.source_post: Candidate | None = named_post(context, request.source_post)
        self.lease_id = self.clock.new_id()
        self.started = self.clock.monotonic()
        self.finds_claims = False
        self.seen: Snapshot | None = None
        self.waited_for: dict[str, None] = {}
        self.unchanged: tuple[object, float] = (None, self.started)
        self.proof: Proof | None = None
        self.no_proof = ""
        self.asked: tuple[str, float] | None = None
        self.said: tuple[object, float] = (None, self.started)

    @property
    def remaining(self) -> float:
        return self.started + self.request.wait - self.clock.monotonic()

    def wait_for_lease(self) -> Lock:
        has_business = True
        while True:
            try:
                with self.context.store.repository.within(
                    min(60, max(self.remaining, LEAST_PATIENCE))
                ):
                    if not has_business:
                        has_business = self._has_business(self.context.store.glance(self.target))
                    if has_business and (lock := self._try()):
                        return lock
            except Refusal as refusal:
                # An outage does not cost a waiter its place. Damage is for a full read to judge.
                can_pass = (
                    (Status.UNREACHABLE,) if has_business else (Status.UNREACHABLE, Status.CORRUPT)
                )
                if refusal.status not in can_pass or self.seen is None or self.remaining <= 0:
                    raise
                self.context.say(refusal.message.splitlines()[0])
                self.clock.sleep(1)
                has_business = True
                continue
            has_business = self._bide()

    def _try(self) -> Lock | None:
        def read() -> Snapshot:
            snapshot = self.context.store.read(self.target, self.lease_id)
            # Also if our push landed unbeknown to us, and the lease has been ended since.
            if snapshot.lock.ending(self.lease_id):
                raise snapshot.lock.not_ours(self.lease_id)
            return snapshot

        outcome = transact(read, self._decide)
        if isinstance(outcome, Refusal):
            raise outcome
        return outcome

    def _holding(self, lock: Lock, verb: str) -> Decision:
        """The state branch moves too: so no lease starts once `pause` has returned, a lost lock is
        noticed, and a rule that would refuse the receipts refuses the lease before any deploy."""
        subject = f"{verb} {self.target}, fence {lock.fence}"
        return Write(answer=lock, subject=subject, lock=lock, files={})

    def _bide(self) -> bool:
        """Pass the time until the next look. Return whether there is already reason to act."""
        snapshot = self.seen
        assert snapshot
        if snapshot.lock.may_recover(self.proof, snapshot.now) or self._seek_proof(snapshot):
            return True
        ticket, ahead = snapshot.queue.place(self.lease_id, snapshot.lock, snapshot.now)
        if self.remaining <= 0:
            raise self._busy(snapshot)
        if ticket is None:
            return False  # our ticket has just landed, and the next glance will show it
        self._report(snapshot, ahead)
        pause = queue.poll_interval(ahead) * (0.9 + 0.2 * self.clock.jitter())
        self.clock.sleep(max(0.0, min(pause, self.remaining)))
        return False

    def _observe(self, snapshot: Snapshot) -> tuple[int | None, bool]:
        """Note what the lock shows. Return our ticket's number, and whether it is our turn."""
        self.seen, lock = snapshot, snapshot.lock
        if lock.holder:
            self.waited_for[lock.holder.owner_run_id] = None
        showing = (lock.fence, lock.holder and lock.holder.is_expired(snapshot.now))
        if showing != self.unchanged[0]:
            self.unchanged = (showing, self.clock.monotonic())
        ticket, ahead = snapshot.queue.place(self.lease_id, lock, snapshot.now)
        is_turn = queue.has_waited_out(ahead, self.clock.monotonic() - self.unchanged[1])
        return ticket.number if ticket else None, is_turn

    def _has_business(self, glance: Snapshot) -> bool:
        state_moved = self.seen is not None and self.seen.state.tip != glance.state.tip
        ticket, is_turn = self._observe(glance)
        lock = glance.lock
        return (
            ticket is None
            or (is_turn and lock.holder is None)
            or (state_moved and glance.state.tip != lock.state_tip)  # perhaps a pause
            or self._is_handed_to_us(lock)
            or self._is_awaited(lock)
        )

    def _decide(self, snapshot: Snapshot) -> Decision:
        ticket, is_turn = self._observe(snapshot)
        lock, now = snapshot.lock, snapshot.now
        if lock.admits(self.lease_id):
            return lock
        paused = None if self.for_repair else snapshot.state.activation.refusal(self.target)
        if self._is_handed_to_us(lock):
            return self._take_up(snapshot, paused)
        if paused:
            raise paused
        if self._is_awaited(lock):
            guests = (*lock.progress.guests, self.lease_id)
            lock = lock.note("follow-on-entered", now, guests=guests, pushed_revision=snapshot.tip)
            return Write(answer=lock, subject=f"Admit a follow-on run to {self.target}", lock=lock)

        brought = self.request.lease_id
        earlier = lock.ending(brought) if brought else None
        if brought and (earlier is None or earlier.fence is None):
            raise self._not_handed_over(lock, brought)
        if lock.may_recover(self.proof, now):
            return ending(snapshot, lock, Outcome.RECOVERED, lambda *_: None, proof=self.proof)
        if lock.holder is None and is_turn:
            return self._take(snapshot, ticket, earlier)
        if ticket is None and self.remaining > 0:
            leaves_at = now + timedelta(seconds=int(self.remaining) + 5)
            line = snapshot.queue.join(
                lock, self.lease_id, self.context.owner.run_id, now, leaves_at
            )
            return Write(answer=None, subject=f"Queue for {self.target}", queue=line)
        return None

    def _take(self, snapshot: Snapshot, ticket: int | None, earlier: Ended | None) -> Decision:
        root = Site(target=self.target)
        if self.source_revision:
            self.history.refuse_if_superseded(self.source_revision, snapshot.state, root)
        claims = snapshot.state.claims(self.target)
        self.finds_claims = bool(claims) and earlier is None and self.request.command != "reconcile"
        progress = Progress(
            waited_seconds=int(self.clock.monotonic() - self.started) if ticket else 0,
            waited_for=tuple(self.waited_for)[-20:],
            guarded=self.for_repair,
            source_revision=self.source_revision,
            source_post=self.source_post,
        )
        if earlier:
            self._refuse_if_stale(snapshot, earlier)
            progress = replace(progress, guarded=bool(earlier.sites), sites=earlier.sites)
        lock = snapshot.lock.take(self._holder(snapshot.now, snapshot.tip), progress, ticket)
        return self._holding(lock, "Acquire")

    def _take_up(self, snapshot: Snapshot, paused: Refusal | None) -> Decision:
        if paused:  # nobody else will come for this lease, so it ends here
            return ending(snapshot, snapshot.lock, Outcome.CANCELLED, lambda *_: paused)
        lock = snapshot.lock.take_up(self._holder(snapshot.now, snapshot.tip), snapshot.tip)
        return self._holding(lock, "Take up")

    def _refuse_if_stale(self, snapshot: Snapshot, earlier: Ended) -> None:
        """Rule 14: a re-run's artifact was built for the site as it was under the old lease."""
        sites = [Site(target=self.target, folder=folder) for folder in earlier.sites or ("",)]
        claims = [c for c in map(snapshot.state.claim, sites) if c and c.run.fence != earlier.fence]
        records = (*map(snapshot.state.manifest, sites), *claims)
        newer = next(
            (record for record in records if record and record.serial >= earlier.serial), None
        )
        if newer or snapshot.tip != earlier.target_tip:
            what = f"{newer.publication_id} came" if newer else f"it moved to {short(snapshot.tip)}"
            raise Refusal(
                Status.SUPERSEDED,
                f"What was built under lease {earlier.lease_id} is stale: that lease on"
                f" {self.target}"
                f" has ended, and {what} since. Re-run all jobs, so that the site is built afresh.",
            )

    def _holder(self, now: datetime, base_revision: str | None) -> Holder:
        ttl = self.request.ttl or DEFAULT_TTL
        return Holder(
            lease_id=self.lease_id,
            owner_run_id=self.context.owner.run_id,
            owner=self.context.owner,
            base_revision=base_revision,
            acquired_at=now,
            expires_at=now + timedelta(seconds=ttl),
            ttl_seconds=ttl,
            source_post=self.request.source_post,
            reason=self.request.reason,
            hand_over=self.request.hand_over,
        )

    def _is_handed_to_us(self, lock: Lock) -> bool:
        return bool(
            lock.holder and lock.holder.handed_over and lock.is_held_by(self.request.lease_id)
        )

    def _is_awaited(self, lock: Lock) -> bool:
        """Rule 25: the holder waits for this very run, so to wait for the holder would deadlock."""
        awaited, trigger = lock.progress.follow_on, self.context.trigger
        return bool(
            awaited
            and trigger
            and not self.for_repair
            and trigger.commit == awaited.commit
            and any(map(trigger.workflow.is_called, awaited.workflows))
        )

    def _seek_proof(self, snapshot: Snapshot) -> bool:
        """Ask whether an expired holder is gone. Those further back leave it to those ahead."""
        holder, now = snapshot.lock.holder, self.clock.monotonic()
        if holder is None or not holder.is_expired(snapshot.now):
            return False
        _, ahead = snapshot.queue.place(self.lease_id, snapshot.lock, snapshot.now)
        if self.remaining > 0 and not queue.has_waited_out(ahead, now - self.unchanged[1]):
            return False
        interval = SECONDS_BETWEEN_QUESTIONS * (1 + ahead) if holder.owner.job else 0
        if self.asked and self.asked[0] == holder.lease_id and now - self.asked[1] < interval:
            return False
        self.asked = (holder.lease_id, now)
        timeout = min(10, max(self.remaining, 4))
        verdict = self.context.runs.is_gone(
            holder.owner, handed_over=holder.handed_over, timeout=timeout
        )
        if verdict.proven_by is None:
            self.no_proof = verdict.detail
            return False
        self.proof = Proof(
            lease_id=holder.lease_id,
            kind=verdict.proven_by,
            detail=verdict.detail,
            seen_at=snapshot.now,
        )
        self.context.say(
            f"Recovering {self.target} from {holder.owner}: its lease has expired, and"
            f" {verdict.detail}."
        )
        return True

    def _report(self, snapshot: Snapshot, ahead: int) -> None:
        now, situation = self.clock.monotonic(), (self.unchanged[0], self.no_proof)
        if situation != self.said[0]:
            self.context.say(self._situation(snapshot))
        elif now - self.said[1] < SECONDS_BETWEEN_LINES:
            return
        self.said = (situation, now)
        place = f"{counted(ahead, 'waiter')} ahead" if ahead else "next in line"
        self.context.say(
            f"Waiting for {self.target}: {place}, {duration(now - self.started)} of"
            f" {duration(self.request.wait)} gone."
        )

    def _situation(self, snapshot: Snapshot) -> str:
        holder, now = snapshot.lock.holder, snapshot.now
        if holder is None:
            return f"{self.target} is free, but others were in line for it first."
        why = self.no_proof if self.asked and self.asked[0] == holder.lease_id else ""
        return describe_hold(str(self.target), holder, now, why)

    def _busy(self, snapshot: Snapshot) -> Refusal:
        lock = snapshot.lock
        others = tuple(
            t for t in snapshot.queue.live(lock, snapshot.now) if t.lease_id != self.lease_id
        )
        return Refusal(
            Status.BUSY,
            f"{self._situation(snapshot)}\nThe wait of {duration(self.request.wait)} is over."
            " Try again later, or give a longer wait.",
            holder=lock.holder,
            queue=others,
        )

    def _not_handed_over(self, lock: Lock, brought: str) -> Refusal:
        if not lock.is_held_by(brought):
            return lock.not_ours(brought)
        return Refusal(
            Status.NO_LEASE,
            f"Lease {brought} on {self.target} has not been handed over, so it cannot be taken up."
            " Set hand-over: true where it is acquired, and start this job only after that one.",
            holder=lock.holder,
        )
