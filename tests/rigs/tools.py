"""Find the real programs that a test needs."""

import shutil

import pytest


def require(*programs: str) -> None:
    """Skip the calling test unless every program is on PATH."""
    missing = [program for program in programs if shutil.which(program) is None]
    if missing:
        pytest.skip(f"not on PATH: {', '.join(missing)}")
