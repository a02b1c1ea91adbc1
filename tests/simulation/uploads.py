"""The simulation's `deploy-command`. It uploads file by file, fails half way and lands late."""

from tests.rigs.memory_bucket import MemoryBucket
from tests.rigs.memory_site import answer
from tests.simulation.process import EPOCH


class Bucket(MemoryBucket):
    def __init__(self):
        super().__init__()
        self.late = set()  # the paths that were last written by an upload which had no lease

    def get(self, url):
        return answer(self.files, url)


class Upload:
    """It outlives a command that crashes, until that command's job ends."""

    def __init__(self, process, folder, variables):
        self._process, self._world = process, process.world
        self.folder, self.publication = folder, variables["PUBLISH_LEASE_PUBLICATION_ID"]
        self.fence = int(variables["PUBLISH_LEASE_FENCE"])
        self.target = process.request.target
        self._bucket = self._world.hosts[self.target]
        self.is_running, self._status = False, None
        process.script = self

    def start(self, lease_id):
        self.is_running, self._left = True, self._bucket.to_sync(self.folder)
        self._world.checker.deliveries.before_upload(self._process, self)
        self._go_on()

    def wait(self, seconds):
        scheduler = self._world.scheduler
        deadline = scheduler.now + seconds
        while self.is_running and scheduler.now < deadline:
            self._process.sleep(min(deadline, self._next_at + 0.001) - scheduler.now)
        self._process.step()
        return self._status

    def stragglers(self):
        return []

    def stop(self):
        if self.is_running and not self._process.is_dead:
            self._world.note("an upload was stopped")
            self._break_off(143)
        return []

    def _go_on(self):
        world = self._world
        seconds = world.random.uniform(3, 15) if world.fault("slow upload") else 0.1
        self._next_at = world.scheduler.now + seconds
        world.scheduler.at(seconds, self._send)

    def _send(self):
        world = self._world
        if not self.is_running:
            return
        if self._process.job.owner.job.job_id not in world.running:
            self._break_off(137)
        elif not self._left:
            self.is_running, self._status = False, 0
            world.checker.deliveries.after_upload(self, self._bucket)
        elif world.fault("failed upload"):
            self._break_off(1)
        else:
            self._put(*self._left.pop(0))
            self._go_on()

    def _break_off(self, status):
        """The file that was on its way may still arrive, even after the next upload."""
        world = self._world
        self.is_running, self._status = False, status
        if self._left and world.fault("late upload"):
            world.scheduler.at(world.random.expovariate(1 / 5), lambda: self._put(*self._left[0]))

    def _put(self, path, data):
        world, bucket = self._world, self._bucket
        bucket.put(path, data, EPOCH.timestamp() + world.scheduler.now)
        lock = world.records.lock(self.target)
        is_in_time = self.is_running and lock["holder"] and lock["fence"] == self.fence
        (bucket.late.discard if is_in_time else bucket.late.add)(path)
