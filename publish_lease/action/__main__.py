"""`python -m publish_lease.action STAGE` is what the composite action runs."""

import sys

from .stages import run_stage

sys.exit(run_stage(sys.argv[-1]))
