"""Doing one command's work under a lease that is taken for it, and freed after it."""

from collections.abc import Callable

from msgspec.structs import replace

from ..model.lease.progress import Ending
from ..model.receipts import Outcome
from ..model.status import Status
from .acquiring import Application, acquire_lease
from .context import Context
from .lease.closing import close_lease
from .lease.ending import give_up
from .lease.supervising import StillRunning
from .releasing import release_lease
from .request import Lease
from .result import LeaseResult, Result

_GIVEN_BACK = (Ending.RELEASED, Ending.ABANDONED, Ending.GUEST)


def under_lease(
    context: Context, application: Application, given: str | None, work: Callable[[Lease], Result]
) -> Result:
    """`given` is the id of a lease that the job may hold already. To wait for it would not end."""
    target = application.target
    if given:
        lock = context.store.read_unconfirmed(target).lock
        ended, is_handed_over = lock.ending(given), bool(lock.holder and lock.holder.handed_over)
        how = ended.how if ended else None
        if lock.admits(given) and not is_handed_over:
            return work(Lease(target=target, id=given))
        # A build that was made under a lease goes out under it, or by rule 14.
        if not application.is_repair and (lock.admits(given) or how is Ending.TAKEN_UP):
            application = replace(application, brought=given)
        elif not application.is_repair and how not in _GIVEN_BACK:
            raise lock.not_ours(given)

    acquired = acquire_lease(context, replace(application, is_guarded=True))
    if not isinstance(acquired, LeaseResult):
        return acquired
    is_holder = acquired.holder.lease_id == acquired.lease_id
    lease = Lease(
        target=target, id=acquired.lease_id, is_own=is_holder and not application.hand_over
    )
    try:
        result = work(lease)
    except Exception as error:
        if isinstance(error, StillRunning) or give_up(context, lease, error):
            context.remember(None)
        raise

    result = replace(result, lease_id=lease.id, fence=acquired.fence)
    if application.hand_over and not result.exit_code:
        released = release_lease(context, lease, Outcome.SUCCESS)
        if released.result is Status.HANDED_OVER:
            result = replace(result, message=f"{result.message}\n{released.message}")
    elif result.details.run is None:  # or else its last push has freed the lease too
        result = close_lease(context, lease, result)
    context.remember(None)
    return result
