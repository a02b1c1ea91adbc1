"""`python -m publish_lease.action STAGE` is what the composite action runs."""

import sys

from ..launch import action

action(sys.argv[-1])
