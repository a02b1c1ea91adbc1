"""A host that `deploy-command` syncs to. The command may fail, and the host may mistreat a file."""

from tests.rigs.memory_bucket import MemoryBucket
from tests.simulation.process import Killed

LATE = 5  # seconds for which a delayed file is on its way


class FlakyHost(MemoryBucket):
    """`trouble` befalls the next upload. It is None, or one of these with a number or a path:

    - "fails" or "is killed": after that many files;
    - "drops": that file is lost, and its old copy too;
    - "keeps": its old copy stays;
    - "delays": it arrives a few seconds after the command has ended.
    """

    def __init__(self, clock):
        super().__init__()
        self.clock, self.trouble = clock, None
        self.uploads = []
        self.delayed = []  # when each file arrives, its path and its bytes

    def upload(self, folder, variables):
        self.uploads.append(Upload(self, folder, variables["PUBLISH_LEASE_PUBLICATION_ID"]))
        return self.uploads[-1]

    def now(self):
        return self.clock.now().timestamp()

    def served(self):
        for at, path, data in self.delayed:
            if at <= self.now():
                self.put(path, data, at)
        self.delayed = [each for each in self.delayed if each[0] > self.now()]
        return self.files


class Upload:
    def __init__(self, host, folder, publication):
        self._host, self._folder, self.publication = host, folder, publication
        self.files = {path: file.data for path, file in folder.items()}
        self.sent, self.status = set(), None
        self.is_mistreated = False

    def start(self, lease_id):
        host = self._host
        (deed, subject), host.trouble = host.trouble or (None, None), None
        self.found = dict(host.served())
        for number, (path, data) in enumerate([*host.to_sync(self._folder), (None, None)]):
            if deed in ("fails", "is killed") and (number == subject or path is None):
                self.status = 1 if deed == "fails" else None
                return
            if path is None:
                break
            self.sent.add(path)
            host.clock.sleep(1)
            self.is_mistreated |= path == subject
            if path != subject:
                host.put(path, data, host.now())
            elif deed == "drops":
                host.put(path, None, host.now())
            elif deed == "delays":
                host.delayed.append((host.now() + len(self.files) + LATE, path, data))
        self.status = 0

    def wait(self, seconds):
        if self.status is None:
            raise Killed
        return self.status

    def stragglers(self):
        return []

    def stop(self):
        return []
