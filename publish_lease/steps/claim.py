"""Gating a build and claiming it, with its push if we make one (rules 22 to 24)."""

from functools import partial

from msgspec.structs import replace

from ..model.document import Record
from ..model.lease.lock import HeldLock
from ..model.receipts import Evidence
from ..model.site.manifest import Claim, Manifest
from ..model.site.sameness import decide_claim
from ..model.status import Refusal, Status, TooLarge
from ..model.text import short
from ..store import layout
from ..store.snapshot import Snapshot
from ..store.write import Decision, Done, Write
from .builds.site_tree import SiteTree
from .context import Context
from .gating.build_check import BuildCheck, Cleared
from .hosts.host import Host, Offer, Upload
from .lease.keeping_alive import Keeper
from .live.go_live import settle_live_claims
from .live.readback import Expected, Readback
from .new_claim import new_claim
from .receipts.messages import already_published, listed, staged, with_changes
from .receipts.publication import new_candidates, next_publication_id
from .receipts.settle import Settlement, plan_settlement
from .request import Lease, VerifyOptions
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


class _Known(Record):
    """What had to be found out between two plans, since a plan cannot wait for a site."""

    has_looked: bool = False
    has_asked: bool = False
    is_served: bool = False
    is_not_served: bool = False  # the host lacks the public build, so it is to be deployed again
    not_live: Refusal | None = None
    may_keep: bool = True


_Answer = _Claimed | _LookFirst | _AskHost | Refusal


