"""The one client for GitHub's services: its API, its artifact store and its identity tokens.

A request has a time limit, and its answer has a size limit. Every failure is an `ApiError`.
"""

import re
import threading
from collections.abc import Callable, Mapping
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urljoin

import msgspec

from ..clock import Clock
from ..model.document import MEGABYTE, Record
from ..model.status import Refusal, Status
from ..model.text import duration, printable
from ..network import Connections, describe, finish

TIMEOUT = 15.0
PAUSES = (1, 1)  # between the tries of a request
LONGEST_PAUSE = 60  # a lease is held meanwhile, so the hourly limit is not waited for
LARGEST_ANSWER = 20 * MEGABYTE
GRAPHQL = "/graphql"

T = TypeVar("T")


class GitHub(Record):
    server: str
    api: str
    token: str | None
    own_repository: str | None = None  # the one whose workflow we run in
    source_token: str | None = None
    variables: Mapping[str, str] = {}  # the environment, for its proxies and authorities

    def token_for(self, repository: str) -> str | None:
        """`token` may be good only for the site's repository."""
        is_own = repository.lower() == (self.own_repository or "").lower()
        return self.source_token if is_own and self.source_token else self.token

    def client(self, token: str | None) -> "Client":
        return RestClient(self.api, token, self.variables)


class ApiError(Exception):
    """GitHub refused a request, or gave no usable answer. The text holds no address or token."""

    def __init__(
        self, cause: str, status: int | None = None, *, words: str = "", pause: int | None = None
    ) -> None:
        super().__init__(cause)
        self.status = status
        self.words = words  # the server's own explanation
        self.pause = pause  # how long a rate limit holds

    @property
    def is_denial(self) -> bool:
        """A 404 is one too, since that is how GitHub hides what a token may not see."""
        return self.status in (401, 403, 404) and self.pause is None

    @property
    def may_pass(self) -> bool:
        if self.pause is not None:
            return self.pause <= LONGEST_PAUSE
        return self.status is None or self.status >= 500

    @property
    def result(self) -> Status:
        return Status.DENIED if self.is_denial else Status.UNREACHABLE


class _Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]  # by their names in lower case
    body: str


class Client:
    """One service. No redirect is followed, so its credential goes nowhere else (rule 31)."""

    def __init__(self, base: str, token: str | None, variables: Mapping[str, str]) -> None:
        self._base, self._token = base, token
        names = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
        self._connections = Connections(
            variables, next(filter(None, map(variables.get, names)), None)
        )

    def ask(
        self, method: str, path: str, kind: type[T], body: object = None, timeout: float = TIMEOUT
    ) -> T:
        """Send JSON once, and read the answer as a `kind`. `path` is appended to the base."""
        answer = self._within(timeout, self._request(method, path, body, timeout))
        try:
            return msgspec.json.decode(answer or "null", type=kind, strict=False)
        except msgspec.DecodeError:
            raise ApiError("a senseless answer") from None

    def put(self, path: str, body: bytes, timeout: float) -> None:
        headers = {"Content-Type": "application/octet-stream"}
        self._within(timeout, lambda: self._send("PUT", self._base + path, headers, body, timeout))

    def _request(
        self, method: str, path: str, body: object, timeout: float
    ) -> Callable[[], _Answer]:
        headers = {"Accept": "application/json", "Content-Type": "application/json"}
        headers["Authorization"] = f"Bearer {self._token}"
        sent = None if body is None else msgspec.json.encode(body)
        return lambda: self._send(method, self._base + path, headers, sent, timeout)

    def _send(
        self, method: str, url: str, headers: Mapping[str, str], body: object, timeout: float
    ) -> _Answer:
        response = self._connections.open(method, url, headers, timeout, body)
        try:
            text = response.read(LARGEST_ANSWER).decode(errors="replace")
        finally:
            finish(response)
        return _Answer(response.status, {k.lower(): v for k, v in response.headers.items()}, text)

    def _within(self, timeout: float, request: Callable[[], _Answer]) -> str:
        """A thread waits for the answer, so that `timeout` bounds all of it."""
        outcome: list[_Answer | ApiError] = []

        def exchange() -> None:
            try:
                outcome.append(request())
            except Refusal as refusal:
                outcome.append(ApiError(" ".join(refusal.message.splitlines()).rstrip(".")))
            except Exception as error:
                # Its words may quote a header or the address, and an upload's address is a secret.
                is_header = "header value" in (cause := describe(error))
                cause = "the token has a character that HTTP does not allow" if is_header else cause
                outcome.append(ApiError(printable(re.sub(r"\?\S+", "", cause))[:200]))

        thread = threading.Thread(target=exchange, daemon=True)
        thread.start()
        thread.join(timeout)
        answer = outcome[0] if outcome else ApiError("no answer in time")
        if isinstance(answer, ApiError):
            raise answer
        if answer.status >= 300:
            raise _refusal(answer)
        return answer.body


class RestClient(Client):
    """GitHub's API, through PyGithub. It follows a renamed repository, on the same server only."""

    def _request(
        self, method: str, path: str, body: object, timeout: float
    ) -> Callable[[], _Answer]:
        from github import Auth, Github  # slow to load, and an uncontended lease has no need of it

        requester = Github(
            base_url=self._base,
            auth=Auth.Token(self._token) if self._token else None,
            retry=None,  # its own would sleep until the hourly limit is lifted
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester
        # Its own connections take their proxies from this process's environment. The public way
        # to replace them would do so for every user of PyGithub in the process.
        wire = _Wire(urljoin(self._base, "/").rstrip("/"), partial(self._send, timeout=timeout))
        vars(requester)["_Requester__connectionClass"] = lambda *_, **__: wire
        url = requester.graphql_url if path == GRAPHQL else path
        return lambda: _Answer(*requester.requestJson(method, url, input=body))


class _Wire:
    """What PyGithub expects of a connection."""

    host = None

    def __init__(self, origin: str, send: Callable[..., _Answer]) -> None:
        self._origin, self._send = origin, send

    def request(self, method: str, path: str, body: object, headers: object, _: bool) -> None:
        self._answer = self._send(method, self._origin + path, headers, body)

    def getresponse(self) -> object:
        status, headers, body = self._answer
        return SimpleNamespace(status=status, getheaders=headers.items, read=lambda: body)

    def close(self) -> None:
        """The connection is the client's, and stays open."""


def repeated(work: Callable[[], T], clock: Clock, pauses: tuple[float, ...] = PAUSES) -> T:
    """Try again after an outage or a short rate limit. `work` must be safe to repeat."""
    for pause in pauses:
        try:
            return work()
        except ApiError as error:
            if not error.may_pass:
                raise
            clock.sleep(pause if error.pause is None else error.pause)
    return work()


def _refusal(answer: _Answer) -> ApiError:
    status, words = answer.status, _words(answer.body)
    asked = answer.headers.get("retry-after", "")
    if status in (403, 429) and answer.headers.get("x-ratelimit-remaining") == "0":
        return ApiError("the token's requests for this hour are used up", status, pause=3600)
    if asked or status == 429 or (status == 403 and "rate limit" in words.lower()):
        pause = int(asked) if asked.isdecimal() else 60  # as GitHub's docs advise
        return ApiError(f"a rate limit holds for {duration(pause)}", status, pause=pause)
    return ApiError(f"HTTP {status}", status, words=words)


def _words(body: str) -> str:
    """The API explains an error in `message`, and the artifact store in `msg`."""
    try:
        document = msgspec.json.decode(body, type=dict[str, Any])
    except msgspec.DecodeError:
        return ""
    return printable(str(document.get("message") or document.get("msg") or ""))
