"""The workflow that checks GitHub's behaviour: it passes on a good server, and it can fail."""

import sys

import pytest
import yaml

from tests.rigs.cli import Running
from tests.rigs.git_server import READ_TOKEN, WRITE_TOKEN, is_push
from tests.rigs.image import PROJECT
from tests.rigs.pages import OnPages
from tests.rigs.repository import STATE

SCRIPT = PROJECT / "scripts/check_platform.py"


@pytest.fixture
def check(cli, server, repository):
    checkout = repository.clone(cli.cwd / "checkout")

    def run(*arguments, token=WRITE_TOKEN, **variables):
        environment = cli.as_job(1).with_env(GITHUB_TOKEN=token, **variables).environment
        cli.started.append(Running([sys.executable, SCRIPT, *arguments], environment, checkout))
        return cli.started[-1].wait()

    return run


def failures(answer):
    assert answer.status == 1, answer
    return [line.partition(": ")[2] for line in answer.stdout.splitlines() if "FAILS" in line]


@pytest.fixture
def branch_pages(api, repository):
    """Pages serves gh-pages, and has built its tip. Calling this builds the tip again."""

    def build():
        api.documents["/repos/acme/blog/pages/builds"] = [{"commit": repository.tip("gh-pages")}]

    repository.push("gh-pages", {"index.html": "Home"})
    site = {"build_type": "legacy", "source": {"branch": "gh-pages", "path": "/"}}
    api.documents["/repos/acme/blog/pages"] = site
    build()
    return build


@pytest.mark.docker
def test_every_fact_holds_when_the_workflow_runs_against_real_git(
    act, api, branch_pages, server, repository
):
    server.after(is_push, branch_pages, times=None)
    repository.push("main", {"scripts/check_platform.py": SCRIPT.read_text()})
    api.set_job(77, "in_progress", run_id=1)
    workflow = (PROJECT / ".github/workflows/check-platform.yml").read_text()
    workflow = workflow.partition("  pages-by-artifact:")[0]
    # act has no job ids.
    workflow = workflow.replace("${{ job.check_run_id }}", "77")

    run = act(workflow, "workflow_dispatch", inputs={"pages": "true"})

    run.expect(**{"fail-while-holding": "failure", "check": "success"})
    assert run.summary.count("- holds: ") == 14
    assert not [ref for ref in repository.refs() if ref.startswith("refs/publish-lease-check/")]


@pytest.mark.docker
def test_every_fact_about_deployments_holds_on_the_stand_in_for_pages(act, pages, repository):
    repository.push("main", {"scripts/check_platform.py": SCRIPT.read_text()})
    text = (PROJECT / ".github/workflows/check-platform.yml").read_text()
    # The native action's install would cost more than the rest. act gives every step the token.
    text = text.replace("./native", "./").replace("pages-versions 120", "pages-versions 0")
    workflow = yaml.safe_load(text.replace("run: python3", "run: ACTIONS_RUNTIME_TOKEN= python3"))
    job = workflow["jobs"]["pages-by-artifact"]
    del job["needs"]
    workflow["jobs"] = {"check": job}

    inputs = {"replace-pages-site": "true"}
    run = act(yaml.safe_dump(workflow), "workflow_dispatch", inputs=inputs, pages=pages)

    assert run.expect(check="success").summary.count("- holds: ") == 9
    assert not [ref for ref in repository.refs() if "publish-lease-check" in ref]


def test_a_pages_that_takes_any_version_fails(request, check, folders):
    place = OnPages(request, folders)
    for word in ("first", "second"):
        place.publish(files={".well-known/build.txt": word})
    place.pages.has_traps = False

    assert failures(check("pages-versions", "0", **place.pages.variables)) == [
        "A run step gets no runtime token",
        "A made-up version is 404",
        "A commit that was not pushed is 404",
        "A version that was used before succeeds, and changes nothing",
        "A version that was cancelled never succeeds",
    ]


def test_a_server_that_does_not_advertise_atomic_pushes_fails(check, repository):
    repository.git("config", "receive.advertiseAtomic", "false")
    assert "The server advertises atomic pushes" in failures(check("refs"))


def test_a_server_that_refuses_custom_refs_fails(check, repository):
    repository.install_hook("pre-receive", "exit 1")
    assert "The token may create custom refs" in failures(check("refs"))


def test_a_server_that_lets_a_stale_push_win_fails(check, server, repository):
    def rewind():
        [ref] = server.pushes[-1].refs
        repository.git("update-ref", ref, f"{ref}^")

    server.before(is_push, rewind, skip=2)
    assert "A ref does not move from a stale commit" in failures(check("refs"))


def test_a_server_that_applies_half_of_an_atomic_push_fails(check, server, repository):
    def move_the_first():
        repository.git("update-ref", *server.pushes[-1].refs)

    server.after(is_push, move_the_first, skip=4)
    assert failures(check("refs")) == ["One stale ref rejects a whole atomic push"]


def test_a_read_only_token_fails_with_the_servers_words(check):
    answer = check("refs", token=READ_TOKEN)
    assert answer.status == 1
    assert "Write access to repository not granted" in answer.stderr


def test_a_job_id_that_is_empty_or_another_runs_fails(check, api):
    api.set_job(77, "in_progress", run_id=2)
    assert failures(check("job", "")) == ["job.check_run_id is set"]
    assert failures(check("job", "77")) == ["It is the id of a job of this run"]


def test_a_push_that_starts_no_pages_build_fails_and_changes_no_file(
    check, api, branch_pages, repository
):
    assert failures(check("pages", "0")) == [
        "A push with the workflow's token starts a Pages build"
    ]
    assert repository.files("gh-pages") == {"index.html": b"Home"}

    api.documents["/repos/acme/blog/pages"]["build_type"] = "workflow"
    assert failures(check("pages", "0")) == ["Pages is built from a branch"]
    assert len(repository.commits("gh-pages")) == 2


def test_a_post_step_that_never_ran_or_saw_no_failure_fails(check, repository):
    repository.push(STATE, {"runs/key/ab/abc.json": {"outcome": "success"}})
    assert failures(check("post-step", "def", STATE)) == [
        "The post step runs after a failure, and releases the lease"
    ]
    assert failures(check("post-step", "abc", STATE)) == [
        "The post step sees the job's final status"
    ]
