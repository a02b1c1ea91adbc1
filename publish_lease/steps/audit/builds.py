"""Whether the builds that the records call kept are there."""

from contextlib import suppress

from ...model.status import Unreadable
from ...model.text import short
from ...store.snapshot import Snapshot
from .findings import Findings


def check_kept_builds(snapshot: Snapshot, findings: Findings) -> None:
    with suppress(Unreadable):  # the replay of the state branch reports that
        state, target = snapshot.state, snapshot.target
        for site, record in (*state.manifests(target).items(), *state.claims(target).items()):
            kept = record.hosting.kept_build if record.hosting else None
            ref = site.build_ref(record.publication_id)
            # A listing that is taken during a push can lack a ref (rule 4), so ask once more.
            if kept and snapshot.refs.get(ref) != kept and _is_still_wrong(snapshot, ref, kept):
                findings.violations.append(
                    f"{ref} should be at {short(kept)}, and is at {short(snapshot.refs.get(ref))}."
                    f" So {record.publication_id} may not be restored as it was. To keep the site"
                    " again, deploy it with redeploy."
                )


def _is_still_wrong(snapshot: Snapshot, ref: str, kept: str) -> bool:
    refs, lock_ref = snapshot.store.list_refs(), snapshot.target.lock_ref
    return refs.get(ref) != kept and refs.get(lock_ref) == snapshot.refs.get(lock_ref)
