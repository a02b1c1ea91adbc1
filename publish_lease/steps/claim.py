"""Gating a build and claiming it, with its push if we make one (rules 22 to 24)."""

from msgspec.structs import replace

from ..model.document import Record, encode
from ..model.lease.lock import HeldLock
from ..model.receipts import Evidence
from ..model.site.manifest import Claim, Manifest
from ..model.site.sameness import decide_claim
from ..model.status import Refusal, Status
from ..model.text import short
from ..store import layout
from ..store.snapshot import Snapshot
from ..store.write import Decision, Deploy, Done, Write
from .builds.site_tree import SiteTree
from .context import Context
from .gating.build_check import BuildCheck
from .hosts.branch import FencedPush
from .lease.keeping_alive import Keeper
from .live.readback import Expected, Readback
from .new_claim import new_claim
from .receipts.messages import already_published, listed, staged, with_changes
from .receipts.publication import new_candidates, next_publication_id
from .receipts.settle import plan_settlement, settle_live_claims
from .request import Lease
from .result import PublishResult


class _Claimed(Record):
    result: PublishResult
    claim: Claim | None = None  # none if the build is public already
    settled: PublishResult | None = None  # if the same push wrote the publication


class _LookFirst(Record):
    """Rule 29: an earlier run's claim is pending, and may be live by now."""


class _AskHost(Record):
    """Rule 17: the records say that this build is public, and the host has not been asked."""

    manifest: Manifest
    ttl: int
    snapshot: Snapshot


_Answer = _Claimed | _LookFirst | _AskHost | Refusal


