"""Which host a target has. This is the one switch on a target's kind."""

from ...model.site.claim_life import Traits
from ...model.status import Invalid
from ...model.target import Target
from ..context import Context
from ..request import PushOptions
from .branch import Branch
from .host import Host
from .job_step import JobStep


def host_to_publish_to(context: Context, target: Target, options: PushOptions) -> Host:
    if target.is_branch:
        return Branch(context, options)
    raise Invalid(
        f"This pushes to a branch, and {target} is not one."
        " Use stage, then your own deploy step, then verify."
    )


def host_deployed_by_the_job(target: Target) -> Host:
    return JobStep(Traits(is_branch=target.is_branch))
