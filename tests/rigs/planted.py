"""Faults that both the simulation and the model-based test must find."""

from msgspec.structs import replace

from publish_lease.model.site.hosting import Hosting
from publish_lease.steps.live import go_live


def let_readback_settle_half_an_upload(patch):
    next_step = go_live.next_step

    def forgetful(claim, seen, traits):
        return next_step(claim if seen.can_deliver else replace(claim, delivery=None), seen, traits)

    patch.setattr(go_live, "next_step", forgetful)


def give_a_changed_file_its_old_time(patch):
    with_times = Hosting.with_times
    patch.setattr(
        Hosting, "with_times", lambda self, paths, _, now: with_times(self, paths, paths, now)
    )
