"""The files in which a step leaves git objects for the next. To fail here only costs requests."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress

FILES_KEPT = 8
LARGEST_FILE = 25_000_000
PREFIX = "publish-lease-objects-"
CONTAINER_HOME = "/github/home"  # a job's container steps share it, and it ends with the job


class StepCache:
    def __init__(self, environ: Mapping[str, str]) -> None:
        self._folder = _folder(environ)

    def read(self, name: str) -> bytes:
        with suppress(OSError), open(os.path.join(self._folder, PREFIX + name), "rb") as file:
            return file.read(LARGEST_FILE)
        return b""

    def write(self, name: str, data: bytes) -> None:
        """Two steps may write at once. What that leaves is damage like any other."""
        if not os.path.isabs(self._folder):  # there is no home, and the checkout is not ours
            return
        with suppress(OSError):
            os.makedirs(self._folder, exist_ok=True)
            with open(os.path.join(self._folder, PREFIX + name), "wb", opener=_private) as file:
                file.write(data)
                if sys.platform != "win32" and os.geteuid() == 0:  # as in the Docker action
                    owner = os.stat(self._folder)
                    os.fchown(file.fileno(), owner.st_uid, owner.st_gid)
            ours = [entry for entry in os.scandir(self._folder) if entry.name.startswith(PREFIX)]
            for entry in sorted(ours, key=lambda entry: entry.stat().st_mtime_ns)[:-FILES_KEPT]:
                os.remove(entry)


def _folder(environ: Mapping[str, str]) -> str:
    """In a job it gets no sub-folder: the runner could not empty one that root has made."""
    home = environ.get("HOME") or environ.get("LOCALAPPDATA", "")
    if os.path.isdir(runner_temp := environ.get("RUNNER_TEMP", "")):
        return runner_temp
    if home == CONTAINER_HOME:
        return home
    caches = environ.get("XDG_CACHE_HOME") or os.path.join(home, ".cache")
    return os.path.join(caches, "publish-lease")


def _private(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0), 0o600)
