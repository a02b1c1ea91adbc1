"""`stage`: gate and claim a build that a step of the user's will deploy."""

from ..steps.claim import Staging
from ..steps.context import Context
from ..steps.gating.build_check import BuildCheck
from ..steps.request import StageRequest
from ..steps.result import Result


def stage(context: Context, request: StageRequest) -> Result:
    lease = None if request.build.dry_run else request.require_lease("stage")
    staging = Staging(context, BuildCheck(context, request.site, request.build))
    return staging.claim(lease) if lease else staging.rehearse()
