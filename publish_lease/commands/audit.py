"""`audit`: replay the locks, the state branch and the targets, and check them against the rules."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec.structs import replace

from ..model import layout, replay
from ..model.activation import Activation
from ..model.document import D, Document
from ..model.layout import Ledger, Witness
from ..model.lease import Lock
from ..model.manifest import Claim, Manifest
from ..model.queue import Queue
from ..model.receipts import Candidate, Publication, RunReceipt
from ..model.result import Result
from ..model.status import Corrupt, Invalid, Status
from ..model.target import Site, Target
from ..model.text import counted, indented
from ..store.documents import Documents, State
from ..store.history import Change, changes, lineage
from ..store.remote import Extent
from ..store.snapshot import Snapshot, Store
from .context import Context
from .request import Request

RECEIPTS = (layout.CANDIDATES, layout.RUNS, layout.PUBLICATIONS)
KINDS: dict[str, type[Document]] = {
    layout.CANDIDATES: Candidate,
    layout.RUNS: RunReceipt,
    layout.PUBLICATIONS: Publication,
    layout.MANIFESTS: Manifest,
    layout.CLAIMS: Claim,
    layout.WITNESSES: Witness,
    layout.ACTIVATION: Activation,
    layout.LEDGER: Ledger,
}


def audit(context: Context, request: Request) -> Result:
    auditor = _Auditor(context.store)
    targets = (
        [request.target] if request.target else context.store.targets(context.store.list_refs())
    )
    snapshots = [auditor.read(target) for target in targets]
    # Read after the locks, so that it has every receipt that they know of.
    state = context.store.view().state
    if not snapshots:
        context.store.state_serial(state)  # refuses a branch that is not ours
    for snapshot in snapshots:
        context.say(f"Replaying {snapshot.target}.")
        auditor.replay_target(snapshot, state)
    auditor.replay_state(state, request.target)

    violations = tuple(dict.fromkeys(auditor.violations))
    verdict = counted(len(violations), "violation") if violations else "no violation"
    lines = [
        f"Audited {counted(auditor.leases, 'lease')} on {counted(len(targets), 'target')}, and"
        f" {counted(auditor.documents, 'document')}: {verdict}.{indented(violations, 50)}"
    ]
    if auditor.repaired:
        lines.append(f"Damage that a reset has since repaired:{indented(auditor.repaired, 20)}")
    if auditor.outside:
        listed = [f"{commit} on {target}" for commit, target in auditor.outside]
        lines.append(
            f"{counted(len(listed), 'commit')} made outside any lease:{indented(listed, 50)}"
        )
    return Result(
        result=Status.CORRUPT if violations else Status.OK,
        message="\n".join(lines),
        violations=violations,
        outside_commits=tuple(commit for commit, _ in auditor.outside),
    )


class _Auditor:
    def __init__(self, store: Store) -> None:
        self.store, self.repository = store, store.repository
        self.violations: list[str] = []
        self.repaired: list[str] = []
        self.outside: list[tuple[str, Target]] = []
        self.leases = self.documents = 0
        self._resets: set[str | None] = set()  # the state commits that resets made
        self._ended: dict[
            str, tuple[range, set[str]]
        ] = {}  # by key: fences seen to end, and receipts

    def read(self, target: Target) -> Snapshot:
        try:
            return self.store.read(target)
        except Corrupt as error:
            self.violations.append(error.message.splitlines()[0])
            return Snapshot(self.store, target, self.store.list_refs())

    def replay_target(self, snapshot: Snapshot, state: State) -> None:
        target, faults = snapshot.target, list[str]()
        for view in self._versions(snapshot.queues):
            self._get(view, layout.QUEUE, Queue, faults)
        self.repository.load(state.blob_ids(self._run_paths(state, target)), Extent.EVERYTHING)

        before = Lock(target=str(target), state_branch=self.store.state_branch)
        first_fence, receipts, tips = 1, set(), list[tuple[str | None, bool]]()
        for view in self._versions(snapshot.locks):
            lock = self._get(view, layout.LEASE, Lock, faults)
            if lock is None:
                continue
            if lock.reset_at == lock.serial:
                self.repaired += faults
                self._resets.add(lock.state_tip)
                faults, first_fence = [], lock.fence + 1
            else:
                where = view.where(layout.LEASE)
                faults += [f"{where}: {fault}." for fault in replay.lock_faults(before, lock)]
                if holder := replay.ended_holder(before, lock):
                    path = layout.run_path(target, before.fence, holder.lease_id)
                    receipts.add(path)
                    if receipt := self._get(
                        Documents(self.repository, state.ref, state.tip), path, RunReceipt, faults
                    ):
                        found = replay.receipt_faults(receipt, holder, lock)
                        faults += [f"{state.where(path)}: {fault}." for fault in found]
            self.leases += lock.holder is not None and before.holder is None
            tips.append((lock.target_tip, before.holder is None and bool(tips)))
            before = lock
        self.violations += faults
        self._ended[target.key] = (
            range(first_fence, before.fence + (before.holder is None)),
            receipts,
        )
        if snapshot.tip and tips:
            self._list_outside_commits(snapshot, [*tips, (snapshot.tip, before.holder is None)])

    def replay_state(self, state: State, only: Target | None) -> None:
        commits = lineage(self.repository, state.tip, Extent.TREES)
        steps = [
            (old, new, [c for c in changes(self.repository, old, new) if _concerns(c.path, only)])
            for old, new in pairwise([None, *commits])
        ]
        self.repository.load((c.new for _, _, changed in steps for c in changed), Extent.EVERYTHING)
        faults: list[str] = []
        for old, new, changed in steps:
            before, after = (State(self.repository, state.ref, tip) for tip in (old, new))
            for change in changed:
                folder = change.path.partition("/")[0]
                if folder in RECEIPTS and change.old:
                    deed = "edited" if change.new else "deleted"
                    self.violations.append(f"{after.where(change.path)}: a receipt was {deed}.")
                elif folder in KINDS:
                    self._check(change, KINDS[folder], before, after, faults)
            if new in self._resets:
                self.repaired += faults
                faults = []
        self.violations += faults

    def _check(
        self, change: Change, kind: type[Document], before: State, after: State, faults: list[str]
    ) -> None:
        where = after.where(change.path)
        if change.new is None:
            faults += [f"{where}: it was deleted."] * (kind is not Claim)
            return
        document = self._get(after, change.path, kind, faults)
        try:
            if isinstance(document, Manifest):
                faults += [
                    f"{where}: {fault}."
                    for fault in _manifest_faults(document, change, before, after)
                ]
            elif isinstance(document, Publication | RunReceipt | Candidate):
                faults += [
                    f"{where}: {fault}."
                    for fault in self._receipt_faults(document, change.path, after)
                ]
        except (Corrupt, Invalid) as error:
            faults.append(f"{where} cannot be checked: {error.message.splitlines()[0]}")

    def _receipt_faults(
        self, receipt: Publication | RunReceipt | Candidate, path: str, state: State
    ) -> Iterator[str]:
        if isinstance(receipt, Candidate):
            if path not in layout.candidate_paths(receipt.identified().candidate_id):
                yield "its name is not the hash of its content"
            return
        target = Target.parse(receipt.target)
        if isinstance(receipt, RunReceipt):
            fences, paths = self._ended.get(target.key, ((), ()))
            if receipt.fence in fences and path not in paths:
                yield f"the lock knows of no such lease with fence {receipt.fence}"
            return
        manifest = layout.manifest_path(Site(target=target, folder=receipt.destination_dir))
        if state.blob_ids([manifest]) != [receipt.manifest_blob]:
            yield "it was not written together with its manifest"
        for candidate in receipt.candidates:
            if state.candidate_path(candidate) not in state:
                yield f"its candidate {candidate} has no receipt"

    def _list_outside_commits(
        self, snapshot: Snapshot, tips: Sequence[tuple[str | None, bool]]
    ) -> None:
        """`tips` are the branch's, in order, each with whether it was reached while nobody held."""
        assert snapshot.tip
        self.repository.fetch([snapshot.tip], None, Extent.COMMITS)
        seen: set[str] = set()
        for tip, is_outside in tips:
            pending = [tip] if tip else []
            while pending:
                commit = pending.pop()
                if commit not in seen:
                    seen.add(commit)
                    self.outside += [(commit, snapshot.target)] * is_outside
                    if commit in self.repository.cache:  # or else a force push has cut it off
                        pending += self.repository.commit(commit).parents

    def _versions(self, documents: Documents) -> Iterator[Documents]:
        for commit in lineage(self.repository, documents.tip, Extent.EVERYTHING):
            yield Documents(self.repository, documents.ref, commit)

    def _run_paths(self, state: State, target: Target) -> Iterator[str]:
        folder = f"{layout.RUNS}/{target.key}"
        return (f"{folder}/{path}" for path in self.repository.files(state.tip, folder))

    def _get(self, view: Documents, path: str, kind: type[D], faults: list[str]) -> D | None:
        self.documents += 1
        try:
            return view.require(path, kind)
        except Corrupt as error:
            faults.append(error.message.splitlines()[0])
            return None


def _manifest_faults(
    manifest: Manifest, change: Change, before: State, after: State
) -> Iterator[str]:
    target = Target.parse(manifest.target)
    path = layout.publication_path(target, manifest.publication_id)
    if path not in before:
        publication = after.publication(target, manifest.publication_id)
        if publication is None or publication.manifest_blob != change.new:
            yield f"it does not follow from a publication {manifest.publication_id}"
        return
    earlier = before.get(change.path, Manifest)
    if (
        earlier is None
        or replace(earlier, confirmed_revision=manifest.confirmed_revision) != manifest
    ):
        yield "it was changed without a publication"


def _concerns(path: str, target: Target | None) -> bool:
    folder, _, rest = path.partition("/")
    if target is None or folder == layout.CANDIDATES or not rest:
        return True
    return rest.partition("/")[0].removesuffix(".json").partition("@")[0] == target.key
