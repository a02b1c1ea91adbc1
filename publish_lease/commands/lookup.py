"""`lookup`: who published this address, post or key, and when? It only reads (rule 34)."""

from ..model.receipts import Publication
from ..model.status import Invalid, Status
from ..model.target import Site
from ..model.text import moment, printable, short
from ..steps.context import Context
from ..steps.receipts.lookup import find_address, find_claim, find_work
from ..steps.request import LookupRequest, Work
from ..steps.result import Details, LookupResult
from ..store import layout
from ..store.snapshot import Snapshot


def lookup(context: Context, request: LookupRequest) -> LookupResult:
    url, work = request.url, Work(key=request.idempotency_key, post=request.source_post)
    asked = list(filter(None, (url, work.post, work.key)))
    if len(asked) != 1:
        raise Invalid("lookup needs exactly one of url, source-post and idempotency-key.")
    what, store = printable(asked[0]), context.store
    view = store.view()
    store.require_ours(view.state)
    targets = [request.target] if request.target else store.targets(view.refs)
    for snapshot in (Snapshot(store, target, view.refs) for target in targets):
        found = find_address(snapshot, url) if url else find_work(view.state, snapshot.target, work)
        if found:
            return _found(what, Site(target=snapshot.target, folder=found.destination_dir), found)

    message = f"{what} is not published on {request.target or 'any target'}."
    for claim in filter(None, (find_claim(view.state, t, work) for t in targets if not url)):
        message += f" It is on its way, as {claim.publication_id} of {claim.run}."
    return LookupResult(result=Status.OK, message=message, found=False)


def _found(what: str, site: Site, publication: Publication) -> LookupResult:
    name, run, revision = publication.publication_id, publication.run, publication.source_revision
    source = f", from commit {short(revision)}" if revision else ""
    return LookupResult(
        result=Status.OK,
        message=f"{what} was published on {site} at {moment(publication.published_at)}, by"
        f" {run}{source}, as {name}.",
        target=str(site.target),
        found=True,
        publication_id=name,
        published_at=publication.published_at,
        actor=run.actor,
        source_revision=revision,
        production_sha=publication.production_sha,
        owner_run_id=run.owner_run_id,
        run_url=run.url,
        details=Details(
            publication=publication, receipts=(layout.publication_path(site.target, name),)
        ),
    )
