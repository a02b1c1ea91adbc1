"""A static site host on loopback, with the habits of real hosts and CDNs as switches.

    with SiteHost(Branch(bare_repository, "gh-pages"), base_path="/blog/") as host:
        host.freeze()        # keeps serving what it has now, whatever is pushed
        ...                  # host.url is the site-url; host.requests is the log
        host.thaw()

Like GitHub Pages, it serves `/foo/` from `foo/index.html` and `/foo` from `foo.html`, and
redirects `/foo` to `/foo/` when only the folder exists.
"""

import mimetypes
import re
import subprocess
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Self
from urllib.parse import quote, unquote, urlsplit

Reader = Callable[[str], bytes | None]


@dataclass(frozen=True)
class Folder:
    """The files of a folder, as a hosted deploy leaves them."""

    root: Path

    def read(self, path: str) -> bytes | None:
        file = self.root / path
        return file.read_bytes() if file.is_file() else None

    def snapshot(self) -> Reader:
        files = (file for file in self.root.rglob("*") if file.is_file())
        return {file.relative_to(self.root).as_posix(): file.read_bytes() for file in files}.get


@dataclass(frozen=True)
class Branch:
    """The files at the tip of a branch in a bare repository, or those under one of its folders."""

    repository: Path
    name: str = "gh-pages"
    folder: str = ""

    def read(self, path: str) -> bytes | None:
        return self._blob(f"refs/heads/{self.name}", path)

    def snapshot(self) -> Reader:
        tip = self._git("rev-parse", "--verify", f"refs/heads/{self.name}")
        return lambda path: self._blob(tip.decode().strip(), path) if tip else None

    def _blob(self, revision: str, path: str) -> bytes | None:
        return self._git("cat-file", "blob", f"{revision}:{Path(self.folder, path).as_posix()}")

    def _git(self, *arguments: str) -> bytes | None:
        command = ["git", f"--git-dir={self.repository}", *arguments]
        done = subprocess.run(command, capture_output=True, check=False)
        return done.stdout if done.returncode == 0 else None


@dataclass(frozen=True)
class Response:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Request:
    """One line of the log. Header names are in lower case, and `at` is on the monotonic clock."""

    path: str
    query: str
    headers: dict[str, str]
    status: int
    at: float


