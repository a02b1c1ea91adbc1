"""A host in memory that takes one file at a time, and a tool that syncs as `aws s3 sync` does."""

MARKER = "publish-lease.json"


class MemoryBucket:
    def __init__(self):
        self.files = {}  # paths with their bytes
        self._uploaded = {}  # paths with the time, on the host's clock

    def put(self, path, data, now):
        """None deletes the file."""
        if data is None:
            self.files.pop(path, None)
        else:
            self.files[path], self._uploaded[path] = data, now

    def to_sync(self, folder):
        """The paths and bytes to put. The marker comes first, which is the worst order.

        A file is skipped if the host has one of the same size that is no older.
        """
        changed = [
            (path, file.data)
            for path, file in sorted(folder.items(), key=lambda item: (item[0] != MARKER, item[0]))
            if path not in self.files
            or len(self.files[path]) != len(file.data)
            or self._uploaded[path] < file.modified
        ]
        return changed + [(path, None) for path in sorted(self.files.keys() - folder.keys())]