class Staging:
    def __init__(self, context: Context, check: BuildCheck, push: FencedPush | None = None) -> None:
        self._context, self._check, self._push, self._site = context, check, push, check.site
        self._also = [layout.manifest_path(self._site), layout.claim_path(self._site)]
        self._nonce = context.clock.new_id()
        self._has_looked = self._has_asked = self._frees = False
        self._not_live: Refusal | None = None

    def rehearse(self) -> PublishResult:
        """`dry-run`: the gate alone, with no lease."""
        snapshot = self._context.store.read(self._site.target, also=self._also)
        if self._push:
            self._push.prepare(snapshot)
        tree = self._check.tree(snapshot)
        cleared = self._check.check(tree)
        if isinstance(cleared, Manifest):
            return already_published(self._site, cleared)
        headline = f"Dry run: the build passes the gate for {self._site}. Nothing was written."
        return staged(headline, self._check, tree, cleared, deploy=False)

    def claim(self, lease: Lease) -> PublishResult:
        context, build, self._frees = self._context, self._check.build, lease.is_own
        if build and self._push is None:
            build.require_writable()
        answer = context.transact_as_holder(lease, self._plan, self._also)
        while isinstance(answer, _LookFirst | _AskHost):
            still_good = None
            if isinstance(answer, _LookFirst):
                settle_live_claims(context, lease, only=self._site)
                self._has_looked = True
            else:
                still_good = answer.snapshot if self._ask_host(lease, answer) else None
                self._has_asked = True
            answer = context.transact_as_holder(lease, self._plan, self._also, still_good)
        if isinstance(answer, Refusal):
            raise answer
        if answer.settled:
            context.say(answer.result.message)
            return with_changes(replace(answer.settled, lease_id=lease.id), answer.result)
        if answer.claim and build and self._push is None:
            build.write(answer.claim.marker_path, encode(answer.claim.marker))
        return replace(answer.result, lease_id=lease.id)

    def _ask_host(self, lease: Lease, question: _AskHost) -> bool:
        """A host that does not answer proves nothing. One that lacks our marker does.

        Return whether one look was enough.
        """
        context, manifest = self._context, question.manifest
        site_url = self._check.options.site.site_url
        assert site_url
        readback = Readback(context, Expected.of_public(manifest, site_url), timeout=5)
        if readback.look() or not readback.has_answered:
            return True
        if self._push is None:
            context.say(
                f"{site_url} does not serve {manifest.publication_id}, so it is staged again."
            )
            self._check.is_not_served = True
            return True
        deadline = context.clock.monotonic() + self._push.verify_timeout
        if not readback.until(deadline, Keeper(context, lease, question.ttl)):
            self._not_live = Refusal(
                Status.NOT_LIVE,
                f"This build is on {self._site} already, as {manifest.publication_id}, but it is"
                f" not live on {site_url}:{listed(readback.checks)}\n"
                "Check the host. To push the build again, set redeploy: true.",
            )
        return False

    def _plan(self, snapshot: Snapshot, lock: HeldLock) -> Decision[_Answer]:
        site = self._site
        lock = lock.guard().report(self._check.options.checks).renew(snapshot.now)
        try:
            snapshot.state.activation.require_active(site.target)
            is_others = snapshot.state.claim(site) and site not in snapshot.own_claims()
            if is_others and not self._has_looked:
                return Done(answer=_LookFirst())
            return self._claiming(self._check.tree(snapshot), lock)
        except Refusal as refusal:
            if not (refusal.status.is_refused_build or refusal is self._not_live):
                raise
            # The lock moves all the same, which stops `release` from reporting a deploy.
            subject = f"Refuse a build for {site}: {refusal.status}"
            lock = lock.fail(refusal.status, snapshot.now)
            return Write(answer=refusal, subject=subject, lock=lock)

    def _claiming(self, tree: SiteTree, lock: HeldLock) -> Decision[_Answer]:
        site, check, snapshot, now = self._site, self._check, tree.snapshot, tree.snapshot.now
        holds_source = self._push.check(tree, lock) if self._push else None
        cleared = check.check(tree, lock)
        if isinstance(cleared, Manifest):
            if check.options.site.site_url and not self._has_asked:
                return Done(
                    answer=_AskHost(
                        manifest=cleared, ttl=lock.holder.ttl_seconds, snapshot=snapshot
                    )
                )
            if self._not_live:
                raise self._not_live
            return self._confirming(snapshot, lock, cleared)

        fresh = new_claim(
            check, self._push, tree, lock, cleared, next_publication_id(lock, self._nonce)
        )
        fresh = replace(fresh, holds_source=holds_source)
        pending = None if check.options.redeploy else tree.claim
        is_on_branch = pending is not None and tree.has_build_of(pending)
        claim, is_there = decide_claim(pending, fresh, is_on_branch=is_on_branch)
        lock = lock.report(cleared.order).stage(
            site.folder, check.source_revision, claim.candidates, now
        )
        deploy: Deploy | None = None
        if is_there:
            headline = f"{claim.publication_id} is on {site} already, and only needs reading back."
        elif self._push:
            deploy, tree_hash = self._push.commit(tree, cleared, claim)
            claim = replace(claim, production_sha=deploy.commit, tree_hash=tree_hash)
            lock = lock.push(deploy.commit, self._push.follow_on, now)
            headline = f"Pushed {claim.publication_id} to {site} as {short(deploy.commit)}."
        else:
            headline = f"Staged {claim.publication_id} for {site}. Deploy the build, then verify."

        candidates = cleared.candidates if claim.publication_id == fresh.publication_id else ()
        result = staged(headline, check, tree, cleared, deploy=not is_there)
        result = replace(result, fence=lock.fence, publication_id=claim.publication_id)
        write = Write(
            answer=_Claimed(result=result, claim=claim),
            subject=f"Claim {claim.publication_id} for {site}",
            lock=lock,
            files={
                layout.claim_path(site): claim,
                **new_candidates(snapshot.state, candidates),
                **tree.ended_records,
            },
            deploy=deploy,
        )
        has_more_to_see = claim.site_url or (self._push and self._push.follow_on)
        if deploy is None or has_more_to_see or not self._frees:
            return write
        # Rule 27: this push is all the evidence there will be, so it brings its own receipts.
        done = plan_settlement(
            snapshot.with_tip(deploy.commit), lock, claim, Evidence.PUSHED, frees=True
        )
        return replace(
            done.answering(_Claimed(result=result, settled=done.answer)),
            files={**(write.files or {}), **(done.files or {})},
            deploy=deploy,
        )

    def _confirming(self, snapshot: Snapshot, lock: HeldLock, manifest: Manifest) -> Write[_Answer]:
        revision, files = self._check.source_revision, None
        if revision and revision not in manifest.revisions:
            behind = self._check.history.nearby_ancestors(revision, manifest.revisions)
            files = {layout.manifest_path(self._site): manifest.confirming(revision, behind)}
        result = replace(already_published(self._site, manifest), fence=lock.fence)
        return Write(
            answer=_Claimed(result=result),
            subject=f"Skip a build for {self._site}: already published",
            lock=lock.skip(revision, snapshot.now),
            files=files,
        )
