"""A whole publish, from the gate to its receipt."""

from collections.abc import Callable, Collection

from msgspec.structs import replace

from ..model.status import Invalid, Refusal, Status
from .claim import Staging
from .context import Context
from .gating.build_check import BuildCheck
from .gating.gate import Purpose
from .hosts.choice import host_to_publish_to
from .receipts.messages import with_changes
from .request import Lease, PublishRequest
from .result import Details, PublishResult, Result, refused
from .verifying import NO_SITE_TO_READ, check_verify_options, verify_claims


class Publishing:
    """Making one refuses bad input, so that is found before a lease is taken for it."""

    def __init__(
        self, context: Context, request: PublishRequest, purpose: Purpose, key: str | None = None
    ) -> None:
        self._host = host = host_to_publish_to(context, request.target, request.push)
        check_verify_options(context, host, request.verify)
        address = None if request.build.dry_run else host.check_ready()
        if address and not request.build.site.site_url:
            site = replace(request.build.site, site_url=address)
            request = replace(request, build=replace(request.build, site=site))
        if request.verify.expect_text and not request.build.site.site_url:
            raise Invalid(NO_SITE_TO_READ)
        self._context, self._request = context, request
        check = BuildCheck(
            context,
            request.site,
            request.build,
            request.push,
            purpose,
            key,
            is_delivered=host.traits.delivers,
        )
        self._staging = Staging(context, check, host, request.verify)
        self.read_ahead = check.read_ahead

    def rehearse(self) -> PublishResult:
        return self._staging.rehearse()

    def run(self, lease: Lease) -> PublishResult:
        request, pushed = self._request, self._staging.claim(lease)
        if pushed.result is not Status.STAGED:
            return pushed
        self._context.say(pushed.message)
        assert pushed.details.builds
        site_url, (_, build) = request.build.site.site_url, pushed.details.builds
        verified = verify_claims(
            self._context,
            lease,
            self._host,
            request.verify,
            site_url,
            only=request.site,
            contents=build,
        )
        return with_changes(verified, pushed)


def tolerating(context: Context, tolerated: Collection[str], work: Callable[[], Result]) -> Result:
    """`tolerate`: these refusals keep their result, and end green with a warning."""
    try:
        return work()
    except Refusal as refusal:
        if refusal.status not in tolerated:
            raise
        context.warn(f"Nothing was published. {refusal.cause}")
        return PublishResult(
            result=refusal.status,
            message=refusal.message,
            advice=refusal.advice,
            paused=refused(refusal).paused,
            deploy=False,
            details=Details(exit_code=0),
        )