class Staging:
    def __init__(
        self, context: Context, check: BuildCheck, host: Host, verify: VerifyOptions
    ) -> None:
        self._context, self._check, self._host, self._verify = context, check, host, verify
        self._site, self._site_url = check.site, check.options.site.site_url
        self._also = [layout.manifest_path(self._site), layout.claim_path(self._site)]
        self._nonce = context.clock.new_id()

    def rehearse(self) -> PublishResult:
        """`dry-run`: the gate alone, with no lease."""
        tree = self._check.tree(self._context.store.read(self._site.target, also=self._also))
        self._host.admit(self._check, tree, None)
        cleared = self._check.check(tree)
        if isinstance(cleared, Manifest):
            return already_published(self._site, cleared, self._site_url)
        headline = f"Dry run: the build passes the gate for {self._site}. Nothing was written."
        return staged(headline, self._check, tree, cleared, deploy=False)

    def claim(self, lease: Lease) -> PublishResult:
        for_the_job = None if self._host.traits.is_automatic else self._check.build
        if for_the_job:
            for_the_job.require_writable()
        known = self._known_at_the_start(lease)
        answer = self._attempt(lease, known)
        if isinstance(answer, _LookFirst):
            settle_live_claims(self._context, lease, only=self._site)
            answer = self._attempt(lease, _Known(has_looked=True))
        if isinstance(answer, _AskHost):
            answer = self._attempt(lease, *self._ask_host(lease, answer))
        if isinstance(answer, Refusal):
            raise answer
        assert isinstance(answer, _Claimed)
        self._context.landed(answer.settled or answer.result)
        if answer.settled:
            self._context.say(answer.result.message)
            return with_changes(replace(answer.settled, lease_id=lease.id), answer.result)
        if answer.claim and for_the_job:
            for_the_job.write(answer.claim.marker_path, answer.claim.marker_bytes)
        return replace(answer.result, lease_id=lease.id)

    def _known_at_the_start(self, lease: Lease) -> _Known:
        """A host is sent only what has changed, so it must be seen to have the rest."""
        if not (self._host.traits.delivers and self._site_url):
            return _Known()
        snapshot = self._context.read(lease)
        manifest, lock = snapshot.state.manifest(self._site), snapshot.lock.require(lease.id)
        if manifest is None or snapshot.state.claim(self._site):
            return _Known()
        question = _AskHost(manifest=manifest, ttl=lock.holder.ttl_seconds, snapshot=snapshot)
        return self._ask_host(lease, question)[0]

    def _attempt(self, lease: Lease, known: _Known, first: Snapshot | None = None) -> _Answer:
        plan = partial(self._plan, lease, known)
        try:
            return self._context.transact_as_holder(lease, plan, self._also, first)
        except TooLarge as refusal:
            if not (self._host.traits.delivers and known.may_keep):
                raise
            answer = self._attempt(lease, replace(known, may_keep=False))
            self._context.warn(
                "This build is too large to keep in git, so no rollback can restore it. It is"
                f" delivered all the same.\n{refusal.message}"
            )
            return answer

    def _ask_host(self, lease: Lease, question: _AskHost) -> tuple[_Known, Snapshot | None]:
        """A host that does not answer proves nothing. One that lacks our marker does.

        If one look was enough, the snapshot is still good, and is returned too.
        """
        context, manifest = self._context, question.manifest
        known, site_url = _Known(has_looked=True, has_asked=True), self._site_url
        assert site_url
        readback = Readback(context, Expected.of_public(manifest, site_url), timeout=5)
        if (is_served := readback.look()) or not readback.has_answered:
            return replace(known, is_served=is_served), question.snapshot
        if not self._host.traits.push_makes_public:
            context.say(
                f"{site_url} does not serve {manifest.publication_id}. Every file is"
                " deployed again."
            )
            return replace(known, is_not_served=True), question.snapshot
        deadline = context.clock.monotonic() + self._verify.verify_timeout
        if readback.until(deadline, Keeper(context, lease, question.ttl)):
            return known, None
        not_live = Refusal(
            Status.NOT_LIVE,
            f"This build is on {self._site} already, as {manifest.publication_id}, but it is"
            f" not live on {site_url}:{listed(readback.checks)}\n"
            "Check the host. To push the build again, set redeploy: true.",
        )
        return replace(known, not_live=not_live), None

    def _plan(
        self, lease: Lease, known: _Known, snapshot: Snapshot, lock: HeldLock
    ) -> Decision[_Answer]:
        site = self._site
        lock = lock.guard().report(self._check.options.checks).renew(snapshot.now)
        try:
            snapshot.state.activation.require_active(site.target)
            is_others = snapshot.state.claim(site) and site not in snapshot.own_claims()
            if is_others and not known.has_looked:
                return Done(answer=_LookFirst())
            return self._gating(lease, known, self._check.tree(snapshot), lock)
        except Refusal as refusal:
            if not (refusal.status.is_refused_build or refusal is known.not_live):
                raise
            # The lock moves all the same, which stops `release` from reporting a deploy.
            subject = f"Refuse a build for {site}: {refusal.status}"
            lock = lock.fail(refusal.status, snapshot.now)
            return Write(answer=refusal, subject=subject, lock=lock)

    def _gating(
        self, lease: Lease, known: _Known, tree: SiteTree, lock: HeldLock
    ) -> Decision[_Answer]:
        check, snapshot = self._check, tree.snapshot
        holds_source = self._host.admit(check, tree, lock)
        cleared = check.check(tree, lock, is_not_served=known.is_not_served)
        if isinstance(cleared, Cleared):
            name = next_publication_id(lock, self._nonce)
            fresh = new_claim(check, self._verify, tree, lock, cleared, name)
            offer = Offer(
                check=check,
                cleared=cleared,
                may_keep=known.may_keep,
                is_host_in_doubt=self._is_host_in_doubt(known, tree, lock),
            )
            return self._claiming(
                lease, tree, lock, offer, replace(fresh, holds_source=holds_source)
            )
        if self._site_url and not known.has_asked:
            ttl = lock.holder.ttl_seconds
            return Done(answer=_AskHost(manifest=cleared, ttl=ttl, snapshot=snapshot))
        if known.not_live:
            raise known.not_live
        return self._confirming(snapshot, lock, cleared)

    def _is_host_in_doubt(self, known: _Known, tree: SiteTree, lock: HeldLock) -> bool:
        """Whether it may have other files than our last delivery left there."""
        manifest = tree.manifest
        if not (manifest and manifest.hosting and manifest.hosting.delivered_at):
            return True
        has_drifted = self._site_url and not known.is_served
        came_between = tree.claim or lock.unwatched_at > manifest.serial
        return bool(has_drifted or came_between or self._check.options.redeploy)

    def _claiming(
        self, lease: Lease, tree: SiteTree, lock: HeldLock, offer: Offer, fresh: Claim
    ) -> Write[_Answer]:
        site, check, snapshot, now = self._site, self._check, tree.snapshot, tree.snapshot.now
        cleared, pending = offer.cleared, None if check.options.redeploy else tree.claim
        if pending and pending.delivery and not self._host.traits.delivers:
            pending = None  # its marker may be on the host already, and would prove nothing
        is_on_branch = pending is not None and tree.has_build_of(pending)
        claim, is_there = decide_claim(pending, fresh, is_on_branch=is_on_branch)
        lock = lock.report(cleared.order).stage(
            site.folder, check.source_revision, claim.candidates, now
        )
        upload = Upload(claim=claim) if is_there else self._host.prepare(tree, claim, offer)
        claim, deploy = upload.claim, upload.deploy
        if is_there:
            headline = f"{claim.publication_id} is on {site} already, and only needs reading back."
        elif deploy:
            lock = lock.push(deploy.commit, self._verify.follow_on, now)
            headline = f"Pushed {claim.publication_id} to {site} as {short(deploy.commit)}."
        elif claim.delivery:
            lock = lock.deliver(now)
            headline = f"Claimed {claim.publication_id} for {site}."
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
            others=upload.others,
        )
        if deploy is None or claim.site_url or self._verify.follow_on or not lease.is_own:
            return write
        # Rule 27: this push is all the evidence there will be, so it brings its own receipts.
        how = Settlement(evidence=Evidence.PUSHED, frees=True)
        done = plan_settlement(snapshot.with_tip(deploy.commit), lock, claim, how)
        return replace(
            done.answering(_Claimed(result=result, settled=done.answer)),
            files={**(write.files or {}), **(done.files or {})},
            deploy=deploy,
        )

    def _confirming(self, snapshot: Snapshot, lock: HeldLock, manifest: Manifest) -> Write[_Answer]:
        revision, known = self._check.source_revision, manifest
        if revision and revision not in manifest.revisions:
            behind = self._check.history.nearby_ancestors(revision, manifest.revisions)
            manifest = manifest.confirming(revision, behind)
        if (keep_builds := self._check.options.site.keep_builds) is not None:
            manifest = manifest.keeping(keep_builds)
        files = {layout.manifest_path(self._site): manifest} if manifest != known else None
        result = replace(already_published(self._site, manifest, self._site_url), fence=lock.fence)
        return Write(
            answer=_Claimed(result=result),
            subject=f"Skip a build for {self._site}: already published",
            lock=lock.skip(revision, snapshot.now),
            files=files,
        )
