"""Requests to a live site. They carry no credential, and follow no redirect (rule 31)."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from queue import Empty, SimpleQueue
from typing import TypeVar

from urllib3.exceptions import HTTPError

from ..model.observations import Response
from ..model.site.page import LARGEST_PAGE
from ..model.status import Refusal
from ..network import MOST_AT_ONCE, Connections, describe, finish, retry_after

_AS_A_VISITOR = {"Accept": "*/*"}
_PAST_CACHES = {**_AS_A_VISITOR, "Cache-Control": "no-cache", "Pragma": "no-cache"}
_TOO_SLOW = Response(error="it arrives too slowly")
# More work is under way than there are requests, so that none waits while an answer is judged.
_WORKERS = MOST_AT_ONCE + 4

A = TypeVar("A")
T = TypeVar("T")


def side_by_side(work: Callable[[A], T], items: Iterable[A]) -> Iterator[T]:
    """Each result as it comes. An item is taken only when there is room to start on it."""
    done, running = SimpleQueue[T | BaseException](), 0
    for item in items:
        _start(partial(work, item), done)
        running += 1
        if running == _WORKERS:
            running -= 1
            yield _result(done.get())
    for _ in range(running):
        yield _result(done.get())


def get(connections: Connections, url: str, timeout: float) -> Response:
    """A socket's timeout starts afresh with each byte, so the whole request is timed from here."""
    done = SimpleQueue[Response | BaseException]()
    with connections.turns:
        _start(partial(_get, connections, url, timeout), done)
        try:
            return _result(done.get(timeout=timeout + 0.5))
        except Empty:
            return _TOO_SLOW


def _start(work: Callable[[], T], done: SimpleQueue[T | BaseException]) -> None:
    def run() -> None:
        try:
            done.put(work())
        except BaseException as error:
            done.put(error)

    # A daemon, so that a command which is cancelled need not wait for a slow host.
    threading.Thread(target=run, daemon=True).start()


def _result(outcome: T | BaseException) -> T:
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome


def _get(connections: Connections, url: str, timeout: float) -> Response:
    deadline, body = time.monotonic() + timeout, bytearray()
    headers = _PAST_CACHES if "publish-lease=" in url.partition("?")[2] else _AS_A_VISITOR
    try:
        response = connections.open("GET", url, headers, timeout)
        try:
            while chunk := response.read1(256 * 1024):
                body += chunk
                if len(body) > LARGEST_PAGE:
                    return Response(
                        error="it is over the limit of 10 MB for a live page",
                        is_too_large=response.status == 200,
                    )
                if time.monotonic() > deadline:
                    return _TOO_SLOW
        finally:
            finish(response)
    except Refusal as refusal:
        return Response(error=" ".join(refusal.message.splitlines()))
    except (HTTPError, OSError) as error:
        return Response(error=describe(error))
    return Response(
        status=response.status,
        body=bytes(body),
        location=response.get_redirect_location() or None,
        retry_after=retry_after(response),
        content_type=response.headers.get("Content-Type", "").partition(";")[0].strip().lower(),
        forbids_sniffing="nosniff" in response.headers.get("X-Content-Type-Options", "").lower(),
    )
