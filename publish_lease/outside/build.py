"""The folder that a site was built into, as git entries. No file is ever held whole."""

import os
import stat
import sys
import time
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

from ..git.objects import (
    BLOB,
    EXECUTABLE,
    FILE,
    SUBMODULE,
    SYMLINK,
    Entry,
    Outgoing,
    hasher,
    object_id,
)
from ..model.status import Invalid
from ..model.text import printable
from .listing import Listing, as_invalid, refused
from .names import portable

if TYPE_CHECKING:
    from .checkout import Checkout

CHUNK = 1024 * 1024
SECONDS_BETWEEN_LINES = 3
_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0)


class Build:
    def __init__(
        self,
        folder: str,
        work_tree: "Checkout | None",
        in_place: bool,
        say: Callable[[str], None],
        left_out: Container[str] = (),
        from_disk: bool = False,
    ) -> None:
        self.in_place = in_place
        self.folder = os.path.realpath(folder)
        self._work_tree = work_tree
        self._say = say
        self._listing = Listing(self.folder, left_out, enters_submodules=from_disk)
        self._as_committed = None if from_disk else work_tree  # whose blobs stand for its files
        self._from_index: set[str] = set()

    @cached_property
    def files(self) -> dict[str, Entry]:
        paths = self._listing.paths(self._work_tree)
        meter = _Meter(self._say, "Reading the build", len(paths))
        files = {}
        with as_invalid():
            for path, is_link in paths:
                files[path] = self._link(path) if is_link else self._file(path)
                meter.count()
        for path, entry in self._as_committed.index.items() if self._as_committed else ():
            # Git counts these as there, though a submodule or a sparse checkout leaves no file.
            if entry.mode == SUBMODULE or entry.skip_worktree:
                files[path] = (entry.mode, entry.sha.decode())
                self._from_index.add(path)
        return files

    def read(self, path: str, limit: int) -> bytes:
        with as_invalid(), open(self._listing.full(path), "rb") as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise Invalid(
                f"{printable(path)} is over the limit of {limit // 10**6} MB for a page. Split it."
            )
        return data

    def start(self, path: str, size: int) -> bytes:
        if not os.path.isfile(self._listing.full(path)):
            return b""
        with as_invalid(), open(self._listing.full(path), "rb", buffering=0) as file:
            return file.read(min(size, os.fstat(file.fileno()).st_size))

    def outgoing(self, paths: Iterable[str]) -> dict[str, Outgoing]:
        wanted = [path for path in paths if self.files[path][0] != SUBMODULE]
        meter = _Meter(self._say, "Uploading", len(wanted))
        with as_invalid():
            return {self.files[path][1]: self._outgoing(path, meter) for path in wanted}

    def write(self, path: str, data: bytes) -> None:
        """What is written gets the folder's owner, since the Action runs as root."""
        owner, full = os.stat(self.folder), self.folder
        with as_invalid():
            *folders, name = path.split("/")
            made = [full := os.path.join(full, folder) for folder in folders]
            os.makedirs(full, exist_ok=True)
            with suppress(FileNotFoundError):
                os.unlink(os.path.join(full, name))  # were it a link, writing would follow it
            with open(os.path.join(full, name), "xb") as file:
                file.write(data)
        if sys.platform != "win32":
            for each in (*made, os.path.join(full, name)):
                with suppress(OSError):
                    os.chown(each, owner.st_uid, owner.st_gid)

    def require_writable(self) -> None:
        """Find out before anything is claimed whether the marker can be written."""
        from tempfile import TemporaryFile

        with as_invalid(), TemporaryFile(dir=self.folder, buffering=0) as probe:
            probe.write(b" ")

    def _link(self, path: str) -> Entry:
        points_to = portable(os.readlink(self._listing.full(path)))
        as_written = os.path.normpath(os.path.join(os.path.dirname(path), points_to))
        is_inside = (os.path.realpath(self._listing.full(path)) + os.sep).startswith(
            self.folder + os.sep
        )
        if os.path.isabs(points_to) or as_written.split(os.sep)[0] == ".." or not is_inside:
            raise refused(
                path,
                "is a symlink that leaves site-dir. Copy the file in, or link to it by a"
                " relative path",
            )
        if not os.path.exists(self._listing.full(path)):
            raise refused(
                path, f"is a symlink to {printable(points_to)}, which does not exist. Remove it"
            )
        return SYMLINK, object_id(BLOB, os.fsencode(points_to))

    def _file(self, path: str) -> Entry:
        descriptor = os.open(self._listing.full(path), _READ)
        try:
            status = os.fstat(descriptor)
            mode = self._mode(path, status)
            if self._as_committed and (sha := self._as_committed.unchanged_blob(path, status)):
                self._from_index.add(path)
                return mode, sha
            digest, left = hasher(BLOB, status.st_size), status.st_size
            while left > 0 and (chunk := os.read(descriptor, min(left, CHUNK))):
                digest.update(chunk)
                left -= len(chunk)
            return mode, digest.hexdigest()
        finally:
            os.close(descriptor)

    def _mode(self, path: str, status: os.stat_result) -> int:
        if sys.platform != "win32":
            return EXECUTABLE if status.st_mode & stat.S_IXUSR else FILE
        # Windows has no such bit, and git there may write a link as a file that holds its target.
        tracked = self._work_tree.index.get(path) if self._work_tree else None
        return tracked.mode if tracked and tracked.mode in (EXECUTABLE, SYMLINK) else FILE

    def _outgoing(self, path: str, meter: "_Meter") -> Outgoing:
        mode, sha = self.files[path]
        if self._work_tree and path in self._from_index:
            read = partial(self._work_tree.blob, sha)
            return Outgoing(BLOB, len(read()), lambda: [read()])
        if mode == SYMLINK and os.path.islink(self._listing.full(path)):
            data = os.fsencode(portable(os.readlink(self._listing.full(path))))
            return Outgoing(BLOB, len(data), lambda: [data])
        size = os.stat(self._listing.full(path)).st_size
        return Outgoing(BLOB, size, partial(self._stream, path, size, meter))

    def _stream(self, path: str, size: int, meter: "_Meter") -> Iterator[bytes]:
        digest = hasher(BLOB, size)
        with as_invalid(), open(self._listing.full(path), "rb") as file:
            while chunk := file.read(CHUNK):
                digest.update(chunk)
                meter.count(0)
                yield chunk
        meter.count()
        if digest.hexdigest() != self.files[path][1]:
            raise Invalid(
                f"{printable(path)} changed while it was being published. Let the build finish"
                " first."
            )


class _Meter:
    """Progress lines, for the steps that turn out to be long."""

    def __init__(self, say: Callable[[str], None], doing: str, total: int) -> None:
        self._say, self._doing, self._total, self._done = say, doing, total, 0
        self._said_at = time.monotonic()

    def count(self, files: int = 1) -> None:
        self._done += files
        if time.monotonic() - self._said_at >= SECONDS_BETWEEN_LINES:
            self._said_at = time.monotonic()
            self._say(f"{self._doing}: {min(self._done, self._total):,} of {self._total:,} files.")
