"""Telling a run that its work is published already, before it spends anything on it (rule 34)."""

from collections.abc import Callable

from msgspec.structs import replace

from ...model.receipts import Check, Publication
from ...model.site.manifest import Manifest
from ...model.status import Advice, Status
from ...model.target import Site
from ...model.text import indented, moment, printable
from ...store import layout
from ...store.snapshot import Snapshot
from ..context import Context
from ..hosts.site_tree import SiteTree
from ..live.held import held_under, is_merged, is_waiting
from ..live.messages import how_to_deliver, listed, not_live
from ..live.published_work import find_claim, find_work
from ..request import Work
from ..result import Details, PublishResult, Result


def answer_if_published(snapshot: Snapshot, work: Work) -> PublishResult | None:
    publication = find_work(snapshot.state, snapshot.target, work)
    if publication is None:
        return _answer_if_in_review(snapshot, work)
    name = publication.publication_id
    return PublishResult(
        result=Status.ALREADY_PUBLISHED,
        message=f"{_named(work, publication)} was published on {snapshot.target} at"
        f" {moment(publication.published_at)}, by {publication.run}, as {name}. There is nothing"
        " to do.",
        deploy=False,
        publication_id=name,
        production_sha=publication.production_sha,
        details=Details(
            publication=publication, receipts=(layout.publication_path(snapshot.target, name),)
        ),
    )


def answer_if_pushed(snapshot: Snapshot, work: Work) -> PublishResult | None:
    """Once live claims are settled. Work that may be public by now must not be done again."""
    claim = find_claim(snapshot.state, snapshot.target, work)
    can_finish = claim and work.can_deliver and claim.destination_dir == work.folder
    if claim is None or can_finish:
        return answer_if_published(snapshot, work)
    site, who = Site(target=snapshot.target, folder=claim.destination_dir), str(claim.run)
    if claim.delivery:
        options = {
            "destination-dir": site.folder,
            "idempotency-key": next(iter(claim.idempotency_keys), None),
        }
        return PublishResult(
            result=Status.NOT_LIVE,
            message=f"{who} began to deliver this work to {site}, as {claim.publication_id}. It is"
            " not live, but a part of it may be public, so it must not be done again. Any deploy"
            " that has its post finishes it.",
            advice=(
                Advice("To deliver its kept build", "deploy", options | how_to_deliver(claim)),
            ),
            deploy=False,
            publication_id=claim.publication_id,
        )
    if SiteTree.of(snapshot, claim).has_marker_of(claim):
        why = Check(name=who, result="it has pushed this, which is not served yet")
    elif claim.has_committed_post and not claim.committed:
        why = Check(
            name=who, result="it has committed this post, so a deploy with no key brings it"
        )
    else:
        return answer_if_published(snapshot, work)
    return replace(not_live(site, claim, (why,)), deploy=False)


def unless_not_served(
    context: Context,
    site: Site,
    address: Callable[[Manifest], str | None],
    work: Work,
    done: Result,
) -> Result:
    """Rule 17: the records say that the work is published, and the site must say so too."""
    state, publication = context.store.read(site.target).state, done.details.publication
    manifest = state.manifest(site)
    if manifest is None or publication is None or publication.destination_dir != site.folder:
        return done
    if (site_url := address(manifest)) is None:
        return done
    from ..live.serving import not_served  # slow to load, and `acquire` has no need of it

    named = (route for post in manifest.posts if work.is_post(post) for route in post.routes)
    routes = dict.fromkeys((*named, *publication.routes))
    paths = routes if manifest.paths is None else manifest.paths
    if gone := [route for route in routes if route not in paths]:
        context.warn(f"A later publication has taken this down since:{indented(gone, 10)}")
    public = [route for route in routes if route not in gone]
    if not (failed := not_served(context, manifest, site_url, public, state.claim(site))):
        return done
    return replace(
        done,
        result=Status.NOT_LIVE,
        message=f"{_named(work, publication)} was published as {publication.publication_id}, but"
        f" {site_url} does not serve it:{listed(failed)}",
        advice=(Advice("To see what differs, and how to mend it", "check"),),
        details=replace(done.details, checks=failed),
    )


def _answer_if_in_review(snapshot: Snapshot, work: Work) -> PublishResult | None:
    """Rule 40: a post that is held for review keeps its key."""
    post = held_under(snapshot, work.key)
    if post is None or not post.for_review:
        return None
    if is_waiting(snapshot, post):
        fate = f"waits for review on the branch {post.branch}. To free the key, delete that branch"
    elif post.needs_deploy and is_merged(snapshot, post):
        fate = "was merged after review. The next deploy with no key publishes it"
    else:
        return None
    return PublishResult(
        result=Status.HELD,
        message=printable(f"The post that {post.run} wrote under the key {work.key} {fate}."),
        deploy=False,
        held_branch=post.branch,
        details=Details(reason="it waits for review", exit_code=0),
    )


def _named(work: Work, publication: Publication) -> str:
    is_by_key = work.key in publication.idempotency_keys
    return printable(f"The key {work.key}" if is_by_key else f"The post {work.post}")
