"""An older source revision never replaces a newer one (rule 19)."""

from collections.abc import Container, Iterable, Mapping

from ..receipts import Check
from ..status import Refusal, Status
from ..target import Site
from ..text import short
from .manifest import Claim, Manifest

# In the receipts of an open pull request's commit. It descends from its base branch without being
# on it, so it supersedes none of that branch's commits.
UNMERGED = Check(name="unmerged", result="its pull request was still open")


def is_noted_as_unmerged(checks: Iterable[Check]) -> bool:
    return any(check.name == UNMERGED.name for check in checks)


def standing_revisions(manifest: Manifest | None, claim: Claim | None) -> dict[str, str]:
    """The revisions that supersede their ancestors on a site, each with the reason why."""
    standing = dict.fromkeys(manifest.revisions if manifest else (), "public")
    if claim and claim.source_revision:
        standing.setdefault(claim.source_revision, "pending")
    return standing


def decide_order(
    revision: str,
    site: Site,
    standing: Mapping[str, str],
    descendants: Container[str],
    *,
    allow_older: bool = False,
) -> tuple[Check, ...]:
    """Refuse an older revision or, if that is allowed, return what the receipt says of it.

    `descendants` has those of the standing revisions that git says come after this one.
    """
    for other, why in standing.items():
        if other != revision and other in descendants:
            older = f"{short(revision)} is older than {short(other)}"
            if allow_older:
                return (Check(name="allow-older", result=f"{older}, which was {why}"),)
            raise Refusal(
                Status.SUPERSEDED,
                f"Source revision {older}, which is {why} on {site}, so it was not published."
                " Nothing needs doing.\nTo go back on purpose, set allow-older: true, use rollback,"
                " or revert in the source.",
            )
    return ()
