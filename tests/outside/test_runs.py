"""Which token asks GitHub about a run, and what is said when it may not."""

import pytest

from publish_lease.model.owner import Job, Owner
from publish_lease.outside.api import GitHub
from publish_lease.outside.runs import Runs

SERVER = "https://github.test"


def verdict_on(repository, api, **tokens):
    github = GitHub(server=SERVER, api=api.url, token="site", own_repository="acme/Docs", **tokens)
    owner = Owner(job=Job(server=SERVER, repository=repository, run_id=7))
    return Runs(github, "acme/site").is_gone(owner, handed_over=False, timeout=30)


@pytest.mark.parametrize(
    ("repository", "source_token", "used"),
    [("acme/docs", "own", "own"), ("acme/docs", None, "site"), ("acme/other", "own", "site")],
)
def test_the_source_token_asks_only_about_the_workflows_own_runs(
    api, repository, source_token, used
):
    api.set_run(7, "completed", repository=repository)

    assert verdict_on(repository, api, source_token=source_token).proven_by == "run-attempt"
    assert [call.authorization for call in api.requests] == [f"token {used}"]


def test_a_404_names_the_repository_that_the_token_cannot_read(api):
    verdict = verdict_on("acme/private", api)

    assert verdict.proven_by is None
    assert "`actions: read` on acme/private" in verdict.detail


def test_the_other_token_is_tried_if_the_source_token_may_not_ask(api):
    api.fail(403)

    verdict_on("acme/docs", api, source_token="own")

    assert [call.authorization for call in api.requests] == ["token own", "token site"]
