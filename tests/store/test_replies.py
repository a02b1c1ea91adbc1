"""A server's reply is a lost race, an outage or a refusal (rules 3 and 6)."""

from types import SimpleNamespace

import pytest

from publish_lease.clock import Clock
from publish_lease.git.commit_builder import CommitBuilder
from publish_lease.git.connect import connect
from publish_lease.git.packets import printed_lines
from publish_lease.git.remote import NO_OBJECT, Move, NoAnswer
from publish_lease.git.repository import Repository
from publish_lease.model.location import Location
from publish_lease.model.status import TooLarge
from publish_lease.store.rejection import Reading, denied, is_outage, read_failure
from publish_lease.store.transact import _has_landed
from tests.rigs.git_server import WRITE_TOKEN, is_listing, is_push
from tests.rigs.leases import acquire, outcomes
from tests.rigs.memory_remote import MemoryRemote

BYPASSED = (
    "Bypassed rule violations for refs/heads/main:\n- Cannot update this protected branch.\n"
    "- Commits must have verified signatures.\nFound 1 violation:\n3f2a91c\n"
)
LARGE_BUT_TAKEN = "warning: File a.mp4 is 60 MB; this is larger than the recommended maximum\n"
GH013 = (
    "error: GH013: Repository rule violations found for refs/heads/gh-pages.\n"
    "Review all repository rules at https://example.com/rules\n"
)
GH001 = (
    "error: Trace: 5e6859c28e\nerror: See https://example.com/lfs for more information.\n"
    "error: File film.mp4 is 120.00 MB; this exceeds GitHub's file size limit of 100.00 MB\n"
    "error: GH001: Large files detected. You may want to try Git Large File Storage.\n"
)
DECLINED = "refs/publish-locks/gh-pages pre-receive hook declined"


@pytest.mark.parametrize(
    ("failure", "has_moved", "reading"),
    [
        (BYPASSED + DECLINED, True, Reading.RACE),
        (GH013 + DECLINED, True, Reading.RACE),
        (GH013 + DECLINED, False, Reading.REFUSAL),
        (BYPASSED + GH001 + DECLINED, False, Reading.REFUSAL),
        (BYPASSED + "error: cannot lock ref", False, Reading.UNEXPLAINED),
        (LARGE_BUT_TAKEN + DECLINED, False, Reading.UNEXPLAINED),
        (NoAnswer("HTTP 503"), False, Reading.OUTAGE),
    ],
)
def test_a_moved_ref_outweighs_any_words_and_a_notice_is_no_cause(failure, has_moved, reading):
    assert read_failure(failure, has_a_ref_moved=has_moved) is reading


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("fatal error in commit_refs\n" + DECLINED, True),
        (BYPASSED + "Internal Server Error", True),
        ("refs/heads/gh-pages failure", True),
        ("refs/heads/a Unable to determine if workflow can be updated due to timeout", True),
        ("refs/heads/gh-pages atomic transaction failed", False),
        ("Push cannot contain secrets. Remove them and try again later.", False),
        (DECLINED, False),
    ],
)
def test_only_a_servers_own_error_is_an_outage(words, expected):
    assert is_outage(words) is expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (GH001 + DECLINED, True),
        (BYPASSED + GH001 + DECLINED, True),
        (GH013 + "- File size exceeds the limit\nFound 1 violation:\nfilm.mp4", True),
        ("error: File top-secret.mp4 is too large\nPlease use LFS.\n" + DECLINED, True),
        (GH001 + "- Push cannot contain secrets", False),
        (GH001 * 30 + "gitleaks: AWS credential in js/app.js", False),
        (GH013 + "- File size exceeds the limit\n- Commits must have verified signatures.", False),
        (GH001 + "The branch is frozen for the holidays.", False),
        ("file too large, and you are not allowed to push", False),
        ("file too large, and it holds a password", False),
        (LARGE_BUT_TAKEN + DECLINED, False),
    ],
)
def test_too_large_is_said_only_when_size_is_the_one_complaint(words, expected):
    assert isinstance(denied("origin", words, "state"), TooLarge) is expected


def test_a_refusal_keeps_the_servers_lines_and_drops_its_meters():
    said = b"".join(b"Resolving deltas: %3d%% (%d/100)  \r" % (n, n) for n in range(100))
    said += b"Resolving deltas: 100% (100/100), done.\nChecking connectivity: 9, done.\n"
    said += b"Scanning\rerror: quota: 100% used\r\n\npath: js/map.js:96"

    assert printed_lines(bytearray(said)) == ["error: quota: 100% used", "path: js/map.js:96"]


@pytest.mark.parametrize("limit", ["HTTP 413", "receive.maxInputSize"])
def test_a_real_servers_size_limit_is_too_large(server, repository, limit):
    if limit == "HTTP 413":
        server.fail(413, is_push)
    else:
        repository.git("config", limit, "50")
    remote = connect(Location.parse(repository.url), {}, server.url, WRITE_TOKEN)
    ours = Repository(remote, Clock())
    ours.list_refs(to_write=True)
    builder = CommitBuilder(ours, ours.now())
    commit = builder.commit(None, {"film": builder.file(bytes(range(256)))}, [], "Film")

    with pytest.raises(TooLarge):  # noqa: PT012
        words = ours.push({"refs/a/b": Move(None, commit)}, builder.outgoing(with_bases=False), 30)
        raise denied("origin", words, "state")


@pytest.mark.parametrize(
    ("refs", "expected"),
    [
        ({"lock": "ours", "build": "built"}, True),
        ({"lock": "after ours"}, True),
        ({"lock": "start", "build": "built", "old": "start"}, True),  # listed during the push
        ({"lock": "theirs", "build": "built"}, False),
        ({"lock": "start", "unmoved": "start"}, False),
    ],
)
def test_another_writers_equal_build_or_deletion_is_not_our_push(refs, expected):
    repository = Repository(MemoryRemote(), Clock())
    builder, ids = CommitBuilder(repository, repository.now()), {}
    parents = {"start": "", "built": "", "ours": "start", "theirs": "start", "after ours": "ours"}
    for name, parent in parents.items():
        ids[name] = builder.commit(None, {}, [ids.get(parent)], name)
    moves = {
        "lock": Move(ids["start"], ids["ours"]),
        "build": Move(None, ids["built"]),
        "old": Move(ids["start"], NO_OBJECT),
        "unmoved": Move(ids["start"], ids["start"]),
    }
    view = SimpleNamespace(repository=repository, refs={r: ids[n] for r, n in refs.items()})

    assert _has_landed(view, moves) is expected


def test_a_race_that_is_lost_beside_a_rulesets_words_is_run_again(cli, server, repository):
    blue, green = acquire(cli, target="slot:blue"), acquire(cli, target="slot:green")
    repository.install_hook("pre-receive", "echo 'GH013: rule violations, not enforced' >&2")
    server.before(is_push, green.release)

    blue.release()

    assert outcomes(repository) == ["success", "success"]


def test_an_outage_inside_a_reply_is_outlasted(cli, server, repository):
    lease = acquire(cli)
    repository.install_hook(
        "pre-receive",
        "echo >>tries; test $(wc -l <tries) -gt 4 && exit\n"
        "echo 'fatal error in commit_refs' >&2; exit 1",
    )

    lease.release()

    assert outcomes(repository) == ["success"]


@pytest.mark.parametrize(("status", "when"), [(401, is_listing), (403, is_push), (404, is_listing)])
def test_a_token_that_is_not_known_at_first_is_tried_again(cli, server, repository, status, when):
    lag = server.fail(status, when, times=1)

    acquire(cli)

    assert lag.hits == 1
