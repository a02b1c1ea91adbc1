"""Fetching a lock's wheels side by side, checking each against the lock, and unpacking them."""

import configparser
import gzip
import hashlib
import io
import os
import re
import ssl
import zipfile
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import HTTPSHandler, Request, build_opener

from . import pip_settings

TIMEOUT = 15
_PIN = re.compile(r"^([\w.-]+)==(\S+)(?: ; (.+?))? \\\n((?: +--hash=.+\n)+)", re.MULTILINE)
_REACH = (
    "Let the runner reach a package index, or name your mirror in PIP_INDEX_URL. A release of the"
    " Docker action needs no index."
)


class Unavailable(Exception):
    """Why the wheels were not fetched, and what to do if no installer gets them either."""

    def __init__(self, cause: str, fix: str = _REACH) -> None:
        super().__init__(cause)
        self.fix = fix


class Pin(NamedTuple):
    name: str
    version: str
    hashes: list[str]


def unpack_all(lock: Path, folder: Path) -> None:
    """Nothing is unpacked until every wheel is here and has a hash that the lock lists."""
    try:
        settings = pip_settings.read(os.environ)
    except (configparser.Error, UnicodeError):
        raise Unavailable("pip's configuration file cannot be read", "Mend that file.") from None
    index = settings.get("index-url") or _from_pip("_internal.models.index").PyPI.simple_url
    if {"no-index", "proxy", "client-cert"} & settings.keys() or "@" in index:
        raise Unavailable("pip's settings ask for more than a plain index")
    marker, tags = (_from_pip(f"_vendor.packaging.{name}") for name in ("markers", "tags"))
    pins = [
        Pin(name, version, re.findall("sha256:([0-9a-f]+)", hashes))
        for name, version, condition, hashes in _PIN.findall(lock.read_text("utf-8"))
        if not condition or marker.Marker(condition).evaluate()
    ]
    ranks = {str(tag): rank for rank, tag in enumerate(tags.sys_tags())}
    try:
        get = _getter(settings.get("cert") or os.environ.get("REQUESTS_CA_BUNDLE"))
        with ThreadPoolExecutor(len(pins)) as pool:
            wheels = list(pool.map(lambda pin: _fetch(pin, index, ranks, get), pins))
    except Unavailable:
        raise
    except Exception as error:
        host = urlsplit(index).hostname or "the index"
        raise Unavailable(f"{host} did not give the wheels ({ascii(str(error))[1:-1]})") from None
    for wheel in wheels:
        zipfile.ZipFile(io.BytesIO(wheel)).extractall(folder)


def _from_pip(module: str) -> Any:
    """pip knows the default index, and which wheels fit this Python. These parts load quickly."""
    try:
        return import_module(f"pip.{module}")
    except ImportError:
        fix = "Add actions/setup-python before this step."
        raise Unavailable("this Python has no pip that we can read", fix) from None


def _getter(authorities: str | None) -> Callable[[str], tuple[str, bytes]]:
    """A function from an address to where it led, and what was there."""
    opener = build_opener(HTTPSHandler(context=ssl.create_default_context(cafile=authorities)))

    def get(url: str) -> tuple[str, bytes]:
        request = Request(
            url, headers={"Accept": "text/html, */*;q=0.1", "Accept-Encoding": "gzip"}
        )
        with opener.open(request, timeout=TIMEOUT) as response:
            body, is_packed = response.read(), response.headers["Content-Encoding"] == "gzip"
            return response.url, gzip.decompress(body) if is_packed else body

    return get


def _fetch(
    pin: Pin, index: str, ranks: Mapping[str, int], get: Callable[[str], tuple[str, bytes]]
) -> bytes:
    base, page = get(f"{index.rstrip('/')}/{pin.name}/")
    _, wheel = get(urljoin(base, best_link(pin, page.decode(), ranks)))
    if hashlib.sha256(wheel).hexdigest() not in pin.hashes:
        raise Unavailable(
            f"the index's wheel of {pin.name} {pin.version} has a hash that the lock does not list",
            "That wheel was not unpacked. Tell whoever runs the index, or name another in"
            " PIP_INDEX_URL.",
        )
    return wheel


def best_link(pin: Pin, page: str, ranks: Mapping[str, int]) -> str:
    """The wheel that fits this Python best, of those that the index does not say are others."""
    fitting: list[tuple[int, str]] = []
    for link in re.findall(r'href="([^"]+)"', page):
        if f"-{pin.version}-" not in link:
            continue
        address, _, claimed = link.replace("&amp;", "&").partition("#sha256=")
        name = unquote(urlsplit(address).path)
        if name.endswith(".whl") and (not claimed or claimed in pin.hashes):
            pythons, abis, systems = (part.split(".") for part in name[:-4].split("-")[-3:])
            tags = (f"{p}-{a}-{s}" for p in pythons for a in abis for s in systems)
            fitting += [(ranks[tag], address) for tag in tags if tag in ranks]
    if not fitting:
        raise Unavailable(
            f"the index has no locked wheel of {pin.name} {pin.version} for this Python",
            "Choose another Python with actions/setup-python, or another index with PIP_INDEX_URL.",
        )
    return min(fitting)[1]
