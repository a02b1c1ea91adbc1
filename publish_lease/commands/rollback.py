"""`rollback`: pause the target, and restore an earlier publication (rule 30)."""

from msgspec.structs import replace

from ..model.status import Advice, Refusal
from ..steps.acquiring import Application
from ..steps.context import Context
from ..steps.lease.pausing import switch
from ..steps.own_lease import under_lease
from ..steps.request import Lease, LeaseTerms, RollbackRequest
from ..steps.result import Result, refused
from ..steps.rollback import choose, restore


def rollback(context: Context, request: RollbackRequest) -> Result:
    site, target, reason = request.site, request.target, request.reason
    choose(context, context.store.read(target), site, request.to)  # refuse before pausing
    switch(context, target, "paused", reason or "rollback")

    def work(lease: Lease) -> Result:
        wanted = choose(context, context.read(lease), site, request.to)
        return restore(context, lease, site, wanted, reason, request.verify_timeout)

    terms = LeaseTerms(wait=request.wait, reason=reason)
    application = Application(target=target, terms=terms, is_repair=True)
    try:
        return under_lease(context, application, request.lease_id, work)
    except Refusal as refusal:
        result = refused(refusal)
    return replace(
        result,
        message=f"{result.message}\nPublishing to {target} is paused all the same.",
        advice=(*result.advice, Advice("To publish again", "resume")),
        paused=True,
    )
