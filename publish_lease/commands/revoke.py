"""`revoke`: an operator ends the one lease that they name (rule 12)."""

from ..model.receipts import Outcome, Revocation
from ..model.status import Advice, Invalid, Status
from ..steps.context import Context
from ..steps.lease.ending import Closed, plan_lease_end
from ..steps.request import RevokeRequest, require_reason
from ..steps.result import Result
from ..store.snapshot import Snapshot
from ..store.write import Write


def revoke(context: Context, request: RevokeRequest) -> Result:
    target, lease_id = request.target, request.lease_id
    if lease_id is None:
        raise Invalid(
            "revoke needs the lease-id of the lease to end.", Advice("To see it", "status")
        )
    revocation = Revocation(by=context.owner, reason=require_reason(request.reason, "revoke"))

    def plan(snapshot: Snapshot) -> Write[Closed]:
        lock = snapshot.lock.held_by(lease_id)
        if lock is None:
            raise snapshot.lock.not_ours(lease_id)
        return plan_lease_end(snapshot, lock, Outcome.REVOKED, revocation)

    closed = context.transact(target, plan)
    return Result(
        result=Status.REVOKED,
        message=f"Revoked lease {lease_id} of {closed.receipt.publish_lease.owner} on {target}. It"
        " can no longer write through publish-lease, but a deploy step of its own may go on.",
        lease_id=lease_id,
        fence=closed.receipt.fence,
        details=closed.details,
    )
