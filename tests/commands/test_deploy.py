"""`deploy`: a whole guarded publish in one command."""

import signal
from dataclasses import replace

import pytest

from tests.rigs.git_server import anything
from tests.rigs.leases import acquire, revoke

ACTOR = {"GITHUB_ACTOR": "digest-bot", "GITHUB_EVENT_NAME": "schedule"}


def test_it_publishes_in_three_pushes_and_leaves_all_receipts(live_blog, repository, server):
    post = live_blog.site.add_post("hello")
    live_blog.site.build()
    job = replace(live_blog, cli=live_blog.cli.as_job(7).with_env(**ACTOR))

    answer = job("deploy", **job.options).expect("published")

    run, publication = repository.runs()[-1], repository.publications()[-1]
    assert (len(server.pushes), repository.holder()) == (3, None)
    assert (run["result"], run["publications"]) == ("published", [answer["publication_id"]])
    assert (publication["evidence"], publication["changed"]["added"]) == ("live", [post.route])
    for record in (publication["run"], run["publish_lease"]["owner"]["job"]):
        who = record["actor"], record["workflow"], record["event"]
        assert who == ("digest-bot", "publish", "schedule")
    job("audit").expect("ok")
    repository.validate()


def test_with_nothing_to_read_back_one_push_has_the_site_and_all_receipts(
    folders, repository, server
):
    folders.publish()
    folders.build("about.html")
    server.requests.clear()

    answer = folders.deploy().expect("published")

    assert (len(server.pushes), repository.holder(), repository.claims()) == (2, None, [])
    assert len(server.requests) <= 5
    run, publication = repository.runs()[-1], repository.publications()[-1]
    assert (run["result"], run["publications"]) == ("published", [answer["publication_id"]])
    assert (publication["evidence"], publication["changed"]["added"]) == ("pushed", ["about.html"])
    assert publication["production_sha"] == repository.tip("gh-pages")
    folders("audit").expect("ok")
    repository.validate()


def test_a_run_receipt_says_why_it_was_refused(folders, repository):
    folders.build(files={".env": "SECRET=1"})
    folders.deploy().expect("gate-failed")
    assert [(run["outcome"], run["result"]) for run in repository.runs()] == [
        ("failure", "gate-failed")
    ]


@pytest.mark.parametrize("is_read_back", [True, False])
def test_killed_at_any_request_it_leaves_nothing_that_the_next_run_does_not_settle(
    folders, server, api, repository, host, is_read_back
):
    options = {"target": "gh-pages", "site_dir": "public", "gate": "report"}
    options["site_url"] = host.url if is_read_back else None
    folders.publish()
    for number in range(1, 30):
        folders.build(f"{number}.html")
        running = []
        server.after(anything, lambda running=running: running[0].kill(), skip=number - 1)
        running.append(folders.cli.as_job(number).start("deploy", **options))
        was_killed = running[0].wait().status == -signal.SIGKILL
        server.heal()
        api.set_run(number, "completed")
        server.clock_skew += 3600

        assert folders.deploy(**options)["result"] in ("published", "already-published")
        assert (repository.holder(), repository.claims()) == (None, [])
        assert len(repository.publications()) == len(repository.commits("gh-pages")) == number + 1
        if not was_killed:
            break
    assert 4 < number < 20
    folders("audit").expect("ok")


def test_under_a_lease_that_it_was_given_it_uses_that_one_or_none(folders, repository):
    lease = acquire(folders.cli)
    step = replace(folders, cli=lease.step)
    step.publish()
    assert (repository.holder()["lease_id"], repository.lease()["fence"]) == (lease.id, 1)

    revoke(folders.cli, lease.id).expect("revoked")
    folders.build("late.html")
    step.deploy().expect("no-lease")


def test_with_hand_over_a_later_deploy_takes_the_lease_up(folders, repository):
    first = replace(folders, cli=folders.cli.as_job(1)).publish(hand_over=True)
    assert repository.holder()["handed_over"]

    later = replace(folders, cli=folders.cli.as_job(1, job="docs"))
    later.publish(destination_dir="docs", lease_id=first["lease_id"])

    [run] = repository.runs()
    assert (len(run["publications"]), repository.holder()) == (2, None)


def test_tolerate_ends_green_and_keeps_the_result(folders, repository):
    old, new = (repository.push("main", {"n": n}) for n in "12")
    folders.publish(source_revision=new)
    late = folders.deploy(source_revision=old)
    folders("pause").expect("ok")
    paused = folders.deploy(tolerate="paused")

    for answer, result in ((late, "superseded"), (paused, "paused")):
        assert (answer.status, answer["result"], answer["deploy"]) == (0, result, False)
        assert "Nothing was published" in answer["warnings"][-1]
    assert repository.runs()[-1]["result"] == "superseded"
    folders.deploy().expect("paused")


def test_the_commit_has_the_users_message_and_author_and_not_what_is_excluded(folders, repository):
    folders.publish(
        files={"app.js.map": "{}"},
        exclude="**/*.map",
        commit_message="Deploy $(it)\x1b[31m\r\n\r\nWhy: `because`",
        author="Zoë O'Neil  <zoe@example.com>",
    )

    author, message = repository.git("log", "--format=%an <%ae>%n%B", "gh-pages").split("\n", 1)
    assert author == "Zoë O'Neil <zoe@example.com>"
    assert message.startswith("Deploy $(it)\\x1b[31m\n\nWhy: `because`\n\nPublication: ")
    assert folders.paths == {"index.html"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"author": "Ada"}, "name with an address"),
        ({"author": "Ada <a@b>\ncommitter Eve <e@b>"}, "name with an address"),
        ({"idempotency_key": "k" * 201}, "limit is 200"),
        ({"new_post": True}, "source-post"),
        ({"tolerate": "gate-failed"}, "superseded, paused"),
        ({"site_dir": "nowhere"}, "does not exist"),
        ({"target": "slot:live"}, "Set deploy-command"),
    ],
)
def test_bad_input_is_refused_before_a_lease_is_taken(folders, server, options, cause):
    folders.build()
    assert cause in folders.deploy(**options).expect("invalid")["message"]
    assert server.pushes == []
