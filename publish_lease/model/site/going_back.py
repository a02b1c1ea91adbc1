"""Where a rollback goes, and what it brings back (rule 30)."""

import posixpath
import re
from collections.abc import Container, Iterable, Mapping
from typing import TypeVar

from ..document import Record
from ..receipts import Publication
from .manifest import DEFAULT_MARKER_PATH, Claim, Content

T = TypeVar("T")

Edits = Mapping[str, tuple[T | None, T | None]]  # what each path was before a commit, and after it

# In a script, a style or a text area, `<!--` starts no comment.
_COMMENT = re.compile(
    rb"(<(script|style|textarea)\b.*?(?:</\2|\Z))|<!--.*?(?:-->|\Z)", re.DOTALL | re.IGNORECASE
)


class RollbackPoint(Record):
    """A publication, or else the commit whose site the first publication replaced."""

    publication_id: str | None = None
    adopted_sha: str | None = None
    is_repeat: bool = False  # an earlier rollback went here, and did not end green


def last_good(
    current: Publication | None, claim: Claim | None, *, has_changed: bool
) -> RollbackPoint:
    """`has_changed` says that the branch no longer has the site as `current` left it."""
    if claim and claim.is_rollback:
        return RollbackPoint(
            publication_id=claim.restores, adopted_sha=claim.restores_sha, is_repeat=True
        )
    if current is None:
        return RollbackPoint(adopted_sha=claim.adopted_sha if claim else None)
    if claim or has_changed:
        return RollbackPoint(publication_id=current.publication_id)
    if current.is_rollback and current.settled_by:  # so its own run was never told that it worked
        return RollbackPoint(
            publication_id=current.restores, adopted_sha=current.restores_sha, is_repeat=True
        )
    return before(current)


def before(publication: Publication) -> RollbackPoint:
    return RollbackPoint(
        publication_id=publication.rollback_target, adopted_sha=publication.adopted_sha
    )


def without_comments(page: bytes) -> bytes:
    return _COMMENT.sub(lambda match: match[1] or b"", page)


def undo(now: Mapping[str, T], steps: Iterable[Edits[T]]) -> tuple[dict[str, T], list[str]]:
    """Undo these steps, the latest first. Also return the paths that others have changed since."""
    files: dict[str, T | None] = dict(now)
    conflicts = set()
    for step in steps:
        for path, (old, new) in step.items():
            if files.get(path) == new:
                files[path] = old
            elif files.get(path) != old:
                conflicts.add(path)
    left = {path: entry for path, entry in files.items() if entry is not None}
    # A file that comes back must not take the place of another's folder, nor lie below their file.
    for path in left:
        above = path
        while above := posixpath.dirname(above):
            if above in left:
                conflicts.add(above)
    return left, sorted(conflicts)


def is_of_a_post(path: str, sources: Container[str]) -> bool:
    """`sources` has each post's file, and the folder of each that is a bundle."""
    while path:
        if path in sources:
            return True
        path = posixpath.dirname(path)
    return False


def own_files(then: Content, on_branch: Mapping[str, T]) -> dict[str, T]:
    """Those files of an old commit that were the site's, and not another's that has since gone."""
    listed = set() if then.is_revision else set(then.paths or ())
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
