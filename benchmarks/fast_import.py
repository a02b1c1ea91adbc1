"""Make many commits with one `git fast-import`."""

import subprocess
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Self


class FastImport:
    """Each ref must exist already. It moves when the `with` block ends."""

    def __init__(self, repository: Path) -> None:
        self._git = subprocess.Popen(
            ["git", "-C", repository, "fast-import", "--quiet"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._started: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._git.communicate()
        if self._git.returncode:
            raise RuntimeError("git fast-import failed")

    def commit(self, ref: str, files: Mapping[str, bytes], message: str) -> str:
        """Add a commit that writes `files`, and return its id."""
        assert self._git.stdin
        assert self._git.stdout
        header = (
            f"commit {ref}\nmark :1\ncommitter Test <test@example.com> {time.time():.0f} +0000\n"
        )
        self._git.stdin.writelines(
            [
                header.encode() + _data(message.encode()),
                b"" if ref in self._started else f"from {ref}^0\n".encode(),
                *(f"M 100644 inline {path}\n".encode() + _data(files[path]) for path in files),
                b"\nget-mark :1\n",
            ]
        )
        self._git.stdin.flush()
        self._started.add(ref)
        return self._git.stdout.readline().decode().strip()


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)
