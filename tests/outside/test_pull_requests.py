"""Asking GitHub about a pull request, and keeping one comment on it."""

import json

import pytest

from publish_lease.clock import Clock
from publish_lease.model.status import Invalid, Refusal
from publish_lease.outside.api import GitHub
from publish_lease.outside.pull_requests import PullRequests
from tests.rigs.git_server import WRITE_TOKEN
from tests.rigs.pull_request_api import BOT

TAG = "<!-- ours -->"


class Sleeper(Clock):
    def __init__(self):
        self.pauses = []

    def sleep(self, seconds):
        self.pauses.append(seconds)


@pytest.fixture
def clock():
    return Sleeper()


@pytest.fixture
def event_file(tmp_path, api):
    (tmp_path / "event.json").write_text(json.dumps(api.pulls.set(7, "a" * 40)))
    return tmp_path / "event.json"


@pytest.fixture
def pulls(api, event_file, clock):
    """`token` is for the site's repository, and cannot see this one."""
    github = GitHub(
        server="", api=api.url, token="site", own_repository="acme/blog", source_token=WRITE_TOKEN
    )
    return PullRequests(github, "acme/blog", str(event_file), clock)


def test_one_request_says_how_the_pull_request_stands_now(pulls, api):
    api.pulls.set(7, "b" * 40, "closed")
    now = pulls.look_up()
    assert (pulls.event.head, pulls.event.is_closed) == ("a" * 40, False)
    assert (now.head, now.is_closed, len(api.requests)) == ("b" * 40, True, 1)


@pytest.mark.parametrize(
    ("origin", "is_fork"), [("Acme/Blog", False), ("visitor/blog", True), (None, True)]
)
def test_a_fork_is_any_other_repository_even_a_deleted_one(pulls, api, event_file, origin, is_fork):
    event_file.write_text(json.dumps(api.pulls.set(7, "a" * 40, origin=origin)))
    assert pulls.event.is_from_fork == is_fork


@pytest.mark.parametrize(("sender", "is_its"), [("dependabot[bot]", True), ("a-person", False)])
def test_a_run_is_dependabots_only_if_dependabot_started_it(pulls, api, event_file, sender, is_its):
    event_file.write_text(json.dumps(api.pulls.set(7, "a" * 40) | {"sender": {"login": sender}}))
    assert pulls.event.is_dependabots == is_its


def test_another_pull_request_is_asked_for_by_its_number(pulls, api):
    api.pulls.set(3, "c" * 40, "closed")
    assert (pulls.look_up(3).is_closed, pulls.look_up().is_closed) == (True, False)


@pytest.mark.parametrize("content", [None, "", "{}", '{"pull_request": {"number": "7"}}'])
def test_an_event_that_is_missing_or_no_pull_requests_is_invalid(pulls, event_file, content):
    event_file.unlink() if content is None else event_file.write_text(content)
    with pytest.raises(Invalid, match="GITHUB_EVENT_PATH"):
        pulls.look_up()


@pytest.mark.parametrize(
    ("status", "headers", "result", "cause", "pauses"),
    [
        (404, {}, "denied", "pull-requests: read", []),
        (403, {"X-RateLimit-Remaining": "0"}, "unreachable", "this hour", []),
        (429, {"Retry-After": "600"}, "unreachable", "10m", []),
        (403, {"Retry-After": "5"}, "unreachable", "rate limit", [5, 5]),
        (429, {}, "unreachable", "rate limit", [60, 60]),
        (502, {}, "unreachable", "502", [1, 1]),
    ],
)
def test_no_failure_is_taken_for_a_closed_pull_request(
    pulls, api, clock, status, headers, result, cause, pauses
):
    api.fail(status, headers)
    with pytest.raises(Refusal, match=cause) as refusal:
        pulls.look_up()
    assert (refusal.value.status, clock.pauses) == (result, pauses)
    assert cause.removesuffix("read") in pulls.comment(f"{TAG}\nLive", may_add=True)


def test_an_answer_that_is_no_pull_request_is_no_answer(pulls, api):
    api.fail(200)
    with pytest.raises(Refusal, match="did not say"):
        pulls.look_up()
    assert pulls.comment(f"{TAG}\nLive", may_add=True)


def test_a_short_rate_limit_is_waited_out(pulls, api):
    api.fail(429, {"Retry-After": "3"}, times=1)
    assert pulls.comment(f"{TAG}\nLive", may_add=True) is None
    assert api.pulls.said(7) == [f"{TAG}\nLive"]


@pytest.mark.parametrize("login", [BOT, "a-person-with-a-token"])
def test_our_comment_is_found_on_a_later_page_and_no_others_is_edited(pulls, api, login):
    api.pulls.login = login
    others = [
        *[("reviewer", f"{TAG}\nCopied"), ("other-app[bot]", f"{TAG}\nCopied")],
        *[(login, f"Another tool quotes\n{TAG}"), (login, "<!-- another folder -->\nLive")],
        *[("reviewer", "Nice")] * 200,
    ]
    for author, body in others:
        api.pulls.add_comment(7, body, author)

    for text in ("First", "Second", "Second"):
        assert pulls.comment(f"{TAG}\n{text}", may_add=True) is None

    written = [(comment["user"]["login"], comment["body"]) for comment in api.pulls.comments]
    assert written == [*others, (login, f"{TAG}\nSecond")]
    assert [call.method for call in api.requests].count("PATCH") == 1


def test_a_removal_adds_no_comment_where_there_was_none(pulls, api):
    assert pulls.comment(f"{TAG}\nRemoved", may_add=False) is None
    assert api.pulls.comments == []
