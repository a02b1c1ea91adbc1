"""Publishing an earlier tree of a site again, as a new commit (rule 30)."""

from msgspec.structs import replace

from ..model.document import Record
from ..model.lease.lock import HeldLock
from ..model.receipts import Changed, Publication
from ..model.site.going_back import RollbackPoint, last_good, own_files
from ..model.site.manifest import Claim, Manifest
from ..model.status import Advice, Invalid, Refusal, Status
from ..model.target import Site
from ..model.text import counted, indented, short
from ..store import layout
from ..store.documents import read_blob
from ..store.snapshot import Snapshot
from ..store.write import Write
from .builds.site_commit import SiteCommit
from .builds.site_tree import SiteTree
from .context import Context
from .gating.source_branch import holds_source
from .hosts.branch import require_unmoved
from .hosts.choice import host_deployed_by_the_job
from .lease.pausing import switch
from .live.go_live import Attempt, go_live
from .receipts.publication import next_publication_id
from .request import Lease
from .result import PublishResult

OLDER = "with allow-older: true"


class Earlier(Record):
    """A state of a site that can be restored."""

    commit: str
    manifest: Manifest
    publication: Publication | None  # none for what was there before the first

    def __str__(self) -> str:
        if self.publication:
            return self.publication.publication_id
        return f"the site as it was before its first publication ({short(self.commit)})"


def choose(context: Context, snapshot: Snapshot, site: Site, to: str | None) -> Earlier:
    """What to restore. It is `invalid` where restoring a tree is not the way back."""
    state, target = snapshot.state, site.target
    latest = state.claim(site) or state.manifest(site)
    way = RollbackPoint(publication_id=to) if to else _last_good(snapshot, site)
    wanted = state.publication(target, way.publication_id) if way.publication_id else None
    if wanted and wanted.destination_dir == site.folder and not wanted.removes:
        where = f"The manifest of {wanted.publication_id}"
        then = read_blob(snapshot.repository, wanted.manifest_blob, Manifest, where)
        name = wanted.publication_id
    elif way.publication_id:
        see = Advice("To see those that it has", "history")
        raise Invalid(f"{site} has no publication {way.publication_id}.", see)
    elif way.adopted_sha and latest:
        then, name = latest.blank(way.adopted_sha), "the site before its first publication"
    else:
        raise Invalid(f"{site} has no earlier publication to go back to.")

    commit = then.production_sha
    revision = f"revision {then.source_revision}" if then.source_revision else "the source"
    if not target.is_branch:
        raise Invalid(
            f"{target} is deployed by a step of yours, so publish-lease cannot roll it back."
            f" Redeploy {revision} of {name} {OLDER}, or revert to it in the source."
        )
    latest = latest or then
    if latest.holds_source or holds_source(context, SiteTree.of(snapshot, latest)):
        raise Invalid(
            f"{target} holds the source, so restoring an old tree would undo other work too. Revert"
            f" to {commit}, which {name} built from {revision}, and publish that."
        )
    if commit is None or not snapshot.repository.has_commit(commit):
        raise Invalid(
            f"The commit of {name} ({short(commit)}) is no longer on the remote, as after a force"
            f" push. Check out {revision}, build it and publish it {OLDER}, or choose another."
        )
    had = own_files(then, snapshot.repository.files(commit, site.folder))
    if not (had if wanted else SiteTree.of(snapshot, latest).gated(had)):
        raise Invalid(f"{site} has no earlier publication to go back to.")
    return Earlier(commit=commit, manifest=then, publication=wanted)


def _last_good(snapshot: Snapshot, site: Site) -> RollbackPoint:
    manifest, claim = snapshot.state.manifest(site), snapshot.state.claim(site)
    if manifest is None:
        return last_good(None, claim, has_changed=False)
    path = layout.publication_path(site.target, manifest.publication_id)
    has_changed = claim is None and SiteTree.of(snapshot, manifest).has_changed_since(manifest)
    return last_good(snapshot.state.require(path, Publication), claim, has_changed=has_changed)


