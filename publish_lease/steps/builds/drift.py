"""Whether each site's branch still has what was last published there, for those who only read."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace

from ...git.remote import Extent
from ...model.document import Record
from ...model.site.going_back import own_files
from ...model.site.manifest import Content, Manifest
from ...model.status import Unreadable
from ...model.target import Site
from ...model.text import short
from ...store import layout
from ...store.snapshot import Snapshot
from ..result import SiteStatus
from .pushes import Push, who_pushed
from .site_tree import SiteTree


class Drift(Record):
    """How the branch differs from what a publication put there. Paths are inside the site."""

    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    edited: tuple[str, ...] = ()
    pushes: Mapping[str, Push] = {}  # who last changed each path, where that was found

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(sorted((*self.added, *self.removed, *self.edited)))


def drift_since(tree: SiteTree, record: Content) -> Drift | None:
    """Kept files do not count. It is None if a force push has taken the record's commit away."""
    snapshot, commit, prefix = tree.snapshot, record.production_sha, tree.site.prefix
    if commit == snapshot.tip:
        return Drift()
    if commit is None or not snapshot.repository.has_commit(commit):
        return Drift() if tree.is_as_left(record) else None
    then, now = tree.gated(own_files(record, tree.files_at(commit))), tree.gated(tree.files)
    drift = Drift(
        added=tuple(sorted(now.keys() - then.keys())),
        removed=tuple(sorted(then.keys() - now.keys())),
        edited=tuple(sorted(path for path in now if then.get(path, now[path]) != now[path])),
    )
    if not (drift.paths and snapshot.tip):
        return drift
    found = who_pushed(snapshot.repository, snapshot.tip, [prefix + p for p in drift.paths], commit)
    return replace(drift, pushes={path.removeprefix(prefix): push for path, push in found.items()})


def load_sites(snapshots: Sequence[Snapshot]) -> None:
    """Fetch in two requests what `site_statuses` would ask for one by one."""
    if not snapshots:
        return
    state, repository = snapshots[0].state, snapshots[0].repository
    folders = (layout.MANIFESTS, layout.CLAIMS)
    paths = [f"{folder}/{name}" for folder in folders for name in state.names(folder)]
    keys = {snapshot.target.key for snapshot in snapshots}
    wanted = [path for path in paths if layout.target_key(path) in keys]
    repository.load(state.blob_ids(wanted), Extent.EVERYTHING)
    tips = []
    for snapshot in snapshots:
        with suppress(Unreadable):  # whoever reads that site will say so
            manifests = state.manifests(snapshot.target).values()
            tips += [snapshot.tip for each in manifests if each.production_sha != snapshot.tip]
    repository.load(tips, Extent.TREES, depth=1)


def site_statuses(snapshot: Snapshot) -> tuple[SiteStatus, ...]:
    return tuple(
        SiteStatus(
            destination_dir=manifest.destination_dir,
            publication_id=manifest.publication_id,
            production_sha=manifest.production_sha,
            moved=_has_moved(SiteTree.of(snapshot, manifest), manifest),
        )
        for manifest in snapshot.state.manifests(snapshot.target).values()
    )


def describe_moved(snapshot: Snapshot, sites: Iterable[SiteStatus]) -> list[str]:
    return [
        f"{Site(target=snapshot.target, folder=site.destination_dir)} has moved since its last"
        f" publication, {site.publication_id}: the branch is at {short(snapshot.tip)}, which has"
        " other files there."
        for site in sites
        if site.moved
    ]


def _has_moved(tree: SiteTree, manifest: Manifest) -> bool:
    return tree.has_moved and tree.has_changed_since(manifest)
