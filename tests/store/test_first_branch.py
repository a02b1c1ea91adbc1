"""A forge makes the first branch its default, so that is never the state branch."""

import pytest

from publish_lease.store.first_branch import PLACEHOLDER
from tests.rigs.git_server import is_push
from tests.rigs.leases import TARGET, acquire
from tests.rigs.repository import Repository


@pytest.fixture
def repository(server):
    return Repository(server.create("acme/blog"), server.url_of("acme/blog"))


def test_a_lease_leaves_the_targets_first_commit_to_the_job(cli, server, repository):
    server.fail(503, is_push, times=1)

    lease = acquire(cli)

    assert [push.refs for push in server.pushes[:2]] == [(PLACEHOLDER,)] * 2
    assert repository.tip(TARGET) is None
    lease.release()


def test_a_pause_of_all_targets_is_not_first_either(cli, server):
    cli("pause").expect("ok")

    assert server.pushes[0].refs == (PLACEHOLDER,)


def test_a_deploy_starts_with_its_own_target(cli, server, repository):
    (cli.cwd / "public").mkdir()
    (cli.cwd / "public/index.html").write_text("<title>Home</title>")

    cli("deploy", target=TARGET, site_dir="public").expect("published")

    assert server.pushes[0].refs == (f"refs/heads/{TARGET}",)
    assert PLACEHOLDER not in repository.refs()
    assert cli("audit").expect("ok")["outside_commits"] == []
    cli("rollback", target=TARGET, reason="There is nothing before it").expect("invalid")
