"""A ref that says, in a plain listing, that a branch has sites in folders.

A deploy asks for all of its branch's trees in its first fetch, before it has read any record.
Beside a hundred previews, that is megabytes for which a deploy to the root has no use. This ref
tells it to ask for its own folders later. It is only a hint: a wrong one costs bytes or requests.
"""

from collections.abc import Iterable

from ..model.target import Target
from . import layout


def folder_sites_ref(target: Target) -> str:
    return f"refs/publish-folders/{target.key}"


def has_folder_site(target: Target, paths: Iterable[str]) -> bool:
    """Whether one of these paths of the state branch is a record of such a site."""
    records = (f"{layout.MANIFESTS}/{target.key}@", f"{layout.CLAIMS}/{target.key}@")
    return any(path.startswith(records) for path in paths)
