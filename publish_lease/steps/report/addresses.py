"""From an address to the site and the file that it means, whether or not that is still there."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from ...git.objects import FOLDER
from ...model.site.manifest import Manifest
from ...model.target import Site
from ...model.web.addresses import files_in, is_page
from ...store.snapshot import Snapshot
from ..hosts.site_tree import SiteTree
from .records import publications


class Located(NamedTuple):
    snapshot: Snapshot
    folder: str
    path: str
    state: Literal["published", "not-ours", "absent"]
    manifest: Manifest | None = None

    @property
    def site(self) -> Site:
        return Site(target=self.snapshot.target, folder=self.folder)

    @property
    def is_built_by_host(self) -> bool:
        """It is a committed post's page, and no file of the branch."""
        return bool(self.manifest and self.manifest.committed and self.state != "not-ours")

    @property
    def known_files(self) -> Collection[str]:
        return (self.manifest and self.manifest.paths) or ()


def published_at(snapshot: Snapshot, url: str) -> Located | None:
    """The file, if one of the target's sites has it in its latest publication."""
    for manifest in _innermost_first(snapshot):
        routes = {route for post in manifest.posts for route in post.routes}
        listed = routes if manifest.committed else manifest.paths
        paths = _deployed(snapshot, manifest) if listed is None else listed
        if path := next(
            (
                path
                for path in files_in(url, manifest.destination_dir, manifest.site_url)
                if path in paths
            ),
            None,
        ):
            return Located(snapshot, manifest.destination_dir, path, "published", manifest)
    return None


def on_branch_at(snapshot: Snapshot, url: str) -> Located | None:
    """The file, if the branch has it, whoever put it there."""
    for folder, path, manifest in _meanings(snapshot, url, ("",)):
        entry = snapshot.repository.entry(snapshot.tip, f"{folder}/{path}")
        if entry and entry[0] != FOLDER:
            return Located(snapshot, folder, path, "not-ours", manifest)
    return None


def formerly_at(snapshot: Snapshot, url: str) -> Iterator[Located]:
    """Each file that a site may have had there. One that a receipt names is the only one."""
    receipts = list(publications(snapshot))
    folders = sorted({each.destination_dir for each in receipts}, key=len, reverse=True)
    meanings = [
        Located(snapshot, folder, path, "absent", manifest)
        for folder, path, manifest in _meanings(snapshot, url, folders)
    ]
    named = {
        (each.destination_dir, path)
        for each in receipts
        if each.changed
        for path in (*each.changed.removed, *each.changed.added, *each.retracted)
    }
    if known := [each for each in meanings if (each.folder, each.path) in named]:
        return iter(known)
    return (each for each in meanings if is_page(each.path) or "." in each.path.rpartition("/")[2])


def _innermost_first(snapshot: Snapshot) -> list[Manifest]:
    manifests = snapshot.state.manifests(snapshot.target).values()
    return sorted(manifests, key=lambda manifest: -len(manifest.destination_dir))


def _meanings(
    snapshot: Snapshot, url: str, other_folders: Collection[str]
) -> Iterator[tuple[str, str, Manifest | None]]:
    """A site that has no manifest has no known address, so it is sought under the root's."""
    manifests = {each.destination_dir: each for each in _innermost_first(snapshot)}
    root_url = manifests[""].site_url if "" in manifests else None
    for folder in sorted({*manifests, *other_folders}, key=lambda name: (-len(name), name)):
        manifest = manifests.get(folder)
        site_url = manifest.site_url if manifest else root_url and root_url + folder
        for path in dict.fromkeys(files_in(url, folder, site_url)):
            if path not in ("", ".html"):
                yield folder, path, manifest


def _deployed(snapshot: Snapshot, manifest: Manifest) -> Collection[str]:
    """The paths of a publication that lists none, less other sites' and what was pushed since."""
    # After a squash, a pushed revision may still be there though the commit that pushed it is not.
    commits = manifest.production_sha, manifest.source_revision if manifest.build_hash else None
    tree = SiteTree.of(snapshot, manifest)
    if manifest.production_sha == snapshot.tip:
        return tree.files.keys()
    commit = next(filter(snapshot.repository.has_commit, filter(None, commits)), snapshot.tip)
    return tree.files_at(commit).keys() & tree.files.keys()
