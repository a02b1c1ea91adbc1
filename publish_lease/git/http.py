"""Reaching a remote over HTTP."""

import base64
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from itertools import chain, islice
from urllib.parse import urljoin

from urllib3 import BaseHTTPResponse, exceptions

from ..model.location import same_origin, without_credentials
from ..model.status import Refusal, Status, TooLarge
from ..model.text import printable
from ..network import Connections, describe, finish, retry_after
from .remote import NoAccess, NoAnswer
from .smart import RECEIVE, Reply

Credential = tuple[str, str]

WRITE_ACCESS = (
    "The token must be allowed to push: in a workflow, set `permissions: contents: write`."
    " A pull request from a fork gets a read-only token whatever it asks for."
)
_BUFFERED_CHUNKS = 5  # about 1 MB, like git: some servers take no chunked request


class HttpChannel:
    def __init__(
        self,
        url: str,
        credential: Credential | None,
        ask_helper: Callable[[], Credential | None],
        connections: Connections,
    ) -> None:
        self.url = url
        self._base = url
        self._credential = credential
        self._ask_helper = ask_helper
        self._connections = connections

    @contextmanager
    def open(
        self, service: str, version: int, request: Iterable[bytes] | None, timeout: float
    ) -> Iterator[Reply]:
        try:
            response = self._send(service, version, request, timeout)
            try:
                self._check(response, service)
                yield Reply(response.read, _date(response))
                response.read(4096)  # the end of the body, so that the connection can be kept
            finally:
                finish(response)
        except (exceptions.SSLError, exceptions.LocationValueError) as error:
            raise NoAnswer(describe(error), nobody_there=True) from error
        except (exceptions.HTTPError, OSError) as error:
            nobody_there = isinstance(error, exceptions.NewConnectionError)
            raise NoAnswer(describe(error), nobody_there=nobody_there) from error

    def _send(
        self, service: str, version: int, request: Iterable[bytes] | None, timeout: float
    ) -> BaseHTTPResponse:
        # Some servers speak the smart protocol only to an agent that starts with git/.
        headers = {"User-Agent": "git/2 (publish-lease)", "Cache-Control": "no-cache"}
        if version == 2:
            headers["Git-Protocol"] = "version=2"
        method, tail, body = "GET", f"/info/refs?service={service}", None
        if request is not None:
            headers["Content-Type"] = f"application/x-{service}-request"
            headers["Accept"] = f"application/x-{service}-result"
            method, tail, body = "POST", f"/{service}", _body(request)

        # A fetch may be the first request, so it too can meet a challenge or a move.
        for _ in range(4):
            response = self._connections.open(
                method, self._base + tail, self._signed(headers), timeout, body
            )
            if isinstance(body, Iterator):  # which cannot be sent again
                break
            moved_to = urljoin(self._base, response.get_redirect_location() or "")
            if moved_to.endswith(tail) and same_origin(moved_to, self.url):
                self._base = moved_to.removesuffix(tail)  # as for a renamed repository
            elif response.status == 401 and not self._credential and (found := self._ask_helper()):
                self._credential = found
            else:
                break
            finish(response)
        return response

    def _signed(self, headers: dict[str, str]) -> dict[str, str]:
        if self._credential is None:
            return headers
        return {**headers, "Authorization": f"Basic {_basic(self._credential)}"}

    def _check(self, response: BaseHTTPResponse, service: str) -> None:
        status = response.status
        content_type = response.headers.get("Content-Type", "")
        if status == 200 and content_type.startswith(f"application/x-{service}-"):
            return
        if status == 200:
            raise Refusal(
                Status.UNREACHABLE,
                f"{self.url} answered, but not as a git server does. Check the remote's URL.",
            )
        answer = f"HTTP {status}"
        if content_type.startswith("text/plain"):
            words = response.read(2000).decode(errors="replace")
            for secret in (
                (self._credential[1], _basic(self._credential)) if self._credential else ()
            ):
                words = words.replace(secret, "***") if secret else words
            answer += f" ({printable(words.strip()[:300])})" if words.strip() else ""
        if status in (408, 429) or status >= 500 or (status == 403 and retry_after(response)):
            raise NoAnswer(answer, retry_after=retry_after(response))
        message = f"{self.url} refused with {answer}.\n{self._fix(response, service)}"
        if status in (401, 403, 404):
            raise NoAccess(message)
        if status == 413 and service == RECEIVE:
            raise TooLarge(message)
        raise Refusal(Status.DENIED, message)

    def _fix(self, response: BaseHTTPResponse, service: str) -> str:
        if moved_to := response.get_redirect_location():
            elsewhere = printable(without_credentials(moved_to).partition("/info/refs")[0])
            elsewhere = elsewhere.removesuffix(f"/{service}")
            return (
                f"It points to {elsewhere}, where no credential is sent. If that is right, use it."
            )
        if response.status == 404:
            return "Check the remote's URL. A token without access gets this answer too."
        if response.status == 413:
            return "The push is larger than the server takes. Raise its limit, or publish less."
        if self._credential is None:
            return (
                "No credential was sent. For GitHub set the token input, GITHUB_TOKEN or GH_TOKEN;"
                " for another server use git's credential helper, or put one in the URL."
            )
        check = "Check that the token is right and has not expired."
        return f"{check} {WRITE_ACCESS}" if service == RECEIVE else check


def _basic(credential: Credential) -> str:
    return base64.b64encode(":".join(credential).encode(errors="replace")).decode()


def _body(request: Iterable[bytes]) -> bytes | Iterator[bytes]:
    chunks = iter(request)
    first = list(islice(chunks, _BUFFERED_CHUNKS + 1))
    return b"".join(first) if len(first) <= _BUFFERED_CHUNKS else chain(first, chunks)


def _date(response: BaseHTTPResponse) -> datetime | None:
    try:
        date = parsedate_to_datetime(response.headers.get("Date", ""))
    except ValueError:
        return None
    return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
