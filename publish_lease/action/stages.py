"""The Action's stages: `main`, `post`, and `step` for the composite action, which has no post."""

import os

from .runner import RELEASED, Runner


def run_stage(stage: str) -> int:
    runner = Runner(os.environ)
    if stage == "post":
        lease_id = runner.saved().get("lease-id")
        if lease_id is None or lease_id in runner.environ.get(RELEASED, "").split():
            print("This step holds no lease, so there is nothing to release.")
            return 0

    from .step import ActionStep

    step = ActionStep(runner)
    return step.post() if stage == "post" else step.main(has_post=stage != "step")