class SiteHost:
    """Serves `source` until closed. Every switch may be changed while it runs."""

    def __init__(
        self, source: Folder | Branch, *, base_path: str = "/", address: str = "127.0.0.1"
    ) -> None:
        self.source = source
        self.base_path = base_path
        self.requests: list[Request] = []
        #: Seconds for which an answer is served again, a 404 included.
        self.cache_seconds = 0.0
        #: Whether the cache treats `/page?x=1` as `/page`.
        self.ignores_query = False
        #: Seconds that must lie between two requests for one path. A quicker one gets 403.
        self.poll_gap = 0.0
        #: Whether pages are minified and given a script, as Cloudflare and Netlify do.
        self.rewrites_html = False
        #: What else is done to each page, such as adding a banner.
        self.rewrite: Callable[[bytes], bytes] = lambda page: page
        #: Whether `/foo.html` redirects to `/foo`, and `/foo/index.html` to `/foo/`.
        self.has_pretty_urls = False
        #: Every so many requests, one gets 429.
        self.throttles_every = 0
        #: Seconds that each answer takes, and the most requests that were waiting at once.
        self.delay, self.most_at_once = 0.0, 0
        #: Whether an unknown path gets the home page and a 200, as on Cloudflare Pages.
        self.answers_everything = False
        #: Path prefixes, each with the path or URL that replaces it in a 301.
        self.redirects: dict[str, str] = {}
        #: Paths whose answer is fixed, whatever the source holds.
        self.overrides: dict[str, Response] = {}

        self._at_once = 0
        self._frozen: Reader | None = None
        self._stale_answers: float = 0
        self._cache: dict[str, tuple[float, Response]] = {}
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer((address, 0), _handler_for(self))
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def origin(self) -> str:
        return "http://{}:{}".format(*self._server.server_address)

    @property
    def url(self) -> str:
        return self.origin + self.base_path

    def freeze(self, answers: float = float("inf")) -> None:
        """Lag: serve the present files until `thaw`, or for the next so many answers."""
        with self._lock:
            self._frozen, self._stale_answers = self.source.snapshot(), answers

    def thaw(self) -> None:
        with self._lock:
            self._frozen = None

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def answer(self, address: str, headers: dict[str, str]) -> Response:
        parts = urlsplit(address)
        path, now = unquote(parts.path), time.monotonic()
        with self._lock:
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        time.sleep(self.delay)
        with self._lock:
            self._at_once -= 1
            recent = self.requests if self.poll_gap else ()
            if any(seen.path == path and now - seen.at < self.poll_gap for seen in recent):
                response = Response(403, b"Too many requests from this client")
            elif self.throttles_every and (len(self.requests) + 1) % self.throttles_every == 0:
                response = Response(429, b"Slow down")
            else:
                response = self._through_cache(path, parts.query, now)
            self.requests.append(Request(path, parts.query, headers, response.status, now))
        return response

    def _through_cache(self, path: str, query: str, now: float) -> Response:
        if not self.cache_seconds:
            return self._from_origin(path)
        key = path if self.ignores_query else f"{path}?{query}"
        if key not in self._cache or now - self._cache[key][0] >= self.cache_seconds:
            self._cache[key] = now, self._from_origin(path)
        return self._cache[key][1]

    def _from_origin(self, path: str) -> Response:
        if path in self.overrides:
            return self.overrides[path]
        for prefix, replacement in self.redirects.items():
            if path.startswith(prefix):
                return _moved(replacement + quote(path.removeprefix(prefix)))
        if not path.startswith(self.base_path) or ".." in path.split("/"):
            return Response(404, b"No site here")

        if self.has_pretty_urls and path.endswith(".html"):
            return _moved(quote(re.sub(r"(?<=/)index\.html$|\.html$", "", path)))

        read = self._reader()
        inside = path.removeprefix(self.base_path)
        names = [f"{inside}index.html"] if path.endswith("/") else [inside, f"{inside}.html"]
        for name in names:
            if (body := read(name)) is not None:
                return self._file(name, body)
        if not path.endswith("/") and read(f"{inside}/index.html") is not None:
            return _moved(f"{quote(path)}/")
        if self.answers_everything and (home := read("index.html")) is not None:
            return self._file("index.html", home)
        return Response(404, b"Not found")

    def _reader(self) -> Reader:
        if self._frozen is None or self._stale_answers <= 0:
            return self.source.read
        self._stale_answers -= 1
        return self._frozen

    def _file(self, name: str, body: bytes) -> Response:
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        if kind == "text/html":
            body = self.rewrite(_rewritten(body) if self.rewrites_html else body)
        return Response(200, body, {"Content-Type": kind})


def _moved(location: str) -> Response:
    return Response(301, headers={"Location": location})


def _rewritten(page: bytes) -> bytes:
    """The same page to a reader, in other bytes."""
    page = re.sub(rb"\s+", b" ", page).replace(b'rel="canonical"', b"rel=canonical")
    page = page.replace("’".encode(), b"&#8217;")
    return page.replace(b"</head>", b'<script defer src="/cdn/beacon.js"></script></head>')


def _handler_for(host: SiteHost) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            headers = {name.lower(): value for name, value in self.headers.items()}
            response = host.answer(self.path, headers)
            self.send_response(response.status)
            for name, value in response.headers.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(response.body)))
            self.end_headers()
            try:
                self.wfile.write(response.body)
            except ConnectionError:
                # A reader with a size limit hangs up part-way.
                self.close_connection = True

        def log_message(self, format: str, *args: object) -> None:
            """`SiteHost.requests` is the log."""

    return Handler
