"""The claim of a build that has passed the gate: all that a later run needs to settle it."""

from msgspec.structs import replace

from ..model.lease.lock import HeldLock
from ..model.receipts import Changed, merged
from ..model.site.manifest import Claim, PublicPost
from ..model.site.samples import choose_samples
from .builds.site_tree import SiteTree
from .gating.build_check import BuildCheck, Cleared
from .request import VerifyOptions


def new_claim(
    check: BuildCheck,
    verify: VerifyOptions,
    tree: SiteTree,
    lock: HeldLock,
    cleared: Cleared,
    publication_id: str,
) -> Claim:
    options, snapshot, difference = check.options.site, tree.snapshot, cleared.gate.difference
    read_back = {page.path for page in cleared.gate.pages}
    others = [
        path for path in difference.added if check.is_served_as_built and path not in read_back
    ]
    return Claim(
        publication_id=publication_id,
        target=lock.target,
        destination_dir=tree.site.folder,
        serial=lock.serial + 1,
        source_revision=check.source_revision,
        build_hash=cleared.build_hash,
        shape_hash=cleared.shape_hash,
        site_url=options.site_url,
        marker_path=options.marker_path,
        keep=options.keep,
        posts=_attributed(cleared, tree, publication_id),
        paths=tuple(sorted(cleared.files)) if check.build else None,
        gate=cleared.gate.memory,
        run=lock.run,
        claimed_at=snapshot.now,
        candidates=tuple(candidate.candidate_id for candidate in cleared.candidates),
        pages=cleared.gate.pages,
        samples=choose_samples(others, cleared.files),
        changed=Changed.of(difference.added, difference.removed),
        expect_text=verify.expect_text,
        checks=merged(lock.progress.checks, cleared.order, cleared.gate.checks),
        moved_outside=snapshot.tip if tree.has_moved and tree.manifest else None,
        adopted_sha=_adopted(tree),
        idempotency_keys=_keys(check, tree, lock, cleared),
    )


def _attributed(cleared: Cleared, tree: SiteTree, publication_id: str) -> tuple[PublicPost, ...]:
    """Each post with the publication that brings it, or brought it, for `lookup` to find."""
    listed = tree.manifest.posts if tree.manifest else ()
    brought = {post.logical_content_id: post.publication_id for post in listed}
    brought |= {post.logical_content_id: publication_id for post in cleared.plan.offered}
    return tuple(
        replace(post, publication_id=brought.get(post.logical_content_id, publication_id))
        for post in cleared.plan.public
    )


def _adopted(tree: SiteTree) -> str | None:
    """Rule 30: the commit whose site a first publication replaces."""
    if tree.manifest:
        return None
    if tree.claim:
        return tree.claim.adopted_sha or tree.claim.restores_sha
    return tree.snapshot.tip if tree.gated(tree.files) else None


def _keys(check: BuildCheck, tree: SiteTree, lock: HeldLock, cleared: Cleared) -> tuple[str, ...]:
    """The lease's own key, and those of a pending claim whose work this build carries on."""
    pending = tree.claim
    inherited = pending.idempotency_keys if pending and _carries_on(pending, cleared) else ()
    own = (lock.holder.idempotency_key, check.idempotency_key)
    return tuple(dict.fromkeys(filter(None, (*inherited, *own))))


def _carries_on(pending: Claim, cleared: Cleared) -> bool:
    """Whether this build has the pending one's posts or, if that names none, what it added."""
    theirs = {p.logical_content_id for p in pending.posts if p.candidate_id in pending.candidates}
    if theirs:
        return any(post.logical_content_id in theirs for post in cleared.plan.offered)
    added = pending.changed.added if pending.changed else ()
    return bool(added) and all(path in cleared.files for path in added)
