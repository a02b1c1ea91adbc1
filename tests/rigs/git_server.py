"""The real `git http-backend` behind an HTTP server that can be made to misbehave.

This file needs only git and the standard library, so that it can be copied into a container:

    python git_server.py ROOT --port 8000 --repository acme/blog
"""

import argparse
import base64
import contextlib
import functools
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import IO, Self
from urllib.parse import urlsplit

WRITE_TOKEN = "token-that-may-write"
READ_TOKEN = "token-that-may-only-read"
PATIENCE = 120.0
CHUNK = 1 << 16
GIT_PATH = re.compile(r"/([\w-][\w.-]*/[\w-][\w.-]*?)(?:\.git)?/(info/refs|git-\w+-pack)")


@dataclass
class Request:
    """One entry of the request log."""

    method: str
    path: str
    query: str
    headers: dict[str, str]
    arrived: float = field(default_factory=time.monotonic)
    refs: tuple[str, ...] = ()
    """The refs that a push asks to move."""
    lists_some: bool = False
    """It is an `ls-refs`."""
    bytes_in: int = 0
    bytes_out: int = 0
    status: int | None = None

    @property
    def token(self) -> str | None:
        """The password of Basic authentication."""
        scheme, _, credentials = self.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "basic":
            return None
        return base64.b64decode(credentials).decode().partition(":")[2]


Match = Callable[[Request], bool]
Action = Callable[[], object]


def anything(request: Request) -> bool:
    return True


def is_listing(request: Request) -> bool:
    return request.path.endswith("/info/refs") or request.lists_some


def is_fetch(request: Request) -> bool:
    return request.path.endswith("/git-upload-pack") and not request.lists_some


def is_push(request: Request) -> bool:
    # Before a large push, git probes with an empty one.
    return bool(request.refs)


def is_push_to(prefix: str) -> Match:
    return lambda request: any(ref.startswith(prefix) for ref in request.refs)


@dataclass
class Fault:
    """What happens to `times` matching requests (all, if None) after `skip` have passed."""

    when: Match
    times: int | None = 1
    skip: int = 0
    before: Action | None = None
    after: Action | None = None
    answer: tuple[int, str, dict[str, str]] | None = None
    drop_reply: bool = False
    hits: int = 0

    def strikes(self, request: Request) -> bool:
        if self.hits == self.times or not self.when(request):
            return False
        if self.skip:
            self.skip -= 1
            return False
        self.hits += 1
        return True


class Hold:
    """Keeps one request inside the server until the test lets it go."""

    def __init__(self) -> None:
        self._reached = threading.Event()
        self._released = threading.Event()

    def __call__(self) -> None:
        self._reached.set()
        self._released.wait()

    def wait(self) -> None:
        if not self._reached.wait(PATIENCE):
            raise TimeoutError("the request to hold never came")

    def release(self) -> None:
        self._released.set()


