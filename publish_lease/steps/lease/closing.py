"""Freeing a lease that one command took for itself, and adding its receipts to the result."""

from typing import TypeVar

from msgspec.structs import replace

from ...model.receipts import Outcome
from ...store.snapshot import Snapshot
from ...store.write import Decision, Done
from ..context import Context
from ..request import Lease
from ..result import Result
from .ending import Closed, plan_lease_end

R = TypeVar("R", bound=Result)


def close_lease(context: Context, lease: Lease, result: R) -> R:
    def plan(snapshot: Snapshot) -> Decision[R]:
        lock = snapshot.lock.held_by(lease.id)
        if lock is None:
            return Done(answer=result)
        outcome = Outcome.FAILURE if result.exit_code else Outcome.SUCCESS
        write = plan_lease_end(snapshot, lock.conclude(result.result), outcome)
        return write.answering(closed(result, write.answer))

    return context.transact(lease.target, plan, lease.id)


def closed(result: R, end: Closed) -> R:
    receipts = tuple(dict.fromkeys((*end.paths, *result.details.receipts)))
    return replace(result, details=replace(result.details, run=end.receipt, receipts=receipts))
