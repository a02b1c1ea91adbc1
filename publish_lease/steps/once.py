"""Telling a run that its work is published already, before it spends anything on it (rule 34)."""

from msgspec.structs import replace

from ..model.receipts import Check, Publication
from ..model.status import Status
from ..model.target import Site
from ..model.text import moment, printable
from ..store import layout
from ..store.snapshot import Snapshot
from .builds.site_tree import SiteTree
from .receipts.lookup import find_claim, find_work
from .receipts.messages import not_live
from .request import Work
from .result import Details, PublishResult


def answer_if_published(snapshot: Snapshot, work: Work) -> PublishResult | None:
    publication = find_work(snapshot.state, snapshot.target, work)
    if publication is None:
        return None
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
    """Once live claims are settled. Work that is on the branch must not be done again."""
    claim = find_claim(snapshot.state, snapshot.target, work)
    if claim is None or not SiteTree.of(snapshot, claim).has_marker_of(claim):
        return answer_if_published(snapshot, work)
    site = Site(target=snapshot.target, folder=claim.destination_dir)
    pushed = Check(name=str(claim.run), result="it has pushed this, which is not served yet")
    return replace(not_live(site, claim, (pushed,)), deploy=False)


def _named(work: Work, publication: Publication) -> str:
    is_by_key = work.key in publication.idempotency_keys
    return printable(f"The key {work.key}" if is_by_key else f"The post {work.post}")
