"""A command that holds its own lease can be proven gone, and says what landed if cancelled."""

import signal

import psutil
import pytest

from tests.rigs.cli import until
from tests.rigs.git_server import is_push, is_push_to
from tests.rigs.leases import HOUR, try_acquire

HOSTED = "environment:production"


def start(blog, command, **options):
    return blog.cli.inside(blog.site.root).start(command, target=blog.target, **options)


def kill_once_it_holds_the_lease(server, blog, command, **options):
    hold = server.hold(is_push, landed=True, skip=int(command == "rollback"))  # which pauses first
    running = start(blog, command, **options)
    hold.wait()
    running.kill()
    hold.release()


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("deploy", {"site_dir": "public"}),
        ("remove", {"destination_dir": "old", "reason": "unused"}),
        ("rollback", {"reason": "a mistake"}),
    ],
)
def test_a_killed_commands_lease_is_recovered_once_it_expires(
    blog, server, repository, command, options
):
    blog.site.add_post("second")
    blog.publish().expect("published")
    if command == "remove":
        blog.publish(destination_dir="old", posts=None).expect("published")
    kill_once_it_holds_the_lease(server, blog, command, **options)
    assert repository.holder()
    server.clock_skew = HOUR

    blog(command, wait=0, **options)

    [recovered] = [run for run in repository.runs() if run["outcome"] == "recovered"]
    assert recovered["proof"]["kind"] == "process"
    assert repository.holder() is None
    repository.validate()


def test_a_plain_deploy_loads_nothing_for_its_proof(blog):
    profiled = blog.cli.with_env(PYTHONPROFILEIMPORTTIME=1).inside(blog.site.root)

    answer = profiled("deploy", target=blog.target, **blog.options).expect("already-published")

    assert "publish_lease" in answer.imported
    assert "psutil" not in answer.imported
    assert "outside.group" not in answer.stderr


def test_a_deploy_that_is_only_asleep_is_not_recovered(blog, server):
    hold = server.hold(is_push, landed=True)
    running = start(blog, "deploy", site_dir="public")
    hold.wait()
    running.signal(signal.SIGSTOP)
    hold.release()
    server.clock_skew = HOUR

    assert "still running" in try_acquire(blog.cli).expect("busy")["message"]


def test_a_deploy_that_hands_over_names_no_process(blog, server, repository):
    blog.site.add_post("second")
    blog.site.build()
    blog("deploy", site_dir="public", hand_over=True).expect("published")
    server.clock_skew = HOUR

    try_acquire(blog.cli).expect("busy")
    assert not repository.holder()["owner"].get("process")


@pytest.mark.parametrize("through", ["env -i", "setsid"], ids=["by its group", "by its mark"])
def test_a_deploy_command_that_outlives_a_killed_deploy_keeps_the_lease(new_blog, server, through):
    blog, note = new_blog.to(HOSTED), new_blog.site.root / "pid"
    blog.site.build()
    command = f"{through} sh -c 'echo $$ > new && mv new pid; exec sleep 600' & wait"
    running = start(blog, "deploy", site_dir="public", deploy_command=command)
    until(note.exists, "the command to start")
    upload = psutil.Process(int(note.read_text()))
    shell = upload.parent()
    running.kill()
    shell.kill()
    server.clock_skew = HOUR
    try:
        blog("acquire", wait=0).expect("busy")
    finally:
        upload.kill()

    assert blog("acquire", wait="30s").expect("acquired")["fence"] == 2


def test_a_deploy_that_is_cancelled_after_its_push_says_what_landed(live_blog, host, repository):
    host.freeze()
    post = live_blog.site.add_post("hello")
    live_blog.site.build()
    running = start(live_blog, "deploy", **live_blog.options)
    until(lambda: host.requests, "readback to begin")

    running.signal(signal.SIGTERM)

    answer, marker = running.wait(), repository.document("gh-pages", "publish-lease.json")
    assert (answer["result"], answer.status) == ("cancelled", 128 + signal.SIGTERM)
    assert answer["message"].startswith("Stopped by SIGTERM.\n")
    assert answer["publication_id"] == marker["publication_id"]
    assert (answer["target"], answer["deploy"]) == ("gh-pages", True)
    assert repository.tip("gh-pages")[:7] in answer["message"]
    assert post.route in repository.paths("gh-pages")


@pytest.mark.parametrize("command", ["deploy", "rollback"])
def test_a_push_whose_answer_had_not_come_is_told_too(blog, server, repository, command):
    blog.site.add_post("second")
    blog.publish().expect("published")
    blog.site.add_post("third")
    blog.site.build()
    hold = server.hold(is_push_to("refs/heads/gh-pages"), landed=True)
    running = start(blog, command, **blog.options if command == "deploy" else {"reason": "why"})
    hold.wait()

    running.signal(signal.SIGINT)

    answer, marker = running.wait(), repository.document("gh-pages", "publish-lease.json")
    assert (answer["result"], answer["publication_id"]) == ("cancelled", marker["publication_id"])
    assert "has landed" in answer["message"]


def test_a_push_that_had_not_landed_is_not_said_to_have(blog, server, repository):
    blog.site.add_post("second")
    blog.site.build()
    hold, before = server.hold(is_push_to("refs/heads/gh-pages")), repository.tip("gh-pages")
    running = start(blog, "deploy", **blog.options)
    hold.wait()

    running.signal(signal.SIGINT)

    answer = running.wait()
    assert (repository.tip("gh-pages"), answer.json.get("deploy")) == (before, None)
    assert "may have landed" in answer["message"]
