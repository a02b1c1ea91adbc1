"""Where a remote is, and which credential may go there (rule 31)."""

import re
from typing import Literal, Self
from urllib.parse import SplitResult, quote, unquote, urlsplit

from .document import Record
from .status import Invalid

_SCP_LIKE = re.compile(r"(?:([^@/:]+)@)?(\[[^\]]+\]|[^@/:\\]{2,}):(.+)")
_OWNER_AND_NAME = re.compile(r"[A-Za-z0-9][\w-]*/[\w.-]+")
_FORMS = "Give an http(s) or ssh URL, the path of a repository, or OWNER/NAME."


class Location(Record):
    kind: Literal["http", "ssh", "path"]
    url: str  # with no secret in it, so it may be shown and stored
    path: str
    host: str = ""
    port: int | None = None
    user: str | None = None
    password: str | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        if "://" not in text:
            if scp := _SCP_LIKE.fullmatch(text):
                host = scp[2].strip("[]")
                return cls(kind="ssh", url=text, user=scp[1], host=host, path=scp[3])
            return cls(kind="path", url=text, path=text)
        if text.startswith("file://"):
            return cls(kind="path", url=text, path=unquote(text.removeprefix("file://")))
        parts = split_url(text)
        if parts is None or parts.scheme not in ("http", "https", "ssh"):
            raise Invalid(f"remote {without_credentials(text)!r} is not usable. {_FORMS}")
        is_ssh = parts.scheme == "ssh"
        return cls(
            kind="ssh" if is_ssh else "http",
            url=text if is_ssh and not parts.password else without_credentials(text).rstrip("/"),
            path=unquote(parts.path),
            host=parts.hostname or "",
            port=parts.port,
            user=unquote(parts.username) if parts.username else None,
            password=unquote(parts.password) if parts.password else None,
        )

    @property
    def with_credentials(self) -> str:
        if self.kind != "http" or not (self.user or self.password):
            return self.url
        secret = ":".join(quote(part or "", safe="") for part in (self.user, self.password))
        return self.url.replace("://", f"://{secret.removesuffix(':')}@", 1)

    def repository_on(self, server: str) -> str | None:
        """OWNER/NAME, if this is a repository on that GitHub server."""
        over_ssh = self.kind == "ssh" and self.host == urlsplit(server).hostname
        name = self.path.strip("/").removesuffix(".git")
        return name if (over_ssh or same_origin(self.url, server)) and is_repository(name) else None


def is_repository(text: str) -> bool:
    return _OWNER_AND_NAME.fullmatch(text) is not None


def split_url(text: str) -> SplitResult | None:
    """The parts of a URL that has a host and a valid port, if any."""
    try:
        parts = urlsplit(text)
        return parts if parts.hostname and parts.port != 0 and text.isprintable() else None
    except ValueError:
        return None


def origin(url: str) -> tuple[str, str, int] | None:
    parts = split_url(url)
    if parts is None or parts.scheme not in ("http", "https"):
        return None
    return (
        parts.scheme,
        parts.hostname or "",
        parts.port or (443 if parts.scheme == "https" else 80),
    )


def same_origin(one: str, other: str) -> bool:
    return origin(one) is not None and origin(one) == origin(other)


def without_credentials(url: str) -> str:
    return re.sub(r"://.*@", "://", url)