class GitServer(ThreadingHTTPServer):
    """Serves ROOT/OWNER/NAME.git at /OWNER/NAME(.git), from a thread while used in `with`.

    The public attributes are switches, and may be changed at any time.
    """

    request_queue_size = 256

    def __init__(self, root: Path, host: str = "127.0.0.1", port: int = 0) -> None:
        super().__init__((host, port), _Handler)
        self.root = root
        self.url = f"http://{host}:{self.server_port}"
        self.delay = 0.0
        """Seconds added to each request."""
        self.clock_skew = 0.0
        """Seconds added to the Date header."""
        self.filters = True
        self.takes_thin_packs = True
        self.says_no_thin = False
        self.access: dict[str | None, str] = {WRITE_TOKEN: "write", READ_TOKEN: "read"}
        """What each token may do. The key None stands for a request with no credentials."""
        self.requests: list[Request] = []
        self._faults: list[Fault] = []
        self._holds: list[Hold] = []
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.heal()
        self.shutdown()
        self.server_close()

    def create(self, name: str) -> Path:
        """Make the empty bare repository OWNER/NAME."""
        path = self.root / f"{name}.git"
        subprocess.run(["git", "init", "-q", "--bare", "--template=", "-bmain", path], check=True)
        return path

    def url_of(self, name: str, token: str | None = None) -> str:
        origin = self.url.replace("//", f"//x-access-token:{token}@") if token else self.url
        return f"{origin}/{name}.git"

    @property
    def pushes(self) -> list[Request]:
        return [request for request in self.requests if is_push(request)]

    def fail(
        self,
        status: int,
        when: Match = anything,
        *,
        times: int | None = None,
        skip: int = 0,
        text: str = "The server is having a bad day.",
        headers: dict[str, str] | None = None,
    ) -> Fault:
        """Answer with `status` and never show the request to git."""
        return self._add(Fault(when, times, skip, answer=(status, text, headers or {})))

    def drop_reply(self, when: Match = is_push, *, times: int | None = 1, skip: int = 0) -> Fault:
        """Let git carry out the request, then close the connection without a word."""
        return self._add(Fault(when, times, skip, drop_reply=True))

    def before(self, when: Match, act: Action, *, times: int | None = 1, skip: int = 0) -> Fault:
        """Act once the whole request has arrived, before git sees it."""
        return self._add(Fault(when, times, skip, before=act))

    def after(self, when: Match, act: Action, *, times: int | None = 1, skip: int = 0) -> Fault:
        """Act once git has finished, before the client hears of it."""
        return self._add(Fault(when, times, skip, after=act))

    def hold(self, when: Match = is_push, *, landed: bool = False, skip: int = 0) -> Hold:
        """Stop one request before git sees it or, if `landed`, before the client gets the reply."""
        hold = Hold()
        self._holds.append(hold)
        (self.after if landed else self.before)(when, hold, skip=skip)
        return hold

    def heal(self) -> None:
        """Forget every fault and let every held request go."""
        with self._lock:
            self._faults.clear()
        for hold in self._holds:
            hold.release()

    def admit(self, request: Request) -> list[Fault]:
        with self._lock:
            self.requests.append(request)
            return [fault for fault in self._faults if fault.strikes(request)]

    def handle_error(self, request: object, client_address: object) -> None:
        # Tests kill clients on purpose.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def _add(self, fault: Fault) -> Fault:
        with self._lock:
            self._faults.append(fault)
        return fault


