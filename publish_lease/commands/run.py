"""`run`: hold a lease for as long as a command runs."""

from msgspec.structs import replace

from ..model.receipts import Outcome
from ..model.status import Advice, Refusal, Status
from ..model.text import printable
from ..steps.context import Context
from ..steps.lease.ending import give_up
from ..steps.lease.keeping_alive import Keeper
from ..steps.releasing import release_lease
from ..steps.request import Lease, RunRequest
from ..steps.result import LeaseResult, Result, refused
from ..steps.shell import Child
from .acquire import acquire


def run(context: Context, request: RunRequest, child: Child) -> Result:
    acquired = acquire(context, request)
    if not isinstance(acquired, LeaseResult):  # rule 34: its work is published already
        return acquired
    lease = Lease(target=request.target, id=acquired.lease_id)
    try:
        context.say(acquired.message)
        keeper = Keeper(context, lease, acquired.holder.ttl_seconds)
        child.start(lease.id)
        while (status := child.wait(keeper.due_in)) is None:
            keeper.renew_if_due()
        stragglers = child.stragglers()
        survivors = child.stop() if stragglers else []
    except BaseException as error:
        if survivors := child.stop():
            context.warn(*_kept(lease, survivors))
        else:
            give_up(context, lease, error)
        raise
    if survivors:
        message, advice = _kept(lease, survivors)
        raise Refusal(Status.BUSY, f"{message} Its exit status was {status}.", advice)
    if stragglers:
        context.warn(
            f"The command left {_listed(stragglers)} running, which was stopped so that nothing"
            " deploys without the lease. Have the command wait for its work, and start what should"
            " stay through a service manager."
        )

    try:
        result = release_lease(context, lease, Outcome.FAILURE if status else Outcome.SUCCESS)
    except Refusal as refusal:
        result = refused(refusal)
    exited = f"The command exited with status {status}. " if status else ""
    return replace(
        result,
        message=exited + result.message,
        lease_id=lease.id,
        details=replace(result.details, exit_code=result.exit_code or status),
    )


def _kept(lease: Lease, survivors: list[str]) -> tuple[str, Advice]:
    return (
        f"The command started {_listed(survivors)}, which cannot be stopped and may still deploy."
        f" So lease {lease.id} on {lease.target} was not released.",
        Advice("Once that has ended", "release", {"lease-id": lease.id, "outcome": "failure"}),
    )


def _listed(processes: list[str]) -> str:
    return printable(", ".join(processes[:10]))
