"""The Python API does what the commands do, and answers with their keys."""

import logging
import pickle
from datetime import timedelta
from pathlib import Path

import pytest

from publish_lease import Client, PublishError
from tests.rigs.cli import until
from tests.rigs.git_server import WRITE_TOKEN
from tests.rigs.leases import acquire, outcomes, revoke

SITE = {"site_dir": "public", "posts": "posts/*.md"}


def refusal(call, *arguments, **options):
    with pytest.raises(PublishError) as raised:
        call(*arguments, **options)
    return raised.value


def test_a_bots_turn_publishes_once_and_can_be_looked_up(client, blog, repository):
    turns = []
    for _ in range(2):
        with client.lease("gh-pages", idempotency_key="digest") as lease:
            turns.append(lease)
            if lease.acquired:
                post = blog.site.add_post("digest")
                blog.site.build()
                answer = lease.publish(**SITE, source_post=blog.site.root / post.path)

    assert [turn.result for turn in turns] == ["acquired", "already-published"]
    assert (answer.result, answer.production_sha) == ("published", repository.tip("gh-pages"))
    assert (repository.holder(), outcomes(repository)) == (None, ["success", "success"])
    found = client.lookup(source_post=post.path)
    assert (found.found, found.publication_id) == (True, answer.publication_id)
    assert turns[1].publication_id == answer.publication_id
    assert client.history("gh-pages", limit=1).json == blog("history", limit=1).json
    assert [refusal(turn.publish, **SITE).result for turn in turns] == ["no-lease"] * 2


def test_paths_start_from_the_directory_also_through_a_link(
    surroundings, blog, repository, tmp_path
):
    (link := tmp_path / "link").symlink_to(blog.site.root)
    blog.site.write(".github/publish-lease.yml", "site-dir: public\nposts: posts/*.md\n")
    blog.site.add_post("secret", draft=True)
    post = blog.site.add_post("hello")
    client = Client(f"../{repository.path.relative_to(tmp_path)}", directory=link)

    blog.site.build("--drafts")
    error = refusal(client.deploy, "gh-pages")
    blog.site.build()
    client.deploy("gh-pages", source_post=link / post.path)

    assert (error.result, error.exit_code) == ("gate-failed", 5)
    assert "posts/secret/index.html" in error.answer.unexpected
    assert post.route in repository.paths("gh-pages")
    assert client.lookup(source_post=post.path).source_revision == blog.site.git("rev-parse", "@")


def test_a_rollback_restores_the_site_and_pauses_it(client, blog, repository):
    post = blog.site.add_post("mistake")
    blog.site.build()
    client.deploy("gh-pages", **SITE)

    assert client.rollback("gh-pages", reason="a mistake").result == "rolled-back"

    assert post.route not in repository.paths("gh-pages")
    assert client.status("gh-pages").paused is True


def test_a_dry_run_and_a_diff_name_the_same_new_page(client, blog):
    first, post = client.status("gh-pages").publication_id, blog.site.add_post("hello")
    blog.site.build()

    rehearsed = client.deploy("gh-pages", **SITE, dry_run=True)
    published = client.deploy("gh-pages", **SITE)
    diff = client.diff("gh-pages", from_=first)

    assert rehearsed.added == diff.added == [post.route]
    assert (diff.from_id, diff.to_id) == (first, published.publication_id)


def test_check_raises_drifted_with_the_pages_that_differ(client, blog, host, repository):
    blog.site.add_post("hello")
    blog.site.build()
    client.deploy("gh-pages", **SITE, site_url=host.url)
    assert [site["result"] for site in client.check(sample="all").sites] == ["ok"]
    repository.push("gh-pages", {"posts/hello/index.html": None})

    error = refusal(client.check, "gh-pages")

    assert (error.result, error.exit_code) == ("drifted", 6)
    assert "posts/hello/index.html" in [d["path"] for d in error.answer.sites[0]["differences"]]


def test_an_error_names_the_holder_and_can_cross_to_another_process(client, cli):
    held = acquire(cli)

    error = pickle.loads(pickle.dumps(refusal(client.deploy, "gh-pages", wait=0, **SITE)))

    assert (error.result, error.answer.holder["lease_id"]) == ("busy", held.id)
    assert str(error).startswith("busy: gh-pages is held")


