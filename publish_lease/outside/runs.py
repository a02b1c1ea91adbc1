"""Asking GitHub, or this machine, about owners and workflow runs (rules 11 and 25)."""

from collections.abc import Sequence
from typing import Any

from ..model.location import is_repository, same_origin
from ..model.observations import Liveness, Workflow, WorkflowRun
from ..model.owner import Job, Owner
from ..model.text import printable
from . import machine
from .api import ApiError, GitHub


class Runs:
    def __init__(self, github: GitHub, repository: str | None) -> None:
        self._github = github
        self._repository = repository

    @property
    def can_list(self) -> bool:
        return self._repository is not None

    def is_gone(self, owner: Owner, *, handed_over: bool, timeout: float) -> Liveness:
        verdict = Liveness(detail="nothing can prove that its owner has finished")
        if owner.process and not handed_over:
            verdict = machine.is_gone(owner.machine, owner.process)
        if owner.job and not verdict.proven_by:
            try:
                verdict = self._has_completed(owner.job, handed_over, timeout)
            except ApiError as error:  # an error, a 404 or silence proves nothing
                verdict = Liveness(
                    detail=f"GitHub could not say whether the run has ended ({error})"
                )
        return verdict

    def on_commit(self, commit: str, timeout: float) -> Sequence[WorkflowRun] | str:
        assert self._repository
        path = f"runs?head_sha={commit}&per_page=100"
        try:
            return [
                WorkflowRun(
                    run_id=int(run["id"]),
                    workflow=Workflow(
                        name=str(run.get("name")), path=str(run.get("path")).partition("@")[0]
                    ),
                    url=str(run.get("html_url", "")),
                    conclusion=str(run.get("conclusion"))
                    if run.get("status") == "completed"
                    else None,
                )
                for run in self._get(self._repository, path, timeout)["workflow_runs"]
            ]
        except ApiError as error:
            return str(error)
        except (KeyError, TypeError, ValueError):
            return "the answer was not a list of runs"

    def _has_completed(self, job: Job, handed_over: bool, timeout: float) -> Liveness:
        if not (same_origin(job.server, self._github.server) and is_repository(job.repository)):
            raise ApiError(
                f"it ran on {printable(job.server)}, and GITHUB_SERVER_URL names another"
            )
        if job.job_id and not handed_over:
            timeout /= 2
            try:
                answer = self._get(job.repository, f"jobs/{job.job_id}", timeout)
            except ApiError as error:
                if error.status != 404:
                    raise
                answer = {}
            # No document promises that the id which a job is told is the one that the API uses.
            if (answer.get("run_id"), answer.get("run_attempt", job.attempt)) == (
                job.run_id,
                job.attempt,
            ):
                is_completed = answer.get("status") == "completed"
                return Liveness(
                    detail=_says(f"job {job.job_id}", answer),
                    proven_by="job" if is_completed else None,
                )
        answer = self._get(job.repository, f"runs/{job.run_id}/attempts/{job.attempt}", timeout)
        is_completed = answer.get("status") == "completed" and answer.get("id") == job.run_id
        return Liveness(
            detail=_says(f"attempt {job.attempt} of run {job.run_id}", answer),
            proven_by="run-attempt" if is_completed else None,
        )

    def _get(self, repository: str, path: str, timeout: float) -> dict[str, Any]:
        # A workflow may give `actions: read` to `token` alone, so that is tried as well.
        tokens = dict.fromkeys((self._github.token_for(repository), self._github.token))
        status, each = None, timeout / len(tokens)
        for token in tokens:
            client, address = self._github.client(token), f"/repos/{repository}/actions/{path}"
            try:
                return client.ask("GET", address, dict[str, Any], timeout=each)
            except ApiError as error:
                if not error.is_denial:
                    raise
                status = error.status
        raise ApiError(f"HTTP {status}; the token needs `actions: read` on {repository}", status)


def _says(subject: str, answer: dict[str, Any]) -> str:
    status = str(answer.get("status")).replace("_", " ")
    state = (
        f"completed ({answer.get('conclusion')})" if status == "completed" else f"still {status}"
    )
    return printable(f"GitHub says that {subject} is {state}")[:200]
