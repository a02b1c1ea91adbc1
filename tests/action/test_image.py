"""The real image, started as GitHub's runner starts it: by --entrypoint, as root and as PID 1."""

import os
import signal
import subprocess

import pytest

from tests.rigs.cli import until
from tests.rigs.image import docker
from tests.rigs.repository import queue_ref

pytestmark = pytest.mark.docker

RUNNER = 1001


@pytest.fixture
def job(new_job, image):
    return new_job(inside=image)


def in_image(image, *command):
    return docker(
        "run", "--rm", "--network=none", f"--entrypoint={command[0]}", image, *command[1:]
    )


def test_the_image_has_no_git_and_leaves_user_and_directory_to_the_runner(image):
    assert docker("inspect", "--format={{.Config.User}}{{.Config.WorkingDir}}", image) in ("", "/")
    assert in_image(image, "sh", "-c", "command -v git || echo absent") == "absent"


def test_a_step_publishes_and_its_post_step_releases_from_saved_state(job, host, repository):
    (job.workspace / "public").mkdir()
    (job.workspace / "public/index.html").write_text("<title>Home</title>")
    # The job's environment and its checkout must not be able to replace what the Action imports.
    (job.workspace / "dulwich.py").write_text("raise SystemExit(99)")
    job.variables["PYTHONPATH"] = "/github/workspace"

    lease = job(target="gh-pages").expect("acquired")
    published = job(command="publish", site_dir="public", site_url=host.url).expect("published")
    assert job.post(published).status == 0
    assert repository.holder()
    job.post(lease).expect("released")

    assert published["production-sha"] == repository.tip("gh-pages")
    assert [publication["evidence"] for publication in repository.publications()] == ["live"]
    assert repository.holder() is None


def test_a_step_compiles_nothing_when_it_starts(job, blog, host):
    blog.write(".github/publish-lease.yml", f"site-dir: public\nposts: {blog.posts}\n")
    blog.build()
    blog.root.rename(job.workspace)

    lease = job(target="gh-pages").expect("acquired")
    job(command="publish", site_url=host.url).expect("published")
    job.post(lease).expect("released")

    changes = "\n".join(docker("diff", step.container) for step in job.steps)
    compiled = [line for line in changes.splitlines() if line.endswith(".pyc")]
    assert not compiled, f"scripts/warm_up.py should import these: {compiled}"


def test_an_expired_lease_is_recovered_on_githubs_word_about_the_job(job, new_job, api, repository):
    """This uses PyGithub, two of whose dependencies the image leaves out."""
    dead = new_job()
    dead(target="gh-pages", ttl=1).expect("acquired")
    api.set_job(dead.context["job.check_run_id"], "completed", run_id=2)

    job(target="gh-pages").expect("acquired")

    assert [run["outcome"] for run in repository.runs()] == ["recovered"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_signal_ends_a_waiter_although_it_is_pid_1(job, cli, repository, number):
    cli("acquire", target="gh-pages").expect("acquired")
    waiter = job.start(target="gh-pages")
    until(lambda: repository.tip(queue_ref()), "the ticket")

    # The runner signals the docker command, which passes it on.
    waiter.running.signal(number)

    assert waiter.status == 128 + number
    assert job.post(waiter, "cancelled").status == 0
    assert cli("status", target="gh-pages")["queue"] == []


def test_all_that_it_writes_in_the_workspace_belongs_to_the_workspaces_owner(job, blog):
    blog.build()
    blog.root.rename(job.workspace)
    owner = os.getuid() or RUNNER
    subprocess.run(["chown", "-R", str(owner), job.folder], check=True)

    lease = job(target="environment:production").expect("acquired")
    marker = "status/deploy/marker.json"
    job(command="stage", site_dir="public", marker_path=marker).expect("staged")
    job.post(lease).expect("released")

    assert (job.workspace / "public" / marker).exists()
    written = [*job.workspace.rglob("*"), *(job.folder / "home").rglob("*")]
    assert [path for path in written if path.lstat().st_uid != owner] == []
