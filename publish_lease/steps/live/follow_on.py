"""Waiting for the workflows that a push starts (rule 25)."""

from collections.abc import Sequence

from ...model.lease.lock import HeldLock
from ...model.lease.progress import FollowOn
from ...model.observations import WorkflowRun
from ...model.receipts import Check
from ...model.text import duration, printable, short
from ...store.snapshot import Snapshot
from ...store.write import Decision, Done, Write
from ..context import Context
from ..lease.keeping_alive import Keeper
from ..request import Lease

SECONDS_TO_START = 120
SUCCEEDED = "passed"


def await_follow_on(
    context: Context,
    lease: Lease,
    workflows: tuple[str, ...],
    commit: str,
    deadline: float,
) -> tuple[bool, tuple[Check, ...]]:
    """Return whether every workflow ran on the commit and succeeded, and how each did."""
    awaited = FollowOn(commit=commit, workflows=workflows)

    def announce(snapshot: Snapshot, lock: HeldLock) -> Decision[HeldLock]:
        if lock.progress.follow_on == awaited:
            return Done(answer=lock)
        lock = lock.await_follow_on(awaited, snapshot.now)
        return Write(answer=lock, subject=f"Await follow-on runs on {lease.target}", lock=lock)

    keeper = Keeper(context, lease, context.transact_as_holder(lease, announce).holder.ttl_seconds)
    clock, pause = context.clock, 1.0
    started = clock.monotonic()
    own_run = context.owner.job.run_id if context.owner.job else None
    seen: Sequence[WorkflowRun] = ()
    while True:
        answer = context.runs.on_commit(commit, timeout=10)
        trouble = answer if isinstance(answer, str) else None
        seen = seen if isinstance(answer, str) else [run for run in answer if run.run_id != own_run]
        runs = {
            name: max(
                (r for r in seen if r.workflow.is_called(name)),
                key=lambda r: r.run_id,
                default=None,
            )
            for name in workflows
        }
        conclusions = [run.conclusion if run else None for run in runs.values()]
        waited, left = clock.monotonic() - started, deadline - clock.monotonic()
        never_started = None in runs.values() and waited >= SECONDS_TO_START
        succeeded = all(conclusion == "success" for conclusion in conclusions)
        if succeeded or never_started or left <= 0 or set(conclusions) - {None, "success"}:
            return succeeded, tuple(
                Check(
                    name=f"follow-on {name}",
                    result=printable(_verdict(run, commit, waited, trouble)),
                )
                for name, run in runs.items()
            )
        context.say(
            f"Waiting for {', '.join(workflows)} on {short(commit)}: {duration(waited)} so far."
        )
        keeper.sleep(min(pause, left))
        pause = min(pause * 1.5, 15)


def _verdict(run: WorkflowRun | None, commit: str, waited: float, trouble: str | None) -> str:
    if run is not None:
        return (
            SUCCEEDED
            if run.conclusion == "success"
            else f"{run.conclusion or 'still running'} ({run.url})"
        )
    if trouble:
        return f"its runs could not be listed: {trouble}"
    return (
        f"no run started on {short(commit)} in {duration(waited)}. A push made with GITHUB_TOKEN"
        " starts no workflow: give publish-lease an App's or a personal token, and check the"
        " workflow's name and its `on: push` filters"
    )
