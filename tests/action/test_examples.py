"""Every file in examples/, run as it stands: the workflows under act, with the real image."""

import json
import os
import sys
from pathlib import Path

import pytest

from tests.rigs.cli import Running, until
from tests.rigs.git_server import READ_TOKEN, WRITE_TOKEN
from tests.rigs.image import PROJECT
from tests.rigs.repository import STATE, git, queue_ref
from tests.rigs.site_host import Branch, Folder, SiteHost
from tests.rigs.tools import require

docker = pytest.mark.docker

# Commits the build on the tip of gh-pages, and pushes without force. If two of these overlapped,
# the second push would be rejected.
DEPLOY = """#!/bin/sh -e
echo "enter $GITHUB_RUN_ID" >>/common/deploys
git fetch --quiet origin gh-pages
until [ -e /common/go ]; do sleep 0.1; done
git --work-tree=public add --all
tree=$(git write-tree)
commit=$(git -c user.name=Deploy -c user.email=deploy@example.com commit-tree -p FETCH_HEAD -m Deploy $tree)
git push --quiet origin "$commit:refs/heads/gh-pages"
echo "leave $GITHUB_RUN_ID" >>/common/deploys
"""  # noqa: E501

IN_PLACE_SCRIPTS = {
    "write-post.sh": r"printf -- '---\ntitle: Fog\n---\nGrey all day.\n' >content/fog.md",
    "build.sh": "mkdir fog; echo '<title>Fog</title>' >fog/index.html",
    "build-index.sh": "ls content >search.txt",
}


def example(name, host=None):
    text = (PROJECT / "examples" / name).read_text()
    return text.replace("https://example.com/", host.url) if host else text


def add_script(blog, name, text):
    blog.write(name, text)
    (blog.root / name).chmod(0o755)


@pytest.fixture
def publish(cli, blog):
    """Publishes the blog to gh-pages from outside GitHub, as an earlier run would have."""

    def run():
        blog.build()
        person = cli.inside(blog.root)
        holder = person.holding(person("acquire", target="gh-pages").expect("acquired"))
        holder("publish", site_dir="public", posts=blog.posts).expect("published")
        holder("release").expect("released")

    return run


def test_every_example_workflow_is_run_here():
    tests = Path(__file__).read_text()
    assert [file for file in PROJECT.glob("examples/*.yml") if f'"{file.name}"' not in tests] == []


@docker
def test_two_runs_at_once_take_turns_and_each_leaves_three_receipts(act, blog, repository):
    repository.push("gh-pages", {"index.html": "Coming soon."})
    add_script(blog, "deploy.sh", DEPLOY)
    deploys = act.common / "deploys"

    posts = [blog.add_post("spring-swarm")]
    first = act.start(example("lease-only.yml"))
    until(lambda: deploys.exists() or first.running.ended, "the first run's deploy")
    posts.append(blog.add_post("summer-honey"))
    second = act.start(example("lease-only.yml"))
    until(lambda: repository.tip(queue_ref()) or second.running.ended, "the second run's ticket")
    (act.common / "go").touch()
    runs = [run.wait().expect(deploy="success") for run in (first, second)]

    assert deploys.read_text().splitlines() == ["enter 1", "leave 1", "enter 2", "leave 2"]
    pushed = repository.commits("gh-pages")[1:]
    assert all(
        post.route in repository.paths(commit) for post, commit in zip(posts, pushed, strict=True)
    )
    assert [run["outcome"] for run in repository.runs()] == ["success", "success"]
    assert len(repository.candidates()) == 2
    publications = repository.publications()
    assert [publication["production_sha"] for publication in publications] == pushed
    for run, publication in zip(runs, publications, strict=True):
        assert publication["publication_id"] in run.summary
    assert "github-run-1" in runs[1].summary


@docker
def test_a_failed_build_releases_and_leaves_a_run_receipt_only(act, blog, repository):
    blog.write("layouts/index.html", "{{ broken")
    blog.commit()

    act(example("lease-only.yml")).expect(deploy="failure")

    assert repository.holder() is None
    assert [run["outcome"] for run in repository.runs()] == ["failure"]
    assert repository.candidates() == repository.publications() == []


@docker
def test_a_hugo_post_goes_live_once_however_often_the_run_is_repeated(
    act, blog, host, publish, repository
):
    publish()
    post = blog.add_post("spring-swarm", tags=["bees"])

    run = act(example("hugo-gh-pages.yml", host)).expect(publish="success")

    assert "published" in run.results
    publication = repository.publications()[-1]
    assert publication["evidence"] == "live"
    assert publication["production_sha"] == repository.tip("gh-pages")
    assert post.route in repository.paths("gh-pages")
    assert post.route.removesuffix(".html") in run.summary

    again = act(example("hugo-gh-pages.yml", host)).expect(publish="success")

    assert "already-published" in again.results
    assert repository.publications()[-1] == publication
    assert repository.tip("gh-pages") == publication["production_sha"]


@docker
def test_a_build_with_drafts_is_refused_and_only_the_log_names_the_draft(
    act, blog, host, repository
):
    draft = blog.add_post("secret-merger", draft=True)
    workflow = example("hugo-gh-pages.yml", host).replace("run: hugo", "run: hugo --buildDrafts")

    run = act(workflow).expect(publish="failure")

    assert "gate-failed" in run.results
    assert draft.route in run.log
    assert repository.tip("gh-pages") is None
    assert repository.holder() is None
    assert "secret-merger" not in repository.git("log", "--patch", STATE, "--glob=refs/publish-*")