Reply = tuple[int, dict[str, str], Iterable[bytes]]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: GitServer

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, address.path, address.query, headers)
        # The body is kept whole, so that a held push can still land after its client has died.
        with tempfile.TemporaryFile() as body:
            self._receive(body)
            request.bytes_in = body.tell()
            if request.path.endswith("/git-receive-pack"):
                request.refs = tuple(_pushed_refs(body.fileno()))
            request.lists_some = b"command=ls-refs" in os.pread(body.fileno(), 20, 0)
            body.seek(0)
            self._serve(request, body)

    do_POST = do_GET

    def _serve(self, request: Request, body: IO[bytes]) -> None:
        faults = self.server.admit(request)
        time.sleep(self.server.delay)
        for fault in faults:
            if fault.before:
                fault.before()
        with self._reply(request, body, faults) as (status, headers, chunks):
            if faults:
                chunks = list(chunks)  # git has finished once its output has ended
            request.status = status
            for fault in faults:
                if fault.after:
                    fault.after()
            if any(fault.drop_reply for fault in faults):
                self.close_connection = True
                return
            self.send_response(status)
            for name, value in {**headers, "Transfer-Encoding": "chunked"}.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in filter(None, chunks):
                request.bytes_out += len(chunk)
                self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def _reply(
        self, request: Request, body: IO[bytes], faults: list[Fault]
    ) -> contextlib.AbstractContextManager[Reply]:
        for fault in faults:
            if fault.answer:
                return _plain(*fault.answer)
        access = self.server.access.get(request.token)
        if access is None:
            challenge = {"WWW-Authenticate": 'Basic realm="git"'}
            return _plain(401, "Invalid username or token.", challenge)
        route = GIT_PATH.fullmatch(request.path)
        if route is None or not (self.server.root / f"{route[1]}.git").is_dir():
            return _plain(404, "Repository not found.", {})
        if access != "write" and "git-receive-pack" in request.path + request.query:
            return _plain(403, "Write access to repository not granted.", {})
        if request.refs and not self.server.takes_thin_packs and _is_thin(body):
            return _plain(500, "A delta has no base.", {})
        return self._backend(request, f"/{route[1]}.git/{route[2]}", body)

    @contextlib.contextmanager
    def _backend(self, request: Request, path: str, body: IO[bytes]) -> Iterator[Reply]:
        settings = {
            "http.receivepack": "true",
            "receive.autogc": "false",
            "receive.fsckObjects": "true",
            "safe.directory": "*",
            "uploadpack.allowFilter": str(self.server.filters),
            "uploadpack.allowAnySHA1InWant": str(self.server.filters),
        }
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REQUEST_METHOD": request.method,
            "PATH_INFO": path,
            "QUERY_STRING": request.query,
            "CONTENT_TYPE": request.headers.get("content-type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("content-encoding", ""),
            "HTTP_GIT_PROTOCOL": request.headers.get("git-protocol", ""),
        }
        environment["GIT_CONFIG_PARAMETERS"] = " ".join(f"'{k}={v}'" for k, v in settings.items())
        with subprocess.Popen(
            [_http_backend()], env=environment, stdin=body, stdout=subprocess.PIPE
        ) as git:
            output = git.stdout
            assert output is not None
            lines = iter(lambda: output.readline().decode().strip(), "")
            headers = dict(line.split(": ", 1) for line in lines)
            headers.pop("Content-Length", None)
            status = int(headers.pop("Status", "200")[:3])
            chunks: Iterable[bytes] = iter(lambda: output.read1(CHUNK), b"")
            if self.server.says_no_thin:  # in place of a word as long, so the lengths hold
                chunks = [b"".join(chunks).replace(b" ofs-delta ", b" no-thin   ")]
            yield status, headers, chunks

    def _receive(self, body: IO[bytes]) -> None:
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            self._copy(int(self.headers.get("Content-Length", 0)), body)
            return
        while True:
            line = self.rfile.readline()
            if not line:
                raise ConnectionError("the client left between two chunks")
            size = int(line.split(b";")[0], 16)
            self._copy(size, body)
            self.rfile.readline()
            if size == 0:
                return

    def _copy(self, size: int, body: IO[bytes]) -> None:
        while size:
            data = self.rfile.read(min(size, CHUNK))
            if not data:
                raise ConnectionError("the client left in the middle of its request")
            size -= body.write(data)
        body.flush()

    def date_time_string(self, timestamp: float | None = None) -> str:
        return super().date_time_string(time.time() + self.server.clock_skew)

    def log_message(self, format: str, *args: object) -> None:
        """Stay quiet: `GitServer.requests` is the log."""


def _plain(status: int, text: str, headers: dict[str, str]) -> contextlib.nullcontext[Reply]:
    return contextlib.nullcontext(
        (status, {"Content-Type": "text/plain", **headers}, [text.encode()])
    )


def _is_thin(body: IO[bytes]) -> bool:
    """Whether the push's pack cannot be unpacked on its own."""
    data = os.pread(body.fileno(), 1 << 30, 0)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "it.pack").write_bytes(data[data.index(b"0000PACK") + 4 :])
        done = subprocess.run(["git", "index-pack", "it.pack"], cwd=folder, capture_output=True)
    return done.returncode != 0


@functools.cache
def _http_backend() -> str:
    """`git http-backend` would start one more process for each request."""
    return subprocess.check_output(["git", "--exec-path"], text=True).strip() + "/git-http-backend"


def _pushed_refs(body: int) -> Iterator[str]:
    """Read the `OLD NEW REF` packets that open a push."""
    offset = 0
    while size := int(os.pread(body, 4, offset) or b"0", 16):
        words = os.pread(body, size - 4, offset + 4).partition(b"\0")[0].split()
        if len(words) == 3:
            yield words[2].decode()
        offset += size


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve the bare repositories under ROOT.")
    parser.add_argument("root", type=Path)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--delay", type=float, default=0.0, help="seconds added to each request")
    parser.add_argument("--no-filters", action="store_true")
    parser.add_argument("--repository", action="append", default=[], help="OWNER/NAME to create")
    options = parser.parse_args()
    server = GitServer(options.root.resolve(), options.host, options.port)
    server.delay = options.delay
    server.filters = not options.no_filters
    for name in options.repository:
        server.create(name)
    print(server.url, flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
