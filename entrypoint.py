#!/usr/local/bin/python -I
"""The Docker action's entry point. The image links to it as `main` and as `post`."""

import os
import sys

# -I keeps the user's checkout off the path, and this file's folder with it.
sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))

from publish_lease.action.runner import Front
from publish_lease.action.stages import run_stage
from publish_lease.launch import launch

stage = sys.argv[1] if len(sys.argv) > 1 else os.path.basename(sys.argv[0])
launch(lambda: run_stage(stage, Front.DOCKER))
