"""A package index on loopback, and wheels to put on it."""

import hashlib
import io
import threading
import zipfile
from collections.abc import Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

from packaging.utils import canonicalize_name


def wheel(name: str, files: Mapping[str, str]) -> bytes:
    """Version 1.0 of a package."""
    about = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
    }
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
        for path, text in about.items():
            archive.writestr(f"{name}-1.0.dist-info/{path}", text)
    return packed.getvalue()


def pin(name: str, *wheels: bytes, condition: str = "") -> str:
    """A lock's entry, as `scripts/lock` writes it."""
    hashes = [f"    --hash=sha256:{hashlib.sha256(each).hexdigest()}" for each in wheels]
    return " \\\n".join([f"{name}==1.0{condition and f' ; {condition}'}", *hashes]) + "\n"


class PackageIndex(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/simple"
        self.wheels: dict[str, bytes] = {}
        """By file name."""
        self.agents: list[str] = []
        """The program behind each request, such as `pip`."""

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: PackageIndex

    def do_GET(self) -> None:
        self.server.agents.append(self.headers["User-Agent"].partition("/")[0])
        name = self.path.strip("/").rpartition("/")[2]
        files = [f for f in self.server.wheels if canonicalize_name(f.partition("-")[0]) == name]
        page = "".join(f'<a href="../../files/{file}">{file}</a>\n' for file in files)
        body = self.server.wheels.get(name) or page.encode()
        self.send_response(200 if body else 404)
        self.send_header("Content-Type", "text/html" if page else "application/octet-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Stay quiet."""
