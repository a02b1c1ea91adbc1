"""`python -m publish_lease.action STAGE` runs a step from an installed package."""

import sys

from ..launch import launch
from .stages import run_stage

launch(lambda: run_stage(sys.argv[-1]))
