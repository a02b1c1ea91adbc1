"""`audit`: replay the locks, the state branch and the targets, and check them against the rules."""

from ..model.status import Corrupt, Status
from ..model.target import Target
from ..model.text import counted, indented, printable
from ..steps.audit.builds import check_kept_builds
from ..steps.audit.findings import Findings
from ..steps.audit.locks import LockReplay
from ..steps.audit.state import replay_state
from ..steps.context import Context
from ..steps.request import AuditRequest
from ..steps.result import AuditResult
from ..store.snapshot import Snapshot, Store


def audit(context: Context, request: AuditRequest) -> AuditResult:
    store, findings = context.store, Findings()
    targets = [request.target] if request.target else _all_targets(store, findings)
    snapshots = [_read(store, target, findings) for target in targets]
    state = store.view().state  # after the locks, so that it has every receipt that they know of
    if not snapshots:
        store.require_ours(state)
    locks = {}
    for snapshot in snapshots:
        context.say(f"Replaying {snapshot.target}.")
        locks[snapshot.target] = LockReplay(snapshot, state, findings)
        check_kept_builds(snapshot, findings)
    replay_state(state, request.target, locks, findings, context.say)

    violations = tuple(dict.fromkeys(findings.violations))
    outside = {c: target for target, lock in locks.items() for c in lock.outside_commits()}
    leases = sum(lock.leases for lock in locks.values())
    verdict = counted(len(violations), "violation") if violations else "no violation"
    lines = [
        f"Audited {counted(leases, 'lease')} on {counted(len(targets), 'target')}, and"
        f" {counted(findings.documents, 'document')}: {verdict}.{indented(violations, 50)}"
    ]
    if findings.repaired:
        lines.append(f"Damage that a reset has since repaired:{indented(findings.repaired, 20)}")
    if outside:
        listed = indented([f"{commit} on {target}" for commit, target in outside.items()], 50)
        lines.append(f"{counted(len(outside), 'commit')} made outside any lease:{listed}")
    return AuditResult(
        result=Status.CORRUPT if violations else Status.OK,
        message="\n".join(lines),
        violations=violations,
        outside_commits=tuple(outside),
    )


def _all_targets(store: Store, findings: Findings) -> list[Target]:
    refs = store.list_refs()
    findings.violations += [
        f"{printable(ref)} has a name that publish-lease never gives."
        for ref in store.misnamed(refs)
    ]
    return store.targets(refs)


def _read(store: Store, target: Target, findings: Findings) -> Snapshot:
    try:
        return store.read(target)
    except Corrupt as error:
        findings.violations.append(error.cause)
        return Snapshot(store, target, store.list_refs())
