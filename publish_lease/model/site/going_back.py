"""Where a rollback goes, and what it brings back (rule 30)."""

from collections.abc import Mapping
from typing import TypeVar

from ..document import Record
from ..receipts import Publication
from .manifest import DEFAULT_MARKER_PATH, Claim, Content

T = TypeVar("T")


class RollbackPoint(Record):
    """A publication, or else the commit whose site the first publication replaced."""

    publication_id: str | None = None
    adopted_sha: str | None = None


def last_good(
    current: Publication | None, claim: Claim | None, *, has_changed: bool
) -> RollbackPoint:
    """`has_changed` says that the branch no longer has the site as `current` left it."""
    if claim and claim.is_rollback:
        return RollbackPoint(publication_id=claim.restores, adopted_sha=claim.restores_sha)
    if current is None:
        return RollbackPoint(adopted_sha=claim.adopted_sha if claim else None)
    if claim or has_changed:
        return RollbackPoint(publication_id=current.publication_id)
    return RollbackPoint(publication_id=current.rollback_target, adopted_sha=current.adopted_sha)


def own_files(then: Content, on_branch: Mapping[str, T]) -> dict[str, T]:
    """Those files of an old commit that were the site's, and not another's that has since gone."""
    listed = set(then.paths or ())
    if listed and (
        then.holds_source is not None or then.hosting
    ):  # we pushed it, so the list is exact
        return {path: entry for path, entry in on_branch.items() if path in listed}
    markers = {f"/{then.marker_path}", f"/{DEFAULT_MARKER_PATH}"}
    others = tuple(
        path.removesuffix(marker) + "/"
        for path in on_branch
        for marker in markers
        if path.endswith(marker) and path != then.marker_path
    )
    return {
        path: entry
        for path, entry in on_branch.items()
        if path != then.marker_path and (path in listed or not path.startswith(others))
    }
