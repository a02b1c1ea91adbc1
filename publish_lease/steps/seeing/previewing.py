"""The part of a preview's comment that links to the pages which differ from the public site's."""

import posixpath

from ...git.contents import StoredContents
from ...model.changes.comment import page_links
from ...model.posts.routes import is_page
from ...model.site.manifest import DEFAULT_MARKER_PATH
from ...model.status import Refusal
from ...model.target import Site
from ..builds.contents import stored_contents
from ..builds.site_tree import SiteTree
from ..context import Context
from ..request import Lease
from .comparing import compare_builds


def links_for_comment(context: Context, lease: Lease, site: Site, url: str | None) -> str:
    """Markdown to append. The preview is live by now, so a failure here is only a warning."""
    try:
        snapshot, root = context.read(lease), Site(target=site.target)
        own, public = snapshot.state.manifest(site), snapshot.state.manifest(root)
        built = stored_contents(snapshot, own) if own else None
        tree = SiteTree(snapshot, root, DEFAULT_MARKER_PATH, public.keep if public else ())
        previews = f"{posixpath.dirname(site.folder)}/"
        files = {p: e for p, e in tree.gated(tree.files).items() if not p.startswith(previews)}
        if built is None or not any(map(is_page, files)):
            return ""
        before = StoredContents(snapshot.repository, files)
        return page_links(compare_builds(before, built, both_in=snapshot.repository), url)
    except Refusal as refusal:
        context.warn(f"The comment does not list the pages that differ. {refusal.cause}")
        return ""
