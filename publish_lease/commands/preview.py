"""`preview`: keep a pull request's preview in step with it (rule 36)."""

from msgspec.structs import replace

from ..model.site.previews import PreviewAction, comment_on, decide_preview, preview_options
from ..model.status import Invalid, Refusal, Status
from ..steps.acquiring import Application
from ..steps.context import Context
from ..steps.gating.gate import Purpose
from ..steps.own_lease import under_lease
from ..steps.publishing import Publishing, tolerating
from ..steps.removal import Removal
from ..steps.request import Lease, LeaseTerms, PreviewRequest
from ..steps.result import PublishResult, Result


def preview(context: Context, request: PreviewRequest) -> Result:
    github = context.pull_requests
    if github is None:
        raise Invalid("preview needs a pull_request event. For any other, use deploy.")
    if request.push.revision:
        raise Invalid("revision fills a whole branch, and a preview only a folder. Use site-dir.")
    event = github.event
    site = preview_options(request.build.site, event.number)
    request = replace(request, build=replace(request.build, site=site))
    publishing = None if event.is_closed else Publishing(context, request, Purpose.PREVIEW)
    if request.build.dry_run:
        message = "Dry run: the pull request is closed, so there is no build to check."
        return publishing.rehearse() if publishing else Result(result=Status.OK, message=message)
    removal = Removal(
        site=request.site,
        keep=site.keep,
        reason=f"Pull request {event.number} is closed",
        author=request.push.author,
    )

    def follow(lease: Lease) -> Result:
        if decide_preview(event, github.look_up()) is PreviewAction.REMOVE or publishing is None:
            result = removal.run(context, lease)
        else:
            # The lease outlasts the comment, so that an older run's cannot come after a newer's.
            result = publishing.run(replace(lease, is_own=False))
        if not result.exit_code:
            is_live = result.result in (Status.PUBLISHED, Status.ALREADY_PUBLISHED)
            comment = comment_on(event, request.site, site.site_url, is_live=is_live)
            if problem := github.comment(comment, may_add=is_live):
                context.warn(f"The pull request's comment could not be written: {problem}")
        # A rollback would pause the whole branch. The way to undo a preview is another push.
        return replace(result, details=replace(result.details, undo=None))

    application = Application(
        target=request.target,
        terms=LeaseTerms(ttl=request.ttl, wait=request.wait),
        destination_dir=site.destination_dir,
        is_repair=event.is_closed,
    )
    writes = context.store.possible_writes
    try:
        return tolerating(
            context,
            request.tolerate,
            lambda: under_lease(context, application, request.lease_id, follow),
        )
    except Refusal as refusal:
        is_read_only = refusal.status is Status.DENIED and context.store.possible_writes == writes
        if not (event.is_from_fork and is_read_only):
            raise
    return PublishResult(
        result=Status.SKIPPED,
        message="This pull request is from a fork, whose token cannot push, so it has no preview.",
        deploy=False,
    )