@pytest.mark.parametrize("exception", [RuntimeError, KeyboardInterrupt, SystemExit])
def test_an_exception_releases_the_lease_as_a_failure(client, repository, exception):
    with pytest.raises(exception), client.lease("gh-pages", idempotency_key="digest"):
        raise exception

    assert (repository.holder(), outcomes(repository)[-1]) == (None, "failure")
    assert not client.lookup(idempotency_key="digest").found


def test_a_refusal_that_the_block_catches_still_leaves_the_key_free(client, repository):
    with client.lease("environment:production", idempotency_key="digest") as lease:
        assert refusal(lease.publish, site_dir=5).result == "invalid"

    assert not client.lookup(idempotency_key="digest").found


def test_the_lease_is_renewed_while_the_block_runs(client, repository):
    with client.lease("gh-pages", ttl=timedelta(seconds=2)):
        first = repository.holder()["expires_at"]
        until(lambda: repository.holder()["expires_at"] > first, "a renewal")


def test_a_lease_that_was_lost_publishes_nothing_and_does_not_end_green(client, cli, blog):
    blog.site.add_post("late")
    blog.site.build()
    results = []

    def turn():
        with client.lease("gh-pages") as lease:
            revoke(cli, lease.lease_id).expect("revoked")
            results.extend([refusal(lease.renew).result, refusal(lease.publish, **SITE).result])

    assert [refusal(turn).result, *results] == ["no-lease"] * 3


def test_the_blocks_own_exception_wins_over_a_failed_release(client, cli, caplog):
    def turn():
        with client.lease("gh-pages") as lease:
            revoke(cli, lease.lease_id).expect("revoked")
            raise LookupError

    with pytest.raises(LookupError):
        turn()

    assert "was not released" in caplog.text


def test_a_block_does_not_wait_for_its_own_lease(client):
    with client.lease("gh-pages"):
        assert refusal(client.deploy, "refs/heads/gh-pages", **SITE).result == "busy"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"sitedir": "public"}, "site_dir"),
        ({"token": "x"}, "Give it to Client"),
        ({"site_dir": "nowhere"}, "does not exist"),
        ({"site_dir": ["a", "b"]}, "a string or a path"),
        ({"site_dir": b"public"}, "of type bytes"),
        ({"site_dir": "a\0b"}, "not a line of text"),
        ({"posts": [1]}, "a list of strings"),
        ({"dry_run": 1}, "True or False"),
        ({"idempotency_key": True}, "a string"),
        ({"ttl": 1.5}, "timedelta"),
        ({"ttl": timedelta(seconds=-5)}, "not a duration"),
        ({"gate": "strict"}, "auto, enforce, report"),
        ({"source_post": Path("/elsewhere/post.md")}, "outside"),
        ({"target": None}, "needs a target"),
        ({"target": 7}, "a string"),
    ],
)
def test_a_bad_argument_is_invalid_and_writes_nothing(client, server, arguments, words):
    error = refusal(client.deploy, **{"target": "gh-pages"} | SITE | arguments)

    assert (error.result, server.pushes) == ("invalid", [])
    assert words in error.message


@pytest.mark.parametrize("arguments", [{"directory": "nowhere"}, {"directory": 3}, {"token": b"x"}])
def test_a_client_with_a_bad_argument_is_invalid(arguments):
    assert refusal(Client, **arguments).result == "invalid"


def test_it_speaks_only_through_logging_and_never_shows_the_token(client, blog, caplog, capfd):
    caplog.set_level(logging.INFO, "publish_lease")
    blog.site.write("posts/loose.md", "---\ntitle: Loose\n---\nIn no commit.\n")
    blog.site.build()

    answer = client.deploy("gh-pages", **SITE)
    error = refusal(client.deploy, "gh-pages", site_dir=WRITE_TOKEN)

    warned = [record.message for record in caplog.records if record.levelname == "WARNING"]
    assert warned == list(answer.warnings) != []
    assert f"published: {answer.message}" in caplog.messages
    assert capfd.readouterr() == ("", "")
    assert WRITE_TOKEN not in f"{error!r} {vars(client)} {caplog.text}"
