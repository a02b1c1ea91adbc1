"""Starting and ending the process quickly, since every publish pays for both, twice."""

import gc
import os
import sys
from contextlib import suppress
from typing import NoReturn


def cli() -> NoReturn:
    _start()
    from .cli.main import main

    _end(main(sys.argv[1:]))


def action(stage: str) -> NoReturn:
    _start()
    from .action.stages import run_stage

    _end(run_stage(stage))


def _start() -> None:
    """Importing, and listing a site, make many objects and next to no garbage."""
    gc.set_threshold(200_000)


def _end(status: int) -> NoReturn:
    """Skip taking the interpreter apart. Every file that we wrote has been closed."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    os._exit(status)
