"""A site that a step of the user's deploys, between `stage` and `verify`."""

from ...model.lease.lock import HeldLock
from ...model.site.claim_life import Traits
from ...model.site.manifest import Claim
from ..builds.site_tree import SiteTree
from ..gating.build_check import BuildCheck, Cleared
from .host import Upload


class JobStep:
    """It is also the host of a command that only looks whether a claim is live."""

    def __init__(self, traits: Traits) -> None:
        self.traits = traits

    def admit(self, check: BuildCheck, tree: SiteTree, lock: HeldLock | None) -> None:
        """Any build will do, since the user's step is what takes it to the host."""

    def prepare(self, check: BuildCheck, tree: SiteTree, cleared: Cleared, claim: Claim) -> Upload:
        return Upload(claim=claim)
