"""What must be true of kept builds and their deliveries after every step."""

from publish_lease.model.status import Status
from tests.simulation.records import require

BUILDS = "refs/publish-builds/"
NOT_DELIVERED = "a claim was settled though not delivered"


class DeliveryChecker:
    def __init__(self, world):
        self._world, self._records = world, world.records
        self._claims = {}  # by publication id, each as it was last stored
        self._finished = set()  # the publication ids of which an upload has exited with 0
        self._public = self._pending = None
        self._is_undone = False  # there has been a rollback
        self.acknowledged = set()  # the pages that a publisher was told are public
        self.held_keys = set()  # those whose post has begun to go out

    def after_claim(self, claim):
        self._pending = claim["publication_id"]
        self._claims[self._pending] = claim
        if claim.get("restores"):
            self._is_undone = True
            self.held_keys.clear()

    def after_publication(self, publication):
        name = publication["publication_id"]
        if name in self._claims:  # or else a script has deployed
            require(name in self._finished, NOT_DELIVERED)
            self._public, self._pending = name, None

    def after_push(self, process, before):
        after, target = self._world.server.refs, process.request.target
        old, new = ({ref for ref in refs if ref.startswith(BUILDS)} for refs in (before, after))
        if old != new:
            holder = self._records.lock(target, before)["holder"]
            is_fenced = before[target.lock_ref] != after[target.lock_ref]
            require(
                is_fenced and holder and holder["lease_id"] == process.lease_id,
                "a kept build came or went without the lease",
            )
        kept = {ref.rpartition("/")[2] for ref in new}
        require(kept >= {self._public, self._pending} - {None}, "a needed build is not kept")

    def before_upload(self, process, upload):
        claim = self._claims.get(upload.publication)
        require(claim, "a build was delivered before its claim")
        if not self._is_undone:
            require(
                upload.folder.keys() >= process.acknowledged_at_start,
                "a post was lost after its publisher was told that it is public",
            )
            if claim.get("candidates"):  # only a post carries its key into a later build
                self.held_keys.update(claim.get("idempotency_keys", ()))

    def after_upload(self, upload, bucket):
        """The tool has skipped what the files' times and sizes told it to skip."""
        self._finished.add(upload.publication)
        wanted = {path: file.data for path, file in upload.folder.items()}
        wrong = {path for path, _ in wanted.items() ^ bucket.files.items()} - bucket.late
        lock = self._records.lock(upload.target)
        # Without the server's Date, nothing tells a machine whose clock is wrong what time it is.
        if self._world.sends_date and lock["holder"] and lock["fence"] == upload.fence:
            require(not wrong, "a sync tool skipped a file that had changed")

    def after_command(self, process, result):
        if process.command == "acquire" and result.result is Status.ACQUIRED:
            is_held = process.job.key in process.held_keys_at_start & self.held_keys
            require(not is_held, "a key's work was done twice")
