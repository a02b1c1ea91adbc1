"""Where a pull request's preview lies, and what a run is to do with it (rule 36)."""

import hashlib
import posixpath
from enum import Enum, auto
from urllib.parse import quote, unquote, urlsplit

from msgspec.structs import replace

from ..observations import PullRequest
from ..status import Refusal, Status
from ..target import Site
from ..text import short
from .options import SiteOptions

DEFAULT_PARENT = "pr-preview"


class PreviewAction(Enum):
    DEPLOY = auto()
    REMOVE = auto()


def preview_options(options: SiteOptions, number: int) -> SiteOptions:
    """`destination-dir` is the parent. `site-url` may be the root's, the parent's or our own."""
    parent, name = options.destination_dir or DEFAULT_PARENT, f"pr-{number}"
    folder, url = posixpath.join(parent, name), options.site_url
    if url:
        last = posixpath.basename(unquote(urlsplit(url).path).rstrip("/"))
        if last != name:
            url += f"{quote(name if last == posixpath.basename(parent) else folder)}/"
    return replace(options, destination_dir=folder, site_url=url)


def decide_preview(event: PullRequest, now: PullRequest) -> PreviewAction:
    """What GitHub says now decides, and not ancestry, which a force push turns round."""
    if now.is_closed:
        return PreviewAction.REMOVE
    if event.is_closed:
        raise Refusal(
            Status.SUPERSEDED, f"Pull request {now.number} is open again, so its preview stays."
        )
    if now.head != event.head:
        raise Refusal(
            Status.SUPERSEDED,
            f"This run built {short(event.head)}, and pull request {now.number} is at"
            f" {short(now.head)} by now. That commit's run deploys the preview.",
        )
    return PreviewAction.DEPLOY


def comment_on(event: PullRequest, site: Site, url: str | None, *, is_live: bool) -> str:
    """Markdown with no text that the pull request's author chose. Line 1 says which preview's."""
    tag = f"<!-- publish-lease preview {hashlib.sha256(site.key.encode()).hexdigest()[:16]} -->"
    folder, commit = f"`{quote(site.folder)}`", quote(event.head[:7])
    if not is_live:
        return f"{tag}\nThis pull request is closed, so its preview in {folder} was removed."
    where = f"is live at <{quote(url, safe=':/%')}>" if url else f"was pushed to {folder}."
    return f"{tag}\nThe preview of {commit} {where}"
