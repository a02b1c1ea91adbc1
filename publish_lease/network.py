"""HTTP connections as both the store and readback want them: no hidden retry, sleep or redirect."""

from collections.abc import Mapping
from urllib.parse import unquote, urlsplit

import urllib3

from . import __version__


class Connections:
    def __init__(self, environ: Mapping[str, str], authorities: str | None = None) -> None:
        lowered = {name.lower(): value for name, value in sorted(environ.items()) if value}
        self._proxies = {
            name.removesuffix("_proxy"): value
            for name, value in lowered.items()
            if name.endswith("_proxy")
        }
        self._authorities = authorities
        self._pools: dict[str | None, urllib3.PoolManager] = {}

    def open(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        timeout: float,
        body: object = None,
    ) -> urllib3.BaseHTTPResponse:
        """Send one request. The caller reads the body and hands the response to `finish`."""
        return self._pool(url).urlopen(
            method,
            url,
            body=body,
            headers={"User-Agent": f"publish-lease/{__version__}", **headers},
            timeout=urllib3.Timeout(connect=timeout, read=timeout),
            retries=False,
            redirect=False,
            preload_content=False,
        )

    def _pool(self, url: str) -> urllib3.PoolManager:
        proxy = self._proxy(url)
        if proxy not in self._pools:
            if proxy is None:
                self._pools[proxy] = urllib3.PoolManager(ca_certs=self._authorities)
            else:
                proxy_url = proxy if "://" in proxy else f"http://{proxy}"
                secret = urllib3.util.parse_url(proxy_url).auth
                self._pools[proxy] = urllib3.ProxyManager(
                    proxy_url,
                    proxy_headers=urllib3.make_headers(proxy_basic_auth=secret and unquote(secret)),
                    ca_certs=self._authorities,
                )
        return self._pools[proxy]

    def _proxy(self, url: str) -> str | None:
        parts = urlsplit(url)
        proxy = self._proxies.get(parts.scheme) or self._proxies.get("all")
        if proxy is None:
            return None
        from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

        return None if proxy_bypass_environment(parts.netloc, self._proxies) else proxy


def finish(response: urllib3.BaseHTTPResponse) -> None:
    """Keep the connection if the body was read to its end, and drop it if not."""
    response.close()
    response.release_conn()


def retry_after(response: urllib3.BaseHTTPResponse) -> float:
    value = response.headers.get("Retry-After", "")
    return float(value) if value.isascii() and value.isdigit() else 0.0


def describe(error: Exception) -> str:
    """The cause of a network error, without urllib3's wrapping."""
    cause: BaseException = error
    while (inner := cause.__cause__ or cause.__context__) is not None:
        cause = inner
    return getattr(cause, "strerror", None) or str(cause) or type(cause).__name__
