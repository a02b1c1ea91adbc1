"""Ending a lease: the push that frees the lock and writes the run receipt (rules 12 and 13)."""

from ...model.document import Record
from ...model.lease.lock import HeldLock
from ...model.owner import Proof
from ...model.receipts import Outcome, Revocation, RunReceipt
from ...model.status import Advice, Refusal
from ...store import layout
from ...store.snapshot import Snapshot
from ...store.write import Decision, Done, StateFiles, Write
from ..context import Context
from ..request import Lease
from ..result import Details

PATIENCE_WHEN_CANCELLED = 6
PATIENCE_WHEN_REFUSED = 20
CANDIDATES_SHOWN = 20


class Closed(Record):
    """A lease that has ended, and the paths of all the receipts that it left."""

    receipt: RunReceipt
    paths: tuple[str, ...]

    @property
    def details(self) -> Details:
        return Details(run=self.receipt, receipts=self.paths, checks=self.receipt.checks)


def plan_lease_end(
    snapshot: Snapshot,
    lock: HeldLock,
    outcome: Outcome,
    cause: Proof | Revocation | None = None,
    files: StateFiles | None = None,
) -> Write[Closed]:
    target = snapshot.target
    freed, receipt = lock.end(outcome, snapshot.now, snapshot.tip, cause)
    path = layout.run_path(target, receipt.fence, receipt.publish_lease.lease_id)
    paths = (
        *map(snapshot.state.candidate_path, receipt.candidates[:CANDIDATES_SHOWN]),
        path,
        *(layout.publication_path(target, publication) for publication in receipt.publications),
    )
    return Write(
        answer=Closed(receipt=receipt, paths=paths),
        subject=f"End lease {receipt.fence} on {target}: {outcome}",
        lock=freed,
        files={**(files or {}), path: receipt},
    )


def plan_abandonment(snapshot: Snapshot, lease_id: str) -> Write[None]:
    subject = f"Abandon a request for {snapshot.target}"
    return Write(answer=None, subject=subject, lock=snapshot.lock.abandon(lease_id))


def give_up(context: Context, lease: Lease, cause: BaseException) -> bool:
    """Leave nothing behind of a lease, or a request for one. Return whether that worked."""
    is_failure = isinstance(cause, Exception)

    def plan(snapshot: Snapshot) -> Decision[None]:
        if held := snapshot.lock.held_by(lease.id):
            outcome = Outcome.FAILURE if is_failure else Outcome.CANCELLED
            held = held.conclude(cause.status) if isinstance(cause, Refusal) else held
            return plan_lease_end(snapshot, held, outcome).answering(None)
        if snapshot.lock.ending(lease.id):
            return Done(answer=None)
        if snapshot.may_yet_move(lease.target.lock_ref) or snapshot.lock.admits(lease.id):
            return plan_abandonment(snapshot, lease.id)
        ticket, _ = snapshot.queue.place(lease.id, snapshot.lock, snapshot.now)
        if ticket or snapshot.may_yet_move(lease.target.queue_ref):
            return Write(answer=None, subject=f"Stop waiting for {lease.target}", leaver=lease.id)
        return Done(answer=None)

    try:
        with context.store.repository.within(
            PATIENCE_WHEN_REFUSED if is_failure else PATIENCE_WHEN_CANCELLED
        ):
            context.transact(lease.target, plan, lease.id)
    except Refusal as refusal:
        context.say(
            f"Request {lease.id} for {lease.target} could not be withdrawn ({refusal.status}).",
            Advice("To withdraw it", "release", {"lease-id": lease.id, "outcome": "cancelled"}),
        )
        return False
    return True