def restore(
    context: Context,
    lease: Lease,
    site: Site,
    earlier: Earlier,
    reason: str | None,
    verify_timeout: int,
) -> PublishResult:
    nonce, then, wanted = context.clock.new_id(), earlier.manifest, earlier.publication

    def plan(snapshot: Snapshot, lock: HeldLock) -> Write[tuple[Claim, list[str]]]:
        require_unmoved(snapshot, lock)
        latest = snapshot.state.claim(site) or snapshot.state.manifest(site) or then
        tree = SiteTree.of(snapshot, latest)
        had = own_files(then, snapshot.repository.files(earlier.commit, site.folder))
        files = {
            path: entry
            for path, entry in had.items()
            if not tree.is_foreign(path)
            and not (tree.is_kept(path) and tree.files.get(path, entry) != entry)
        }
        before = tree.gated(tree.files)
        added, removed = files.keys() - tree.files.keys(), sorted(before.keys() - files.keys())
        claim = replace(
            Claim.repeating(then, lock.run, snapshot.now),
            publication_id=next_publication_id(lock, nonce),
            serial=lock.serial + 1,
            # With some of its files left to others, it is no longer that very build.
            build_hash=then.build_hash if files == had else None,
            paths=tuple(sorted(files)),
            site_url=latest.site_url,
            marker_path=latest.marker_path,
            keep=latest.keep,
            holds_source=False,
            pages=tuple(page for page in wanted.pages if page.path in files) if wanted else (),
            changed=Changed.of(added, removed),
            restores=wanted.publication_id if wanted else None,
            restores_sha=None if wanted else earlier.commit,
            adopted_sha=wanted.adopted_sha if wanted else None,
            rolled_back=latest.with_rollback(snapshot.now, reason, to=then),
            reason=reason,
        )
        deploy, tree_hash = SiteCommit(tree, f"Roll back to {earlier}").replacing(files, claim)
        claim = replace(claim, production_sha=deploy.commit, tree_hash=tree_hash)
        return Write(
            answer=(claim, removed),
            subject=f"Claim {claim.publication_id} for {site}, to restore {earlier}",
            lock=lock.roll_back(site.folder, deploy.commit, snapshot.now),
            files={layout.claim_path(site): claim, **tree.ended_records},
            deploy=deploy,
        )

    claim, removed = context.transact_as_holder(lease, plan)
    host, attempt = host_deployed_by_the_job(site.target), Attempt(timeout=verify_timeout)
    result = go_live(context, lease, host, context.read(lease), claim, attempt)
    if result.exit_code:
        return replace(result, paused=True)
    gone = f"That removed {counted(len(removed), 'path')}:{indented(removed, 20)}\n"
    return replace(
        result,
        result=Status.ROLLED_BACK,
        message=f"Rolled back to {earlier}. {result.message}\n{gone if removed else ''}"
        f"Publishing to {site.target} is paused.",
        advice=(Advice("Once the source is mended", "resume"),),
        paused=True,
        details=replace(result.details, undo=None, removed=tuple(removed)),
    )


def roll_back_after_failure(
    context: Context, lease: Lease, claim: Claim, failed: PublishResult, verify_timeout: int
) -> PublishResult:
    """`on-failure: rollback`. The publish has still failed, whatever comes of this."""
    site = Site(target=lease.target, folder=claim.destination_dir)
    reason = f"{claim.publication_id} did not go live"
    try:
        wanted = choose(context, context.read(lease), site, None)
        switch(context, site.target, "paused", reason, lease.id)
        restored = restore(context, lease, site, wanted, reason, verify_timeout)
    except Refusal as refusal:
        message = f"{failed.message}\nIt was not rolled back: {refusal.message}"
        return replace(failed, message=message, advice=(*failed.advice, *refusal.advice))
    return replace(
        failed,
        message=f"{failed.message}\n{restored.message}",
        advice=restored.advice,
        paused=True,
        details=replace(restored.details, checks=failed.details.checks),
    )
