"""What every host must do. The gate, the fence, readback and receipts are written above this."""

from typing import Protocol

from ...model.document import Record
from ...model.lease.lock import HeldLock
from ...model.site.claim_life import Traits
from ...model.site.manifest import Claim
from ...store.write import Deploy
from ..builds.site_tree import SiteTree
from ..gating.build_check import BuildCheck, Cleared


class Upload(Record):
    """A claim, and what goes up with it in the fenced push."""

    claim: Claim
    deploy: Deploy | None = None


class Host(Protocol):
    @property
    def traits(self) -> Traits: ...

    def admit(self, check: BuildCheck, tree: SiteTree, lock: HeldLock | None) -> bool | None:
        """Refuse a build that this host cannot take now. A dry run has no lock.

        Return whether the target holds the source, if that is known.
        """

    def prepare(self, check: BuildCheck, tree: SiteTree, cleared: Cleared, claim: Claim) -> Upload:
        """This is part of a plan. So it may be called many times, and it changes nothing."""