@docker
def test_the_pages_flow_hands_one_lease_from_the_build_job_to_the_deploy_job(act, blog, repository):
    target = "environment:github-pages"
    with SiteHost(Folder(act.common / "pages")) as host:
        run = act(example("github-pages.yml", host)).expect(build="success", deploy="success")
        again = act(example("github-pages.yml", host))

    assert {"staged", "published"} <= set(run.results)
    [publication] = repository.publications()
    assert publication["evidence"] == "live"
    leases = [lease for lease in repository.lease_history(target) if lease["fence"] == 1]
    assert [lease["holder"] for lease in leases].count(None) == 1, "free only at the very end"
    assert len({lease["holder"]["lease_id"] for lease in leases if lease["holder"]}) == 2

    # With nothing to deploy there is no second job, so the first must not hand over (rule 14).
    assert again.jobs.get("deploy", "skipped") == "skipped"
    assert "already-published" in again.results
    assert repository.holder(target) is None
    assert [run["fence"] for run in repository.runs()] == [1, 2]


@docker
def test_the_bots_post_is_published_after_a_rebuild_that_shares_its_lease(
    act, api, repository, tmp_path
):
    source = repository.clone(tmp_path / "source")
    for name, line in IN_PLACE_SCRIPTS.items():
        (source / name).write_text(f"#!/bin/sh -e\nmkdir -p content\n{line}\n")
        (source / name).chmod(0o755)
    (source / "index.html").write_text("<title>Weather</title>")
    git(source, "add", "--all")
    git(source, "commit", "--message", "Add the scripts")
    git(source, "push")
    base = repository.tip("main")

    with SiteHost(Branch(repository.path, "main")) as host:
        secrets = {"PUBLISH_TOKEN": WRITE_TOKEN}
        bot = act.start(example("bot-post.yml", host), "workflow_dispatch", secrets=secrets)
        until(lambda: repository.tip("main") != base or bot.running.ended, "the bot's push")
        assert not bot.running.ended, bot.wait().log
        started = {"path": ".github/workflows/bot-rebuild.yml", "head_sha": repository.tip("main")}
        api.set_run(2, "in_progress", **started)
        act(example("bot-rebuild.yml"), file="bot-rebuild.yml").expect(rebuild="success")
        assert repository.holder("main")["owner_run_id"] == "github-run-1"
        api.set_run(2, "completed", **started)
        bot.wait().expect(post="success")

    assert repository.read("main", "search.txt") == b"fog.md\n"
    [publication] = repository.publications()
    assert publication["evidence"] == "live"
    assert publication["production_sha"] == repository.tip("main")
    assert [run["fence"] for run in repository.runs()] == [1]


@docker
def test_the_gate_names_a_stray_page_in_a_pull_request_with_a_read_only_token(
    act, blog, publish, repository
):
    publish()
    blog.write("static/notes-to-self.html", "Not for readers.")
    blog.add_post("spring-swarm")
    before = repository.refs()

    run = act(example("pull-request-gate.yml"), "pull_request", token=READ_TOKEN)

    assert run.expect(gate="failure").results[0] == "gate-failed"
    assert json.loads(run.outputs["unexpected"]) == ["notes-to-self.html"]
    assert repository.refs() == before


@docker
def test_an_operator_ends_a_stuck_lease_rolls_back_and_resumes(act, blog, cli, publish, repository):
    def operate(command, **inputs):
        inputs = {"command": command, **inputs}
        return act(example("operator.yml"), "workflow_dispatch", inputs=inputs).expect(
            operate="success"
        )

    publish()
    post = blog.add_post("wrong-prices")
    publish()
    stuck = cli("acquire", target="gh-pages")["lease_id"]

    assert stuck in operate("status").summary
    operate("pause", reason="Looking into it")
    assert cli("status", target="gh-pages")["paused"]
    operate("revoke", reason="The laptop is gone", **{"lease-id": stuck})
    assert repository.runs()[-1]["outcome"] == "revoked"
    operate("rollback", reason="Wrong prices")
    assert post.route not in repository.paths("gh-pages")
    operate("resume")
    assert not cli("status", target="gh-pages")["paused"]


@docker
def test_the_composite_action_publishes_and_installs_its_dependencies_once(
    act, blog, host, repository
):
    run = act(example("composite.yml", host)).expect(publish="success")

    assert run.log.count("Installing the dependencies") == 1
    assert [publication["evidence"] for publication in repository.publications()] == ["live"]
    assert [run["outcome"] for run in repository.runs()] == ["success"]
    assert repository.holder() is None


def test_the_cron_script_publishes_what_is_new_and_nothing_twice(blog, cli, host, repository):
    require("hugo")
    clone = repository.clone(cli.cwd / "clone")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = cli.with_env(PATH=path, PUBLISH_LEASE_REMOTE=None).environment

    def tick():
        command = [PROJECT / "examples/cron.sh", host.url]
        cli.started.append(running := Running(command, environment, clone))
        assert running.wait().status == 0, running.stderr

    tick()
    post = blog.add_post("spring-swarm")
    tick()
    tick()

    assert post.route in repository.paths("gh-pages")
    assert [publication["evidence"] for publication in repository.publications()] == ["live"] * 2
    assert [run["outcome"] for run in repository.runs()] == ["success"] * 3
