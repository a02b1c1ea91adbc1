"""`renew`: prove that the lease is still ours, and extend it."""

from msgspec.structs import replace

from ..model.lease.lock import HeldLock
from ..model.status import Status
from ..model.text import moment
from ..steps.context import Context
from ..steps.lease.keeping_alive import plan_renewal
from ..steps.request import RenewRequest
from ..steps.result import LeaseResult
from ..store.snapshot import Snapshot
from ..store.write import Write


def renew(context: Context, request: RenewRequest) -> LeaseResult:
    lease = request.require_lease("renew")

    def plan(snapshot: Snapshot, lock: HeldLock) -> Write[LeaseResult]:
        write = plan_renewal(snapshot, lock, request.ttl)
        until = moment(write.answer.holder.expires_at)
        message = f"Renewed the lease on {lease.target} until {until}."
        result = LeaseResult.of(Status.RENEWED, message, write.answer, lease.id)
        paused = snapshot.state.activation.pause_of(lease.target) is not None
        return write.answering(replace(result, paused=paused))

    return context.transact_as_holder(lease, plan)
