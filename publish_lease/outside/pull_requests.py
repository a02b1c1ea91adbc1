"""Pull requests: their state, and our comment on the one that a workflow runs for (rule 36)."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TypeVar

import msgspec

from ..clock import Clock
from ..model.observations import PullRequest
from ..model.status import Invalid, Refusal
from ..model.text import printable
from .api import GRAPHQL, ApiError, Client, GitHub, repeated

DEPENDABOT = "dependabot[bot]"
PAGE = 100
MOST_PAGES = 25  # GitHub takes no more than 2,500 comments on one pull request
MOST_LISTED = 5 * PAGE

T = TypeVar("T")


class _Repository(msgspec.Struct):
    full_name: str


class _Head(msgspec.Struct):
    sha: str
    repo: _Repository | None = None  # none once a fork is deleted


class _Pull(msgspec.Struct):
    number: int
    state: str
    head: _Head


class _User(msgspec.Struct):
    login: str


class _Event(msgspec.Struct):
    pull_request: _Pull
    sender: _User | None = None


class _Comment(msgspec.Struct):
    url: str
    body: str | None = None
    user: _User | None = None


class _Viewer(msgspec.Struct):
    viewer: _User


class _Query(msgspec.Struct):
    data: _Viewer


class PullRequests:
    def __init__(self, github: GitHub, repository: str, event_file: str, clock: Clock) -> None:
        self._github, self._repository = github, repository
        self._event_file, self._clock = event_file, clock

    @cached_property
    def event(self) -> PullRequest:
        try:
            event = msgspec.json.decode(Path(self._event_file).read_bytes(), type=_Event)
        except (OSError, msgspec.DecodeError) as error:
            raise Invalid(
                "GITHUB_EVENT_PATH must name the pull request's event, as the runner sets it:"
                f" {printable(str(error))}"
            ) from None
        pull, origin = event.pull_request, event.pull_request.head.repo
        return PullRequest(
            number=pull.number,
            head=pull.head.sha,
            is_closed=pull.state == "closed",
            is_from_fork=not origin or origin.full_name.lower() != self._repository.lower(),
            is_dependabots=event.sender == _User(DEPENDABOT),
        )

    def look_up(self, number: int | None = None) -> PullRequest:
        """A pull request as it is now. With no number, it is the event's."""
        number = number or self.event.number
        path = f"/repos/{self._repository}/pulls/{number}"
        try:
            pull = repeated(lambda: self._client.ask("GET", path, _Pull), self._clock)
        except ApiError as error:
            raise Refusal(
                error.result,
                f"GitHub did not say whether pull request {number} is open, so its preview was"
                f" left as it is: {self._explained(error, 'read')}",
            ) from None
        return PullRequest(number=number, head=pull.head.sha, is_closed=pull.state == "closed")

    def open_numbers(self) -> set[int]:
        """Open pull requests, as far as GitHub lists them in a few requests."""
        numbers = set()
        with suppress(ApiError):
            path = f"/repos/{self._repository}/pulls?state=open&"
            for pull in islice(self._listed(path, list[_Pull]), MOST_LISTED):
                numbers.add(pull.number)
        return numbers

    def comment(self, markdown: str, *, may_add: bool, number: int | None = None) -> str | None:
        """Our comment is the one that this token's user wrote, and that has the same first line."""
        issues, tag = f"/repos/{self._repository}/issues", markdown.splitlines()[:1]
        path = f"{issues}/{number or self.event.number}/comments"

        def write() -> None:
            """It reads before it writes, so it can be repeated after an answer was lost."""
            comments = self._listed(f"{path}?", list[_Comment])
            tagged = [c for c in comments if (c.body or "").splitlines()[:1] == tag]
            user = self._own_user() if tagged else None
            ours = next((comment for comment in tagged if comment.user == user), None)
            if ours and ours.body != markdown:
                own_path = f"{issues}/comments/{ours.url.rpartition('/')[2]}"
                self._client.ask("PATCH", own_path, object, {"body": markdown})
            elif not ours and may_add:
                self._client.ask("POST", path, object, {"body": markdown})

        try:
            repeated(write, self._clock)
        except ApiError as error:
            return self._explained(error, "write")
        return None

    @cached_property
    def _client(self) -> Client:
        return self._github.client(self._github.token_for(self._repository))

    def _listed(self, path: str, kind: type[list[T]]) -> Iterator[T]:
        for page in range(1, MOST_PAGES + 1):
            found = self._client.ask("GET", f"{path}per_page={PAGE}&page={page}", kind)
            yield from found
            if len(found) < PAGE:
                return

    def _own_user(self) -> _User:
        """REST's `/user` refuses a workflow's token and an App's. GraphQL answers for them all."""
        query = {"query": "query { viewer { login } }"}
        return self._client.ask("POST", GRAPHQL, _Query, query).data.viewer

    def _explained(self, error: ApiError, access: str) -> str:
        fix = f" The workflow needs `pull-requests: {access}` on {self._repository}."
        return f"{error}.{fix * error.is_denial}"
