"""The one client for GitHub's services: its API, its artifact store and its identity tokens.

A request has a time limit, and its answer has a size limit. Every failure is an `ApiError`.
"""

import threading
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urljoin

import msgspec
from urllib3.exceptions import HTTPError

from ..clock import Clock
from ..model.document import MEGABYTE, Record
from ..model.location import same_origin
from ..model.status import Refusal, Status
from ..model.text import duration, printable
from ..network import Connections, describe, finish

TIMEOUT = 15.0
PAUSES = (1, 1)  # between the tries of a request
LONGEST_PAUSE = 60  # a lease is held meanwhile, so the hourly limit is not waited for
LARGEST_ANSWER = 20 * MEGABYTE
MOST_REDIRECTS = 3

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
        return Client(self.api, token and f"token {token}", self.variables)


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
    headers: Mapping[str, str]
    body: bytes


class Client:
    """One service. The credential goes to that service's origin and nowhere else (rule 31)."""

    def __init__(self, base: str, authorization: str | None, variables: Mapping[str, str]) -> None:
        self._base = base
        self._headers = {"Authorization": authorization} if authorization else {}
        names = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE")
        self._connections = Connections(
            variables, next(filter(None, map(variables.get, names)), None)
        )

    def ask(
        self, method: str, path: str, kind: type[T], body: object = None, timeout: float = TIMEOUT
    ) -> T:
        """Send JSON once, and read the answer as a `kind`. `path` is appended to the base."""
        sent = None if body is None else msgspec.json.encode(body)
        answer = self.send(method, path, sent, "application/json", timeout)
        try:
            return msgspec.json.decode(answer or b"null", type=kind, strict=False)
        except (msgspec.DecodeError, UnicodeError):
            raise ApiError("a senseless answer") from None

    def send(
        self, method: str, path: str, body: bytes | None, media_type: str, timeout: float
    ) -> bytes:
        """Send bytes once. A thread waits for the answer, so that `timeout` bounds all of it."""
        headers = {**self._headers, "Accept": "application/json", "Content-Type": media_type}
        outcome: list[_Answer | Exception] = []

        def exchange() -> None:
            try:
                outcome.append(self._exchange(method, self._base + path, headers, body, timeout))
            except Refusal as refusal:
                outcome.append(ApiError(" ".join(refusal.message.splitlines()).rstrip(".")))
            except (HTTPError, OSError) as error:
                cause = describe(error).replace(self._base, "its address")
                outcome.append(ApiError(printable(cause)[:200]))
            except ValueError:  # whose text would quote the token
                outcome.append(ApiError("the token has a character that HTTP does not allow", 401))
            except Exception as error:
                outcome.append(error)

        thread = threading.Thread(target=exchange, daemon=True)
        thread.start()
        thread.join(timeout)
        answer = outcome[0] if outcome else ApiError("no answer in time")
        if isinstance(answer, Exception):
            raise answer
        if answer.status >= 300:
            raise _refusal(answer)
        return answer.body

    def _exchange(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes | None, timeout: float
    ) -> _Answer:
        for _ in range(MOST_REDIRECTS + 1):  # GitHub redirects the old name of a repository
            response = self._connections.open(method, url, headers, timeout, body)
            try:
                answer = _Answer(response.status, response.headers, response.read(LARGEST_ANSWER))
            finally:
                finish(response)
            location = response.get_redirect_location()
            if not location or not same_origin(url := urljoin(url, location), self._base):
                break
        return answer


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
    asked = answer.headers.get("Retry-After", "")
    if status in (403, 429) and answer.headers.get("X-RateLimit-Remaining") == "0":
        return ApiError("the token's requests for this hour are used up", status, pause=3600)
    if asked or status == 429 or (status == 403 and "rate limit" in words.lower()):
        pause = int(asked) if asked.isdecimal() else 60  # as GitHub's docs advise
        return ApiError(f"a rate limit holds for {duration(pause)}", status, pause=pause)
    return ApiError(f"HTTP {status}", status, words=words)


def _words(body: bytes) -> str:
    """The API explains an error in `message`, and the artifact store in `msg`."""
    try:
        document = msgspec.json.decode(body, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeError):
        return ""
    return printable(str(document.get("message") or document.get("msg") or ""))[:500]
