"""`history`: the latest run and publication receipts, newest first."""

from collections.abc import Iterator
from contextlib import suppress

from ..git.remote import Extent
from ..model.document import D
from ..model.receipts import Publication, RunReceipt
from ..model.status import Status, Unreadable
from ..model.target import Site, Target
from ..model.text import counted
from ..steps.builds.drift import describe_moved, load_sites, site_statuses
from ..steps.context import Context
from ..steps.request import HistoryRequest
from ..steps.result import HistoryResult
from ..store import layout
from ..store.documents import State
from ..store.snapshot import Snapshot


def history(context: Context, request: HistoryRequest) -> HistoryResult:
    store, limit = context.store, request.limit
    view = store.read(request.target) if request.target else store.view()
    store.require_ours(view.state)
    targets = [request.target] if request.target else store.targets(view.refs)
    runs = _latest(view.state, layout.RUNS, RunReceipt, targets, limit)
    publications = _latest(view.state, layout.PUBLICATIONS, Publication, targets, limit)
    runs.sort(key=lambda run: (run.ended_at if len(targets) > 1 else 0, run.fence), reverse=True)
    publications.sort(
        key=lambda p: (p.published_at if len(targets) > 1 else 0, p.publication_id), reverse=True
    )
    runs, publications = runs[:limit], publications[:limit]
    snapshots = [Snapshot(store, target, view.refs) for target in targets]
    load_sites(snapshots)
    moved, lines = [], []
    for snapshot in snapshots:
        with suppress(Unreadable):  # the receipts are worth showing all the same
            sites = [site for site in site_statuses(snapshot) if site.moved]
            moved += [str(Site(target=snapshot.target, folder=s.destination_dir)) for s in sites]
            lines += describe_moved(snapshot, sites)
    latest = (
        f"The latest {counted(len(runs), 'run')} and {counted(len(publications), 'publication')}."
    )
    return HistoryResult(
        result=Status.OK,
        message="\n".join([latest, *lines]),
        moved=tuple(moved),
        runs=tuple(runs),
        publications=tuple(publications),
    )


def _latest(state: State, folder: str, kind: type[D], targets: list[Target], limit: int) -> list[D]:
    """At least the last `limit` receipts of each target, read a whole folder at a time."""
    paths: list[str] = []
    for target in targets:
        enough = len(paths) + limit
        for shard in _shards(state, f"{folder}/{target.key}"):
            paths += [f"{shard}/{name}" for name in state.names(shard)]
            if len(paths) >= enough:
                break
    state.repository.load(state.blob_ids(paths), Extent.EVERYTHING)
    return [state.require(path, kind) for path in paths]


def _shards(state: State, folder: str) -> Iterator[str]:
    for outer in reversed(state.names(folder)):
        for inner in reversed(state.names(f"{folder}/{outer}")):
            yield f"{folder}/{outer}/{inner}"
